"""After any run of calls, the picture is of the scene that `get` reports. No cache is stale."""

import numpy as np
import pytest

from support.random_scenes import add_sheets, random_camera, random_transform
from support.stage import lit

IDS = "abcde"
STYLES = {
    "shape": ["disc", "square"],
    "texture": [None, None, "cut", "soft"],
    "frame": [0, 4],
    "fill": ["texture", "white"],
    "blend": ["auto", "opaque", "alpha", "additive"],
    "billboard": ["screen", "axis", "none"],
    "opacity": [1, 1, 0.7],
    "spin": [0, 1.5],
    "layer": [0, 0, 1],
    "visible": [True, True, True, False],
    "acceleration": [None, [0.2, -0.1, 0]],
    "capacity": [None, 12],
}


def rows(rng, count):
    # One row in five is far out of view, which makes the bounds jump.
    reach = rng.choice([3, 3, 3, 3, 300], (count, 1))
    return {
        "position": (rng.uniform(-1, 1, (count, 3)) * reach).astype(rng.choice(["f4", "f8"])),
        "drift": rng.uniform(-0.3, 0.3, (count, 3)),
        "color": rng.integers(60, 256, (count, 3), dtype=np.uint8),
        "size": rng.uniform(1, 2, count),
    }


def some(rng, mapping):
    return {key: mapping[key] for key in rng.permutation(list(mapping))[:2].tolist()}


def random_call(rng, count):
    """A method and its arguments, for an object of `count` rows."""
    style = {key: options[rng.integers(len(options))] for key, options in STYLES.items()}
    transform = random_transform(rng)
    timing = {"duration": rng.uniform(0.3, 3), "loop": rng.choice(["once", "repeat", "pingpong"])}
    calls = [
        ("create", {"sprites": rows(rng, 6)}),
        ("update", {"sprites": rows(rng, rng.integers(1, 9))}),
        ("update", {"sprites": some(rng, rows(rng, count))}),
        ("update", {"sprites": some(rng, rows(rng, 2)), "indices": rng.integers(0, count, 2)}),
        ("update", {"style": some(rng, style)}),
        ("update", {"style": some(rng, style), "transform": some(rng, transform)}),
        ("append", {"sprites": rows(rng, min(3, 12 - count) or 1)}),
        ("remove", {"indices": rng.permutation(count)[: count // 3]}),
        ("animate", {"sprites": {"position": rows(rng, count)["position"]}, **timing}),
        ("animate", {"style": {"rotation": rng.uniform(-3, 3)}, **timing}),
        ("animate", {"transform": {k: transform[k] for k in ("position", "rotation")}, **timing}),
    ]
    return calls[rng.integers(len(calls) if count < 12 else 6)]


def as_created(stage, id):
    """The object's present state, as the arguments of a `create` call."""
    state = stage.call("get", id=id)
    style = {key: value for key, value in state["style"].items() if value is not None}
    style.pop("size_px", None)
    return state | {"id": id, "style": style}


@pytest.mark.parametrize("seed", range(6))
def test_the_picture_follows_a_random_history(stage, seed):
    rng = np.random.default_rng(seed)
    add_sheets(stage, rng)
    stage.look(**random_camera(rng))
    for id in IDS:
        stage.call("create", id=id, sprites=rows(rng, 6))
    time, shown = 0, 0
    for turn in range(1, 61):
        id = str(rng.choice(list(IDS)))
        method, arguments = random_call(rng, stage.call("get", id=id)["count"])
        stage.call(method, id=id, **arguments)
        time += rng.uniform(-0.1, 0.4)
        stage.call("clock", time=max(time, 0))
        picture = stage.picture()
        if turn % 10 == 0:
            ids = [entry["id"] for entry in stage.call("list")["objects"]]
            stage.objects = {id: as_created(stage, id) for id in ids}
            stage.painting().check(picture)
            shown += lit(picture).sum()
    assert shown > 2000
