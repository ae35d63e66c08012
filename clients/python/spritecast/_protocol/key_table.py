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
    "control",
    "seek",
    "key_up",
    "drag",
    "select",
    "panel",
)
ANIMATED = ("size", "size_px", "color", "opacity", "rotation")
SPRITES = {
    "position": Key("rows", widths=(2, 3)),
    "size": Key("rows", widths=(1, 2, 3)),
    "color": Key("colors", widths=(3, 4)),
    "rotation": Key("rows", widths=(1,)),
    "spin": Key("rows", widths=(1,)),
    "frame": Key("rows", widths=(1,)),
    "lifetime": Key("rows", widths=(1,)),
    "value": Key("rows", widths=(1,)),
    "drift": Key("rows", widths=(2, 3)),
    "direction": Key("rows", widths=(2, 3)),
    "orientation": Key("rows", widths=(4,)),
    "opacity": Key("rows", widths=(1,)),
    "mirror_x": Key("flags", widths=(1,)),
    "mirror_y": Key("flags", widths=(1,)),
    "weight": Key("rows", widths=(1,)),
    "text": Key("texts", widths=(1,)),
    "size_px": Key("rows", widths=(1, 2, 3)),
}
STYLE = {
    "size": Key("vector", widths=(1, 2, 3)),
    "size_px": Key("vector", widths=(1, 2, 3)),
    "color": Key("color"),
    "opacity": Key("number"),
    "rotation": Key("number"),
    "spin": Key("number"),
    "anchor": Key("vector", widths=(2,)),
    "colormap": Key(
        "colormap", choices=("viridis", "plasma", "inferno", "magma", "turbo", "coolwarm", "gray")
    ),
    "range": Key("vector", widths=(2,)),
    "shape": Key(
        "choice",
        choices=(
            "disc",
            "square",
            "sphere",
            "glow",
            "line",
            "rod",
            "arrow",
            "ellipsoid",
            "cube",
            "cylinder",
            "capsule",
            "liquid",
        ),
    ),
    "texture": Key("id"),
    "fill": Key("choice", choices=("texture", "white", "corner")),
    "sequence": Key("rows", widths=(1,)),
    "frame": Key("number"),
    "fps": Key("number"),
    "loop": Key("bool"),
    "billboard": Key("choice", choices=("screen", "axis", "none", "direction")),
    "axis": Key("vector", widths=(2, 3)),
    "blend": Key("choice", choices=("auto", "opaque", "alpha", "additive", "density")),
    "layer": Key("integer"),
    "space": Key("choice", choices=("world", "screen")),
    "pick": Key("choice", choices=("pixels", "quad", "none")),
    "visible": Key("bool"),
    "acceleration": Key("vector", widths=(2, 3)),
    "lifetime": Key("number"),
    "fade": Key("bool"),
    "capacity": Key("integer"),
    "direction": Key("vector", widths=(2, 3)),
    "length": Key("number"),
    "stretch": Key("number"),
    "orientation": Key("vector", widths=(4,)),
    "mirror_x": Key("flag"),
    "mirror_y": Key("flag"),
    "weight": Key("number"),
    "trail": Key("integer"),
    "text": Key("text"),
    "corner": Key("vector", widths=(2,)),
    "repeat": Key("vector", widths=(2, 3)),
    "color_by": Key("id"),
    "norm": Key("choice", choices=("linear", "log")),
    "where": Key("named"),
    "key": Key("id"),
    "gloss": Key("number"),
    "mesh": Key("id"),
    "source": Key("text"),
}
TRANSFORM = {
    "position": Key("vector", widths=(2, 3)),
    "rotation": Key("vector", widths=(4,)),
    "scale": Key("number"),
    "drift": Key("vector", widths=(2, 3)),
    "spin": Key("vector", widths=(2, 3)),
}
LINKS = {
    "pairs": Key("pairs"),
    "value": Key("rows", widths=(1,)),
    "size": Key("per_row"),
    "size_px": Key("per_row"),
    "shape": Key("choice", choices=("line", "rod")),
    "periodic": Key("bool"),
    "color": Key("color"),
    "max_length": Key("number"),
}
FACES = {
    "triangles": Key("rows", widths=(3,)),
    "value": Key("rows", widths=(1,)),
    "smooth": Key("bool"),
    "edges": Key("color"),
}
CAMERA = {
    "position": Key("vector", widths=(2, 3)),
    "target": Key("vector", widths=(2, 3)),
    "up": Key("vector", widths=(2, 3)),
    "fov": Key("number"),
    "projection": Key("choice", choices=("perspective", "orthographic")),
    "height": Key("number"),
    "flip_y": Key("bool"),
    "rect": Key("vector", widths=(4,)),
    "stretch": Key("bool"),
    "aspect": Key("number"),
    "fit": Key("bool"),
    "follow": Key(
        "map",
        keys={
            "id": Key("id"),
            "index": Key("integer"),
            "key": Key("any"),
        },
    ),
    "history": Key(
        "map",
        keys={
            "automatic": Key("bool"),
            "fitted": Key("bool"),
            "from_rect": Key("choices", choices=("projection", "flip_y")),
        },
    ),
}
VIEW = {
    "background": Key("color"),
    "title": Key("text"),
    "hud": Key("bool"),
    "axes": Key("bool"),
    "grid": Key("bool"),
    "box": Key("box"),
    "legend": Key("ids"),
    "plot": Key("ids"),
    "ticks": Key(
        "map",
        keys={
            "x": Key("text"),
            "y": Key("text"),
            "z": Key("text"),
        },
    ),
    "tripod": Key("bool"),
    "scale_bar": Key("text"),
    "occlusion": Key("number"),
    "outline": Key("number"),
    "clip": Key("rows", widths=(4,)),
    "cell": Key(
        "map",
        keys={
            "origin": Key("vector", widths=(2, 3)),
            "vectors": Key("rows", widths=(3,)),
        },
    ),
    "navigation": Key("bool"),
    "shadows": Key("number"),
    "light": Key("vector", widths=(3,)),
}


