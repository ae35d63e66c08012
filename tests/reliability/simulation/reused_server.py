"""For routes whose servers are too slow to start for each seed."""

from reliability.simulation.tree import tables

CAMERA = {"position": [2, 3, 7], "target": [1, 1, 1], "up": [0, 1, 0], "fov": 50, "height": 6}


def resetting_calls(controls):
    view = dict.fromkeys(key for key in tables()["view"] if "." not in key)
    camera = CAMERA | {"projection": "perspective", "flip_y": False, "follow": None}
    removals = [("remove", {"control": control["id"]}) for control in controls]
    return [("clear", {}), ("view", view), ("camera", camera), *removals]


def reset(wire):
    wire.results(*resetting_calls(wire.results(("panel", {}))[0]["controls"]))
