"""`input` is handled as from the window, and subscribers hear of it."""

import time

import numpy as np
import pytest

from support.stage import Stage
from support.wire import RpcError, pack


def click(stage, x, y, **options):
    for type in ("down", "up"):
        stage.call("input", type=type, x=x, y=y, **options)


def drag(stage, start, end, **options):
    for type, (x, y) in (("down", start), ("move", end), ("up", end)):
        stage.call("input", type=type, x=x, y=y, **options)


def heard(stage):
    """The events so far. A frame goes first, since some events wait for one."""
    stage.call("sync", frame=True)
    stage.call("sync")
    events = list(stage.events)
    stage.events.clear()
    return events


def test_a_click_carries_its_hit_ray_and_step(stage):
    stage.look(position=[0, 0, 6], fov=90)
    stage.add("a", [[0, 0, 0], [2, 1, 0]], size=1)
    stage.call("step")
    step = stage.call("step")["step"]
    stage.call("subscribe", events=["click"])
    stage.picture()
    click(stage, 80, 40, button="right")
    name, event = stage.event()
    ray = event.pop("ray")
    hit = {"id": "a", "index": 1, "position": [2, 1, 0]}
    assert (name, event) == (
        "click",
        {"x": 80, "y": 40, "button": "right", "modifiers": [], "hit": hit, "step": step},
    )
    assert ray["origin"] == pytest.approx([0, 0, 6])
    assert stage.camera.project(np.add(ray["origin"], ray["direction"])) == pytest.approx(
        [80, 40], abs=0.51
    )


def test_a_click_on_nothing_has_no_hit_and_a_drag_is_no_click(stage):
    stage.call("subscribe", events=["click"])
    drag(stage, (10, 10), (40, 10))
    drag(stage, (90, 70), (92, 71))
    ((name, event),) = heard(stage)
    assert (name, event["button"], event["hit"]) == ("click", "left", None)


def test_a_click_in_a_picture_of_another_size(stage):
    stage.square("a", [100, 50], 2)
    stage.call("subscribe", events=["click"])
    stage.picture()
    click(stage, 200, 100, size=[256, 192])
    assert stage.event()[1]["hit"]["id"] == "a"


def test_a_viewers_click_is_of_the_picture_that_it_was_shown(stage):
    stage.square("a", [20, 60])
    stage.call("subscribe", events=["click", "changed"])
    stage.picture(overlay=True)
    stage.call("update", id="a", sprites={"position": [[90, 60]]})
    click(stage, 20, 60)
    (event,) = [event for name, event in heard(stage) if name == "click"]
    assert event["hit"] == {"id": "a", "index": 0, "position": [20, 60, 0]}


def test_only_subscribers_hear_and_a_new_set_replaces_the_old(stage):
    with Stage(stage.address) as other:
        other.call("subscribe", events=["click"])
        other.call("subscribe", events=["key"])
        click(stage, 5, 5)
        stage.call("input", type="key", key="a", modifiers=["shift"])
        assert heard(other) == [("key", {"key": "a", "modifiers": ["shift"]})]
    assert heard(stage) == []


def test_hovering_names_the_sprite_under_the_cursor(stage):
    stage.square("a", [20, 20])
    stage.call("subscribe", events=["hover"])
    stage.picture()
    for x, hit in ((20, {"id": "a", "index": 0, "position": [20, 20, 0]}), (50, None)):
        stage.call("input", type="move", x=x, y=20)
        assert stage.event() == ("hover", {"x": x, "y": 20, "hit": hit})


