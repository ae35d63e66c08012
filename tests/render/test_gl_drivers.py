"""Drivers that are wrong, old, short of memory or reset, and what is read back from them."""

import os
import re
import shutil
import struct
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from support.native import STRICT, run
from support.stage import HEIGHT, RED, SIZE_FLAGS, WIDTH, Stage, assert_pixels, blocks
from viewer.desktop import Window, until

pytestmark = pytest.mark.gl
SQUARE = blocks((18, 18, 4, 4, RED))


@pytest.fixture(scope="session")
def odd_library(tmp_path_factory, request):
    library = tmp_path_factory.mktemp("driver") / "libEGL.so.1"
    source = request.config.rootpath / "tests" / "render" / "odd_driver.c"
    flags = [flag for flag in STRICT if "pedantic" not in flag]
    run("gcc", "-D_GNU_SOURCE", *flags, "-shared", "-fPIC", source, "-o", library, "-ldl")
    return library


@pytest.fixture
def fault(tmp_path):
    """What is written to this file is the driver's fault."""
    return tmp_path / "fault"


@pytest.fixture
def odd_driver(odd_library, fault):
    real = subprocess.check_output(["gcc", "-print-file-name=libEGL.so.1"], text=True).strip()
    return {
        "LD_LIBRARY_PATH": str(odd_library.parent),
        "ODD_DRIVER_EGL": real,
        "ODD_DRIVER": str(fault),
        "SPRITECAST_GL_PATH": "",
        # The faults are errors, on purpose.
        "SPRITECAST_GL_DEBUG": "0",
    }


@pytest.fixture
def start(start_server):
    """`start(*flags, env=...)` gives a server, and a stage on it that shows SQUARE."""
    stages = []

    def started(*flags, **options):
        server = start_server("--backend", "gl", *SIZE_FLAGS, *flags, **options)
        stages.append(Stage(server.address))
        stages[-1].reset()
        stages[-1].square("a", [20, 20], color=RED)
        return server, stages[-1]

    yield started
    for stage in stages:
        stage.close()


def preloading(library, display, fault):
    options = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    preload = library.with_name("preload.so")
    if not preload.exists():
        shutil.copy(library, preload)
    odd = {"LD_PRELOAD": str(preload), "ODD_DRIVER": str(fault), "ASAN_OPTIONS": options}
    return {"DISPLAY": display, **odd}


def drawn_by_gl(stage):
    return stage.call("stats")["draw_calls"] > 0


def test_a_driver_whose_compute_is_wrong_steps_down_and_says_so(start, odd_driver, fault):
    fault.write_text("compute")
    server, stage = start(env=odd_driver)
    stage.square("b", [20, 20, -1], color=RED, blend="alpha")
    assert_pixels(stage.picture(), SQUARE)
    assert drawn_by_gl(stage)
    assert server.log().count("fails a check with compute shaders; stepping down to OpenGL") == 1


def test_a_driver_that_is_wrong_on_every_path_is_refused(server_path, odd_driver, fault):
    fault.write_text("blend")
    command = [server_path, "--headless", "--backend", "gl", "--listen", "127.0.0.1:0"]
    done = subprocess.run(command, env=os.environ | odd_driver, capture_output=True, timeout=120)
    assert done.returncode == 1
    assert b"draws a test scene wrongly; try --backend cpu" in done.stderr


def test_a_driver_with_only_opengl_3_3(start):
    versions = {"MESA_GL_VERSION_OVERRIDE": "3.3", "MESA_GLSL_VERSION_OVERRIDE": "330"}
    server, stage = start(env=versions)
    assert_pixels(stage.picture(), SQUARE)
    assert drawn_by_gl(stage)
    assert "stepping down" not in server.log()


