"""The C library against a real server, under AddressSanitizer. The calls are in native/driver.c."""

import os
import signal
import socket
import subprocess
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from support.long_jobs import frozen
from support.native import outcomes, run, running
from support.scenes import eventually
from support.tunnel import Tunnel

OK, INVALID, REFUSED, DISCONNECTED, SYSTEM = range(5)
XYZ = np.arange(1, 13).reshape(4, 3)
LONG_JOB = {"DROP": "1", "RECONNECT": "1"}


@pytest.fixture
def succeed(driver, start_server):
    """Runs a case whose every call must work, and gives a way to read an object back."""

    def run_case(case):
        server = start_server()
        results = outcomes(run(driver, case, server.address))
        assert set(results.values()) == {(OK, "")}, results
        wire = server.connect()
        return lambda id: wire.call("get", id=id)

    return run_case


def test_every_layout_gives_the_same_rows(succeed):
    get = succeed("layouts")
    for id in ("packed", "structs", "planes", "integers", "reversed", "separate"):
        np.testing.assert_allclose(get(id)["sprites"]["position"], XYZ, atol=1e-5, err_msg=id)
    np.testing.assert_allclose(get("flat")["sprites"]["position"], XYZ * [1, 1, 0], atol=1e-5)
    assert get("empty")["count"] == 0
    # The driver zeroes this array as soon as its update returns.
    many = np.arange(900_000).reshape(-1, 3)
    np.testing.assert_allclose(get("large")["sprites"]["position"], many, atol=0.2)
    np.testing.assert_allclose(get("halved")["sprites"]["position"], many[::2], atol=0.2)


def test_every_column_and_kind_of_value_arrives(succeed):
    get = succeed("columns")
    got = get("all")
    expected = {
        "drift": XYZ,
        "color": np.arange(1, 17).reshape(4, 4),
        "size": np.arange(1, 9).reshape(4, 2),
    }
    for first, name in enumerate(["value", "rotation", "spin", "frame", "lifetime"], 2):
        expected[name] = np.arange(first, first + 4)
    for name, values in expected.items():
        np.testing.assert_allclose(got["sprites"][name], values, atol=1e-5, err_msg=name)
    style = {"shape": "square", "visible": False, "fade": True, "layer": -2, "opacity": 0}
    assert {key: got["style"][key] for key in style} == style
    assert got["style"]["range"] == [1, 2]
    assert [color[:3] for color in got["style"]["colormap"]] == [[1, 0, 0], [0, 0, 1]]
    assert got["transform"]["position"] == [1, 2, 3]
    assert get("pixels")["sprites"]["size_px"].tolist() == [1, 2, 3, 4]
    assert get("pixels")["style"]["shape"] == "disc"


def test_partial_updates_append_and_animate(succeed):
    got = succeed("rows")("a")
    np.testing.assert_allclose(got["sprites"]["position"], XYZ[[3, 1, 0, 3, 0]], atol=1e-5)
    assert got["transform"]["scale"] == pytest.approx(2)
    assert got["sprites"]["rotation"].tolist() == [0, 0, 2, 0, 0]


def test_keys_choose_rows(succeed):
    get = succeed("keys")
    for id in ("numbered", "named"):
        np.testing.assert_allclose(get(id)["sprites"]["position"], XYZ[[0, 3, 2, 3]], atol=1e-5)


def test_textures_and_screenshots(driver, start_server, tmp_path):
    results = outcomes(run(driver, "pictures", start_server().address, cwd=tmp_path))
    assert results.pop("ending") == (INVALID, "a screenshot's path ends in .png, .jpg or .jpeg")
    assert results.pop("folder") == (
        SYSTEM,
        "cannot write missing/a.png: No such file or directory",
    )
    assert set(results.values()) == {(OK, "")}, results
    with Image.open(tmp_path / "a.png") as png, Image.open(tmp_path / "a.JPG") as jpeg:
        assert (png.format, jpeg.format, png.size, jpeg.size) == ("PNG", "JPEG", (32, 16), (32, 16))
        assert png.convert("RGB").getpixel((16, 8)) == (0, 255, 0)
        assert np.asarray(png)[:4:2, :4:2, 0].tolist() == [[0, 85], [170, 255]]


