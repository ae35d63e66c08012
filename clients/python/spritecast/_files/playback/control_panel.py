"""The controls with which a person changes how a file looks."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ..._api.scene import Scene
from ..model import column_names, object_data
from ..model.table import Table
from ..style.bounding_box import Extent
from ..style.color_columns import holds_names
from ..style.options import Slice, StyleOptions
from ..style.surfaces import element_data

_AS_OPENED, _NONE = "(as opened)", "none"
_MOST_OPTIONS = 200


class Panel:
    def __init__(
        self, scene: Scene, table: Table, options: StyleOptions, changed: Callable[[], None]
    ) -> None:
        def on_change(_: object) -> None:
            changed()

        self._opened = options
        # By number, as names may be missing or alike.
        self._columns = {_AS_OPENED: options.color_by, _NONE: [] if options.density else [_NONE]}
        if column_names.speed(table.names):
            self._columns["speed"] = ["speed"]
        for k, title in enumerate(object_data.titles(table)[:_MOST_OPTIONS]):
            unique = table.names.count(title) == 1
            if not options.density or table.is_numeric(k) or not holds_names(table, k):
                self._columns.setdefault(title, [title if unique else str(k + 1)])
        for name in data.names if (data := element_data(table)) and not options.density else ():
            self._columns.setdefault(name, [name])
        cuts = [_AS_OPENED] * bool(options.slice) + [_NONE, *"xyz"]
        self._controls = (
            scene.choice(
                "color", [*self._columns], _AS_OPENED, label="Colour", on_change=on_change
            ),
            scene.slider("size", 0.1, 4, 1, step=0.05, label="Size", on_change=on_change),
            scene.choice("slice", cuts, cuts[0], label="Slice", on_change=on_change),
            scene.slider("slice at", 0, 1, 0.5, label="Slice at", on_change=on_change),
            scene.slider("slice width", 0.01, 1, 0.1, label="Slice width", on_change=on_change),
            scene.choice("up", [*"xyz"], "xyz"[options.up], label="Up", on_change=on_change),
        )

    def options(self, extent: Extent | None) -> StyleOptions:
        """As the controls stand. A slice is measured in shares of `extent`."""
        color, size, axis, middle, width, up = (control.value for control in self._controls)
        options = replace(self._opened, scale=size, color_by=self._columns.get(color, ()))
        options = replace(options, up="xyz".index(up))
        if color != _AS_OPENED and not options.density:  # These were chosen for another quantity.
            keys = {key: v for key, v in options.keys.items() if key not in ("color", "value")}
            options = replace(options, colormap=None, range=None, log=False, legend=None, keys=keys)
        if axis == _AS_OPENED:
            return options
        if axis == _NONE or extent is None:
            return replace(options, slice=None)
        low, high = extent.corners[:, "xyz".index(axis)]
        ends = (low + (high - low) * (middle + side * width / 2) for side in (-1, 1))
        return replace(options, slice=Slice("xyz".index(axis), *ends))

    def remove(self) -> None:
        for control in self._controls:
            control.remove()
