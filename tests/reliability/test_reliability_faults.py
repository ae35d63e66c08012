"""What the network does for slow or vanished clients."""

import os
import select
import subprocess

import numpy as np
import pytest

from reliability.helpers import ids, points, wait_until, wait_until_alone
from support.server import PATIENCE
from support.wire import pack

# It takes many times PATIENCE.
ENDLESS = pack([0, 1, "screenshot", [{"size": [4096, 4096]}]])


def add_fog(client):
    position = np.random.default_rng(0).standard_normal((100_000, 3))
    style = {"size": 100, "opacity": 0.01, "blend": "additive"}
    client.call("create", id="fog", sprites={"position": position}, style=style)


def test_a_leavers_picture_is_given_up_and_its_later_calls_are_not(serve):
    server = serve()
    watcher = server.connect()
    add_fog(watcher)
    with server.connect() as leaver:
        leaver.call("sync")
        leaver.send(ENDLESS * 2 + pack([2, "remove", [{"id": "fog"}]]))
    wait_until_alone(watcher)
    assert ids(watcher) == []


def test_the_next_message_arrives_while_a_picture_is_drawn(serve):
    server = serve()
    watcher = server.connect()
    add_fog(watcher)
    with server.connect() as busy:
        # It is far more than the kernel's buffers hold.
        busy.send(ENDLESS + pack([2, "create", [{"id": "next", "sprites": points(3_000_000)}]]))
        assert ids(watcher) == ["fog"]
    wait_until(lambda: ids(watcher) == ["fog", "next"], "it is applied in its turn")


def test_a_slow_call_does_not_queue_behind_other_clients(serve):
    server = serve()
    watcher = server.connect()
    # Slanting threads side by side: every pair must be tried, and none touches.
    position = np.arange(100_000)[:, None] * [1, 0]
    style = {"size": [1e7, 0.01], "rotation": 0.7}
    watcher.call("create", id="threads", sprites={"position": position}, style=style)
    slow = [server.connect() for _ in range(6)]
    for client in slow:
        client.call("sync")
        client.send(pack([0, 1, "collide", [{"a": "threads", "shape": "rect"}]]))
    watcher.call("create", id="large", sprites=points(100_000))
    assert select.select([client.socket for client in slow], [], [], 0)[0] == []


@pytest.mark.parametrize("closed", [(0,), (0, 2)])
def test_closed_standard_streams_do_no_harm(server_path, closed):
    command = [server_path, "--headless", "--backend", "cpu", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, preexec_fn=lambda: [os.close(n) for n in closed]
    ) as process:
        line = process.stdout.readline()
        process.terminate()
        assert (line[:12], process.wait(PATIENCE)) == (b"listening on", 0)
