"""Who `spritecast web` lets in, and when it sends frames, seen from a plain WebSocket client."""

import asyncio
import http.client
import io
import os
import socket
import subprocess
import sys
import time
from urllib.parse import urlsplit

import aiohttp
import numpy as np
import pytest
from PIL import Image

import spritecast as sc
from support.browser import web_view
from support.links import SlowLink
from support.scenes import eventually, run_script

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
    wire.call("clear")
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


async def picture(ws, patience=30, receipts=True):
    """The next whole picture's JPEG, or None if there is none in time."""
    deadline, size, data = time.monotonic() + patience, None, b""
    while len(data) != size:
        try:
            message = await ws.receive(max(deadline - time.monotonic(), 0.001))
        except asyncio.TimeoutError:
            return None
        if receipts:
            await ws.send_json({"type": "arrived"})
        if message.type == aiohttp.WSMsgType.BINARY:
            data += message.data
        elif (told := message.json())["type"] == "picture":
            size, data = told["bytes"], b""
    return data


def grays(jpeg):
    with Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as image:
        return np.asarray(image.convert("L"))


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
    behind_a_proxy = {"Host": "hub.example", "X-Forwarded-Proto": "https", **UPGRADE}
    for origin, answer in [("https://hub.example", welcome), ("https://other.example", 403)]:
        assert (
            status(link, f"/a/b{path}", link.query, behind_a_proxy | {"Origin": origin}) == answer
        )
    for origin in ("null", "http://other.example", f"http://127.0.0.1:{link.port + 1}"):
        assert ask(origin=origin) == 403


def test_a_socket_needs_an_origin(link):
    assert status(link, "/stream", link.query, UPGRADE) == 403


def test_pictures_come_only_after_a_change_and_never_to_a_hidden_tab(link, wire):
    def soft_pixels(picture):
        return ((picture > 50) & (picture < 205)).sum()

    async def script(ws):
        await ws.send_json({"type": "size", "width": 200, "height": 100})
        quick, sharp = grays(await picture(ws)), grays(await picture(ws))
        assert quick.shape == sharp.shape == (100, 200)
        assert soft_pixels(sharp) > soft_pixels(quick) + 40
        wire.call("create", id="far", sprites={"position": [[50, 0]]})
        assert await picture(ws, QUIET) is None

        await ws.send_json({"type": "visible", "visible": False})
        assert await picture(ws, 0.3) is None
        for level in (0.4, 0.6, 0.8):
            wire.call("view", background=[level] * 3)
        assert await picture(ws, QUIET) is None
        await ws.send_json({"type": "visible", "visible": True})
        assert grays(await picture(ws))[0, 0] == pytest.approx(204, abs=2)

    as_a_page(link, script)


def test_pictures_stop_when_receipts_do(link, wire):
    async def script(ws):
        wire.call("update", id="a", style={"shape": "square", "spin": 1})
        await ws.send_json({"type": "size", "width": 200, "height": 100})
        count = 0
        while await picture(ws, QUIET, receipts=False):
            count += 1
            assert count < 10

    as_a_page(link, script)


def test_pictures_shrink_to_suit_a_slow_link_and_sharpen_at_rest(link, wire):
    rng = np.random.default_rng(0)
    noise = {"position": rng.uniform(-1, 1, (20_000, 2)), "color": rng.random((20_000, 3))}
    wire.call("create", id="a", sprites=noise, style={"size_px": 3}, transform={"spin": [0, 0, 1]})

    async def script(ws):
        await ws.send_json({"type": "size", "width": 400, "height": 400})
        sizes = [len(await picture(ws)) for _ in range(12)]
        assert max(sizes[-4:]) < 4e6 / 8 / 15 < sizes[0]
        wire.call("update", id="a", transform={"spin": [0, 0, 0]})
        while len(jpeg := await picture(ws)) < sizes[0]:
            pass
        assert grays(jpeg).shape == (400, 400)

    with SlowLink(link.geturl(), bits=4e6) as relay:
        as_a_page(urlsplit(relay.link), script)


