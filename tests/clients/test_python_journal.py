"""Seeded runs hold what the journal sends to what the calls themselves give.

SPRITECAST_SEEDS sets how many seeds each tries.
"""

import os

import numpy as np
import pytest

import spritecast as sc
from support.long_jobs import FLAGS, RandomEdits, fill_link, frozen, snapshot
from support.scenes import eventually

SEEDS = [
    pytest.param(seed, marks=[pytest.mark.slow] * (seed >= 2))
    for seed in range(int(os.environ.get("SPRITECAST_SEEDS", 20)))
]


@pytest.fixture(scope="module")
def servers(start_lasting_server):
    return [start_lasting_server(*FLAGS) for _ in range(2)]


@pytest.fixture(params=SEEDS)
def seed(request, servers):
    for server in servers:
        with sc.connect(server.address) as scene:
            scene.clear()
            scene.view(background=None)
    return request.param


def replay(scene, server):
    """The server forgets everything, and the link breaks."""
    with sc.connect(server.address) as other:
        other.clear()
    link = scene._context.session._connection
    link.fail(sc.Disconnected("cut"))
    eventually(lambda: scene._context.session._connection is not link or scene.sync())


def test_a_replay_gives_the_scene_that_the_calls_gave(servers, seed, caplog):
    with sc.connect(servers[0].address, reconnect=True) as scene:
        edits = RandomEdits(seed, [scene], ages=True)
        for _ in range(8):
            edits.run(30)
            before = snapshot(scene)
            replay(scene, servers[0])
            assert snapshot(scene) == before
    assert "stale" not in caplog.text


def test_dropping_ends_in_the_same_scene(servers, seed, caplog):
    with (
        sc.connect(servers[0].address) as plain,
        sc.connect(servers[1].address, drop=True) as scene,
    ):
        edits = RandomEdits(seed, [plain, scene], ages=True)
        for _ in range(3):
            with frozen(servers[1]):
                fill_link(scene)
                edits.run(60)
                for _ in range(3):  # So much that a summary takes the place of all that waits.
                    scene.create("ballast", np.zeros((50_000, 3)))
                scene.remove("ballast")
                edits.do(lambda scene: scene.step())
            assert snapshot(scene) == snapshot(plain)
    assert not caplog.text
