"""What it costs for rows to keep their identity."""

import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

import numpy as np

import cloud
import spritecast as sc
from programs import server
from result import Result, ms
from rows.against_peers import MILLION
from rows.edits import Call, _encoded, _sender, _typed, _us
from timing import median_of_turns, median_seconds


def _population(
    scene: sc.Scene, count: int, keyed: bool, turnover: bool, trail: int, with_ids: bool = True
) -> Callable[[], list[float]]:
    """Each call takes a random step, sends the positions and ids, and times that and a picture."""
    rng = np.random.default_rng(0)
    xyz, ids = cloud.positions(count), np.arange(count)
    steps = cloud.positions(count + 1000, seed=1) * np.float32(0.003)
    sprites = scene.create(
        "cloud",
        xyz,
        data={"id": ids} if with_ids else None,
        key="id" if keyed else None,
        size_px=cloud.SIZE_PX,
        trail=trail,
    )

    def frame(drawn: bool = True) -> list[float]:
        xyz[:] += steps[rng.integers(1000) :][:count]
        if turnover:
            ids[rng.choice(count, count // 100, replace=False)] = (
                ids.max() + 1 + np.arange(count // 100)
            )
        order = rng.permutation(count) if turnover and keyed else slice(None)
        sent_xyz, sent_ids = xyz[order], ids[order]
        start = time.perf_counter()
        sprites.update(sent_xyz, data={"id": sent_ids} if with_ids else None)
        scene.step()
        if drawn:
            scene.screenshot()
        return [time.perf_counter() - start]

    for _ in range(trail):
        frame(drawn=False)
    return frame


def live() -> list[Result]:
    """The cloud's loop, with a column of 64-bit ids in each update. With no key, the same rows are
    sent, each in the place that it had before: once with no ids, which the figure is against, and
    once with them as plain data."""
    results = []
    turnover = "shuffled, with 1% born and 1% gone"
    for measure, count, turns_over, trail, target in (
        ("1M keyed rows, in the same order", MILLION, False, 0, 1.3),
        (f"1M keyed rows, {turnover}", MILLION, True, 0, 4),
        (f"100k keyed rows with trails of 50, {turnover}", 100_000, True, 50, 4),
    ):
        with server() as one, server() as other, server() as bare:
            keyed = _population(one, count, True, turns_over, trail)
            plain = _population(other, count, False, turns_over, trail)
            no_ids = _population(bare, count, False, turns_over, trail, with_ids=False)
            ours, as_data, theirs = median_of_turns(keyed, plain, no_ids, turns=10 if trail else 30)
            held = [np.sort(scene.get("cloud")["data"]["id"]) for scene in (one, other)]
            lit = [(scene.screenshot()[..., :3].max(axis=2) > 8).mean() for scene in (one, other)]
            cloud.check(len(np.unique(held[0])) == len(held[1]) == count, "rows are missing")
            cloud.check(0.95 < lit[0] / lit[1] < 1.05, "the pictures differ")
        against = f"no key: {ms(theirs)}; with the ids as data: {ms(as_data)}"
        results.append(Result(measure, ms(ours), against, ours / theirs, "≤", target))
    return results


def _edits(id: str, key: int) -> dict[str, list[Call]]:
    one = {"id": id, "sprites": {"position": _typed([[0, 0, 0]])}}
    return {
        "`update`": [("update", {**one, "keys": [key]})],
        "`animate`": [("animate", {**one, "keys": [key], "duration": 1})],
        "`remove` and `append`": [
            ("remove", {"id": id, "keys": [key]}),
            ("append", {**one, "data": {"id": [key]}}),
        ],
    }


def edits() -> list[Result]:
    """The last row is chosen by its key, in calls that were encoded ahead."""
    repeats, counts = 500, {"large": MILLION, "small": 10_000}
    results = []
    with ExitStack() as stack:
        scene = stack.enter_context(server())
        send = _sender(stack, scene)
        for name in _edits("", 0):
            runs = []
            for id, count in counts.items():
                scene.create(id, cloud.positions(count), data={"id": np.arange(count)}, key="id")
                runs.append(partial(send, _encoded(_edits(id, count - 1)[name] * repeats)))
            large, small = (t / repeats for t in median_seconds(*runs, seconds=0.5))
            measure, against = f"{name} by key, among 1M", f"among 10,000: {_us(small)}"
            results.append(Result(measure, _us(large), against, large / small, "≤", 3))
    return results


ROWS = {"keys": live, "by-key": edits}
