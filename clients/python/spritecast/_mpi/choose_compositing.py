"""Chooses the compositing method that suits the objects of the MPI ranks."""

from collections import Counter, defaultdict
from collections.abc import Callable
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from .._errors import Error
from . import compositing
from .collective import Intracomm
from .compositing import Facts, View

# What must be the same on all ranks, and how to make it so.
_SHARED = {
    "camera": "call spritecast.mpi.fit, or set one camera on all",
    "margins": "in a 2D view with ticks, set the same ticks, title and legend on all",
    "picture size": "pass one size on all",
    "background": "set one on all",
    "occlusion or outline": "set the same on all",
    "light": "set the same on all",
    "use of stack_at": "pass it on all or on none",
    "field": "pass one field on all",
}


class Method(NamedTuple):
    draw: Callable[[View], Any]  # May fail; talks to no other rank.
    merge: Callable[[Any, View, Intracomm], Any]  # Gives None on all but rank 0.
    finish: Callable[[Any, View], Any] = lambda merged, _: merged  # On rank 0; may fail.


def _differing(facts: set[tuple[Any, ...]]) -> str | None:
    """An id that two of these facts start with."""
    ids = Counter(id for id, *_ in facts)
    return min((id for id in ids if ids[id] > 1), default=None)


def _check_agreement(seen: dict[str, set[Any]]) -> None:
    for name, remedy in _SHARED.items():
        if len(seen[name]) > 1:
            raise Error(f"the ranks differ in their {name}: {remedy}", "invalid_argument")
    if (id := _differing(seen["range"])) is not None:
        raise Error(
            f"the ranks differ in the colour range of {id!r}: "
            "set range=spritecast.mpi.color_range(comm, value)",
            "invalid_argument",
        )
    if (id := _differing(seen["density"])) is not None:
        raise Error(
            f"the ranks differ in how they colour the density {id!r}: give it the same colormap, "
            "norm, range, opacity and layer on all, and values on all or on none",
            "invalid_argument",
        )
    (field,) = seen["field"]
    if field is not None and not seen["field's space"]:
        raise Error(f"field: no rank has an object {field!r} of blend 'density'", "not_found")


def by_name(facts: Facts) -> dict[str, set[Any]]:
    seen = defaultdict(set)
    for name, value in facts:
        seen[name].add(value)
    return seen


def object_ages(seen: dict[str, set[Any]]) -> dict[str, int]:
    """A number for each id, which is higher than those of the objects before it on any rank."""
    older = defaultdict(set)
    for first, second in seen["order"]:
        older[second].add(first)
    ages: dict[str, int] = {}
    try:
        for id in TopologicalSorter(older).static_order():
            ages[id] = max((ages[first] + 1 for first in older.get(id, ())), default=0)
    except CycleError:  # The ranks disagree, so no order is that of one server.
        return dict.fromkeys(older, 1)
    return ages


def ties_depend_on_age(seen: dict[str, set[Any]], ages: dict[str, int]) -> bool:
    return len({ages[id] for id in seen["surface"]}) + (True in seen["guides"]) > 1


def density_is_among_surfaces(seen: dict[str, set[Any]], ages: dict[str, int]) -> bool:
    """At its own depth it then covers the opaque objects that are older, and not the others."""
    surfaces = [ages[id] for id in seen["surface"]] or [0]
    return any(min(surfaces) <= ages[id] < max(surfaces) for id, _ in seen["density"])


def _is_apart_from_guides(seen: dict[str, set[Any]]) -> bool:
    """Depth does not order the sprites and the guides, which lie in the world's layer 0."""
    others = seen["layer"] - {(("layer", 0), ("space", "world"))}
    return True in seen["guides"] and bool(others)


def choose(seen: dict[str, set[Any]], ages: dict[str, int]) -> Method:
    """The method for the facts of all ranks. It raises alike on each."""
    _check_agreement(seen)
    summed = "density" in seen["blend"] or seen["field"] != {None}
    shaded = any(min(seen["occlusion or outline"]))

    if True in seen["shadows"]:
        raise Error(
            "the ranks' pictures cannot be merged exactly: one rank's sprites would cast no "
            "shadows on another's. Set shadows=0, and use occlusion for depth",
            "unsupported",
        )
    if True in seen["ticks around rows"]:
        raise Error("ticks in 3D need a box or a cell, as no rank has all the rows", "unsupported")
    if seen["use of stack_at"] == {True}:
        if summed:
            raise Error("densities are summed exactly, so leave out stack_at", "unsupported")
        return Method(compositing.draw_transparent, compositing.stack)
    if True in seen["liquid"]:
        problem = "a liquid's surface needs the particles of all ranks, which spheres do not"
    elif "alpha" in seen["blend"]:
        problem = "alpha-blended sprites may interleave between ranks"
    elif "opaque" in seen["trails"]:
        problem = "trails fade, so they are alpha-blended and may interleave between ranks"
    elif {"opaque", "additive"} <= seen["blend"]:
        problem = "one rank's opaque sprites may hide another's additive ones"
    elif "additive" in seen["blend"] and summed:
        problem = "additive sprites are beside a density"
    elif "additive" in seen["blend"]:
        if min(seen["background"])[3] == 1:
            return Method(compositing.draw_emission, compositing.sum_emission)
        problem = "additive sprites are on a transparent background"
    elif len(seen["layer"]) > 1:
        problem = "opaque sprites are in several layers or spaces, which depth does not order"
    elif summed or shaded or _is_apart_from_guides(seen):
        buffers = compositing.Buffers(seen, ages)
        return Method(buffers.draw, buffers.merge, buffers.finish)
    else:
        return Method(
            compositing.draw_depth,
            compositing.nearest,
            lambda merged, _: compositing.colors(merged),
        )
    raise Error(
        f"the ranks' pictures cannot be merged exactly: {problem}. Make all sprites opaque in one "
        "layer or densities, or all additive, or pass stack_at for an approximation",
        "unsupported",
    )
