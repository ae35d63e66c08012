"""Who `spritecast web` lets in, and when it sends frames, seen from a plain WebSocket client."""

import asyncio
import http.client
import io
import os
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import aiohttp
import numpy as np
import pytest
from PIL import Image

from support.browser import web_view

TOKEN = {"SPRITECAST_TOKEN": "the-server's-own-secret"}
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
QUIET = 0.7  # Seconds in which a frame that should not come would have come.


@pytest.fixture(scope="module")
def server(start_lasting_server):
    return start_lasting_server(env=TOKEN)


@pytest.fixture(scope="module")
def link(server):
    with web_view(server.address, env=TOKEN) as printed:
        yield urlsplit(printed)


@pytest.fixture
def wire(server):
    wire = server.connect()
    wire.call("hello", token=TOKEN["SPRITECAST_TOKEN"])
    wire.call("view", hud=False, background=[0, 0, 0])
    wire.call("camera", rect=[-1, -1, 2, 2])
    wire.call("create", id="a", sprites={"position": [[0, 0]]}, style={"size": 1})
    return wire


def status(link, path, query, headers):
    connection = http.client.HTTPConnection(link.hostname, link.port, timeout=30)
    try:
        connection.request("GET", f"{path}?{query}", headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


def as_a_page(link, script):
    async def main():
        url, origin = f"ws://{link.netloc}/stream?{link.query}", f"http://{link.netloc}"
        async with aiohttp.ClientSession() as session, session.ws_connect(url, origin=origin) as ws:
            await script(ws)

    asyncio.run(main())


async def frame(ws, patience=30, receipt=True):
    """The next frame's grey levels, or None if there is none in time."""
    try:
        while (message := await ws.receive(patience)).type == aiohttp.WSMsgType.TEXT:
            assert message.data == ""
    except asyncio.TimeoutError:
        return None
    if receipt:
        await ws.send_json({"type": "arrived"})
    with Image.open(io.BytesIO(message.data), formats=["JPEG"]) as picture:
        return np.asarray(picture.convert("L"))


def test_the_link_is_on_loopback_with_a_token_of_its_own(link):
    assert link.hostname == "127.0.0.1"
    assert len(link.query.removeprefix("token=")) >= 32
    assert "secret" not in link.query


@pytest.mark.parametrize(("path", "welcome"), [("/", 200), ("/stream", 101)])
def test_token_host_and_origin_are_all_checked(link, path, welcome):
    def ask(query=link.query, host=link.netloc, origin=None):
        headers = {"Host": host, "Origin": origin or f"http://{host}"}
        return status(link, path, query, headers | (UPGRADE if path == "/stream" else {}))

    assert ask() == welcome
    assert ask(host="localhost:9000") == welcome  # The near end of a tunnel.
    for query in ("", "token=", link.query[:-1], link.query + "x", "token=%ff%00"):
        assert ask(query=query) == 403
    for host in ("other.example", "localhost.other.example", "127.0.0.1:1@other.example"):
        assert ask(host=host) == 403
    for origin in ("null", "http://other.example", f"http://127.0.0.1:{link.port + 1}"):
        assert ask(origin=origin) == 403


def test_a_socket_needs_an_origin(link):
    assert status(link, "/stream", link.query, UPGRADE) == 403


def test_frames_come_only_after_a_change_and_a_receipt(link, wire):
    def soft_pixels(picture):
        return ((picture > 50) & (picture < 205)).sum()

    async def script(ws):
        await ws.send_json({"type": "size", "width": 200, "height": 100})
        quick, sharp = await frame(ws), await frame(ws)
        assert quick.shape == sharp.shape == (100, 200)
        assert soft_pixels(sharp) > soft_pixels(quick) + 40
        wire.call("create", id="far", sprites={"position": [[50, 0]]})
        assert await frame(ws, QUIET) is None

        wire.call("view", background=[0.2] * 3)
        assert (await frame(ws, receipt=False))[0, 0] == pytest.approx(51, abs=2)
        for level in (0.4, 0.6, 0.8):
            wire.call("view", background=[level] * 3)
        assert await frame(ws, QUIET) is None
        await ws.send_json({"type": "arrived"})
        assert (await frame(ws))[0, 0] == pytest.approx(204, abs=2)

    as_a_page(link, script)


def test_a_huge_page_gets_a_bounded_frame_of_its_shape(link, wire):
    async def script(ws):
        await ws.send_json({"type": "size", "width": 16e6, "height": 9e6})
        assert (await frame(ws, receipt=False)).shape == (1440, 2560)

    as_a_page(link, script)


@pytest.mark.parametrize(
    "text",
    [
        "not JSON",
        "[]",
        '{"type": "clear"}',
        '{"type": "move", "modifiers": [], "id": "a"}',
        '{"type": "size", "width": NaN, "height": 1}',
        '{"type": "size", "width": "1", "height": 1}',
    ],
)
def test_a_page_can_send_only_input(link, wire, text):
    async def script(ws):
        await ws.send_str(text)
        assert (await ws.receive(30)).data == aiohttp.WSCloseCode.POLICY_VIOLATION

    as_a_page(link, script)
    assert wire.call("get", id="a")["count"] == 1


def test_a_page_that_goes_in_mid_drag_lets_go(link, wire):
    wire.call("subscribe", events=["click"])

    async def script(ws):
        await ws.send_json({"type": "size", "width": 100, "height": 100})
        await frame(ws)
        at = {"x": 50, "y": 50, "size": [100, 100], "modifiers": []}
        await ws.send_json({"type": "down", **at, "button": "none such"})
        await ws.send_json({"type": "down", **at, "button": "middle"})
        await ws.send_json({"type": "size", "width": 101, "height": 100})
        while (await frame(ws)).shape != (100, 101):
            pass

    as_a_page(link, script)
    assert wire.event()[1]["button"] == "middle"


def test_failures_to_start_name_their_cause(server):
    def complaint(*words, **env):
        command = [sys.executable, "-m", "spritecast", "web", "--connect", server.address, *words]
        done = subprocess.run(command, env=os.environ | env, capture_output=True, timeout=60)
        assert (done.returncode, done.stdout) == (1, b"")
        return done.stderr.decode()

    assert "token" in complaint("--port", "0")
    assert "at least 16" in complaint("--port", "0", SPRITECAST_WEB_TOKEN="short", **TOKEN)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "try --port 0" in complaint("--port", str(taken.getsockname()[1]), **TOKEN)
