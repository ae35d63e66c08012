"""Faces, against rays that are cast in doubles."""

import numpy as np
import pytest
from scipy.spatial import Delaunay

from support.stage import BLUE, GREEN, HEIGHT, RED, WHITE, WIDTH, assert_pixels, lit, rgb, showing
from support.triangles import PIXELS, facet_normals, globe, grid, lit_by_default, trace

VIEWS = {
    "perspective": {"position": [1, 2, 5]},
    "orthographic": {"position": [1, 2, 5], "height": 4},
    "inside": {"position": [0.1, 0.2, 0.3], "fov": 100},
}
SQUARE = [[20, 20, 0], [100, 20, 0], [100, 80, 0], [20, 80, 0]]
HALVES = [[0, 1, 2], [0, 2, 3]]
FACING = 0.89, 19  # what the light multiplies a face by, and adds, if it faces the eye


def add(stage, position, triangles, columns=None, faces=None, id="it", **style):
    sprites = {"position": np.asarray(position, float)} | (columns or {})
    faces = {"triangles": np.asarray(triangles, np.int64)} | (faces or {})
    stage.call("create", id=id, sprites=sprites, faces=faces, style={"gloss": 0.5} | style)


def soup(count, seed=0):
    corners = np.random.default_rng(seed).uniform(-1.5, 1.5, (count, 3, 3))
    return corners, corners.reshape(-1, 3), np.arange(3 * count).reshape(-1, 3)


def assert_traced(stage, traced, expected, within=2):
    shot = stage.call("screenshot", depth=True)
    picture, seen = stage.picture(), traced.sure & (traced.face >= 0)
    assert seen.sum() > 300
    assert (lit(picture) == (traced.face >= 0))[traced.sure].all()
    assert_pixels(picture[seen], expected[seen], within)
    np.testing.assert_allclose(shot["depth"][seen], traced.depth[seen], rtol=1e-3)


@pytest.mark.parametrize("view", VIEWS)
@pytest.mark.parametrize("clip", [(), ([1, 1, 0, 0.3], [0, 0, -2, 1])], ids=["whole", "cut"])
def test_colours_are_interpolated_in_perspective(stage, view, clip):
    corners, position, triangles = soup(9)
    colors = np.random.default_rng(1).integers(40, 256, (27, 3), np.uint8)
    stage.look(**VIEWS[view])
    stage.call("view", clip=list(clip) or None)
    add(stage, position, triangles, {"color": colors})
    traced = trace(stage.camera, corners, clip)
    mixed = (colors.reshape(-1, 3, 3)[traced.face] * traced.weights[..., None]).sum(axis=2)
    normals = facet_normals(stage.camera, corners)[traced.face]
    assert_traced(stage, traced, lit_by_default(stage.camera, mixed, normals))


@pytest.mark.parametrize("varied", [False, True])
def test_triangles_of_a_pixel_or_so_are_as_exact(stage, varied):
    """They lie in one plane, so their picture is that of two large ones."""
    stage.look(**VIEWS["perspective"])
    pictures = []
    for side in (2, 70):
        x, y = np.mgrid[-1 : 1 : side * 1j, -1 : 1 : side * 1j].reshape(2, -1)
        columns = {"value": x + y} if varied else {}
        add(stage, np.c_[x, y, 0.5 * x], grid(side, side), columns, colormap=[rgb(RED), rgb(BLUE)])
        pictures.append((stage.picture(), stage.call("screenshot", depth=True)["depth"]))
    assert lit(pictures[0][0]).sum() > 1000
    assert_pixels(pictures[1][0], pictures[0][0], within=2)
    np.testing.assert_allclose(pictures[1][1], pictures[0][1], rtol=1e-5)


@pytest.mark.parametrize("blend", ["alpha", "additive", "opaque"])
@pytest.mark.parametrize("layout", ["on the samples", "random", "past the eye"])
def test_neighbours_leave_no_gap_and_cover_no_pixel_twice(stage, layout, blend):
    rng = np.random.default_rng(0)
    if layout == "on the samples":  # corners and edges lie exactly where pixels are sampled
        xy = np.unique(rng.integers(-20, 150, (900, 2)), axis=0) + 0.5 + 1 / 512
    else:
        xy = rng.uniform(-40, 170, (9000, 2))
    if layout == "past the eye":
        stage.look(position=[60, 50, 3], target=[62, 51, 0], up=[0, 0, 1], fov=50)
    triangles = rng.permuted(Delaunay(xy).simplices, axis=1)
    add(stage, xy, triangles, blend=blend, opacity=1 if blend == "opaque" else 0.4)
    picture = stage.picture()
    assert picture[0, 0, 0] > 40
    assert_pixels(picture, picture[0, 0, :3], within=2)


