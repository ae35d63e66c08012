"""One merged picture, from the ranks' agreement to rank 0's pixels."""

import operator
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from .._api.scene import Scene
from .._errors import Error
from .categories import color_alike, joined_names
from .choose_compositing import (
    by_name,
    choose,
    density_is_among_surfaces,
    object_ages,
    ties_depend_on_age,
)
from .collective import Intracomm, on_every_rank
from .compositing import Shot, View
from .overlay_server import Legends, join_legends


def merge(scene: Scene, comm: Intracomm, shot: Shot) -> tuple[Any, Legends]:
    """The picture and what its legends explain on rank 0; elsewhere None and nothing."""
    with _at_one_time(scene, comm), _undoing(comm) as undo:
        view = on_every_rank(comm, lambda: View(scene, shot))
        seen = by_name(comm.allreduce(view.facts(), op=operator.or_))
        view.ages = object_ages(seen)
        method = choose(seen, view.ages)
        names = joined_names(seen["texts"])
        if names or shot.hidden:
            on_every_rank(comm, lambda: _restyle(view, names, undo))
        legends = comm.gather(on_every_rank(comm, view.legends)) if shot.has_overlay else None
        view.breaks_ties = density_is_among_surfaces(seen, view.ages)
        merged = method.merge(on_every_rank(comm, lambda: method.draw(view)), view, comm)
        if ties_depend_on_age(seen, view.ages) and comm.allreduce(view.has_ties, op=max):
            view.breaks_ties = True
            merged = method.merge(on_every_rank(comm, lambda: method.draw(view)), view, comm)

    def finish() -> Any:
        # An overlay brings its own ticks.
        return view.framed(method.finish(merged, view), ticks=not shot.has_overlay)

    picture = on_every_rank(comm, lambda: None if merged is None else finish())
    return picture, join_legends(legends or [], names, view.field_ranges)


def _restyle(view: View, names: dict[str, list[str]], undo: ExitStack) -> None:
    color_alike(view, names, undo)
    undo.enter_context(view.without(view.hidden))


@contextmanager
def _undoing(comm: Intracomm) -> Iterator[ExitStack]:
    undo = ExitStack()
    try:
        yield undo
    finally:
        on_every_rank(comm, undo.close)


@contextmanager
def _at_one_time(scene: Scene, comm: Intracomm) -> Iterator[None]:
    """Holds the clocks at the latest of their times. Each then goes on as if it had not stopped."""
    own, start = on_every_rank(comm, lambda: (scene.call("clock"), time.monotonic()))
    latest = comm.allreduce(own["time"], op=max)

    def set_clock(to: float, rate: float) -> None:
        try:
            if own != {"time": latest, "rate": 0}:
                scene.call("clock", time=to, rate=rate)
        except Error as error:
            if error.code != "unsupported":  # A replay keeps the time of its recording.
                raise

    def resume() -> None:
        set_clock(own["time"] + own["rate"] * (time.monotonic() - start), own["rate"])

    try:
        on_every_rank(comm, lambda: set_clock(latest, 0))
        yield
    finally:
        on_every_rank(comm, resume)
