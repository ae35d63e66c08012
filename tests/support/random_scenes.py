"""Seeded scenes that move and mix every feature of the sprite model."""

import numpy as np
from scipy.spatial.transform import Rotation

from support.geometry import unit
from support.stage import HEIGHT, WIDTH

BLENDS = ("auto", "opaque", "alpha", "additive")


def _choice(rng, *options):
    return options[rng.integers(len(options))]


def random_camera(rng):
    """Arguments for `Stage.look`. The view is 8 to 12 units high at the origin."""
    kind = _choice(rng, "perspective", "perspective", "orthographic", "2D")
    if kind == "2D":
        return {"rect": [-7, -5, 14, 10], "flip_y": _choice(rng, True, False)}
    camera = {
        "position": (unit(rng.normal(size=3)) * 13).tolist(),
        "target": rng.uniform(-1, 1, 3).tolist(),
        "up": unit(rng.normal(size=3)).tolist(),
    }
    lens = {"fov": rng.uniform(35, 50)} if kind == "perspective" else {"height": rng.uniform(8, 12)}
    return camera | lens


def random_transform(rng, reach=2.0):
    return {
        "position": rng.uniform(-reach, reach, 3).tolist(),
        "rotation": Rotation.from_rotvec(rng.normal(size=3) * 2).as_quat().tolist(),
        "scale": rng.uniform(0.7, 1.3),
        "drift": rng.uniform(-0.3, 0.3, 3).tolist(),
        "spin": rng.uniform(-1, 1, 3).tolist(),
    }


def add_sheets(stage, rng, filter="nearest", texels=2):
    """Two 3 x 2 sheets: "cut" has only clear and solid texels, and "soft" has any alpha."""
    for id, alphas in (("cut", [0, 255, 255]), ("soft", [0, 70, 160, 255])):
        pixels = rng.integers(40, 256, (2 * texels, 3 * (texels + 1), 4))
        pixels[..., 3] = rng.choice(alphas, pixels.shape[:2])
        stage.texture(id, pixels, columns=3, rows=2, filter=filter)


def _look(rng, shapes):
    if rng.random() < 0.5:
        return {"shape": _choice(rng, *shapes)}
    style = {
        "texture": _choice(rng, "cut", "soft"),
        "fill": _choice(rng, "texture", "texture", "white"),
        "fps": rng.uniform(-3, 6),
        "loop": _choice(rng, True, False),
    }
    return style | _choice(rng, {}, {"sequence": rng.integers(0, 6, 4).tolist()})


def _motion(rng, count):
    """The style keys and columns of one way to move and age."""
    style, columns = {}, {}
    if rng.random() < 0.6:
        columns["drift"] = rng.uniform(-0.5, 0.5, (count, 3))
    if rng.random() < 0.3:
        style["acceleration"] = rng.uniform(-0.3, 0.3, 3).tolist()
    for key, low, high in (("rotation", -7, 7), ("spin", -2, 2), ("lifetime", 1, 9)):
        values = rng.uniform(low, high, count)
        _choice(rng, {}, style, columns)[key] = values
    style = {k: v[0] if isinstance(v, np.ndarray) else v for k, v in style.items()}
    return style, columns


def add_random_object(stage, rng, id, count, *, blends=BLENDS, shapes=("disc", "square"), reach=2):
    """`count` sprites of at least 3 px, in an object within `reach` of the origin."""
    style, columns = _motion(rng, count)
    style |= _look(rng, shapes)
    style |= {"blend": _choice(rng, *blends), "layer": _choice(rng, 0, 0, 0, 0, -1, 2)}
    columns["color"] = rng.integers(60, 256, (count, _choice(rng, 3, 4)), dtype=np.uint8)
    if columns["color"].shape[1] == 4:
        alphas = rng.integers(140, 256, count)
        columns["color"][:, 3] = np.where(alphas > 210, 255, alphas)
    if "texture" in style:
        columns["frame"] = rng.integers(0, 6, count)
    sides = rng.uniform(0.8, 2.2, _choice(rng, count, (count, 2)))
    position = rng.uniform(-2.5, 2.5, (count, 3)).astype(_choice(rng, "f4", "f8"))
    transform = random_transform(rng, reach)

    kind = _choice(rng, "world", "world", "pixels", "axis", "none", "screen")
    if kind in ("axis", "none"):
        style |= {"billboard": kind, "axis": rng.normal(size=3).tolist()}
    else:
        # Kept from tilted quads, where it would leave open which centre they sort by.
        style["anchor"] = rng.uniform(-0.2, 1.2, 2).tolist()
    if kind == "screen":
        style["space"] = "screen"
        style.pop("acceleration", None)
        columns.pop("drift", None)
        position, transform = rng.uniform(-5, [WIDTH + 5, HEIGHT + 5], (count, 2)), {}
    columns |= {"size_px": sides * 7} if kind in ("pixels", "screen") else {"size": sides}
    stage.add(id, position, columns, transform, **style)


def random_scene(stage, seed, *, objects=8, count=5, sheets=None, **options):
    """Fills a stage whose clock is at 0, and returns the generator for further choices."""
    rng = np.random.default_rng(seed)
    add_sheets(stage, rng, **(sheets or {}))
    stage.look(**random_camera(rng))
    for number in range(objects):
        add_random_object(stage, rng, f"object{number}", count, **options)
    return rng
