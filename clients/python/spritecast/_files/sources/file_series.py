"""The frames of one file or of many, which a job may still be writing."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from ..model import cell_origin, column_names
from ..model.errors import FileError, log, printable
from ..model.reader_interface import STANDARD_INPUT, File, HandleCache, Load, Loads
from ..model.table import Hints, Table
from ..readers.imd import SCHEME
from . import companions, file_names, format_detection
from .file_parts import Listing
from .follow import follow


@dataclass(frozen=True)
class Source:
    name: str
    index: Callable[[], Loads]
    hints: Hints
    once_only: bool = False  # a frame that has gone by cannot be had again
    hurried: bool = False  # its writer must not wait, so frames may be skipped
    folders: Sequence[str] = ()  # where its files lie, which tells them from others of that name
    excerpt_of: tuple[Source, int, int | None] | None = None  # the arguments of `excerpt`


def open_source(words: Sequence[str], hints: Hints) -> Source:
    """Each word is a file, a pattern or a folder; or the only one is a pipe or an engine."""
    first = words[0]
    engine = first.startswith(SCHEME)
    piped = first == STANDARD_INPUT or (
        os.path.exists(first) and not os.path.isfile(first) and not os.path.isdir(first)
    )
    if engine or piped:
        if len(words) > 1 or hints.follow:
            raise FileError(f"{first} is read alone, and as it comes")
        file = File(first, hints)
        loads = partial(_with_topology, partial(format_detection.index, file), hints)
        return Source(printable(first if engine else file.name), loads, hints, True, engine)
    found = companions.find(words)
    loads = (
        partial(_followed, words, hints) if hints.follow else partial(_index, words, hints, found)
    )
    if found.names:
        words = [word for word in words if not _names_only(word, found.names)] or words
    folders, names = zip(*(os.path.split(os.path.abspath(word)) for word in words), strict=True)
    real = sorted({os.path.realpath(folder) for folder in set(folders)})
    return Source(printable(file_names.pattern(names)), loads, hints, folders=real)


def _index(words: Sequence[str], hints: Hints, found: companions.Companions) -> Loads:
    hints = replace(hints, companions=found.names)
    loads = partial(_with_topology, partial(follow if hints.follow else _play, words, hints), hints)
    return companions.beside(loads, found, words, hints) if found.names else loads()


def _followed(words: Sequence[str], hints: Hints) -> Loads:
    if len(words) > 1:
        companions.wait_for(words)
    yield from _index(words, hints, companions.find(words))


def _names_only(word: str, families: frozenset[tuple[str, ...]]) -> bool:
    return {file_names.family(path) for path in file_names.named_by(word)} <= families


def excerpt(source: Source, first: int, last: int | None) -> Source:
    """Its frames from `first` to `last`, counted from 0."""

    def index() -> Loads:
        count = 0
        for count, load in enumerate(source.index(), 1):
            if count > first:
                yield partial(placed, load, count)
            if count - 1 == last:
                return
        if count <= first:
            raise FileError(f"{source.name}: --frames: it has {count}, which are counted from 0")
        if last is not None:
            short = f"--frames: it ended at frame {count - 1}, before frame {last}"
            if source.once_only:  # Its writer may have died.
                raise FileError(f"{source.name}: {short}")
            log.warning("%s", short)

    def placed(load: Load, count: int) -> Table:
        table = load()
        if last is not None:
            table.progress = (count - first) / (last + 1 - first)
        return table

    return replace(source, index=index, excerpt_of=(source, first, last))


def _play(words: Sequence[str], hints: Hints) -> Loads:
    listing = Listing(words, hints)
    if not (times := listing.parts()):
        cause = "has no numbered files in it" if os.path.isdir(words[0]) else "matches no file"
        raise FileError(f"{words[0]}: it {cause}")
    handle_cache = HandleCache()
    series = frozenset(path for parts in times for path in parts.paths)

    def of_series(done: int, load: Load) -> Table:
        table = load()
        table.progress = (done + (table.progress or 1)) / len(times)
        if table.step is None and table.time is None and table.label is None:
            table.label = table.source
        return table

    for done, parts in enumerate(times):
        file = File(parts.paths[0], hints, series, handle_cache=handle_cache)
        for load in listing.index(file, parts):
            yield load if len(times) == 1 else partial(of_series, done, load)


def _with_topology(index: Callable[[], Loads], hints: Hints) -> Loads:
    """Adds what `--topology` says of the atoms to each frame."""
    if not hints.topology:
        return index()
    atoms = format_detection.read_topology(hints.topology)
    moving = column_names.position(atoms.names) + column_names.speed(atoms.names)

    def named(load: Load) -> Table:
        table = load()
        if len(table) != len(atoms):
            raise FileError(
                f"{table.source}: it has {len(table)} atoms, but {atoms.source} has {len(atoms)}"
            )
        for k, name in enumerate(atoms.names):
            if k not in moving and name not in table.names:
                table.add(name, atoms.columns[k], atoms.kinds.get(k))
        table.bonds = table.bonds if atoms.bonds is None else atoms.bonds
        table.cell = cell_origin.from_topology(table.cell, atoms.cell)
        table.atomic, table.units = True, table.units or atoms.units
        return table

    return (partial(named, load) for load in index())