@pytest.mark.parametrize("winding", ["one way", "any way"])
def test_a_smooth_globe_is_lit_as_a_sphere(stage, winding):
    position, triangles = globe(700)
    if winding == "any way":
        triangles = np.random.default_rng(0).permuted(triangles, axis=1)
    stage.look(position=[1, 2, 3])
    stage.add("it", [[0, 0, 0]], shape="sphere", size=2, color=rgb(GREEN))
    sphere = stage.picture()
    add(stage, position, triangles, faces={"smooth": True}, color=rgb(GREEN))
    smooth = stage.picture()
    assert lit(smooth).sum() > 0.98 * lit(sphere).sum()
    assert np.abs(smooth[lit(smooth)] - sphere[lit(smooth)].astype(int)).max(axis=1).mean() < 2.5


@pytest.mark.parametrize("norm", ["linear", "log"])
@pytest.mark.parametrize("scale", [1, 1e-200])
def test_values_are_interpolated_and_then_mapped(stage, norm, scale):
    colormap = {"colors": [rgb(RED), rgb(GREEN), rgb(BLUE)], "under": rgb(WHITE), "over": [0] * 4}
    values = np.array([-20, 140, 140, -20]) * scale
    add(
        stage,
        SQUARE,
        HALVES,
        {"value": values},
        colormap=colormap,
        norm=norm,
        range=[10 * scale, 100 * scale],
    )
    value = 2 * (np.arange(20, 100) + 0.5 - 30)
    place = (value - 10) / 90 if norm == "linear" else np.log10(np.maximum(value, 1e-9) / 10)
    expected = np.stack([np.interp(place, [0, 0.5, 1], one) for one in np.eye(3) * 255], -1)
    expected[place < 0] = 255
    expected = np.where(place[:, None] > 1, 0, expected * FACING[0] + FACING[1])
    assert_pixels(stage.picture()[50, 20:100], expected, within=3)


def test_each_face_may_have_a_value_and_a_category_is_the_nearest_rows(stage):
    colormap = [rgb(RED), rgb(BLUE)]
    add(stage, SQUARE, HALVES, {"color": [rgb(GREEN)] * 4}, {"value": [3, 7]}, colormap=colormap)
    red, blue = (np.multiply(color, FACING[0]) + FACING[1] for color in (RED, BLUE))
    assert_pixels(stage.picture()[[25, 75], [95, 25]], [red, blue], within=1)
    keys = {"data": {"side": list("abba")}, "style": {"color_by": "side"}, "faces": {"value": None}}
    stage.call("update", id="it", **keys)
    assert_pixels(stage.picture()[20:80, 20:60], red, within=1)
    assert_pixels(stage.picture()[20:80, 60:100], blue, within=1)


def test_a_surface_may_fade_out(stage):
    add(stage, SQUARE, HALVES, {"opacity": [0, 1, 1, 0]})
    shares = (np.arange(80)[:, None] + 0.5) / 80
    assert_pixels(stage.picture()[50, 20:100], shares * (255 * FACING[0] + FACING[1]), within=2)


def test_edges_are_one_pixel_wide_and_unlit(stage):
    add(stage, np.add(SQUARE, [0.3, 0.3, 0]), HALVES, faces={"edges": rgb(RED)}, color=rgb(BLUE))
    edges = showing(stage.picture(), RED)
    assert edges[[20, 80], 20:101].all()
    assert edges[20:81, [20, 100]].all()
    assert (edges[:, 23:98].sum(axis=0) == 3).all()
    assert lit(stage.picture()).sum() == 81 * 61


@pytest.mark.parametrize("how", ["nan", "infinite", "where", "expired", "collinear", "repeated"])
def test_a_triangle_with_a_hidden_row_or_no_area_is_not_drawn(stage, how):
    add(stage, SQUARE, HALVES[:1], faces={"edges": rgb(RED), "smooth": True})
    expected = stage.picture()
    last = {"nan": [np.nan, 1, 0], "infinite": [1, 1, np.inf], "collinear": [-20, -10, 0]}
    position = [*SQUARE[:3], last.get(how, SQUARE[0] if how == "repeated" else SQUARE[3])]
    columns = {"lifetime": [9, 9, 9, 1 if how == "expired" else 9]}
    add(stage, position, HALVES, columns, {"edges": rgb(RED), "smooth": True})
    if how == "where":
        stage.call("update", id="it", data={"n": [0, 0, 0, 1]}, style={"where": {"n": {"max": 0}}})
    assert_pixels(stage.at(2).picture(), expected)


