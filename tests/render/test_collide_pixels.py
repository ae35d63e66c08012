"""`collide` with the shape "pixels" finds the sprites whose pictures overlap."""

import numpy as np
import pytest

from support.stage import HEIGHT, WIDTH


def random_look(rng):
    look = {
        "size": rng.uniform(12, 40, 2).tolist(),
        "rotation": float(rng.choice([0, rng.uniform(-4, 4)])),
        "anchor": rng.uniform(0.2, 0.8, 2).tolist(),
        "blend": "alpha",
    }
    if rng.random() < 0.4:
        return look | {"shape": str(rng.choice(["disc", "square", "glow"]))}
    mirrors = {key: bool(rng.integers(2)) for key in ("mirror_x", "mirror_y")}
    return look | mirrors | {"texture": "t", "fps": 1, "frame": int(rng.integers(2))}


def grown(mask):
    shifts = [(x, y) for x in (-1, 0, 1) for y in (-1, 0, 1)]
    return np.any([np.roll(mask, shift, (0, 1)) for shift in shifts], axis=0)


@pytest.mark.parametrize("flip_y", [True, False])
def test_two_sprites_collide_where_their_pictures_overlap(cpu, flip_y):
    rng = np.random.default_rng(int(flip_y))
    cpu.look(rect=[0, 0, WIDTH, HEIGHT], flip_y=flip_y)
    texels = np.full((3, 8, 4), 255)
    texels[..., 3] = rng.choice([0, 100, 150, 255], (3, 8), p=[0.5, 0.25, 0.15, 0.1])
    cpu.texture("t", texels, columns=2)
    outcomes = []
    for time in range(100):
        cpu.at(time)
        looks = {id: ([rng.uniform(36, 60, 2).tolist()], random_look(rng)) for id in "ab"}
        masks = []
        for id, (position, look) in looks.items():
            cpu.add(id, position, **look)
            masks.append(cpu.at(time + 0.5).picture(size=[3 * WIDTH, 3 * HEIGHT])[..., 0] >= 128)
            cpu.call("update", id=id, style={"visible": False})
        met = cpu.call("collide", a="a", b="b", shape="pixels")["count"]
        assert met == cpu.call("collide", a="b", b="a", shape="pixels")["count"]
        assert met >= (masks[0] & masks[1]).any(), looks
        assert met <= (grown(masks[0]) & grown(masks[1])).any(), looks
        outcomes.append((met, cpu.call("collide", a="a", b="b", shape="rect")["count"]))
    assert outcomes.count((1, 1)) > 15 and outcomes.count((0, 1)) > 15


def test_what_has_faded_or_has_no_area_counts_as_it_should(cpu):
    cpu.add("disc", [[0, 0]], size=10, lifetime=10, fade=True)
    cpu.add("points", [[3, 3], [4, 4], [5, 0]], {"opacity": [1, 1, 0.5]}, size=0)
    assert cpu.call("collide", a="disc", b="points", shape="pixels")["pairs"] == [[0, 0], [0, 2]]
    assert cpu.at(6).call("collide", a="disc", b="points", shape="pixels")["pairs"] == []
