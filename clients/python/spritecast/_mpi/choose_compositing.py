"""Chooses the compositing method that suits the objects of the MPI ranks."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from .._errors import Error
from . import compositing
from .compositing import Facts, View

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

# What must be the same on all ranks, and how to make it so.
_SHARED = {
    "camera": "call spritecast.mpi.fit, or set one camera on all",
    "picture size": "pass one size on all",
    "background": "set one on all",
    "occlusion or outline": "set the same on all",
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


def choose(facts: Facts) -> Method:
    """The method for the facts of all ranks. It raises alike on each."""
    seen = defaultdict(set)
    for name, value in facts:
        seen[name].add(value)
    _check_agreement(seen)
    summed = "density" in seen["blend"] or seen["field"] != {None}
    shaded = any(min(seen["occlusion or outline"]))

    if seen["use of stack_at"] == {True}:
        if summed:
            raise Error("densities are summed exactly, so leave out stack_at", "unsupported")
        return Method(compositing.draw_transparent, compositing.stack)
    if "alpha" in seen["blend"]:
        problem = "alpha-blended sprites may interleave between ranks"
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
    elif summed or shaded:
        buffers = compositing.Buffers(seen)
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
