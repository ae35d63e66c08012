"""The .scast format, written from docs/recording-format.md and sharing nothing with the server."""

import io
import struct
import zlib
from typing import NamedTuple

import msgpack
import numpy as np
import zstandard

from support.wire import pack

MAGIC = b"\x89SCAST\r\n"
FILE_HEADER = struct.Struct("<8sIII")
RECORD_HEADER = struct.Struct("<IIddI")
BLOCK_HEADER = struct.Struct("<4sIQIIIIQI")
STORED_RECORD = struct.Struct("<IHxxddQQ")
ARRAY_HEADER = struct.Struct("<IIBBHId")
RECORDS, KEYFRAME, INDEX, END = range(4)
NO_SLOT, NO_PREDICTION = 1024, 255


class Block(NamedTuple):
    start: int
    end: int
    kind: int
    count: int
    text_size: int


class Record(NamedTuple):
    offset: int  # in the file: of the record, or in format 2 of its block
    kind: int
    moment: float
    time: float
    method: str
    args: dict


def _sealed(header):
    return header + struct.pack("<I", zlib.crc32(header))


def file_header(version=1, size=(64, 48)):
    return _sealed(FILE_HEADER.pack(MAGIC, version, *size))


def record(moment, method, args, time=None):
    message = pack([2, method, [args]])
    time = moment if time is None else time
    header = RECORD_HEADER.pack(len(message), 0, moment, time, zlib.crc32(message))
    return _sealed(header) + message


def write_recording(path, calls):
    """`calls` holds (moment, method, args)."""
    path.write_bytes(file_header() + b"".join(record(*call) for call in calls))
    return path


def _record(offset, kind, moment, time, message):
    *_, method, args = msgpack.unpackb(message)
    return Record(offset, kind, moment, time, method, args[0] if args else {})


def _plain_records(data):
    offset = 24
    while offset < len(data):
        header = data[offset : offset + 32]
        assert header == _sealed(header[:28])
        length, kind, moment, time, check = RECORD_HEADER.unpack_from(header)
        message = data[offset + 32 : offset + 32 + length]
        assert (len(message), zlib.crc32(message)) == (length, check)
        yield _record(offset, kind, moment, time, message)
        offset += 32 + length


def blocks(data):
    """Those of a whole, undamaged file of format 2."""
    start, found = 24, []
    while start < len(data):
        header = data[start : start + 48]
        assert header == _sealed(header[:44])
        magic, kind, _, count, table_size, table_check, text_size, size, check = (
            BLOCK_HEADER.unpack_from(header)
        )
        frames = data[start + 48 : start + 48 + size]
        assert (magic, len(frames), zlib.crc32(frames)) == (b"\x89SCB", size, check)
        assert zlib.crc32(frames[:table_size]) == table_check
        found.append(Block(start, start + 48 + size, kind, count, text_size))
        start = found[-1].end
    return found


def _frames(data):
    while data:
        stream = zstandard.ZstdDecompressor().decompressobj()
        yield stream.decompress(data)
        data = stream.unused_data


def _numbers(header, frames, slots):
    _, count, type, trend, slot, start, precision = header
    size = 8 if type == 1 else 4
    planes = np.array([np.frombuffer(next(frames), "u1") for _ in range(size)])
    codes = planes.T.copy().view(f"<u{size}").ravel()
    words = ((codes >> 1) ^ -(codes & 1)).view(f"<i{size}")
    if slot != NO_SLOT:
        versions = slots.setdefault(slot, (bytearray(), bytearray()))
        for version in versions:
            version.extend(bytes(max(start + words.nbytes - len(version), 0)))
        last, before = (np.frombuffer(version, words.dtype, count, start) for version in versions)
        if trend != NO_PREDICTION:
            words += last + ((last - before) >> 2) * words.dtype.type(trend)
        before[:], last[:] = last.copy(), words
    return (words if type < 2 else (words * precision).astype(["<f4", "<f8"][type - 2])).tobytes()


def _stored_records(data):
    slots = {}
    for block in blocks(data):
        if block.kind > KEYFRAME:
            return
        slots = {} if block.kind == KEYFRAME else slots
        frames = _frames(data[block.start + 48 : block.end])
        table, text = next(frames), io.BytesIO(next(frames) if block.text_size else b"")
        for size, kind, moment, time, _, arrays in STORED_RECORD.iter_unpack(table):
            message = b""
            for header in [*ARRAY_HEADER.iter_unpack(text.read(arrays * ARRAY_HEADER.size))]:
                message += text.read(header[0]) + _numbers(header, frames, slots)
            message += text.read(size - len(message))
            if kind < 2:
                yield _record(block.start, kind, moment, time, message)


def parse(data):
    """The frame size and the records of a whole, undamaged file, but for those of keyframes."""
    _, version, *size = FILE_HEADER.unpack_from(data)
    assert data[:24] == file_header(version, size)
    return tuple(size), [*{1: _plain_records, 2: _stored_records}[version](data)]
