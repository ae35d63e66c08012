"""The journal repeats the server's edit rules. These seeded runs hold it to a real server.

SPRITECAST_SEEDS sets how many seeds each tries.
"""

import os

import pytest

import spritecast as sc
from spritecast._resilient import column_store, row_store, send_queue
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
def seed(request, servers, monkeypatch):
    for server in servers:
        with sc.connect(server.address) as scene:
            scene.clear()
            scene.view(background=None)
    if request.param % 2:  # Small objects then fold and compact as large ones do.
        monkeypatch.setattr(column_store, "_SLACK", 600)
        monkeypatch.setattr(row_store, "_MAX_DEAD", 2)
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
            before = snapshot(scene)[:3]  # Expired rows that are still there get a new life.
            replay(scene, servers[0])
            assert snapshot(scene)[:3] == before
    assert "refused" not in caplog.text


@pytest.mark.parametrize("limit", [1 << 30, 30_000], ids=["thinned", "summarised"])
def test_dropping_ends_in_the_same_scene(servers, seed, limit, monkeypatch, caplog):
    monkeypatch.setattr(send_queue, "_MILD", 0)
    monkeypatch.setattr(send_queue, "_LIMIT", limit)
    with (
        sc.connect(servers[0].address) as plain,
        sc.connect(servers[1].address, drop=True) as scene,
    ):
        edits = RandomEdits(seed, [plain, scene], ages=False)
        for _ in range(3):
            with frozen(servers[1]):
                fill_link(scene)
                edits.run(60)
            assert snapshot(scene) == snapshot(plain)
    assert not caplog.text
