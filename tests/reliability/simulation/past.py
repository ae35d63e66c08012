"""The routes into a run's past: `rewind`, `save` and `wasm`."""

import random
from contextlib import contextmanager

from reliability.simulation.observation import Observer, difference
from reliability.simulation.tree import serve
from support.wasm import replay


@contextmanager
def _finished_run(reference, folder):
    """A server that has had the program, and the number of the step that each label marks."""
    server, numbers = serve(folder / "run.log", "--history", "1G"), {}
    try:
        with Observer(server) as wire:
            for call in reference.calls:
                steps = wire.results(call, ("stats", {}))[1]["steps"]
                numbers |= {call.label: steps - 1} if call.label else {}
            yield wire, numbers
    finally:
        server.stop()


def _check_step(wire, label, expected, **step):
    """The past is seen through the present camera, so that is set as it was."""
    aspect = expected["view"]["_aspect"] or None
    wire.results(("camera", expected["camera"] | {"aspect": aspect, "follow": None}))
    shot = "screenshot", {"format": "rgba", **step}
    picture, *objects = wire.results(shot, *(("get", {"id": id, **step}) for id in expected["ids"]))
    for got in objects:
        if got["style"]["blend"] == "density":
            del got["style"]["range"]
    scene = {"get": dict(zip(expected["ids"], objects, strict=True)), "picture": picture["data"]}
    assert not (wrong := difference(scene, expected)), f"step {label}: {wrong}"


def check_rewind(seed, reference, folder):
    with _finished_run(reference, folder) as (wire, numbers):
        assert not (wrong := difference(wire.scene(), reference.scenes[-1])), f"at the end: {wrong}"
        for label in random.Random(seed).sample([*numbers], len(numbers)):
            _check_step(wire, label, reference.steps[label], step=numbers[label])
    return len(numbers)


def check_save(seed, reference, folder):
    with (
        _finished_run(reference, folder) as (wire, numbers),
        open(folder / "a.scast", "wb") as file,
    ):
        piece = {"next": 0}
        while piece["next"] is not None:
            (piece,) = wire.results(("export", {"offset": piece["next"]}))
            file.write(piece["data"])
    player = serve(folder / "play.log", "--play", folder / "a.scast")
    try:
        with Observer(player) as wire:
            (place,) = wire.results(("playback", {"time": 1e6}))
            saved, last = wire.scene(), reference.scenes[-1]
            if not last["view"]["_aspect"]:  # A file gains one, of at most its square frame's.
                assert 0 <= saved["view"]["_aspect"] <= 1
                saved["view"]["_aspect"] = 0
            wrong = place.get("damage") or difference(saved, last)
            assert not wrong, f"at the end: {wrong}"
            for label in random.Random(seed).sample([*numbers], len(numbers)):
                wire.results(("playback", {"step": numbers[label]}))
                _check_step(wire, label, reference.steps[label])
                listed = {key: wire.scene(())[key] for key in ("ids", "controls", "time")}
                assert not (wrong := difference(listed, reference.steps[label])), wrong
    finally:
        player.kill()
    return len(numbers)


def check_wasm(_seed, reference, _folder):
    drawn, log = replay(reference.recording)
    assert not log, log
    size = len(drawn) // len(reference.steps)
    for k, (label, expected) in enumerate(reference.steps.items()):
        wrong = difference({"picture": drawn[k * size : (k + 1) * size]}, expected)
        assert not wrong, f"step {label}: {wrong}"
    return len(reference.steps)


CHECKS = {"rewind": check_rewind, "save": check_save, "wasm": check_wasm}