def test_running_out_of_memory_and_a_reset_lose_no_frame(start, odd_driver, fault):
    server, stage = start(env=odd_driver)
    fault.write_text("memory")
    stage.add("many", np.full((100_000, 3), [20, 20, -1], "f4"), size_px=1)
    for _ in range(2):
        assert_pixels(stage.picture(), SQUARE)
        assert not drawn_by_gl(stage)
    assert server.log().count("a frame is drawn on the CPU, as the GL driver is out of memory") == 1
    fault.write_text("")
    stage.call("remove", id="many")
    assert_pixels(stage.picture(), SQUARE)
    assert drawn_by_gl(stage)

    fault.write_text("reset")
    for _ in range(2):
        assert_pixels(stage.picture(), SQUARE)
        assert not drawn_by_gl(stage)
        fault.write_text("")
    assert server.log().count("from now on frames are drawn on the CPU, as the GPU was reset") == 1


def driver_bytes(server, event):
    """The sizes that the odd driver has reported as "allocated" or as "uploaded"."""
    return [int(size) for size in re.findall(rf"^{event} (\d+)$", server.log(), re.MULTILINE)]


def scatter(count, dtype="f4"):
    rng = np.random.default_rng(0)
    rows = (rng.random((count, 3)) * [WIDTH, HEIGHT, 1]).astype(dtype)
    return rows, {"color": rng.integers(128, 256, (count, 3), dtype="u1")}


def assert_nearly_same(picture, expected):
    assert (picture != expected).any(axis=2).sum() < 10


def test_a_picture_during_a_slow_one_takes_nothing_more_from_the_gpu(start, odd_driver, fault):
    server, stage = start(env=odd_driver)
    rows, columns = scatter(100_000)
    stage.add("many", rows, columns, size_px=1)
    expected = stage.picture()
    assert stage.call("stats")["upload_bytes"] > rows.nbytes

    fault.write_text("stall")
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(server.connect().picture)
        try:
            until(lambda: "stalled" in server.log())
            before = [driver_bytes(server, event) for event in ("allocated", "uploaded")]
            assert_nearly_same(stage.picture(), expected)
            assert not slow.done()
            assert stage.call("stats")["upload_bytes"] == 0
            assert [driver_bytes(server, event) for event in ("allocated", "uploaded")] == before
        finally:
            fault.write_text("")
        assert_pixels(slow.result(), expected)

    assert_pixels(stage.picture(), expected)
    assert drawn_by_gl(stage)
    assert stage.call("stats")["upload_bytes"] == 0
    assert server.log().count("new context") == 1


# The small driver has 12 texture units for pages of 65,536 texels: 3 MiB at one word a texel, and
# 12 MiB at four. A row takes 28 bytes.
@pytest.mark.parametrize(
    ("count", "texel_bytes", "path"),
    [
        pytest.param(90_001, 4, "", marks=pytest.mark.slow),
        pytest.param(180_001, 8, "basic", marks=pytest.mark.slow),
        (400_001, 16, ""),
    ],
)
def test_rows_fill_all_that_the_driver_can_bind(
    start, odd_driver, fault, cpu, count, texel_bytes, path
):
    fault.write_text("small")
    server, stage = start(env=odd_driver | {"SPRITECAST_GL_PATH": path})
    stage.call("clear")
    rows, columns = scatter(count, "f8")
    # No draw is so small that it takes the general shader, which is slow to compile.
    corners = np.array([[10.5, 10.5, 2], [100.5, 10.5, 2], [100.5, 80.5, 2]], "f4")
    small = np.tile(corners, (67, 1))
    links = {"pairs": np.array([[0, 1]] * 1100 + [[2, 1]], "u4"), "size_px": 3}
    for each in (stage, cpu):
        each.add("a", rows, columns, size_px=1)
        each.call("create", id="b", sprites={"position": small}, links=links, style={"size_px": 1})
        for i in range(6):
            each.add(f"small {i}", small + np.float32(2 * i), size_px=1)
    assert_nearly_same(stage.picture(), cpu.picture())
    assert drawn_by_gl(stage)
    assert driver_bytes(server, "allocated").count(65_536 * texel_bytes) > 8

    for each in (stage, cpu):
        each.call("update", id="b", sprites={"position": small + np.float32(5)})
    assert_nearly_same(stage.picture(), cpu.picture())
    assert 0 < stage.call("stats")["upload_bytes"] < 2 * small.nbytes


