"""The C client leaves out calls that later ones outdate. Seeded runs hold it to a real server.

SPRITECAST_SEEDS sets how many seeds it tries. A rare later one meets the limit that docs/c.md gives
for a change of the row count that is left out.
"""

import os
from contextlib import suppress
from types import SimpleNamespace

import numpy as np
import pytest

from reliability.simulation.clients import CClient, Lost, build_library
from support.long_jobs import FLAGS, frozen, plain
from support.scenes import eventually
from support.wire import RpcError

SEEDS = [
    pytest.param(seed, marks=[pytest.mark.slow] * (seed >= 24))
    for seed in range(int(os.environ.get("SPRITECAST_SEEDS", 300)))
]
OPTIONAL = ["size", "size_px", "value", "p", "q"]
STYLES = [{"color_by": "p"}, {"color_by": "q"}, {"size": 2}, {"size_px": 3}, {"texture": "t"}]
STYLES += [{"capacity": 5}, *({key: None} for key in ("color_by", "size", "texture", "capacity"))]
OTHER_UPDATES = [{"data": None}, {"data": {"q": None}}, {"sprites": {"value": None}}]
OTHER_UPDATES += [{"sprites": {"size": None}}, {"links": None}, {"links": {"size": 2}}]
CONTROLS = [{"type": "slider", "max": 4}, {"type": "button"}, {"max": 8}, {"value": 3}]


class RandomCalls:
    """The client makes those that the reference server accepts."""

    def __init__(self, seed, reference, client):
        self.rng, self.reference, self.client = np.random.default_rng(seed), reference, client

    def run(self, count):
        for _ in range(count):
            method, args = self.any_call(self.one_of(["a", "b"]))
            with suppress(RpcError):
                self.reference.call(method, **args)
                self.client.call(method, **args)

    def one_of(self, options):
        return options[self.rng.integers(len(options))]

    def some(self, names):
        return [name for name in names if self.rng.random() < 0.4]

    def columns(self, count, names):
        parts = {}
        for name in names:
            values = self.rng.integers(1, 40, (count, 3) if name == "position" else count)
            part = parts.setdefault("data" if name in ("p", "q") else "sprites", {})
            part[name] = values.astype("f4")
        return parts

    def any_call(self, id):
        other = int(self.rng.integers(1, 7))
        create = "create", {"id": id, **self.columns(other, ["position", *self.some(OPTIONAL)])}
        if not (state := objects_of(self.reference).get(id)):
            return create
        count, names = state["count"], [*state["sprites"], *state["data"]]
        row = int(self.rng.integers(count))
        updates = [
            self.columns(count, self.some(["position", *OPTIONAL])),
            self.columns(other, names),
            {"offset": row, **self.columns(1, self.some(names) or ["position"])},
            {"style": self.one_of(STYLES)},
            self.one_of([*OTHER_UPDATES, {"links": {"pairs": np.zeros((other, 2), "i8")}}]),
        ]
        rare = [
            ("texture", {"id": "t", "pixels": np.zeros((1, 1, 4), "u1")}),
            ("remove", self.one_of([{"texture": "t"}, {"control": "c"}, {"id": id}])),
            ("remove", {"id": id, "indices": np.array([row])}) if count > 1 else create,
        ]
        return self.one_of(
            [
                *[("update", {"id": id, **args}) for args in updates] * 2,
                ("append", {"id": id, **self.columns(other, names)}),
                ("control", {"id": "c", **self.one_of(CONTROLS)}),
                self.one_of(rare),
                self.one_of([*rare, create]),
            ]
        )


def objects_of(wire):
    ids = [item["id"] for item in wire.call("list")["objects"] if item["id"] != "ballast"]
    states = {id: plain(wire.call("get", id=id)) for id in ids}
    for state in states.values():
        del state["style"]["range"]  # It follows the values' history.
    return states


def scene_of(wire):
    return objects_of(wire), wire.call("stats")["textures"], wire.call("panel")["controls"]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return build_library(tmp_path_factory.mktemp("c"))


@pytest.mark.parametrize("seed", SEEDS)
def test_a_stopped_or_a_new_server_ends_with_the_same_scene(start_server, library, seed):
    reference, server = start_server(*FLAGS).connect(), start_server(*FLAGS)
    client = CClient(server.address, SimpleNamespace(drop=True, reconnect=True), library)
    calls = RandomCalls(seed, reference, client)
    calls.run(40)
    client.call("sync")
    with frozen(server):
        for rows in (700_000, 100_000):  # The first fills the socket, and the second waits.
            client.call("create", id="ballast", sprites={"position": np.zeros((rows, 3), "f4")})
        calls.run(60)
    if seed % 2:
        server.kill()
        server = start_server(*FLAGS, "--listen", server.address)

    def synced():
        with suppress(Lost):
            return client.call("sync") is None

    eventually(synced)
    client.call("close")
    assert scene_of(server.connect()) == scene_of(reference)