@pytest.mark.parametrize(("scale", "offset"), [(1e-30, 0), (1e30, 0), (1, 1e11)])
def test_any_scale_and_offset_gives_the_same_picture(stage, scale, offset):
    _, position, triangles = soup(9)
    pictures = []
    for factor, shift in ((1, 0), (scale, offset)):
        stage.look(position=list(np.array([1, 2, 5]) * factor + shift), target=[shift] * 3)
        stage.call("view", clip=[[1, 0, 0, 0.5 * factor + shift]])
        add(stage, position * factor + shift, triangles, faces={"smooth": True, "edges": rgb(RED)})
        pictures.append(stage.picture().astype(int))
    assert lit(pictures[0]).sum() > 1000
    assert (np.abs(pictures[1] - pictures[0]).max(axis=2) > 1).sum() < 5


def test_a_wall_in_a_clipping_plane_stays_whole(stage):
    stage.look(**VIEWS["perspective"])
    add(stage, [[0.7, -1, -1], [0.7, 1, -1], [0.7, 1, 1], [0.7, -1, 1]], HALVES)
    whole = stage.picture()
    stage.call("view", clip=[[1, 0, 0, 0.7]])
    assert_pixels(stage.picture(), whole)


@pytest.mark.parametrize("opacity", [1, 0.5])
def test_a_sphere_cuts_a_face_pixel_by_pixel(stage, opacity):
    stage.look(position=[0, 0, 10], height=9.6)
    stage.add("ball", [[0, 0, -1]], shape="sphere", size=6, color=rgb(RED), gloss=0)
    corners = [[-30, -9, 0], [30, -9, 0], [0, 30, 0]]
    add(stage, corners, [[0, 1, 2]], color=rgb(BLUE), opacity=opacity, gloss=0)
    distance = np.linalg.norm(PIXELS - [WIDTH / 2, HEIGHT / 2], axis=2) - 10 * 8**0.5
    walled = stage.picture()[..., 2] > 0
    assert (walled == (distance > 0))[np.abs(distance) > 0.01].all()


@pytest.mark.parametrize("view", ["perspective", "inside"])
def test_a_hit_has_the_face_and_its_nearest_row(cpu, view):
    corners, position, triangles = soup(9)
    cpu.look(**VIEWS[view])
    add(cpu, position, triangles)
    traced = trace(cpu.camera, corners)
    for y, x in np.argwhere(traced.sure)[::97].tolist():
        hit, face = cpu.call("pick", x=x, y=y), traced.face[y, x]
        if face < 0:
            assert hit is None
            continue
        point = traced.weights[y, x] @ corners[face]
        row = 3 * face + np.linalg.norm(corners[face] - point, axis=1).argmin()
        assert (hit["face"], hit["index"]) == (face, row)
        assert hit["position"] == pytest.approx(position[row])


def test_a_face_of_one_pixel_is_picked_with_its_nearest_row(cpu):
    add(cpu, [[8.6, 9.9], [10.9, 11.2], [10.7, 10.3]], [[0, 1, 2]])
    assert cpu.picked(10, 10) == ("it", 2)


def test_it_moves_as_a_whole_and_is_fitted(stage):
    position, triangles = globe(60)
    add(stage, position, triangles)
    stage.call("update", id="it", transform={"position": [50, 9, 0], "scale": -3})
    stage.look(position=[50, 9, 100], target=[50, 9, 0])
    stage.call("camera", fit=True)
    x, y, width, height = stage.extent()
    assert (x + width / 2, y + height / 2) == pytest.approx((WIDTH / 2, HEIGHT / 2), abs=4)
    assert HEIGHT / 3 < height < HEIGHT


@pytest.mark.parametrize("view", ["perspective", "orthographic"])
@pytest.mark.parametrize("what", ["slice", "pane"])
def test_what_lies_on_an_opaque_face_shows_whole(stage, view, what):
    stage.look(**VIEWS[view])
    if what == "slice":
        stage.square("on", [0.1, 0.2, 0], 2.5, color=RED, billboard="none")
    else:
        corners = [[-2, -1, 0], [2, -1.3, 0], [0.3, 2, 0]]
        add(stage, corners, [[0, 1, 2]], id="on", color=rgb(RED), opacity=0.5, gloss=0)
    alone = stage.picture()[..., 0]
    floor = [[-9, -8, 0], [7, -9, 0], [8, 9, 0], [-7, 8, 0]]
    add(stage, floor, HALVES, color=rgb(BLUE), gloss=0)
    assert (alone > 0).sum() > 1000
    assert ((stage.picture()[..., 0] > 0) == (alone > 0)).all()


def test_edges_stop_at_a_sharp_corner(stage):
    corners = [[35.85, 13.23, 0], [6.08, 20.18, 0], [20.43, 16.5, 0]]
    add(stage, corners, [[0, 1, 2]], faces={"edges": rgb(RED)})
    assert np.nonzero(lit(stage.picture()).any(axis=0))[0][[0, -1]].tolist() == [6, 35]
