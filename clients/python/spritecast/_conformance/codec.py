"""MessagePack, written out here so that the suite trusts no library that a server may share."""

import struct
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

Read = Callable[[int], bytes]

_CONSTANTS = {0xC0: None, 0xC2: False, 0xC3: True}
NUMBER_FORMATS = dict(zip(range(0xCA, 0xD4), "fdBHIQbhiq", strict=True))
# The first byte of each long form, with the format of the length that follows it.
_BINS = {0xC4: "B", 0xC5: "H", 0xC6: "I"}
_STRINGS = {0xD9: "B", 0xDA: "H", 0xDB: "I"}
_ARRAYS = {0xDC: "H", 0xDD: "I"}
_MAPS = {0xDE: "H", 0xDF: "I"}
_INTEGERS = {tag: form for tag, form in NUMBER_FORMATS.items() if form not in "fd"}


@dataclass(frozen=True)
class Raw:
    """Bytes that `encode` copies as they are, for a chosen or a broken encoding."""

    data: bytes


def tagged(tag: int, form: str, number: float) -> bytes:
    return struct.pack(f">B{form}", tag, number)


def _shortest(forms: Mapping[int, str], number: int) -> bytes:
    for tag, form in forms.items():
        try:
            return tagged(tag, form, number)
        except struct.error:
            continue
    raise ValueError(f"{number} does not fit in MessagePack")


def _header(short: int, room: int, forms: Mapping[int, str], length: int) -> bytes:
    return bytes([short | length]) if length < room else _shortest(forms, length)


def encode(value: Any) -> bytes:
    if isinstance(value, Raw):
        return value.data
    if value is None or isinstance(value, bool):
        return next(bytes([tag]) for tag, constant in _CONSTANTS.items() if constant is value)
    if isinstance(value, int):
        return struct.pack("b", value) if -32 <= value < 128 else _shortest(_INTEGERS, value)
    if isinstance(value, float):
        return tagged(0xCB, "d", value)
    if isinstance(value, str):
        text = value.encode()
        return _header(0xA0, 32, _STRINGS, len(text)) + text
    if isinstance(value, bytes):
        return _shortest(_BINS, len(value)) + value
    if isinstance(value, Mapping):
        pairs = b"".join(encode(key) + encode(item) for key, item in value.items())
        return _header(0x80, 16, _MAPS, len(value)) + pairs
    return _header(0x90, 16, _ARRAYS, len(value)) + b"".join(map(encode, value))


def _number(read: Read, form: str) -> Any:
    return struct.unpack(f">{form}", read(struct.calcsize(f">{form}")))[0]


def _length(read: Read, tag: int, forms: Mapping[int, str], mask: int) -> int:
    return int(_number(read, forms[tag])) if tag in forms else tag & mask


def decode(read: Read) -> Any:
    """The next value. `read(n)` gives exactly n bytes, or raises."""
    tag = read(1)[0]
    if tag < 0x80 or tag >= 0xE0:
        return tag if tag < 0x80 else tag - 256
    if tag in _CONSTANTS:
        return _CONSTANTS[tag]
    if tag in NUMBER_FORMATS:
        return _number(read, NUMBER_FORMATS[tag])
    if tag in _BINS:
        return read(_number(read, _BINS[tag]))
    if tag < 0x90 or tag in _MAPS:
        return {decode(read): decode(read) for _ in range(_length(read, tag, _MAPS, 0x0F))}
    if tag < 0xA0 or tag in _ARRAYS:
        return [decode(read) for _ in range(_length(read, tag, _ARRAYS, 0x0F))]
    if tag < 0xC0 or tag in _STRINGS:
        return read(_length(read, tag, _STRINGS, 0x1F)).decode()
    raise ValueError(f"no reply holds the type 0x{tag:02x}")
