"""A plain copy of a text file, for libraries that count its bytes and trip on an editor's marks."""

from __future__ import annotations

import os
import re
import tempfile
import weakref
from dataclasses import replace

from .file import File
from .text import Lines, Stream

_UNTIDY = re.compile(rb"[^\t\r\n -~]|\r[^\n]")
_BLANK_END = re.compile(rb"\n\s*\n\Z|\n[ \t]+\Z")
_TAIL = 256


class _Scratch(str):
    """The path of a file that lasts as long as this does."""


def tidied(file: File, stream: Stream) -> File:
    """The file itself if it starts and ends as programs write it. Lines keep their numbers."""
    if not stream.compressed:
        stream.bytes.seek(max(os.path.getsize(file.path) - _TAIL, 0))
    tail = b"" if stream.compressed else stream.bytes.read()
    if not _UNTIDY.search(stream.start) and not _BLANK_END.search(tail):
        return file
    handle, name = tempfile.mkstemp(file.suffix)
    weakref.finalize(path := _Scratch(name), os.unlink, name)
    with open(handle, "w", encoding="ascii", errors="replace") as copy:
        blanks = ""
        for _, text in Lines(Stream(file.path)):
            if text.strip():
                copy.write(blanks + text.replace("\xa0", " ") + "\n")
            blanks = "" if text.strip() else blanks + "\n"
    return replace(file, path=path)