def test_misuse_sends_nothing_and_keeps_the_connection(driver, start_server):
    server = start_server("--max-message", "1M")
    results = outcomes(run(driver, "misuse", server.address))
    causes = {
        "untyped": "position: set its type",
        "type": "position: set its type",
        "null": "color: data is NULL",
        "width": "position: a row has 1 to 4 numbers",
        "inner": "inner_stride needs a stride",
        "both": "not both",
        "lone": "needs both x and y",
        "mixed": "y: x, y and z must have one type",
        "text": "shape: the value is NULL",
        "negative": "limit of 1048576 bytes",
        "oversize": "--max-message",
        "id": "id: an object needs one",
        "object": "id: an object needs one",
        "method": "method: it is NULL",
        "texture": "either image or pixels",
    }
    for label, cause in causes.items():
        status, message = results.pop(label)
        assert status == INVALID and cause in message, (label, message)
    assert results == dict.fromkeys(["connect", "good", "close"], (OK, ""))
    assert server.connect().call("list")["objects"] == [{"id": "good", "count": 4}]


@pytest.mark.parametrize("env", [{}, {"RECONNECT": 1}])
def test_refusals_surface_at_once_or_at_sync_or_at_close(driver, start_server, env):
    results = outcomes(run(driver, "refusals", start_server().address, env=env))
    assert results["typo"][0] == results["sync"][0] == results["close"][0] == REFUSED
    assert results["typo"][1].startswith("invalid_argument: ") and "siez" in results["typo"][1]
    assert results["sync"][1].startswith("not_found: update: ")
    assert results["sync"][1].endswith("(and 149 more)")
    assert results["close"][1].startswith("not_found: append: ")
    assert results["streamed"] == results["again"] == results["last"] == (OK, "")


def test_token_comes_from_the_options_or_the_environment(driver, start_server):
    secret = {"SPRITECAST_TOKEN": "a-long-enough-secret"}
    address = f"localhost:{start_server(env=secret).port}"
    assert outcomes(run(driver, "step", address, *secret.values()))["close"] == (OK, "")
    assert outcomes(run(driver, "step", address, env=secret))["close"] == (OK, "")
    assert (
        "unauthorized" in outcomes(run(driver, "step", address, "wrong", env=secret))["connect"][1]
    )
    assert "unauthorized" in outcomes(run(driver, "step", address))["connect"][1]


@pytest.mark.parametrize("address", ["", "127.0.0.1", "127.0.0.1:", "127.0.0.1:70000", "[]:1x"])
def test_malformed_address(driver, address):
    assert "an address is HOST:PORT" in outcomes(run(driver, "step", address))["connect"][1]


def test_a_program_runs_on_without_a_server(driver):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        results = outcomes(run(driver, "step", address))
    assert results["connect"][1] == f"cannot connect to {address}: Connection refused"
    assert results["step"] == results["close"] == (DISCONNECTED, "not connected")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (b"HTTP/1.1 400 Bad Request\r\n\r\n", "not from a spritecast server"),
        (b"\x93\x02\xa5error\x91\x82\xa4code\xa4full\xa7message\xa3a\x1bb", "(full: a?b)"),
    ],
)
def test_a_peer_that_turns_us_away_is_explained(driver, answer, cause):
    def serve():
        with listener.accept()[0] as peer:
            peer.recv(4096)
            peer.sendall(answer)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        results = outcomes(run(driver, "step", f"127.0.0.1:{listener.getsockname()[1]}"))
        thread.join()
    assert cause in results["connect"][1]


@pytest.mark.parametrize(
    ("fate", "timeout", "cause"),
    [(signal.SIGKILL, "-1", "lost the server"), (signal.SIGSTOP, "2", "no progress for 2 s")],
)
def test_a_dead_or_stalled_server_is_an_error_not_a_signal(
    driver, start_server, fate, timeout, cause
):
    server = start_server()
    with subprocess.Popen(
        [driver, "loss", server.address],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, "TIMEOUT": timeout},
        text=True,
    ) as program:
        try:
            assert program.stdout.readline().split() == ["connect", "0"]
            server.process.send_signal(fate)
            results = outcomes(program.communicate("\n", timeout=60)[0])
        finally:
            server.kill()
    assert program.returncode == 0
    assert results["update"] == results["later"] == results["close"]
    assert results["update"][0] == DISCONNECTED and cause in results["update"][1]


