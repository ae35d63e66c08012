"""Work that nobody wants is given up, and nobody waits for another's."""

import numpy as np
import pytest

from support.long_jobs import flood_with_events
from support.wire import RpcError, pack
from viewer.desktop import until

# Each takes minutes, so a test that waits for one runs out of patience.
SLOW_CALLS = {
    "screenshot": {"size": [2048, 2048], "supersample": 2},
    "sync": {"frame": True},
}
TINY = [2, 2]


def fog(wire):
    """Layers of faint mist that each cover the picture, so that none can be left out."""
    position = np.random.default_rng(0).random((30_000, 3), np.float32)
    style = {"size_px": 9000, "opacity": 0.02, "shape": "glow", "blend": "alpha"}
    wire.call("camera", position=[0, 0, 10])
    wire.call("create", id="fog", sprites={"position": position}, style=style)


def begin(server, method):
    slow = server.connect()
    slow.call("hello")
    slow.send(pack([0, 99, method, [SLOW_CALLS[method]]]))
    return slow


@pytest.fixture
def foggy(start_server):
    server = start_server("--backend", "cpu", "--threads", "1", "--size", "2048x2048")
    wire = server.connect()
    fog(wire)
    return server, wire


@pytest.mark.parametrize("method", SLOW_CALLS)
def test_a_slow_picture_holds_up_no_other_and_ends_when_its_client_leaves(foggy, method):
    server, wire = foggy
    with begin(server, method):
        assert wire.picture(size=TINY)[..., :3].all()
        assert wire.picture(size=TINY)[..., :3].all()
        assert wire.call("stats")["frames"] == 2
    until(lambda: wire.call("stats")["clients"] == 1)
    assert wire.call("stats")["frames"] == 2


def test_a_signal_ends_a_slow_picture(foggy):
    server, wire = foggy
    with begin(server, "screenshot"):
        wire.picture(size=TINY)
        server.process.terminate()
        assert server.process.wait(5) == 0


def test_a_picture_over_the_budget_names_its_keys(start_server):
    wire = start_server("--backend", "cpu", "--max-memory", "16M").connect()
    with pytest.raises(RpcError, match=r"limit_exceeded: supersample: 4 .* size"):
        wire.picture(size=[4096, 4096], supersample=4)
    assert wire.picture(size=TINY).shape == (2, 2, 4)


def test_a_handler_that_has_stopped_reading_gets_the_last_values(start_server):
    server = start_server("--backend", "cpu")
    program, person = server.connect(), server.connect()
    program.call("control", id="on", type="toggle")
    program.call("timeline", steps=9)
    program.call("subscribe", events=["control", "seek"])
    count = flood_with_events(person)
    person.call("input", type="control", id="on", value=True)
    person.call("input", type="seek", step=7)
    values = []
    while (event := program.event())[0] == "control":
        values.append(event[1]["value"])
    assert event == ("seek", {"step": 7, "playing": False})
    assert values[-2:] == [count, True]
    (warning,) = program.call("sync")["errors"]
    assert (warning["code"], warning["method"]) == ("limit_exceeded", "sync")
    assert warning["events"] == count + 1 - len(values) > 0
    assert program.call("sync")["errors"] == []
    assert server.log().count("events are being lost") == 1


def test_a_slow_draft_gives_way_to_its_clients_next_input(start_server):
    wire = start_server("--backend", "cpu", "--size", "64x64").connect()
    position = np.random.default_rng(0).standard_normal((3_000_000, 3), np.float32)
    wire.call("create", id="cloud", sprites={"position": position}, style={"size_px": 1})
    draft = pack([0, 1, "screenshot", [{"format": "rgba", "draft": True}]])
    wire.send(draft + pack([2, "input", [{"type": "wheel", "delta": 1}]]))
    assert wire.receive()[3]["sampled"] is True


def test_a_draft_is_a_sample_only_while_the_camera_moves(start_server):
    wire = start_server("--backend", "cpu", "--threads", "1", "--size", "320x180").connect()
    position = np.random.default_rng(0).standard_normal((400_000, 3), np.float32)
    # None is hidden, so a whole frame is far over its time on any processor.
    style = {"size_px": 30, "opacity": 0.02, "shape": "glow", "blend": "additive"}
    wire.call("camera", position=[0, 0, 14])
    wire.call("create", id="cloud", sprites={"position": position}, style=style)
    wire.call("subscribe", events=["changed"])
    assert wire.call("screenshot", format="rgba", draft=True)["sampled"] is False
    wire.call("input", type="wheel", delta=-1)
    assert wire.call("screenshot", format="rgba", draft=True)["sampled"] is True
    wire.events.clear()
    assert wire.call("stats")["sprites_drawn"] < len(position) / 2

    def exact():
        assert wire.event() == ("changed", {})
        draft = wire.call("screenshot", format="rgba", draft=True)
        return not draft["sampled"] and draft

    rested = until(exact)
    wire.call("input", type="wheel", delta=0)
    assert wire.call("screenshot", format="rgba")["data"] == rested["data"]
