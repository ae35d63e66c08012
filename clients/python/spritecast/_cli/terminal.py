"""What the command writes to standard error."""

from __future__ import annotations

import logging
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .._extras import require
from .._files.model.errors import log, printable

_MOST_NOTES = 12
_PREFIX = "spritecast: "


def say(text: str) -> None:
    """Control characters are spelt out, since the text may be a file's or another client's."""
    clear = "\r\x1b[K" if sys.stderr.isatty() else ""  # a progress bar may be on the line
    print(clear + _PREFIX + printable(text), file=sys.stderr, flush=True)


def report(error: BaseException) -> None:
    if isinstance(error, OSError) and error.filename:
        say(f"{error.filename}: {error.strerror}")
    else:
        say("out of memory" if isinstance(error, MemoryError) else str(error))


class _Notes(logging.Handler):
    """Says each thing once, and only a few of a kind, however many frames repeat them."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._file = name
        self._said: dict[str, set[str]] = {}

    def emit(self, record: logging.LogRecord) -> None:
        said, text = self._said.setdefault(record.msg, set()), record.getMessage()
        if record.name.startswith("spritecast") and text not in said and len(said) < _MOST_NOTES:
            said.add(text)
            last = " (no more of these are listed)" * (len(said) == _MOST_NOTES)
            if not text.startswith(_PREFIX):  # With it, it is the client's, and not about the file.
                text = f"{self._file}: {text.removeprefix(self._file + ': ')}"
            say(text.removeprefix(_PREFIX) + last)


def _as_note(message: Warning | str, category: type[Warning], *_: object) -> None:
    if issubclass(category, UserWarning):
        log.warning("%s", " ".join(str(message).split()))


@contextmanager
def notes_about(name: str) -> Iterator[None]:
    """Prints what the readers assume about a file, or leave out of it.

    Libraries' warnings become such notes. Their logs, which repeat their errors, are dropped.
    """
    handler = _Notes(name)
    log.setLevel(logging.INFO)
    logging.root.addHandler(handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _as_note  # type: ignore[assignment]
            yield
    finally:
        logging.root.removeHandler(handler)


class Progress:
    """A bar on a terminal, from the second frame on."""

    def __init__(self, extra: str) -> None:
        self._extra = extra
        self._wanted = sys.stderr.isatty()
        self._bar: Any = None
        self._frames = 0

    def advance(self, share: float | None) -> None:
        """Counts a frame. `share` runs from 0 to 1, and is None where the end is unknown."""
        self._frames += 1
        if self._wanted and self._frames == 2:
            self._open(share is not None)
        if self._bar is not None:
            self._bar.set_description_str(f"frame {self._frames}", refresh=False)
            self._bar.update(1 if share is None else max(share - self._bar.n, 0))

    def _open(self, bounded: bool) -> None:
        try:
            tqdm = require("tqdm", self._extra).tqdm
        except ImportError as error:
            say(f"no progress bar: {error}")
            return
        whole = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
        layout = whole if bounded else "{desc} {elapsed}"
        self._bar = tqdm(total=1 if bounded else None, bar_format=layout, miniters=0)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
