"""Seeded random calls, good and bad, go to the server and to a plain model, which must agree."""

import numpy as np
import pytest

from reliability import model
from support.wire import RpcError

IDS = ["a", "a/1", "a/2", "b", "é"]
CALLS_A_SEED = 400
# The server keeps long columns in chunks, so some objects must span several.
COUNTS = {"small": [0, 1, 2, 3, 5, 9], "large": [1, 700, 16_384, 16_385, 40_000]}
WEIGHTS = {
    "create": 3,
    "replace": 4,
    "patch": 5,
    "configure": 2,
    "append": 6,
    "animate": 2,
    "remove": 3,
    "clock": 4,
    "clear": 0.1,
}


class Caller:
    """Makes calls that mostly suit the scene. Numbers are eighths, so that sums are exact."""

    def __init__(self, seed, counts, scene):
        self.random = np.random.default_rng(seed)
        self.counts, self.scene = counts, scene

    def chance(self, probability):
        return self.random.random() < probability

    def one_of(self, options):
        return options[self.random.integers(len(options))]

    def numbers(self, *shape):
        return self.random.integers(-64, 65, shape) / 8

    def columns(self, names, count):
        made = {}
        for name in names:
            rows = self.numbers(count + self.chance(0.02), *model.WIDTHS[name])
            # No tick of the clock lands on the moment of expiry.
            rows = abs(rows) + 1 / 16 if name == "lifetime" else rows
            made[name] = rows.astype(self.one_of(["<f4", "<f8", ">f8"]))
        return made

    def some(self, names, probability=0.5):
        return [name for name in names if self.chance(probability)]

    def names(self):
        return ["position", *self.some(["drift", "value", "lifetime"])]

    def vectors(self, *keys):
        return {key: self.numbers(3).tolist() for key in self.some(keys)}

    def indices(self, target, count):
        return self.random.integers(0, max(target.count, 1) + self.chance(0.1), count)

    def next(self):
        weights = np.array(list(WEIGHTS.values()))
        kind = self.random.choice(list(WEIGHTS), p=weights / weights.sum())
        id = self.one_of(
            IDS if self.chance(0.1) or kind == "create" else [*self.scene.objects] or IDS
        )
        target = self.scene.objects.get(id, model.Object())
        return getattr(self, kind)(id, target, self.one_of(self.counts))

    def create(self, id, target, count):
        style = self.vectors("acceleration")
        if self.chance(0.3):
            style["capacity"] = max(self.counts) + 1
        sprites, transform = self.columns(self.names(), count), self.vectors("position", "drift")
        return "create", {"id": id, "sprites": sprites, "style": style, "transform": transform}

    def replace(self, id, target, count):
        if self.chance(0.5):
            sprites = self.columns(self.some(model.WIDTHS), target.count)
        else:
            sprites = self.columns(["position", *self.some(target.columns, 0.9)], count)
        dropped = dict.fromkeys(self.some(["drift", "value", "lifetime"], 0.1))
        return "update", {"id": id, "sprites": sprites | dropped}

    def patch(self, id, target, count):
        count = max(1, min(count, target.count) // 2)
        names = self.names() if self.chance(0.1) else self.some(target.columns) or ["position"]
        where = {"indices": self.indices(target, count)}
        if self.chance(0.5):
            where = {"offset": int(self.random.integers(max(target.count - count, 0) + 2))}
        return "update", {"id": id, "sprites": self.columns(names, count), **where}

    def configure(self, id, target, count):
        style, transform = self.vectors("acceleration"), self.vectors("position", "drift")
        return "update", {"id": id, "style": style, "transform": transform}

    def append(self, id, target, count):
        names = self.names() if self.chance(0.1) else target.columns
        return "append", {"id": id, "sprites": self.columns(names, max(count, 1))}

    def animate(self, id, target, count):
        part = {"transform": {"position": self.numbers(3).tolist()}}
        if self.chance(0.5):
            part = {"sprites": self.columns(["position"], target.count)}
        return "animate", {"id": id, "duration": self.one_of([1, 4]), **part}

    def remove(self, id, target, count):
        if self.chance(0.7):
            return "remove", {"id": id, "indices": self.indices(target, count // 2 + 1)}
        return "remove", {self.one_of(["id", "id", "prefix"]): id}

    def clock(self, id, target, count):
        return "clock", {"time": self.scene.time + self.one_of([0.125, 0.5, 2])}

    def clear(self, id, target, count):
        return "clear", {}


def assert_close(actual, expected, what):
    np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-3, err_msg=what)


def compare_object(client, id, expected):
    got = client.call("get", id=id)
    assert got["count"] == expected.count
    if expected.count:
        assert got["sprites"].keys() == expected.columns.keys()
        for name, rows in expected.columns.items():
            assert_close(got["sprites"][name], rows, name)
    for key, value in expected.transform.items():
        assert_close(got["transform"][key], value, f"transform.{key}")
    assert_close(got["style"]["acceleration"], expected.style["acceleration"], "acceleration")


def compare_query(client, scene, center, radius):
    """The grid and the chunks' bounds must follow every change."""
    hits = client.call("query", sphere={"center": center.tolist(), "radius": radius})["hits"]
    found = {hit["id"]: hit["indices"] for hit in hits}
    assert found.keys() <= scene.objects.keys()
    for id, expected in scene.objects.items():
        world = expected.columns["position"] + expected.transform["position"]
        beyond = np.linalg.norm(world - center, axis=1) - radius
        hit = np.zeros(expected.count, bool)
        hit[found.get(id, [])] = True
        wrong = (hit != (expected.alive() & (beyond < 0))) & (abs(beyond) > 1e-2)
        assert not wrong.any(), f"query of {id}, rows {wrong.nonzero()[0]}"


def outcome(action, /, *args, **keys):
    try:
        action(*args, **keys)
    except RpcError as error:
        return error.code
    except model.Refused as refusal:
        return refusal.args[0]
    return None


@pytest.mark.parametrize(
    ("size", "seed"), [*(("small", seed) for seed in range(8)), ("large", 8), ("large", 9)]
)
def test_the_server_follows_the_model(serve, size, seed):
    client, scene = serve().connect(), model.Scene()
    client.call("clock", time=0, rate=0)
    caller, outcomes = Caller(seed, COUNTS[size], scene), set()
    for number in range(CALLS_A_SEED // (3 if size == "large" else 1)):
        method, args = caller.next()
        print(number, method, args)
        expected = outcome(getattr(scene, method), **args)
        assert outcome(client.call, method, **args) == expected
        outcomes.add(expected)
        listed = [(entry["id"], entry["count"]) for entry in client.call("list")["objects"]]
        assert listed == [(id, target.count) for id, target in scene.objects.items()]
        for id, target in scene.objects.items():
            if args.get("id", id) == id:
                compare_object(client, id, target)
        compare_query(client, scene, caller.numbers(3), caller.one_of([3, 10, 1e6]))
    assert outcomes >= {None, "invalid_argument"}
