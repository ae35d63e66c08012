"""Transparency at each pixel, against a reference that sorts every pixel's fragments in NumPy."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from support.stage import BLUE, GREEN, HEIGHT, RED, SIX, WIDTH, assert_pixels, rgb

PIXELS = np.dstack(np.mgrid[:HEIGHT, :WIDTH][::-1]) + 0.5
EYE = {"position": [1.5, 2, 5]}
VIEWS = {"perspective": EYE, "orthographic": EYE | {"height": 4}, "flat": {"rect": [-2, -2, 4, 4]}}


@dataclass
class Fragments:
    """What one square has at each pixel. `margin` is how far inside its edge that is."""

    depth: np.ndarray
    margin: np.ndarray
    color: np.ndarray  # straight, with its alpha
    kind: str  # "peeled", or else its blend
    centre: float


class Glass:
    """Squares on a stage, and the picture that they should give."""

    def __init__(self, stage):
        self.stage, self.squares = stage, []

    def note(self, centre, axes, side, color, kind):
        camera = self.stage.camera
        origins, ways = camera.rays(PIXELS)
        normal = np.cross(*axes)
        depth = (centre - origins) @ normal / (ways @ normal)
        along = (origins + depth[..., None] * ways - centre) @ np.transpose(axes)
        margin = side / 2 - np.abs(along).max(axis=-1)
        self.squares.append(Fragments(depth, margin, color, kind, camera.depth(centre)))

    def add(self, centres, side, colors, kind="alpha", turns=None):
        centres, colors = np.asarray(centres, float), np.round(np.multiply(colors, 255)) / 255
        camera, columns = self.stage.camera, {"color": colors}
        style = {"shape": "square", "size": side, "blend": kind}
        axes = [[camera.right, camera.up]] * len(centres)
        if turns is not None:
            style["billboard"], columns["orientation"], kind = "none", turns.as_quat(), "peeled"
            axes = turns.as_matrix().transpose(0, 2, 1)[:, :2]
        self.stage.add(f"squares {len(self.squares)}", centres, columns, **style)
        for centre, own_axes, color in zip(centres, axes, colors, strict=True):
            self.note(centre, own_axes, side, color, kind)

    def add_box(self, side, color, cuts):
        """Six walls of faces, each of `cuts` by `cuts` squares."""
        along = np.dstack(np.mgrid[: cuts + 1, : cuts + 1]).reshape(-1, 2) / cuts - 0.5
        corner = np.arange(len(along)).reshape(cuts + 1, -1)[:-1, :-1].reshape(-1, 1)
        triangles = (corner + np.array([0, 1, cuts + 2, 0, cuts + 2, cuts + 1])).reshape(-1, 3)
        for number, axes in enumerate(np.roll(np.eye(3), k, 0)[:2] for k in (0, 0, 1, 1, 2, 2)):
            centre = (-1) ** number * side / 2 * np.cross(*axes)
            wall = {"sprites": {"position": centre + side * along @ axes}}
            wall |= {"id": f"wall {number}", "faces": {"triangles": triangles}}
            # Its colour in the light is taken from a picture of it alone.
            self.stage.call("create", **wall, style={"color": color[:3], "gloss": 0, "layer": 1})
            x, y = self.stage.camera.project(centre).astype(int)
            lit = np.array([*np.divide(self.stage.pixel(x, y), 255), color[3]])
            self.stage.call("update", id=wall["id"], style={"layer": 0, "color": color})
            self.note(centre, axes, side, lit, "peeled")

    def reference(self):
        """The picture, and where neither an edge nor a near tie makes it unsure."""
        stack = self.squares
        inside = np.array([one.margin > 0 for one in stack])
        depths = np.where(inside, [one.depth for one in stack], np.inf)
        sure = np.all([np.abs(one.margin) > 5e-3 for one in stack], axis=0)
        with np.errstate(invalid="ignore"):
            sure &= ~(np.diff(np.sort(depths, axis=0), axis=0) < 1e-3).any(axis=0)
        kinds = np.array([one.kind for one in stack])
        colors = np.array([one.color for one in stack])
        # Past the fourth peeled square, all go by their centres.
        peeled = np.where((kinds == "peeled")[:, None, None], depths, np.inf)
        fourth = np.sort(np.pad(peeled, [(0, 4), (0, 0), (0, 0)], constant_values=np.inf), 0)[3]
        solid = np.where((colors[:, 3] == 1)[:, None, None], depths, np.inf)
        solid = solid[kinds != "additive"].min(axis=0, initial=np.inf)
        centres = np.array([one.centre for one in stack])[:, None, None]
        order = np.where(depths > fourth, 1e3 + centres, depths)
        order = np.where(depths == solid, 1e6, order)
        picture, through, glass = np.zeros((HEIGHT, WIDTH, 3)), np.ones_like(solid), 1
        for index in np.argsort(order, axis=0):
            depth, kind = np.take_along_axis(depths, index[None], 0)[0], kinds[index]
            alpha = colors[index, 3] * (depth <= solid) * np.isfinite(depth)
            light = kind == "additive"  # which only peeled squares dim
            picture += (np.where(light, glass, through) * alpha)[..., None] * colors[index, :3]
            through *= 1 - alpha * ~light
            glass = glass * (1 - alpha * (kind == "peeled") * (depth <= fourth))
        return 255 * picture.clip(0, 1), sure

    def check(self, within=3):
        expected, sure = self.reference()
        assert sure.mean() > 0.9 and expected.any(axis=2).mean() > 0.1
        assert_pixels(self.stage.picture()[sure], expected[sure], within)


def tints(rng, count, alpha):
    return np.c_[rng.uniform(0.1, 1, (count, 3)), np.broadcast_to(alpha, count)]


def crossing_sheets(stage, view, count, alpha=0.4):
    rng = np.random.default_rng(count)
    stage.look(**VIEWS[view])
    glass = Glass(stage)
    turns = Rotation.from_rotvec(rng.normal(0, 0.5, (count, 3)))
    glass.add(rng.normal(0, 0.2, (count, 3)), 3, tints(rng, count, alpha), turns=turns)
    return glass, rng


@pytest.mark.parametrize("view", VIEWS)
def test_four_crossing_sheets_among_solids_a_cloud_and_light(stage, view):
    glass, rng = crossing_sheets(stage, view, 4)
    glass.check()
    glass.add(rng.uniform(-1.5, 1.5, (8, 3)), 0.4, tints(rng, 8, 1), "opaque")
    glass.add(rng.uniform(-1.5, 1.5, (16, 3)), 0.6, tints(rng, 16, 0.5))
    glass.add(rng.uniform(-1.5, 1.5, (16, 3)), 0.1, tints(rng, 16, 0.5))
    glass.add(rng.uniform(-1.5, 1.5, (8, 3)), 0.5, tints(rng, 8, 0.3), "additive")
    glass.add(rng.uniform(-1.5, 1.5, (8, 3)), 0.1, tints(rng, 8, 0.3), "additive")
    glass.check(4)
    glass.add(rng.uniform(-1.5, 1.5, (8, 3)), 0.4, tints(rng, 8, [0.5, 1] * 4))
    glass.check(4)


@pytest.mark.parametrize("cuts", [1, 40], ids=["large triangles", "small triangles"])
@pytest.mark.parametrize(
    "backend", ["cpu", pytest.param("gl", marks=[pytest.mark.gl, pytest.mark.slow])]
)
def test_grains_and_light_in_a_glass_box(stage, cuts):
    glass, rng = crossing_sheets(stage, "perspective", 2)
    glass.add_box(2.2, [0.4, 0.7, 1, 0.4], cuts)
    glass.add(rng.uniform(-1.5, 1.5, (8, 3)), 0.4, tints(rng, 8, 1), "opaque")
    glass.add(rng.uniform(-1.5, 1.5, (16, 3)), 0.6, tints(rng, 16, 0.5))
    glass.add(rng.uniform(-1.5, 1.5, (8, 3)), 0.5, tints(rng, 8, 0.3), "additive")
    glass.check(4)


@pytest.mark.parametrize("alpha", [0.15, [0.15] * 8 + [1]], ids=["translucent", "one solid"])
def test_what_lies_behind_the_fourth_sheet_goes_by_its_centre(stage, alpha):
    glass, rng = crossing_sheets(stage, "perspective", 9, alpha)
    glass.add(rng.uniform(-1.5, 1.5, (12, 3)), 0.6, tints(rng, 12, 0.5))
    glass.check(4)


def test_a_sphere_is_cut_by_a_slice_at_each_pixel(stage):
    stage.look(position=[0, 0, 5], height=4)
    stage.add("ball", [[0, 0, -0.6]], shape="sphere", size=2, color=rgb(BLUE, 0.8))
    ball = stage.picture()[..., :3]
    stage.square("slice", [0, 0, 0], 10, color=RED, billboard="none", opacity=0.6)
    picture, radius = stage.picture(), np.linalg.norm(PIXELS - (64, 48), axis=2) / 24
    above, below = radius < 0.78, (radius > 0.82) & (radius < 0.98)
    assert_pixels(picture[above], ball[above] + 0.2 * 0.6 * np.array(RED), 2)
    assert_pixels(picture[below], 0.4 * ball[below] + 0.6 * np.array(RED), 2)
    assert (stage.picked(64, 48), stage.picked(64 + 22, 48)) == (("ball", 0), ("slice", 0))


@pytest.mark.parametrize("supersample", [1, 2])
def test_densities_lie_behind_and_in_front_of_a_sheet(stage, supersample):
    glass, _ = crossing_sheets(stage, "orthographic", 1, 0.6)
    camera = stage.camera
    for id, color, place in (("one", GREEN, -0.6), ("other", BLUE, 0.6)):
        centre = place * (camera.right + 0.5 * camera.forward)
        style = {"blend": "density", "shape": "square", "size": 2.0, "opacity": 0.6}
        stage.add(id, [centre], colormap=[rgb(color)] * 2, **style)
    depths = [
        camera.depth(np.array(stage.objects[id]["sprites"]["position"][0]))
        for id in ("one", "other")
    ]
    expected, sure = np.zeros((HEIGHT, WIDTH, 3)), np.abs(glass.squares[0].margin) > 0.1
    for color, depth, left in zip((GREEN, BLUE), depths, (True, False), strict=True):
        sheet = glass.squares[0]
        mine = (np.abs(PIXELS - (64 + (-24 if left else 24), 48)) < (10, 20)).all(axis=2)
        pane = (0.6 * (sheet.margin > 0))[..., None]
        tint, own = 255 * sheet.color[:3] * pane, 0.6 * np.array(color)
        behind = (depth > sheet.depth)[..., None]
        expected[mine] = np.where(behind, tint + (1 - pane) * own, own + 0.4 * tint)[mine]
        sure &= ~mine | (np.abs(depth - sheet.depth) > 0.1)
    sure &= expected.any(axis=2)
    assert_pixels(stage.picture(supersample=supersample)[sure], expected[sure], 3)


def by_age(colors):
    picture = np.zeros(3)
    for color in colors:
        picture = 0.6 * picture + 0.4 * np.array(color)
    return picture


@pytest.mark.parametrize("with_a_sphere", [False, True], ids=["sorted", "peeled"])
def test_coplanar_quads_of_a_2d_scene_go_by_age(stage, with_a_sphere):
    colors = [*SIX, *SIX[:5]]
    for age, color in enumerate(colors):
        billboard = "screen" if age % 2 and age != 3 else "none"
        stage.square(str(age), [40, 40], 30, color=color, billboard=billboard, opacity=0.4)
    if with_a_sphere:
        stage.add("ball", [[100, 70]], shape="sphere", size=20, opacity=0.5)
    assert_pixels(stage.picture()[30:50, 30:50], by_age(colors), 2)
    assert stage.picked(40, 40) == (str(len(colors) - 1), 0)


@pytest.mark.parametrize("view", ["perspective", "orthographic"])
def test_coplanar_quads_seen_at_an_angle_do_not_flicker(stage, view):
    stage.look(**VIEWS[view])
    for age, color in enumerate(SIX):
        at, side = [0.1 * age, -0.07 * age, 0], 4 + 0.3 * age
        stage.square(str(age), at, side, color=color, billboard="none", opacity=0.4)
    assert_pixels(stage.picture()[28:68, 44:84], by_age(SIX), 2)


def test_each_sprite_is_counted_once(stage):
    glass, rng = crossing_sheets(stage, "perspective", 6)
    glass.add(rng.uniform(-1, 1, (5, 3)), 0.6, tints(rng, 5, [1, 0.5, 0.5, 0.5, 0.5]))
    glass.add(rng.uniform(-1, 1, (2, 3)), 0.6, tints(rng, 2, 0.5), "additive")
    assert stage.frame_stats()["sprites_drawn"] == 13
