"""The server's keys and events. Do not edit: `scripts/python-keys` writes this file."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypedDict

from numpy.typing import ArrayLike


class Key(NamedTuple):
    type: str
    widths: tuple[int, ...] = ()
    choices: tuple[str, ...] = ()
    keys: Mapping[str, Key] = {}


EVENTS = (
    "click",
    "hover",
    "key",
    "camera",
    "animation_end",
    "error",
    "changed",
    "key_up",
    "drag",
    "select",
    "seek",
    "control",
    "panel",
)
SPRITES = {
    "position": Key("rows", widths=(3, 2)),
    "drift": Key("rows", widths=(3, 2)),
    "direction": Key("rows", widths=(3, 2)),
    "orientation": Key("rows", widths=(4,)),
    "color": Key("colors", widths=(3, 4)),
    "size": Key("rows", widths=(1, 2, 3)),
    "size_px": Key("rows", widths=(1, 2, 3)),
    "rotation": Key("rows", widths=(1,)),
    "spin": Key("rows", widths=(1,)),
    "frame": Key("rows", widths=(1,)),
    "lifetime": Key("rows", widths=(1,)),
    "value": Key("rows", widths=(1,)),
    "opacity": Key("rows", widths=(1,)),
    "mirror_x": Key("rows", widths=(1,)),
    "mirror_y": Key("rows", widths=(1,)),
    "weight": Key("rows", widths=(1,)),
    "text": Key("texts", widths=(1,)),
}
STYLE = {
    "size": Key("vector", widths=(1, 2, 3)),
    "size_px": Key("vector", widths=(1, 2, 3)),
    "rotation": Key("number"),
    "spin": Key("number"),
    "frame": Key("number"),
    "lifetime": Key("number"),
    "opacity": Key("number"),
    "fps": Key("number"),
    "length": Key("number"),
    "stretch": Key("number"),
    "weight": Key("number"),
    "loop": Key("bool"),
    "visible": Key("bool"),
    "fade": Key("bool"),
    "mirror_x": Key("bool"),
    "mirror_y": Key("bool"),
    "layer": Key("integer"),
    "capacity": Key("integer"),
    "trail": Key("integer"),
    "anchor": Key("vector", widths=(2,)),
    "range": Key("vector", widths=(2,)),
    "corner": Key("vector", widths=(2,)),
    "axis": Key("vector", widths=(3,)),
    "acceleration": Key("vector", widths=(3,)),
    "direction": Key("vector", widths=(2, 3)),
    "orientation": Key("vector", widths=(4,)),
    "repeat": Key("vector", widths=(3,)),
    "color": Key("color"),
    "colormap": Key(
        "colormap", choices=("viridis", "plasma", "inferno", "magma", "turbo", "coolwarm", "gray")
    ),
    "texture": Key("id"),
    "sequence": Key("rows", widths=(1,)),
    "text": Key("text"),
    "color_by": Key("text"),
    "where": Key("tests"),
    "shape": Key(
        "choice", choices=("disc", "square", "sphere", "glow", "line", "rod", "arrow", "ellipsoid")
    ),
    "fill": Key("choice", choices=("texture", "white", "corner")),
    "billboard": Key("choice", choices=("screen", "axis", "none", "direction")),
    "blend": Key("choice", choices=("auto", "opaque", "alpha", "additive", "density")),
    "space": Key("choice", choices=("world", "screen")),
    "pick": Key("choice", choices=("pixels", "quad", "none")),
    "norm": Key("choice", choices=("linear", "log")),
}
TRANSFORM = {
    "position": Key("vector", widths=(3,)),
    "drift": Key("vector", widths=(3,)),
    "spin": Key("vector", widths=(3,)),
    "rotation": Key("vector", widths=(4,)),
    "scale": Key("number"),
}
LINKS = {
    "pairs": Key("pairs"),
    "shape": Key("choice", choices=("line", "rod")),
    "size": Key("number"),
    "size_px": Key("number"),
    "color": Key("color"),
    "max_length": Key("number"),
}
CAMERA = {
    "position": Key("vector", widths=(3,)),
    "target": Key("vector", widths=(3,)),
    "up": Key("vector", widths=(3,)),
    "fov": Key("number"),
    "height": Key("number"),
    "flip_y": Key("bool"),
    "fit": Key("bool"),
    "projection": Key("choice", choices=("perspective", "orthographic")),
    "rect": Key("vector", widths=(4,)),
    "follow": Key(
        "map",
        keys={
            "id": Key("id"),
            "index": Key("integer"),
        },
    ),
}
VIEW = {
    "hud": Key("bool"),
    "axes": Key("bool"),
    "grid": Key("bool"),
    "tripod": Key("bool"),
    "navigation": Key("bool"),
    "background": Key("color"),
    "title": Key("text"),
    "scale_bar": Key("text"),
    "box": Key("box"),
    "legend": Key("id"),
    "occlusion": Key("number"),
    "outline": Key("number"),
    "clip": Key("rows", widths=(4,)),
    "cell": Key(
        "map",
        keys={
            "origin": Key("vector", widths=(3,)),
            "vectors": Key("rows", widths=(3,)),
        },
    ),
}


class Transform(TypedDict, total=False):
    position: ArrayLike | None
    drift: ArrayLike | None
    spin: ArrayLike | None
    rotation: ArrayLike | None
    scale: float | None


class ColumnKeys(TypedDict, total=False):
    drift: ArrayLike | None
    direction: ArrayLike | None
    orientation: ArrayLike | None
    color: Any
    size: ArrayLike | None
    size_px: ArrayLike | None
    rotation: ArrayLike | None
    spin: ArrayLike | None
    frame: ArrayLike | None
    lifetime: ArrayLike | None
    value: ArrayLike | None
    opacity: ArrayLike | None
    mirror_x: ArrayLike | None
    mirror_y: ArrayLike | None
    weight: ArrayLike | None
    text: Any
    data: Any


class Keys(ColumnKeys, total=False):
    fps: float | None
    length: float | None
    stretch: float | None
    loop: bool | None
    visible: bool | None
    fade: bool | None
    layer: int | None
    capacity: int | None
    trail: int | None
    anchor: ArrayLike | None
    range: ArrayLike | None
    corner: ArrayLike | None
    axis: ArrayLike | None
    acceleration: ArrayLike | None
    repeat: ArrayLike | None
    colormap: Any
    texture: Any
    sequence: ArrayLike | None
    color_by: str | None
    where: Any
    shape: Literal["disc", "square", "sphere", "glow", "line", "rod", "arrow", "ellipsoid"] | None
    fill: Literal["texture", "white", "corner"] | None
    billboard: Literal["screen", "axis", "none", "direction"] | None
    blend: Literal["auto", "opaque", "alpha", "additive", "density"] | None
    space: Literal["world", "screen"] | None
    pick: Literal["pixels", "quad", "none"] | None
    norm: Literal["linear", "log"] | None
    transform: Transform
    links: Any


class CameraKeys(TypedDict, total=False):
    position: ArrayLike | None
    target: ArrayLike | None
    up: ArrayLike | None
    fov: float | None
    height: float | None
    flip_y: bool | None
    fit: bool | None
    projection: Literal["perspective", "orthographic"] | None
    rect: ArrayLike | None
    follow: Any


class ViewKeys(TypedDict, total=False):
    hud: bool | None
    axes: bool | None
    grid: bool | None
    tripod: bool | None
    navigation: bool | None
    background: Any
    title: str | None
    scale_bar: str | None
    box: ArrayLike | None
    legend: Any
    occlusion: float | None
    outline: float | None
    clip: ArrayLike | None
    cell: Any
