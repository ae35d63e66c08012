"""A server on rank 0 that draws the overlay over merged pictures, and keeps people's cameras.

It has rank 0's settings and none of the particles. Each object of the ranks has a proxy there,
whose rows are the corners of its bounds, so that fitting frames all ranks. The proxy of a
legend's object is coloured as that is.
"""

from collections import defaultdict
from itertools import chain
from typing import Any

import numpy as np

from .._api.queries import settings_calls
from .._api.scene import Scene
from .._open_scene import spawn
from .._protocol.codec import Args, Image, to_array
from .collective import Intracomm, on_every_rank, on_first_rank

Legend = dict[str, Any]
Legends = dict[str, Legend]  # By id.
Bounds = dict[str, list[float]]  # By id: the low corner, and negated the high one and the margin.


def join_legends(
    ranks: list[list[Legend]], names: dict[str, list[str]], field_ranges: dict[str, Any]
) -> Legends:
    """`names` orders the categories where ranks differ. `field_ranges` are those of the picture."""
    by_id = defaultdict(list)
    for legend in chain(*ranks):
        by_id[legend["id"]].append(legend)
    return {id: _join_legend(given, names, field_ranges) for id, given in by_id.items()}


def _join_legend(
    given: list[Legend], names: dict[str, list[str]], field_ranges: dict[str, Any]
) -> Legend:
    joined: Legend = given[0] | {"weights": any(legend["weights"] for legend in given)}
    del joined["serial"]  # It changes with each `create`, and shows nowhere.
    joined["range"] = field_ranges.get(joined["id"]) or joined["range"]
    if joined["swatches"] is not None:
        colors = {k: v for legend in given for k, v in (legend["swatches"] or {}).items()}
        order = names.get(joined["id"]) or joined["names"] or colors
        joined["swatches"] = {name: colors[name] for name in order if name in colors}
    return joined


def _join_bounds(ours: Bounds, theirs: Bounds) -> Bounds:
    both = {id: list(map(min, ours[id], theirs[id])) for id in ours.keys() & theirs.keys()}
    return ours | theirs | both


def _proxy(bounds: list[float], legend: Legend | None) -> Args:
    """The keys of `create`."""
    swatches = legend and legend["swatches"]
    position = np.full((max(2, len(swatches or ())), 3), np.nan)
    if bounds[0] <= -bounds[3]:
        position[:2] = bounds[:3], np.negative(bounds[3:6])
    style: Args = {"size_px": -2 * bounds[6], "pick": "none"}
    keys = {"sprites": {"position": position}, "style": style}
    if not legend:
        return keys
    zeros = np.zeros(len(position))
    style |= {key: legend[key] for key in ("colormap", "norm")}
    if legend["density"]:
        style |= {"blend": "density", "weight": 1 + legend["weights"]}
    if swatches:
        colors = [color for name, color in swatches.items() if name] or [swatches[""]]
        style["colormap"] = {"colors": colors, "bad": swatches.get("")}
        codes = np.arange(len(position)) % len(swatches)
        keys["data"] = {legend["name"]: {"codes": codes, "names": [*swatches]}}
    elif legend["name"] and swatches is None:
        keys["data"] = {legend["name"]: {"times": zeros} if legend["times"] else zeros}
    elif legend["values"] and swatches is None:
        keys["sprites"]["value"] = zeros
    if "data" in keys:
        style["color_by"] = legend["name"]
    if swatches is None and legend["range"][0] != legend["range"][1]:
        style["range"] = legend["range"]
    return keys


class OverlayServer:
    """It is sent only what has changed, as any change makes people ask for another picture."""

    def __init__(self, original: Scene) -> None:
        size = original.call("hello")["size"]
        self.scene = spawn(headless=True, backend="cpu", threads=1, history=0, size=size)
        self._calls: dict[tuple[str, str | None], list[Args]] = {}
        self._bounds: Bounds = {}
        self._legends: Legends = {}

    def set_calls(self, listed: Args) -> None:
        """Takes a scene's settings, as `list` gives them."""
        calls: dict[tuple[str, str | None], list[Args]] = {}
        for method, args in settings_calls(listed):
            for key in ("time", "follow"):  # The one always differs, and the other names a row.
                args.pop(key, None)
            calls.setdefault((method, args.get("id", args.get("name"))), []).append(args)
        for method, id in self._calls.keys() - calls.keys():
            if method == "control":
                self.scene.call("remove", control=id)
            elif method == "samples":
                self.scene.call("samples", name=id, replace=True)
        for (method, id), sequence in calls.items():
            if sequence != self._calls.get((method, id)):
                for args in sequence:
                    self.scene.call(method, **args)
        self._calls = calls

    def set_bounds(self, bounds: Bounds) -> None:
        before, self._bounds = self._bounds, bounds
        for id in before.keys() - bounds.keys():
            self.scene.call("remove", id=id)
        for id in bounds:
            if bounds[id] != before.get(id):
                self._create(id)

    def set_legends(self, legends: Legends) -> None:
        before, self._legends = self._legends, legends
        for id in self._bounds:
            if legends.get(id) != before.get(id):
                self._create(id)

    def _create(self, id: str) -> None:
        self.scene.call("create", id=id, **_proxy(self._bounds[id], self._legends.get(id)))

    def draw_over(self, picture: Image, camera: Args, scale: float) -> Image:
        shot = self.scene.call(
            "screenshot",
            format="rgba",
            size=picture.shape[1::-1],
            scale=scale,
            camera=camera,
            overlay="figure",
            _pixels=picture.tobytes(),
        )
        return to_array(shot["data"], "u1", picture.shape)

    def close(self) -> None:
        self.scene.close()


def mirror_settings(scene: Scene, comm: Intracomm, server: OverlayServer | None) -> None:
    """Gives rank 0's `server` the settings of its scene, and the bounds of all ranks' objects."""
    contents = on_every_rank(comm, lambda: scene.call("list", _viewport=[1, 1]))
    own = {
        item["id"]: [*low, *(-x for x in high), -pixels]
        for item, (low, high, pixels) in zip(
            contents["objects"], contents["_viewport"]["bounds"], strict=True
        )
    }
    bounds = comm.reduce(own, op=_join_bounds)

    def update() -> None:
        assert server and bounds is not None
        server.set_calls(contents)
        server.set_bounds(bounds)

    on_first_rank(comm, update)