def test_rows_that_the_driver_cannot_bind_are_drawn_on_the_cpu(start, odd_driver, fault):
    fault.write_text("small")
    server, stage = start(env=odd_driver)
    stage.add("many", np.full((600_000, 3), [20, 20, -1], "f8"), size_px=1)
    assert_pixels(stage.picture(), SQUARE)
    assert not drawn_by_gl(stage)
    assert "more rows or textures than the GL driver can bind" in server.log()


@pytest.mark.slow
@pytest.mark.timeout(900)
def test_more_than_4_gib_of_rows(start):
    """It needs 10 GB of memory. Each object shows only its last row, in a place of its own."""
    server, stage = start("--max-memory", "5G", env={"SPRITECAST_GL_PATH": ""})
    stage.call("clear")
    count, objects = 1 << 21, 25
    rows = np.full((count, 3), [-50, 10, 0], "f4")
    rows[::2, 0] = WIDTH + 50  # so that no block is culled
    # These are uploaded, and cost a square's shader little.
    ballast = {"direction": np.ones((count, 3)), "orientation": np.ones((count, 4))}
    ballast |= {"weight": np.ones(count), "frame": np.ones(count)}
    for i in range(objects):
        rows[-1, 0] = 5 * i + 4
        sprites = {"position": rows} | ballast
        style = {"shape": "square", "size_px": 4, "color": "#ff0000"}
        stage.call("create", id=str(i), sprites=sprites, style=style)
    stage.socket.settimeout(600)
    assert_pixels(stage.picture(), blocks(*[(5 * i + 2, 8, 4, 4, RED) for i in range(objects)]))
    assert drawn_by_gl(stage), server.log()
    assert stage.call("stats")["upload_bytes"] > 4 << 30


def test_the_budget_bounds_the_target(start):
    server, stage = start("--max-memory", "32M")
    assert_pixels(stage.picture(size=[1280, 960], supersample=2)[180:220, 180:220], RED)
    assert not drawn_by_gl(stage)
    assert "more than the budget of GPU memory" in server.log()


def test_a_gpu_that_is_not_there_is_named(start):
    server, stage = start("--gpu", "1000")
    assert_pixels(stage.picture(), SQUARE)
    assert "--gpu 1000: " in server.log()


@pytest.mark.parametrize(
    ("visible", "flags", "opened"),
    [
        (None, ["--gpu", "0"], "0"),
        ("1", [], "1"),
        ("2,1", ["--gpu", "3"], "21"),  # Both are tried, to count them.
        ("", [], ""),
    ],
)
def test_only_the_jobs_own_cards_are_used(
    start, odd_driver, fault, monkeypatch, visible, flags, opened
):
    fault.write_text("cards")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    mask = {} if visible is None else {"CUDA_VISIBLE_DEVICES": visible}
    server, _ = start(*flags, env=odd_driver | mask)
    cards = re.findall(r"opened card (.)", server.log())
    assert set(cards) == set(opened) and cards[-1:] == list(opened[-1:])


def test_a_draw_on_a_card_has_a_bound_on_its_pixels(start, odd_driver, fault):
    fault.write_text("cards")
    _, stage = start(env=odd_driver)
    # Nothing bounds a link's pixels but the picture's, which are 1M here.
    chain = {"position": [[10 + i / 100, 10] for i in range(5001)]}
    stage.call("create", id="a", sprites=chain, style={"size": 0}, links={"pairs": "strip"})
    assert stage.picture(size=[1000, 1000])[..., :3].any()
    assert stage.call("stats")["draw_calls"] >= 5