def test_a_unix_socket_serves_too(driver, start_server):
    with tempfile.TemporaryDirectory() as folder:
        server = start_server("--listen", "127.0.0.1:0", "--listen", f"unix:{folder}/socket")
        assert outcomes(run(driver, "step", f"unix:{folder}/socket"))["close"] == (OK, "")
    assert server.connect().call("stats")["steps"] == 1


def test_directions_links_texts_and_data_arrive(succeed):
    got = succeed("additions")("all")
    columns = {name: np.asarray(rows).tolist() for name, rows in got["sprites"].items()}
    assert columns == {
        "position": XYZ.tolist(),
        "direction": XYZ.tolist(),
        "weight": [1, 2, 3, 4],
        "text": list("COCH"),
        "orientation": [[1, 0, 0, 0]] * 4,
        "opacity": [0, 0.25, 0.5, 1],
        "mirror_x": [1, 0, 0, 1],
        "mirror_y": [1, 1, 0, 0],
    }
    assert got["links"]["pairs"].tolist() == [[0, 1], [1, 2], [2, 3], [3, 0]]
    assert got["links"]["value"].tolist() == [1, 1, 0, 0]
    assert got["faces"]["triangles"].tolist() == [[0, 1, 1]]
    assert got["faces"]["value"].tolist() == [2.5]
    assert got["data"]["serial"].tolist() == [1, 2, 3, 2**53 + 1]
    assert got["data"]["element"] == list("COCH")
    assert got["data"]["coded"]["names"] == ["C", "O"]
    assert got["style"]["where"] == {"element": {"in": ["C", "O"]}}


def test_answers_are_read_by_path(driver, start_server, tmp_path):
    results = outcomes(run(driver, "answers", start_server().address, cwd=tmp_path))
    assert [results[label][1] for label in ("id", "count", "absent")] == ["a", "4", "nan"]
    assert results["data"] == (4, "-1 2 0")
    assert results["field"] == (OK, "")
    assert results["weight"] == (32 * 16, "4.00")
    assert results["long_name"] == (OK, "H")


def test_64_bit_integers_are_exact_both_ways(driver, start_server):
    server = start_server()
    results = outcomes(run(driver, "integers", server.address))
    assert results["picked"] == (OK, str(2**53 + 1))
    assert results["column"] == (3, f"{2**53} {2**53 + 1} {-(2**63)}")
    assert results["positions"] == (9, "1") and results["fraction"] == (0, "-1")
    where = server.connect().call("get", id=str(2**63 - 1))["style"]["where"]
    assert where == {"serial": {"min": -(2**53) - 1, "in": [2**53 + 1]}}


@pytest.mark.parametrize("env", [{"DROP": "1"}, LONG_JOB], ids="+".join)
def test_with_drop_a_refused_create_or_texture_leaves_the_one_that_waited(
    driver, start_server, env
):
    server = start_server()
    with running(driver, "replaced", server.address, **env) as (program, read_to):
        read_to("connect")
        with frozen(server):
            program.stdin.write("\n")
            read_to("sent")
        status, message = read_to("close")["close"]
    assert status == REFUSED and "absent" in message and message.endswith(" more)")
    wire = server.connect()
    got = wire.call("get", id="b")
    assert (got["count"], got["style"]["layer"], wire.call("stats")["textures"]) == (4, 3, 1)


@pytest.mark.parametrize("env", [{}, {"DROP": "1"}])
def test_controls_and_the_timeline_are_heard(driver, start_server, env):
    server = start_server()
    with running(driver, "steering", server.address, **env) as (_, read_to):
        assert read_to("offered") == {
            "connect": (OK, ""),
            "early": (0, "none"),
            "offered": (OK, ""),
        }
        person = server.connect()
        person.call("input", type="control", id="dt", value=0.25)
        person.call("input", type="seek", step=5)
        assert read_to("close") == {"control": (0, "0.25"), "seek": (0, "5"), "close": (OK, "")}


