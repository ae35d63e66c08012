"""A file's first bytes, made fit to be compared with a text format's signature."""

from __future__ import annotations

import re

TERMINAL_COLOR = re.compile(rb"\x1b\[[0-9;]*m")
_BYTE_ORDER_MARKS = b"\xef\xbb\xbf\xff\xfe"


def as_written(start: bytes) -> bytes:
    """Before an editor changed their encoding or line ends, or a terminal coloured them."""
    text = TERMINAL_COLOR.sub(b"", start.replace(b"\0", b"").lstrip(_BYTE_ORDER_MARKS))
    return re.sub(rb"\r\n?", b"\n", text)