@pytest.mark.slow
def test_auto_goes_by_measured_speed_and_remembers_it(start_server, odd_driver, fault, tmp_path):
    fault.write_text("cards")  # Software, under a card's name.
    env = odd_driver | {"XDG_CACHE_HOME": str(tmp_path / "cache")}

    def choice():
        server = start_server("--backend", "auto", env=env)
        return server.connect().call("hello")["backend"], "read back 1280x720" in server.log()

    assert choice() == ("cpu", True)
    (cached,) = (tmp_path / "cache" / "spritecast").iterdir()
    gl, cpu, when = struct.unpack("ddq", cached.read_bytes())
    cached.write_bytes(struct.pack("ddq", cpu, gl, when))
    assert choice() == ("gl", False)


def test_the_picture_goes_on_while_the_window_is_moved(start_server, display, odd_library, fault):
    server = start_server("--backend", "cpu", env=preloading(odd_library, display, fault))
    window = Window(display, server)
    fault.write_text("moving")
    window.wire.call("view", hud=False, background="#00ff00")
    until(lambda: "moving" in server.log())
    window.wire.call("view", background="#ff0000")
    until(lambda: (window.pixels()[..., :3] == RED).all(axis=2).mean() > 0.9)
    fault.write_text("")


def test_only_a_screenshot_is_read_back(start, odd_driver):
    server, stage = start(env=odd_driver)
    stage.call("sync", frame=True)
    assert stage.call("stats")["sprites_drawn"] == 1
    assert f"read back {WIDTH}x{HEIGHT}" not in server.log()
    stage.picture(supersample=3)
    assert server.log().count(f"read back {WIDTH}x{HEIGHT}") == 1


def test_the_window_shows_the_target_and_its_overlay_unread(start_server, display, odd_library):
    env = preloading(odd_library, display, "")
    server = start_server("--backend", "gl", "--size", "640x360", env=env)
    window = Window(display, server)
    window.do("mousemove", 1500, 900)
    window.wire.call("view", hud=False, tripod=True, background="#304050")
    window.wire.call("camera", position=[3, 2, 5])
    sprites = {"position": np.random.default_rng(0).normal(size=(50, 3))}
    window.wire.call("create", id="a", sprites=sprites, style={"size_px": 30, "color": "#ff0000"})
    until(lambda: (window.pixels()[..., :3] == RED).all(axis=2).sum() > 5000)
    assert "read back 640x360" not in server.log()
    expected = window.wire.picture(supersample=2, overlay=True)[..., :3].astype(int)
    assert "read back 640x360" in server.log()
    assert (expected != window.wire.picture(supersample=2)[..., :3]).any()
    until(lambda: np.abs(window.pixels()[..., :3] - expected).max() <= 4)


def test_pictures_that_overlap_on_the_gpu_reach_their_own_clients(start):
    server, _ = start(env={"SPRITECAST_GL_PATH": "eager"})

    def watch(left):
        wire = server.connect()
        for top in range(15):
            picture = wire.picture(camera={"rect": [left, top, WIDTH, HEIGHT]})
            assert_pixels(picture, blocks((18 - left, 18 - top, 4, 4, RED)))

    with ThreadPoolExecutor() as pool:
        list(pool.map(watch, [0, 5, 10]))


def test_the_build_names_a_glad_that_is_too_old(request, tmp_path):
    glad = tmp_path / "glad"
    glad.write_text("#!/bin/sh\necho 'usage: glad [--profile P] --generator {c,d} [--spec S]'\n")
    glad.chmod(0o755)
    script = request.config.rootpath / "cmake" / "Glad.cmake"
    done = subprocess.run(["cmake", f"-DGLAD={glad}", "-P", script], capture_output=True, text=True)
    assert done.returncode != 0
    assert "is glad 1, and glad 2 is needed" in " ".join(done.stderr.split())