def test_a_long_job_outlasts_a_stopped_and_a_killed_server(driver, start_server):
    """It sends 1 GB in all, and must keep little of it."""
    server = start_server()
    env = {"TIMEOUT": "-1", "ASAN_OPTIONS": "quarantine_size_mb=1", **LONG_JOB}
    with running(driver, "job", server.address, **env) as (program, read_to):
        assert set(read_to("ready").values()) == {(OK, "")}
        server.process.send_signal(signal.SIGSTOP)
        program.stdin.write("\n")
        assert read_to("stepped") == {"stepped": (OK, "")}
        status = Path(f"/proc/{program.pid}/status").read_text()
        assert int(status.partition("VmHWM:")[2].split()[0]) < 100_000
        server.kill()
        wire = start_server("--listen", server.address).connect()
        program.stdin.write("\n")
    ring, large = wire.call("get", id="ring"), wire.call("get", id="large")
    assert (ring["count"], ring["style"]["texture"]) == (10_000, "t")
    assert [wire.call("camera")[key] for key in ("position", "target")] == [[1, 2, 3], [0, 0, 0]]
    split = wire.call("get", id="split")["sprites"]
    assert [split[name].flat[0] for name in ("position", "value", "rotation")] == [100, 100, 1]
    assert wire.call("get", id="few")["style"]["color_by"] == "q"
    assert (large["count"], large["style"]["layer"]) == (299_900, 100)
    assert large["sprites"]["position"][:5].tolist() == [[100, 0, 0], *XYZ.tolist()]


def test_calls_left_in_a_stalled_link_do_not_undo_the_restored_scene(driver, start_server):
    server = start_server()
    wire = server.connect()
    wire.call("create", id="large", sprites={"position": np.zeros((300_000, 3))})
    with running(driver, "stall", server.address, TIMEOUT="1", **LONG_JOB) as (program, read_to):
        read_to("ready")
        with frozen(server):
            program.stdin.write("\n")
            assert read_to("stalled")["stalled"][0] == DISCONNECTED
            time.sleep(1.4)  # By now it has dialled again.
        eventually(lambda: wire.call("get", id="a")["sprites"]["position"][0, 0] == -1)
        eventually(lambda: wire.call("stats")["clients"] == 2)
        program.stdin.write("\n")
    assert wire.call("get", id="a")["sprites"]["position"].tolist() == [[-1, 0, 0]]


def test_calls_held_in_a_tunnel_do_not_undo_the_restored_scene(driver, start_server):
    server = start_server()
    wire = server.connect()
    wire.call("create", id="large", sprites={"position": np.zeros((1000, 3))})

    def position():
        return wire.call("get", id="a")["sprites"]["position"].tolist()

    with (
        Tunnel(server.port) as tunnel,
        running(driver, "stall", tunnel.address, TIMEOUT="1", **LONG_JOB) as (program, read_to),
    ):
        read_to("ready")
        with tunnel.holding():
            program.stdin.write("\n")
            assert read_to("stalled")["stalled"][0] == DISCONNECTED
            eventually(lambda: position() == [[-1, 0, 0]])
        assert position() == [[-1, 0, 0]]
        program.stdin.write("\n")


def test_a_long_job_starts_although_its_server_is_stopped(driver, start_server):
    server = start_server()
    with frozen(server):
        results = outcomes(run(driver, "step", server.address, env={"TIMEOUT": -1, **LONG_JOB}))
    assert results["connect"] == results["step"] == (OK, "")
    assert results["close"] == (DISCONNECTED, "the server has not answered yet")


def test_a_signals_handler_may_exit_in_the_middle_of_a_call(driver, start_server):
    server = start_server()
    env = {"RECONNECT": "1", "TIMEOUT": "-1"}
    with running(driver, "terminated", server.address, status=15, **env) as (program, read_to):
        read_to("ready")
        with frozen(server):
            time.sleep(0.3)
            program.terminate()
            program.wait(30)
