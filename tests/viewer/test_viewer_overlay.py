"""Guides, the legend and the HUD, as a screenshot has them."""

import numpy as np
import pytest

from support.wire import RpcError
from viewer.desktop import until
from viewer.reading import reads

GROUNDS = pytest.mark.parametrize("background", ["#000000", "#ffffff"])
GUIDES = {"axes": True, "grid": True, "box": [[-2, -2, -2], [2, 2, 2]]}


@pytest.mark.parametrize("guide", GUIDES)
@pytest.mark.parametrize("supersample", [1, 2])
def test_guides_share_the_depth_buffer(wire, guide, supersample):
    wire.call("camera", position=[6, 5, 8])
    wire.call("view", **{guide: GUIDES[guide]})
    lines = wire.picture(supersample=supersample)[..., :3].any(axis=2)
    assert lines.sum() > 100

    def uncovered(share):
        """The pixels left by a wall that is so far from the target towards the camera."""
        sprites = {"position": [[6 * share, 5 * share, 8 * share]]}
        style = {"size_px": 2000, "shape": "square", "color": "#ff00ff"}
        wire.call("create", id="wall", sprites=sprites, style=style)
        return (wire.picture(supersample=supersample) != [255, 0, 255, 255]).any(axis=2)

    assert not uncovered(0.95).any()
    assert 0.1 < uncovered(0.07).sum() / lines.sum() < 0.9
    assert uncovered(-3)[lines].all()
    assert wire.call("pick", x=320, y=180)["id"] == "wall"
    assert wire.call("stats")["sprites_drawn"] == 1


@GROUNDS
def test_the_box_is_where_it_was_put(wire, background):
    wire.call("camera", rect=[0, 0, 640, 360])
    wire.call("view", background=background, box=[[100.5, 50.5, 0], [300.5, 200.5, 0]])
    picture = wire.picture().astype(int)
    outline = np.zeros((360, 640), bool)
    outline[50:201, 100:301] = True
    outline[51:200, 101:300] = False
    assert np.array_equal(abs(picture - picture[0, 0]).max(axis=2) > 100, outline)


def test_the_grid_does_not_break_up_the_lines_that_lie_on_it(wire):
    wire.call("camera", position=[6, 5, 8])
    wire.call("view", axes=True, box=[[-2, 0, -2], [2, 2, 2]])
    alone = wire.picture()
    wire.call("view", grid=True)
    lines = alone[..., :3].any(axis=2)
    assert (wire.picture() == alone).all(axis=2)[lines].mean() > 0.98


def test_axes_are_coloured_and_labelled(wire):
    wire.call("camera", position=[0, 0, 9], projection="orthographic", height=9)
    wire.call("view", axes=True)
    wire.call("create", id="a", sprites={"position": []})
    picture = wire.picture(overlay=True)
    assert picture[179:181, 360, :3].max(axis=0).argmax() == 0
    assert picture[140, 319:321, :3].max(axis=0).argmax() == 1
    assert reads(picture[150:180, 400:], "x = 2")
    assert reads(picture[:100, 320:], "y = 2")
    assert not reads(picture, "z = 2")  # It is seen end on.


@pytest.mark.parametrize("axis", [1, 2])
def test_the_grid_lies_across_up(wire, axis):
    wire.call("view", grid=True)
    wire.call("camera", position=[10, 0, 0], up=np.eye(3)[axis].tolist())
    rows, columns = np.nonzero(wire.picture()[..., :3].any(axis=2))
    assert set(rows) <= {179, 180}
    assert np.ptp(columns) > 400


@GROUNDS
def test_the_hud_reports_and_can_be_turned_off(wire, background):
    wire.call("view", background=background, title="Run 7")
    wire.call("camera", rect=[0, 0, 640, 360])
    wire.call("create", id="a", sprites={"position": [[9, 300], [50, 300], [-99, 0]]})
    for _ in range(13):
        wire.call("step", label="t = 4")
    with pytest.raises(RpcError) as refusal:
        wire.call("remove", id="b")
    top = wire.picture(overlay=True)[:100]
    assert reads(top, f"remove: {refusal.value.message}")
    assert reads(top, "Run 7", 18)
    assert reads(top, "step 12  t = 4  ·  2 of 3 sprites")
    assert not reads(top, "step 13  t = 4  ·  2 of 3 sprites")
    assert reads(top, "MB/s  ·  1 client")
    wire.call("view", hud=False)
    assert np.array_equal(wire.picture(overlay=True), wire.picture())


def test_the_hud_measures_ingest(start_server):
    wire = start_server("--size", "640x100", "--backend", "cpu").connect()
    sprites = {"position": np.full((100_000, 3), np.nan)}

    def idle(send):
        if send:
            wire.call("create", id="a", sprites=sprites)
        return reads(wire.picture(overlay=True), " 0.0 MB/s")

    until(lambda: not idle(send=True))
    until(lambda: idle(send=False))


def test_a_narrow_picture_breaks_lines_and_a_tiny_one_does_no_harm(wire):
    wire.call("view", **GUIDES)
    wire.picture(overlay=True, size=[1, 1])
    wire.call("view", axes=False, grid=False, box=None, legend="a")
    wire.call("create", id="a", sprites={"position": [[0, 0, 0]], "value": [1]})
    with pytest.raises(RpcError):
        wire.call("update", id="a", style={"colour": "#ffffff"})
    narrow = wire.picture(overlay=True, size=[260, 300])
    assert reads(narrow, "1 client")
    assert reads(narrow, '"color"?')


def test_only_a_client_that_steers_gets_the_hover_tip(start_server):
    server = start_server("--size", "640x360")
    steering, other = server.connect(), server.connect()
    other.call("create", id="target", sprites={"position": [[0, 0]]}, style={"size_px": 50})
    steering.call("input", type="move", x=320, y=180)
    until(lambda: reads(steering.picture(overlay=True), "target [0]"))
    assert not reads(other.picture(overlay=True), "target [0]")


def test_each_person_has_their_own_tip_and_help(start_server):
    server = start_server("--size", "640x360", "--backend", "cpu")
    first, second = server.connect(), server.connect()
    data = {"element": ["Fe"], "tag": np.array([2**53 + 1])}
    first.call(
        "create", id="atom", sprites={"position": [[0, 0]]}, style={"size_px": 50}, data=data
    )
    first.call("control", id="Heat", type="toggle")
    first.call("input", type="move", x=320, y=180)
    second.call("input", type="key", key="h")
    until(lambda: reads(first.picture(overlay=True), "element: Fe"))
    assert reads(first.picture(overlay="hud"), f"tag: {2**53 + 1}")
    assert reads(second.picture(overlay=True), "these keys")
    assert reads(first.picture(overlay=True), "Heat", 13)
    assert not reads(first.picture(overlay="hud"), "Heat", 13)
    second.call("input", type="key", key="escape")
    assert not reads(second.picture(overlay=True), "element: Fe")
