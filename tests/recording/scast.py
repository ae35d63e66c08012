"""The .scast format, written from docs/recording.md and sharing nothing with the server."""

import struct
import zlib
from typing import NamedTuple

import msgpack

from support.wire import pack

MAGIC = b"\x89SCAST\r\n"
FILE_HEADER = struct.Struct("<8sIII")
RECORD_HEADER = struct.Struct("<IIddI")


class Record(NamedTuple):
    offset: int
    kind: int
    moment: float
    time: float
    method: str
    args: dict


def _sealed(header):
    return header + struct.pack("<I", zlib.crc32(header))


def file_header(version=1, size=(64, 48)):
    return _sealed(FILE_HEADER.pack(MAGIC, version, *size))


def record(moment, method, args):
    message = pack([2, method, [args]])
    header = RECORD_HEADER.pack(len(message), 0, moment, moment, zlib.crc32(message))
    return _sealed(header) + message


def write_recording(path, calls):
    """`calls` holds (moment, method, args)."""
    path.write_bytes(file_header() + b"".join(record(*call) for call in calls))
    return path


def parse(data):
    """The frame size and the records of a whole, undamaged file."""
    size = FILE_HEADER.unpack_from(data)[2:]
    assert data[:24] == file_header(1, size)
    records, offset = [], 24
    while offset < len(data):
        header = data[offset : offset + 32]
        assert header == _sealed(header[:28])
        length, kind, moment, time, check = RECORD_HEADER.unpack_from(header)
        message = data[offset + 32 : offset + 32 + length]
        assert (len(message), zlib.crc32(message)) == (length, check)
        *_, method, args = msgpack.unpackb(message)
        records.append(Record(offset, kind, moment, time, method, args[0] if args else {}))
        offset += 32 + length
    return size, records