class Transform(TypedDict, total=False):
    position: ArrayLike | None
    rotation: ArrayLike | None
    scale: float | None
    drift: ArrayLike | None
    spin: ArrayLike | None


class ColumnKeys(TypedDict, total=False):
    size: ArrayLike | None
    color: Any
    rotation: ArrayLike | None
    spin: ArrayLike | None
    frame: ArrayLike | None
    lifetime: ArrayLike | None
    value: ArrayLike | None
    drift: ArrayLike | None
    direction: ArrayLike | None
    orientation: ArrayLike | None
    opacity: ArrayLike | None
    mirror_x: ArrayLike | None
    mirror_y: ArrayLike | None
    weight: ArrayLike | None
    text: Any
    size_px: ArrayLike | None
    data: Any


class Keys(ColumnKeys, total=False):
    anchor: ArrayLike | None
    colormap: Any
    range: ArrayLike | None
    shape: (
        Literal[
            "disc",
            "square",
            "sphere",
            "glow",
            "line",
            "rod",
            "arrow",
            "ellipsoid",
            "cube",
            "cylinder",
            "capsule",
            "liquid",
        ]
        | None
    )
    texture: Any
    fill: Literal["texture", "white", "corner"] | None
    sequence: ArrayLike | None
    fps: float | None
    loop: bool | None
    billboard: Literal["screen", "axis", "none", "direction"] | None
    axis: ArrayLike | None
    blend: Literal["auto", "opaque", "alpha", "additive", "density"] | None
    layer: int | None
    space: Literal["world", "screen"] | None
    pick: Literal["pixels", "quad", "none"] | None
    visible: bool | None
    acceleration: ArrayLike | None
    fade: bool | None
    capacity: int | None
    length: float | None
    stretch: float | None
    trail: int | None
    corner: ArrayLike | None
    repeat: ArrayLike | None
    color_by: Any
    norm: Literal["linear", "log"] | None
    where: Any
    key: Any
    gloss: float | None
    mesh: Any
    transform: Transform
    links: Any
    faces: Any


class CameraKeys(TypedDict, total=False):
    position: ArrayLike | None
    target: ArrayLike | None
    up: ArrayLike | None
    fov: float | None
    projection: Literal["perspective", "orthographic"] | None
    height: float | None
    flip_y: bool | None
    rect: ArrayLike | None
    stretch: bool | None
    aspect: float | None
    fit: bool | None
    follow: Any


class ViewKeys(TypedDict, total=False):
    background: Any
    title: str | None
    hud: bool | None
    axes: bool | None
    grid: bool | None
    box: ArrayLike | None
    legend: Any
    plot: Any
    ticks: Any
    tripod: bool | None
    scale_bar: str | None
    occlusion: float | None
    outline: float | None
    clip: ArrayLike | None
    cell: Any
    navigation: bool | None
    shadows: float | None
    light: ArrayLike | None
