"""`Scene.imshow`: a picture as an image in a Matplotlib axes, with the colour scale that made it.

Only that method imports this module, so Matplotlib stays optional.
"""

from __future__ import annotations

from collections.abc import Mapping
from datetime import datetime, time, timedelta, timezone
from typing import Any

import numpy as np
from matplotlib import colors, dates, rcParams, scale, ticker
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from .._protocol.codec import Args, Image

_USUAL_DPI = 100  # at which a pixel of the scene is one of the figure
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_ROUNDING = 1e-6


class _LogNorm(colors.LogNorm):
    def autoscale_None(self, A: Any) -> None:
        """It has both its ends, and Matplotlib's own fails on an image of colours."""


def picture_keys(ax: Axes, given: Args) -> Args:
    """The `size` and `scale` that fill the axes at the figure's resolution, unless given."""
    saved = rcParams["savefig.dpi"]
    dpi = ax.figure.dpi if saved == "figure" else max(saved, ax.figure.dpi)
    room = (
        np.multiply(ax.get_position(original=True).size, ax.figure.bbox.size) * dpi / ax.figure.dpi
    )
    size = np.maximum(np.round(room), 1).astype(int).tolist()
    keys = {key: value for key, value in given.items() if value is not None}
    finer = keys.get("size", size)[1] / size[1]
    return {"size": size, "scale": float(np.clip(finer * dpi / _USUAL_DPI, 1 / 64, 64))} | keys


def draw(ax: Axes, picture: Image, geometry: Args, labels: Args, legend: Args | None) -> AxesImage:
    keys = _color_scale(legend, dict(geometry["ranges"])) if legend else {}
    plane = _plane(np.array(geometry["corners"])) if geometry["corners"] else None
    if plane:
        (across, down), keys["extent"] = plane
        ax.set_axis_on()
        for axis, name in ((ax.xaxis, "xyz"[across]), (ax.yaxis, "xyz"[down])):
            if (label := labels.get(name)) and not axis.get_label_text():
                axis.set_label_text(_literal(label))
    else:
        ax.set_axis_off()
    keys["aspect"] = "auto" if geometry["stretch"] else "equal"
    # With no interpolation, a PDF or an SVG gets the very pixels.
    image = ax.imshow(picture, origin="upper", interpolation="none", **keys)
    ax.set(xlim=image.get_extent()[:2], ylim=image.get_extent()[2:])
    for name, color in ((legend or {}).get("swatches") or {}).items():
        ax.plot([], [], "s", color=color, label=_category(name))
    return image


def _plane(corners: Any) -> tuple[tuple[int, int], tuple[float, ...]] | None:
    """The world's axes that run across and down the picture, and its extent, if there are such.

    `corners` are the top left, the top right and the bottom left.
    """
    edges = np.abs(corners[1:] - corners[0])
    across, down = edges.argmax(axis=1).tolist()
    if (np.sort(edges, axis=1)[:, 1] > _ROUNDING * edges.max(axis=1)).any():
        return None
    return (across, down), (*corners[:2, across], corners[2, down], corners[0, down])


def _literal(text: str) -> str:
    """Matplotlib would read maths between dollar signs."""
    return text.replace("$", r"\$")


def _category(name: str) -> str:
    """`Axes.legend` leaves out a label that starts with an underscore."""
    return "\u200b" * name.startswith("_") + _literal(name or "(missing)")


def _color_scale(legend: Args, field_ranges: dict[int, list[float]]) -> Args:
    """The `cmap` and the `norm`. Categories are numbered from 0, in the legend's order."""
    if swatches := legend["swatches"]:
        names = dict(enumerate(map(_category, swatches)))
        listed = colors.ListedColormap([*swatches.values()])
        return {"cmap": listed, "norm": _labelled_norm(names)(-0.5, len(names) - 0.5)}
    table = np.array(legend["colors"], "<u4").view(np.uint8).reshape(-1, 4) / 255
    bad, under, over = legend["extremes"] or ("#808080", table[0], table[-1])
    low, high = field_ranges.get(legend["serial"]) or legend["range"]
    if low > high:
        low, high, table, under, over = high, low, table[::-1], over, under
    is_log = legend["norm"] == "log" and low > 0
    if low == high:  # That one value takes the middle colour.
        reach = abs(low) or 1
        low, high = (low / 2, high * 2) if is_log else (low - reach, high + reach)
    cmap = colors.ListedColormap(table).with_extremes(bad=bad, under=under, over=over)
    if is_log:  # Clipped, values of 0 or less take the first colour, as they do in the picture.
        return {"cmap": cmap, "norm": _LogNorm(low, high, clip=not legend["extremes"])}
    if legend["times"]:
        return {"cmap": cmap, "norm": _dated_norm(low, high)}
    return {"cmap": cmap, "norm": colors.Normalize(low, high)}


def _dated_norm(low: float, high: float) -> Any:
    """Its numbers are seconds since 1970, as the server's are."""
    first, last = (_EPOCH + timedelta(seconds=end) for end in (low, high))
    untyped: Any = dates
    ticks = untyped.AutoDateLocator(tz=timezone.utc).tick_values(first, last)
    moments = untyped.num2date(ticks, timezone.utc)
    are_days = all(moment.time() == time() for moment in moments)
    names = {m.timestamp(): str(m.date() if are_days else m.replace(tzinfo=None)) for m in moments}
    return _labelled_norm(names)(low, high)


def _labelled_norm(labels: Mapping[Any, str]) -> Any:
    """A class of linear norms whose colour bars have these ticks."""

    class Labelled(scale.LinearScale):
        def set_default_locators_and_formatters(self, axis: Any) -> None:
            axis.set_major_locator(ticker.FixedLocator([*labels]))
            axis.set_major_formatter(lambda at, _: labels.get(at, ""))

    def init(vmin: float | None = None, vmax: float | None = None, clip: bool = False) -> None:
        """Only its signature is used."""

    return colors.make_norm_from_scale(Labelled, colors.Normalize, init=init)