@pytest.mark.parametrize("name", ["hover", "camera"])
def test_a_burst_coalesces_and_ends_with_the_newest(stage, name):
    stage.call("subscribe", events=[name])
    if name == "hover":
        burst = [{"type": "move", "x": n % 100, "y": n // 100} for n in range(500)]
    else:
        burst = [{"type": "wheel", "x": 9, "y": 9, "delta": 0.01}] * 500
    stage.send(b"".join(pack([2, "input", [arguments]]) for arguments in burst))
    newest = {"x": 99, "y": 4, "hit": None} if name == "hover" else stage.call("camera")
    count = 1
    while stage.event() != (name, newest):
        count += 1
    assert count < 100


def test_dragging_pans_a_2d_view_with_the_cursor(stage):
    stage.look(rect=[0, 0, 64, 48])
    stage.square("a", [10, 10])
    drag(stage, (50, 50), (80, 60))
    assert stage.centre() == (50, 30)


@pytest.mark.parametrize("delta", [3, -3])
@pytest.mark.parametrize("flip_y", [True, False])
def test_the_wheel_zooms_a_2d_view_about_the_cursor(stage, delta, flip_y):
    stage.look(rect=[0, 0, 128, 96], flip_y=flip_y)
    stage.square("a", [30, 30 if flip_y else 66], 16)
    stage.call("input", type="wheel", x=30, y=30, delta=delta)
    assert stage.centre() == pytest.approx((30, 30), abs=1)
    assert np.sign(stage.extent()[2] - 16) == np.sign(delta)


@pytest.mark.parametrize("up", [[0, 1, 0], [0, 0, 1]])
def test_a_sideways_drag_orbits_about_up(stage, up):
    stage.look(position=[4, 5, 6], target=[1, 1, 1], up=up)
    drag(stage, (50, 50), (70, 50))
    camera = stage.call("camera")
    before, after = np.array([3, 4, 5]), np.subtract(camera["position"], 1)
    assert (camera["target"], camera["up"]) == ([1, 1, 1], up)
    assert (after @ after, after @ up) == pytest.approx((before @ before, before @ up))
    # The scene follows the cursor, so the eye goes the other way: clockwise, seen from above.
    assert np.cross(before, after) @ up < -1


@pytest.mark.parametrize(
    "options", [{"button": "right"}, {"button": "middle"}, {"modifiers": ["shift"]}]
)
def test_other_drags_pan_a_3d_view_with_the_cursor(stage, options):
    stage.look(position=[4, 5, 6])
    stage.add("a", [[0, 0, 0]], shape="square")
    drag(stage, (50, 50), (70, 40), **options)
    assert stage.centre() == (84, 38)


def test_viewer_keys_need_ctrl_while_a_client_takes_keys(stage):
    stage.square("a", [-500, -500])
    stage.call("subscribe", events=["key"])
    stage.call("input", type="key", key="f")
    assert stage.event() == ("key", {"key": "f", "modifiers": []})
    assert stage.extent() is None
    stage.call("input", type="key", key="f", modifiers=["ctrl"])
    assert stage.extent() is not None


def test_only_an_animation_that_runs_once_to_its_end_is_announced(stage):
    stage.call("subscribe", events=["animation_end"])
    for id, loop in (("once", "once"), ("loop", "repeat"), ("taken", "once"), ("gone", "once")):
        stage.square(id, [-500, 0])
        stage.call("animate", id=id, duration=2, loop=loop, style={"opacity": 0, "size": 9})
    stage.call("update", id="taken", style={"opacity": 1, "size": 1})
    stage.call("remove", id="gone")
    assert heard(stage.at(1.9)) == []
    assert stage.at(2.1).event() == ("animation_end", {"id": "once"})
    assert heard(stage.at(9)) == []


def test_an_animations_end_comes_with_no_call_to_prompt_it(stage):
    stage.square("a", [0, 0])
    stage.call("subscribe", events=["animation_end"])
    stage.call("animate", id="a", duration=5, style={"opacity": 0})
    stage.call("clock", rate=100)
    assert stage.event() == ("animation_end", {"id": "a"})


def test_a_failed_notification_is_an_error_event(stage):
    stage.call("subscribe", events=["error"])
    stage.notify("remove", id="missing")
    name, event = stage.event()
    assert (name, event["code"], event["method"]) == ("error", "not_found", "remove")
    assert stage.call("sync")["errors"] == [event]


def test_changed_comes_once_for_each_screenshot_that_goes_stale(stage):
    stage.call("subscribe", events=["changed"])
    assert stage.event() == ("changed", {})
    stage.picture()
    assert heard(stage) == []
    for x in range(3):
        stage.square("a", [x, 0])
    assert stage.event() == ("changed", {})
    assert heard(stage) == []


def test_an_end_is_announced_though_the_same_batch_goes_on_to_take_over(stage):
    stage.square("a", [0, 0])
    stage.call("subscribe", events=["animation_end"])
    stage.call("animate", id="a", duration=1, style={"opacity": 0})
    stage.call(
        "batch", calls=[["clock", {"time": 2}], ["update", {"id": "a", "style": {"opacity": 1}}]]
    )
    assert stage.event() == ("animation_end", {"id": "a"})


@pytest.mark.parametrize("count", [1, 40_000])  # So many are searched by a worker.
def test_a_named_picture_of_another_size_takes_the_click(cpu, count):
    cpu.add("a", np.full((count, 2), [20, 60]), size=4)
    cpu.call("subscribe", events=["click"])
    frame = cpu.call("screenshot", format="rgba", size=[256, 192])["frame"]
    cpu.call("update", id="a", transform={"position": [50, 0, 0]})
    click(cpu, 20, 60, frame=frame, size=[128, 96])
    click(cpu, 40, 120, frame=frame)
    click(cpu, 20, 60, frame=frame + 1000)
    hits = [event["hit"] and event["hit"]["position"] for _, event in heard(cpu)]
    assert hits == [[20, 60, 0], [20, 60, 0], None]


def test_a_picture_is_forgotten_after_a_second(cpu):
    cpu.square("a", [20, 60])
    cpu.call("subscribe", events=["click"])
    frame = cpu.call("screenshot", format="rgba")["frame"]
    cpu.call("clear")
    time.sleep(1.1)
    click(cpu, 20, 60, frame=frame)
    assert cpu.event()[1]["hit"] is None


def test_a_client_that_leaves_with_its_button_down_ends_its_drag_and_makes_no_click(cpu):
    cpu.call("subscribe", events=["click", "drag"])
    for distance in (0, 30):
        with Stage(cpu.address) as page:
            page.call("input", type="down", x=10, y=10)
            page.call("input", type="move", x=10 + distance, y=10)
    assert [cpu.event()[1].get("phase") for _ in range(3)] == ["start", "move", "end"]
    assert heard(cpu) == []


def test_the_camera_follows_a_sprite_while_a_person_orbits(cpu):
    cpu.look(position=[0, 0, 9])
    cpu.add("a", [[0, 0, 0]], {"drift": [[5, 2, 1]]}, shape="square", size_px=4)
    cpu.call("camera", follow={"id": "a", "index": 0})
    try:
        drag(cpu.at(3), (10, 10), (50, 30))
        assert cpu.at(7).centre() == (64, 48)
        assert cpu.picked(64, 48) == ("a", 0)
    finally:
        cpu.call("camera", follow=None)


def test_a_persons_changes_to_controls_are_recorded(start_server, tmp_path):
    recorder = start_server("--backend", "cpu", "--record", tmp_path / "run.scast")
    wire = recorder.connect()
    wire.call("batch", calls=[["control", {"id": "dt", "type": "slider"}], ["timeline", {}]])
    wire.call("step")
    wire.call("input", type="control", id="dt", value=0.25)
    wire.call("step")
    recorder.stop()
    wire = start_server("--backend", "cpu", "--play", tmp_path / "run.scast").connect()
    for step, value in ((1, 0.25), (0, 0)):
        wire.call("playback", step=step)
        assert wire.call("panel")["controls"][0]["value"] == value
    with pytest.raises(RpcError, match=r'unsupported: .* "dt"'):
        wire.call("input", type="control", id="dt", value=1)


def test_a_selection_in_a_picture_leaves_out_its_guides(cpu):
    cpu.square("a", [20, 60])
    cpu.call("view", box=[[10, 50, 0], [30, 70, 1]])
    cpu.call("subscribe", events=["select"])
    frame = cpu.call("screenshot", format="rgba")["frame"]
    for kind, place in (("down", 1), ("move", 90), ("up", 90)):
        cpu.call("input", type=kind, x=place, y=place, modifiers=["ctrl"], frame=frame)
    assert [hit["id"] for hit in cpu.event()[1]["hits"]] == ["a"]