def test_a_huge_page_gets_a_bounded_picture_of_its_shape(link, wire):
    async def script(ws):
        await ws.send_json({"type": "size", "width": 16e6, "height": 9e6})
        assert grays(await picture(ws)).shape == (1440, 2560)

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
        async for _ in ws:
            pass
        assert ws.close_code == aiohttp.WSCloseCode.POLICY_VIOLATION

    as_a_page(link, script)
    assert wire.call("get", id="a")["count"] == 1


def test_a_refused_value_is_told_by_its_controls_name(link, wire):
    wire.call("control", id="damping", type="slider")

    async def script(ws):
        while (await ws.receive_json())["type"] != "panel":
            pass
        await ws.send_json({"type": "control", "id": "damping", "value": 7})
        while (told := await ws.receive_json())["type"] != "refusal":
            pass
        assert "damping" in told["text"]

    as_a_page(link, script)


def test_a_programs_page_ends_with_the_program(server):
    code = """
        import os, sys
        from urllib.request import ProxyHandler, build_opener
        scene = sc.connect(sys.argv[1], token=sys.argv[2])
        print(scene.web(), build_opener(ProxyHandler({})).open(scene.web()).status, flush=True)
        os._exit(0)
    """
    link, answer = run_script(code, server.address, TOKEN["SPRITECAST_TOKEN"]).stdout.split()
    assert answer == "200"

    def refused():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", urlsplit(link).port))

    eventually(refused)


def test_failures_to_start_name_their_cause(server):
    def complaint(*words, **env):
        command = [sys.executable, "-m", "spritecast", "web", "--connect", server.address, *words]
        done = subprocess.run(command, env=os.environ | env, capture_output=True, timeout=60)
        assert (done.returncode, done.stdout) == (1, b"")
        return done.stderr.decode()

    assert "token" in complaint("--port", "0")
    assert "at least 16" in complaint("--port", "0", SPRITECAST_WEB_TOKEN="short", **TOKEN)
    assert "https://HOST/PATH/" in complaint("--port", "0", "--url", "/proxy/1", **TOKEN)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "try --port 0" in complaint("--port", str(taken.getsockname()[1]), **TOKEN)


def test_the_page_takes_no_module_from_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "aiohttp.py").write_text("raise SystemExit('this is a planted module')")
    monkeypatch.chdir(tmp_path)
    with sc.spawn(headless=True, backend="cpu") as scene:
        link = urlsplit(scene.web())
        assert status(link, "/", link.query, {}) == 200


@pytest.mark.parametrize("unseen_changes", [False, True])
def test_a_late_click_lands_in_the_picture_on_show(link, wire, unseen_changes):
    wire.call("subscribe", events=["click"])

    async def script(ws):
        async def last_frame(shown, seconds):
            frame, end = None, time.monotonic() + seconds
            while time.monotonic() < end or not frame:
                message = await ws.receive(30)
                await ws.send_json({"type": "arrived", "frame": shown})
                if message.type == aiohttp.WSMsgType.TEXT:
                    frame = message.json().get("frame", frame)
            return frame

        await ws.send_json({"type": "size", "width": 100, "height": 100})
        shown = await last_frame(None, QUIET)
        if unseen_changes:
            wire.call("create", id="far", sprites={"position": [[50, 50]]})
            await asyncio.sleep(QUIET)
        wire.call("update", id="a", sprites={"position": [[5, 5]]})
        await last_frame(shown, 0.3)
        await asyncio.sleep(1.3)  # Longer than a picture is kept for a client that tells nothing.
        for kind in ("down", "up"):
            await ws.send_json({"type": kind, "x": 50, "y": 50, "size": [100, 100], "frame": shown})
        _, click = await asyncio.to_thread(wire.event)
        assert click["hit"]["id"] == "a"

    as_a_page(link, script)
