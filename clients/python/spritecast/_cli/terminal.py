"""What the command writes to standard error."""

from __future__ import annotations

import logging
import sys
import warnings
from collections.abc import Callable, Iterator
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


@contextmanager
def progress(extra: str) -> Iterator[Callable[[float | None], None]]:
    """A bar on a terminal, from the second frame on. It gives the function that counts a frame."""
    frames, bar = 0, None

    def advance(share: float | None) -> None:
        """`share` runs from 0 to 1, and is None where the end is unknown."""
        nonlocal frames, bar
        frames += 1
        if frames == 2 and sys.stderr.isatty():
            bar = _bar(extra, bounded=share is not None)
        if bar is not None:
            bar.set_description_str(f"frame {frames}", refresh=False)
            bar.update(1 if share is None else max(share - bar.n, 0))

    try:
        yield advance
    finally:
        if bar is not None:
            bar.close()


def _bar(extra: str, *, bounded: bool) -> Any:
    try:
        tqdm = require("tqdm", extra).tqdm
    except ImportError as error:
        say(f"no progress bar: {error}")
        return None
    whole = "{desc} {percentage:3.0f}%|{bar}| {elapsed}<{remaining}"
    layout = whole if bounded else "{desc} {elapsed}"
    return tqdm(total=1 if bounded else None, bar_format=layout, miniters=0)
