"""H5MD trajectories."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from typing import Any

import numpy as np

from ..._extras import require
from ..model.errors import FileError, log
from ..model.reader_interface import Loads, counted
from ..model.table import Array, Cell, Table, joined
from .hdf5_common import column, is_dataset, members, scalar, text, values

_Sample = tuple[Any, Any]  # a dataset, and the index of one frame in it


def read(reopen: Callable[[], Any]) -> Loads:
    found = members(reopen().get("particles", {})).items()
    counts = {name: _count(g["position"]) for name, g in found if "position" in g}
    if not counts:
        raise FileError("no group in /particles has a position")
    names = sorted(counts, key=lambda name: -counts[name])  # The first sets the frames.
    if "all" in names and len(names) > 1:
        log.warning("the group 'all' is shown, and not the others, which are parts of it")
        names = ["all"]
    return counted(counts[names[0]], lambda k: _frame(reopen(), names, k))


def _count(element: Any) -> int:
    """A job that was ended may have written a value, and not yet its step."""
    if is_dataset(element):
        return 1
    parts = (element[name] for name in ("value", "step", "time") if name in element)
    return min((len(part) for part in parts if part.shape), default=0)


def _clock(element: Any, name: str, k: int) -> Any:
    """A sample's step or time, which is listed, or else is a multiple of one number."""
    if is_dataset(element) or name not in element:
        return None
    clock = element[name]
    return (
        clock[k].item() if clock.shape else clock[()].item() * k + scalar(clock.attrs, "offset", 0)
    )


def _sample(element: Any, k: int, step: int | None) -> _Sample | None:
    """Each element has its own steps, which rise, and may have none for frame `k`."""
    if element is None or is_dataset(element):
        return None if element is None else (element, ())
    count = _count(element) if "value" in element else 0
    if step is not None and (steps := element.get("step")) is not None:
        if not steps.shape:
            steps = _clock(element, "step", 0) + steps[()].item() * np.arange(count)
        if k >= count or steps[k] != step:
            k = bisect_left(steps, step, hi=count)
            k = k if k < count and steps[k] == step else count
    return (element["value"], k) if k < count else None


def _frame(root: Any, names: list[str], k: int) -> Table:
    groups = [root["particles"][name] for name in names]
    position = groups[0]["position"]
    step = _clock(position, "step", k)
    sets, bonds, start = [], [], 0
    for name, group in zip(names, groups, strict=True):
        if arrays := _particles(group, k, step):
            sets.append((name, arrays))
            bonds += [start + pairs for pairs in _bonds(root, group, arrays, k, step)]
            start += len(arrays["position"])
    table = joined(sets, "group")
    table.atomic, table.time = True, _clock(position, "time", k)
    table.step = None if step is None else int(step)
    unit = (position if is_dataset(position) else position["value"]).attrs.get("unit")
    table.units = None if unit is None else text(unit).replace("Angstrom", "Å")
    table.cell = _cell(groups[0]["box"], k, step) if "box" in groups[0] else None
    table.bonds = np.concatenate(bonds) if bonds else None
    table.add_values(_observables(root.get("observables", {}), k, step))
    return table


def _observables(group: Any, k: int, step: int | None, depth: int = 2) -> dict[str, Array]:
    """Those that are one number at this step. They may lie in a group for each set of particles."""
    found: dict[str, Array] = {}
    for name, element in members(group).items():
        if is_dataset(element):
            continue
        if "value" not in element:
            inner = _observables(element, k, step, depth - 1) if depth else {}
            found |= {f"{name}/{own}": value for own, value in inner.items()}
        elif element["value"].shape[1:] in ((), (1,)) and (sample := _sample(element, k, step)):
            found[name] = values(*sample)
    return found


def _cell(box: Any, k: int, step: int | None) -> Cell | None:
    if not (sample := _sample(box.get("edges"), k, step)):
        return None
    edges, origin, matrix = values(*sample), np.zeros(3), np.zeros((3, 3))
    matrix[: len(edges), : len(edges)] = np.diag(edges) if edges.ndim == 1 else edges
    # Along an axis with no boundary, the edge is only a placeholder.
    matrix[np.flatnonzero([text(one) == "none" for one in box.attrs.get("boundary", ())])] = 0
    if sample := _sample(box.get("offset"), k, step):
        origin[: len(edges)] = values(*sample)
    return Cell(origin, matrix)


def _is_filler(dataset: Any, ids: Array) -> Array:
    """Which entries only keep a place: those with the dataset's own fill value, or below 0."""
    own = require("h5py", "hdf5").h5d.FILL_VALUE_USER_DEFINED
    filled = dataset.id.get_create_plist().fill_value_defined() == own
    return np.asarray((ids < 0) | (filled & (ids == dataset.fillvalue)))


def _particles(group: Any, k: int, step: int | None) -> dict[str, Array]:
    samples = {
        name: sample
        for name, element in members(group).items()
        if name != "box" and (sample := _sample(element, k, step))
    }
    if "position" not in samples:
        return {}
    position = values(*samples.pop("position"))
    count = len(position)
    if position.size == count:
        position = np.pad(position.reshape(count, 1), [(0, 0), (0, 1)])
    arrays = {"position": position}
    for name, (dataset, at) in samples.items():
        arrays |= column(name, dataset, count, at)
    if "id" not in arrays or arrays["id"].size != count or arrays["id"].dtype.kind not in "iuf":
        return arrays
    ids = arrays["id"] = arrays["id"].ravel()
    rows = np.argsort(ids, kind="stable")
    rows = rows[~_is_filler(samples["id"][0], ids[rows])]
    return {name: array[rows] for name, array in arrays.items()}


def _bonds(
    root: Any, group: Any, arrays: dict[str, Array], k: int, step: int | None
) -> list[Array]:
    """The group's lists of pairs, as rows. They hold ids, where its particles have those."""
    found = []
    for element in members(root.get("connectivity", {})).values():
        owner, sample = element.attrs.get("particles_group"), _sample(element, k, step)
        if owner and root.get(owner) == group and sample and sample[0].shape[-1:] == (2,):
            pairs = values(*sample)
            ids = arrays.get("id", np.arange(len(arrays["position"])))
            pairs = pairs[(np.isin(pairs, ids) & ~_is_filler(sample[0], pairs)).all(axis=1)]
            found.append(np.searchsorted(ids, pairs))
    return found
