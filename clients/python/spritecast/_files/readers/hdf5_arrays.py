"""HDF5 files of no standard's layout, whose groups may be steps, or sets of particles.

H5Part has a group for each step, PySPH one for each set, and pandas one for each data frame.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ..model import column_names
from ..model.errors import FileError, log
from ..model.parts import PART_WORD, in_step
from ..model.reader_interface import File, Loads, counted, ready
from ..model.table import Array, Table, component
from . import numpy_arrays, pandas_store
from .hdf5_common import check, is_dataset, members, scalar, values

_NUMBERED = re.compile(r"(.*?)(\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)(\D*)")
_SET_WORD = re.compile(r"(?i)(species|type|fluid|phase|body|group|set|block|patch|slice)[\W_]?$")
_TIMES = ("TIME", "Time", "time", "TimeValue", "t")

_Opener = Callable[[], Any]


def read(file: File, reopen: _Opener) -> Loads:
    steps = _steps(reopen(), file)
    if not steps:
        return _frames(file, reopen)

    def load(k: int) -> Table:
        number, path = steps[k]
        first, *others = _frames(file, lambda: reopen()[path], may_be_empty=True)
        if others:
            raise FileError(f"{path} is one of many steps, but its arrays have frames too")
        table = first()
        if number.isdecimal():
            table.step = int(number)
        else:
            table.label = path.rpartition("/")[2]
        return table

    return counted(len(steps), load)


def _steps(group: Any, file: File) -> list[tuple[str, str]]:
    """The number and path of each of the first items whose names differ only in a number."""
    families = defaultdict(list)
    for match in filter(None, map(_NUMBERED.fullmatch, group)):
        if not PART_WORD.search(match[1]) and not _SET_WORD.search(match[1]):
            families[match[1], match[3]].append((match[2], f"{group.name}/{match[0]}".lstrip("/")))
    for family in sorted(families.values(), key=len, reverse=True):
        family.sort(key=lambda step: float(step[0]))
        ends = (group.file.get(family[k][1]) for k in (0, len(family) // 2, -1))
        if len(family) > 1 and any(_holds_points(item, file) for item in ends):
            return [] if _positions(_own_arrays(group), file) else family
    for item in members(group).values():
        if not is_dataset(item) and item.name.count("/") < 8 and (found := _steps(item, file)):
            return found
    return []


def _holds_points(item: Any, file: File) -> bool:
    if item is None or is_dataset(item):
        return len(getattr(item, "shape", None) or ()) == 2 and item.shape[1] in (2, 3)
    found = _all_arrays(item)
    alone = len(found) == 1 and _holds_points(next(iter(found.values())), file)
    return alone or bool(_sets(item, file) or _positions(found, file))


def _frames(file: File, reopen: _Opener, *, may_be_empty: bool = False) -> Loads:
    """Of one group. Where several groups in it have positions, they are joined."""
    top = reopen()
    paths = [] if is_dataset(top) else _sets(top, file)

    def of_set(path: str) -> Loads:
        if pandas_store.holds_frame(top[path]):
            return counted(1, lambda _: pandas_store.table(reopen()[path]))
        return frames(lambda: _own_arrays(reopen()[path]))

    def frames(arrays: Callable[[], dict[str, Any]]) -> Loads:
        return numpy_arrays.frames(file, lambda: _readable(arrays(), file), _values)

    if len(paths) > 1:
        loads = in_step(list(zip(_labels(paths), map(of_set, paths), strict=True)), "group")
    elif paths and pandas_store.holds_frame(top[paths[0]]):
        loads = of_set(paths[0])
    elif may_be_empty and not _all_arrays(top):
        loads = iter([ready(Table([], []))])
    else:
        loads = frames(lambda: _all_arrays(reopen()))
    found, time = list(loads), _time(top)
    return iter(found if len(found) != 1 else [lambda: replace(found[0](), time=time)])


def _values(array: Any, at: Any) -> Array:
    return np.asarray(array[at]) if isinstance(array, np.ndarray) else values(array, at)


def _time(item: Any) -> float | None:
    """PySPH keeps it in a group of its own."""
    stated = (item if is_dataset(item) else item.get("solver_data", item)).attrs
    for name in _TIMES:
        if (
            name in stated
            and np.size(stated[name]) == 1
            and np.asarray(stated[name]).dtype.kind in "iuf"
        ):
            return scalar(stated, name, 0)
    return None


def _walk(group: Any) -> Iterator[Any]:
    """Itself, and every group below it, however they are linked."""
    names: list[str] = []
    group.visit(names.append)
    return (item for item in (group, *map(group.get, names)) if hasattr(item, "items"))


def _sets(top: Any, file: File) -> list[str]:
    """The paths of the groups that have positions of their own."""
    groups = list(_walk(top))
    stored = [group for group in groups if pandas_store.holds_frame(group)]
    named = [g for g in stored if _names_positions(pandas_store.names(g), file)] or stored[:1]
    return [g.name for g in named or groups if named or _positions(_own_arrays(g), file)]


def _labels(paths: list[str]) -> list[str]:
    """Less the names that all have."""
    shared = set.intersection(*(set(path.split("/")) for path in paths))
    return ["/".join(n for n in path.split("/") if n not in shared) or path for path in paths]


def _own_arrays(group: Any) -> dict[str, Any]:
    found = members(group).items()
    return {name: item for name, item in found if is_dataset(item) and item.shape and item.size}


def _all_arrays(top: Any) -> dict[str, Any]:
    """By their own names, or by their paths where two share one."""
    if is_dataset(top):
        return {"": top} if top.size else {}
    found = [(g.name, *pair) for g in _walk(top) for pair in _own_arrays(g).items()]
    uses = Counter(name for _, name, _ in found)
    return {
        name if uses[name] == 1 else f"{group[len(top.name) :]}/{name}".lstrip("/"): item
        for group, name, item in found
    }


def _names_positions(names: list[str], file: File) -> list[int]:
    try:
        chosen = column_names.chosen(names, file.hints.columns, "--columns")
        return chosen or column_names.position(names)
    except FileError:
        return []


def _positions(arrays: dict[str, Any], file: File) -> set[str]:
    """Those of the arrays that hold positions, going by names."""
    owners: dict[str, str] = {}
    for name, array in arrays.items():
        width = array.shape[-1] if array.ndim > 1 and array.shape[-1] in (2, 3) else 1
        own = array.dtype.names or [component(name, k, width) for k in range(width)]
        owners |= dict.fromkeys(own, name)
    names = list(owners)
    return {owners[names[index]] for index in _names_positions(names, file)}


def _readable(arrays: dict[str, Any], file: File) -> dict[str, Any]:
    needed = _positions(arrays, file) or arrays.keys()
    for name in [name for name in arrays if name not in needed]:
        try:
            check(arrays[name])
        except FileError as error:
            log.warning("%r is left out: %s", name, error)
            del arrays[name]
    return {name: values(a) if a.dtype.names else a for name, a in arrays.items()}
