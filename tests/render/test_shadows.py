"""`gloss`, `view.light` and `view.shadows`. Shadows are held against rays cast at the spheres."""

import numpy as np
import pytest

from support.stage import HEIGHT, WIDTH, assert_pixels, centroid

SIZE = (2 * WIDTH, 2 * HEIGHT)
EYE = np.array([4.0, -11, 8])
SUN = np.array([-1, 0.4, 1.3])
SPOTS = np.array([[0, 0, 1], [-2.5, 1, 3], [3, 2, 1.5], [-1, -3, 2.0]])
DARKEST, BRIGHTEST_AMBIENT = 0.19 * 255, 0.41 * 255


def unit(vector):
    return np.asarray(vector, float) / np.linalg.norm(vector, axis=-1, keepdims=True)


def axes(eye, target):
    """The right, the top and the direction of a view with Z up."""
    forward = unit(np.subtract(target, eye))
    right = unit(np.cross(forward, [0, 0, 1]))
    return np.array([right, np.cross(right, forward), forward])


def floor(stage, side=20, scale=1, offset=0):
    place = np.array([[0, 0, -0.5]]) * scale + offset
    stage.add("floor", place, shape="cube", size=[side * scale, side * scale, scale], gloss=0)


def balls(stage, spots=SPOTS, columns=None, **style):
    size = {} if "size_px" in style else {"size": 2}
    stage.add("balls", spots, columns, **{"shape": "sphere", "gloss": 0} | size | style)


def look(stage, eye=EYE, target=(0, 0, 0), **keys):
    stage.look(position=[*map(float, eye)], target=[*map(float, target)], up=[0, 0, 1], **keys)


def without_and_with(stage, **args):
    pictures = []
    for strength in (0, 1):
        stage.call("view", shadows=strength)
        pictures.append(stage.picture(size=SIZE, **args)[..., 0].astype(int))
    return pictures


def surface_points(stage, eye, target, height):
    """Where each pixel's surface is, and a pixel's length at the target."""
    depth = np.asarray(stage.call("screenshot", format="rgba", size=SIZE, depth=True)["depth"])
    depth = np.where(np.isfinite(depth), depth, np.nan).reshape(SIZE[::-1])
    y, x = np.indices(depth.shape) + 0.5
    slope = 2 * np.tan(np.pi / 8)
    spread = (height or slope * depth) / SIZE[1]
    seen = np.dstack([(x - SIZE[0] / 2) * spread, (SIZE[1] / 2 - y) * spread, depth])
    pixel = (height or slope * np.linalg.norm(np.subtract(eye, target))) / SIZE[1]
    return eye + seen @ axes(eye, target), pixel


def check(stage, centers, radii=1, eye=EYE, target=(0, 0, 0), light=SUN, blur=6, **options):
    """Over `blur` pixels from an edge, all is either as it was or has no direct light."""
    height = options.pop("height", None)
    look(stage, eye, target, **({"height": height} if height else {}))
    stage.call("view", light=None if light is None else light.tolist())
    toward = unit([-0.36, 0.48, -0.8] @ axes(eye, target) if light is None else light)
    points, pixel = surface_points(stage, eye, target, height)
    ways = np.asarray(centers) - points[:, :, None]
    along = ways @ toward
    misses = np.linalg.norm(ways - along[..., None] * toward, axis=3) - radii
    misses = np.where(along > 0, misses, np.inf).min(axis=2)
    seen = np.isfinite(points[..., 0])
    lit, dark = seen & (misses > blur * pixel), seen & (misses < -blur * pixel)
    plain, shadowed = without_and_with(stage, **options)
    assert (dark & (plain > 1.3 * BRIGHTEST_AMBIENT)).sum() > 30, "the scene shows too little"
    assert (shadowed <= plain).all()
    assert np.abs(plain - shadowed)[lit].max() <= 3
    assert DARKEST <= shadowed[dark].min() <= shadowed[dark].max() <= BRIGHTEST_AMBIENT


def test_gloss_makes_a_highlight_brighter_and_smaller(stage):
    stage.look(position=[0, 0, 3.5])
    shines = {}
    for gloss in (0, 0.2, 0.5, 1, None):
        balls(stage, [[0, 0, 0]], color="#000000", gloss=gloss)
        shines[gloss] = stage.picture()[..., 0]
    assert not shines[0].any()
    assert_pixels(shines[None], shines[0.5])
    peaks = [int(shines[gloss].max()) for gloss in (0.2, 0.5, 1)]
    areas = [(shines[gloss] > shines[gloss].max() / 2).sum() for gloss in (0.2, 0.5, 1)]
    np.testing.assert_allclose(peaks, [41, 102, 204], atol=3)
    assert areas[0] > 2 * areas[1] > 4 * areas[2]


@pytest.mark.parametrize("blend", ["opaque", "alpha", "additive"])
def test_a_light_in_the_world_stays_there(stage, blend):
    balls(stage, [[0, 0, 0]], blend=blend)
    stage.call("view", light=[1e200, 0, 0])
    for side in (1, -1):
        stage.look(position=[0, 0, 5 * side], height=3)
        x, y = centroid(stage.picture()[..., 0] > 200)
        assert side * (x - WIDTH / 2) > 20
        assert y == pytest.approx(HEIGHT / 2, abs=0.5)


def test_a_side_that_is_turned_from_the_light_keeps_its_form_and_has_no_highlight(stage):
    balls(stage, [[0, 0, 0]], gloss=0.1)
    stage.look(position=[0, 0, 5], height=3)
    stage.call("view", light=[0.1, 0, -1])
    row = stage.picture()[HEIGHT // 2, :, 0]
    assert row[WIDTH // 2 - 30] + 20 < row[WIDTH // 2] == row[: WIDTH // 2 + 20].max() < 105


@pytest.mark.parametrize(
    "options",
    [{}, {"light": None, "eye": [0, -4, 13]}, {"height": 10}, {"supersample": 2}],
    ids=["perspective", "default light", "orthographic", "supersampled"],
)
def test_shadows_fall_where_rays_are_blocked(stage, options):
    floor(stage)
    balls(stage)
    if "supersample" in options:  # An edge's pixel would mix two surfaces.
        balls(stage, SPOTS + SUN * 20)
    check(stage, stage.objects["balls"]["sprites"]["position"], **options)


def test_a_caster_far_out_of_view_on_a_huge_floor(stage):
    floor(stage, side=1e5)
    balls(stage, SPOTS + SUN * 300)
    check(stage, SPOTS + SUN * 300)


def test_shadows_reach_far_beyond_the_target(stage):
    floor(stage, side=300)
    spots = np.array([[0, 0, 1], [-12, 32, 8]])
    balls(stage, spots, {"size": [2, 16]}, size=None)
    check(stage, spots, np.array([1, 8]), eye=[0, -11, 3], blur=30)


def test_a_narrow_view_has_shadows_far_in_front_of_its_target(stage):
    floor(stage)
    balls(stage)
    stage.add("deep", [-EYE * 40], shape="sphere", size=1)
    check(stage, SPOTS, target=-EYE * 30, height=10, blur=12)


def test_only_rows_that_show_cast_and_their_images_do(stage):
    floor(stage, side=40)
    cell = {"origin": [0, -99, 0], "vectors": [[0, 4, 0], [1, 0, 0], [0, 0, 1]]}
    stage.call("view", cell=cell)
    stage.call("view", clip=[[0, 0, 1, 2.5]])
    balls(stage, repeat=[2, 1, 1])
    stage.call("update", id="balls", data={"q": [0, 0, 1, 0]}, style={"where": {"q": {"max": 0}}})
    shown = SPOTS[[0, 3]]
    check(stage, np.vstack([shown, np.add(shown, [0, 4, 0])]))


def test_a_size_in_pixels_casts_as_large_as_it_is_seen(stage):
    spots = np.array([[0, 0, 2], [1, -5, 4], [-4, 5, 3]])
    floor(stage)
    balls(stage, spots, size_px=40)
    depths = (spots - EYE) @ axes(EYE, [0, 0, 0])[2]
    check(stage, spots, 20 * depths * 2 * np.tan(np.pi / 8) / SIZE[1], blur=8)


SOLIDS = {
    "sphere": {"shape": "sphere", "size": 3},
    "sphere in pixels": {"shape": "sphere", "size_px": 50},
    "ellipsoid": {"shape": "ellipsoid", "size": [4, 3, 2]},
    "cube": {"shape": "cube", "size": 2.5},
    "cylinder in pixels": {"shape": "cylinder", "size_px": 40},
    "rod": {"shape": "rod", "size": 2, "direction": [0, 3, 0]},
    "rod in pixels": {"shape": "rod", "size_px": 35, "direction": [0, 3, 0]},
}


@pytest.mark.parametrize("name", SOLIDS)
def test_a_convex_solid_shades_the_floor_and_not_itself(stage, name):
    look(stage)
    stage.call("view", light=SUN.tolist())
    stage.add("solid", [[-2, -3, 3]], orientation=[0.2, 0.1, 0.3, 1], **SOLIDS[name])
    plain, shadowed = without_and_with(stage)
    assert np.abs(plain - shadowed).max() <= 4
    floor(stage)
    plain, shadowed = without_and_with(stage)
    assert (shadowed < 0.5 * plain).sum() > 100


@pytest.mark.parametrize(
    "style",
    [{"shape": "disc"}, {"shape": "line"}, {"opacity": 0.9}, {"visible": False}, {"text": "W"}],
    ids=str,
)
def test_what_is_not_opaque_and_shaded_neither_casts_nor_receives(stage, style):
    look(stage)
    stage.call("view", light=SUN.tolist())
    floor(stage)
    balls(stage, **style)
    assert_pixels(*without_and_with(stage))
    stage.call("remove", id="floor")
    stage.add("roof", [SUN * 40], shape="sphere", size=30)
    assert_pixels(*without_and_with(stage))


def test_spheres_under_a_pixel_receive(stage):
    look(stage)
    stage.call("view", light=SUN.tolist())
    balls(stage, [[0, 0, 0], [4, 0, 0]], size=1e-3)
    stage.add("roof", [SUN * 40], shape="sphere", size=2)
    plain, shadowed = without_and_with(stage)
    assert plain[plain > 0].tolist() == [255, 255]
    assert sorted(shadowed[plain > 0]) == [pytest.approx(81, abs=2), 255]


def test_a_shadow_meets_a_thin_wall_and_is_softer_further_from_it(stage):
    floor(stage)
    stage.add("wall", [[-4, 0, 4]], shape="cube", size=[0.01, 4, 8], gloss=0)
    stage.look(position=[0, 0, 20], height=12)  # A unit is 16 pixels.
    stage.call("view", light=[-1, 0, 1])
    plain, shadowed = without_and_with(stage)
    left = (shadowed - shadowed[96, 120]) / (plain - shadowed[96, 120])
    assert left[96, 65:180].max() < 0.2
    assert left[96, :60].min() > 0.98
    near, far = (((left[:, x] > 0.1) & (left[:, x] < 0.9)).sum() for x in (68, 170))
    assert 0 < near < far
    stage.call("view", shadows=0.5)
    half = stage.picture(size=SIZE)[96, 120, 0]
    assert half == pytest.approx((plain[96, 120] + shadowed[96, 120]) / 2, abs=1)


def test_shadows_hold_still_as_the_camera_turns_and_the_scene_grows(stage):
    floor(stage, side=40)
    balls(stage, SPOTS + SUN * 20)
    stage.call("view", light=SUN.tolist(), shadows=1)
    pictures = []
    for up in ([0, 1, 0], [1, 0, 0]):
        stage.look(position=[0, 0, 14], up=up)
        pictures.append(stage.picture(size=[150, 150]))
        stage.add("far", [[-31.7, 50.3, 1]], shape="sphere", size=1)
    assert len(np.unique(pictures[0])) > 50
    assert_pixels(np.rot90(pictures[0]), pictures[1], within=2)


@pytest.mark.parametrize(("scale", "offset"), [(1e-25, 0), (3e25, 0), (1, 1e9)])
def test_shadows_are_the_same_at_any_scale_and_offset(stage, scale, offset):
    stage.call("view", light=SUN.tolist(), shadows=1)
    pictures = []
    for factor, shift in ((1, 0), (scale, offset)):
        floor(stage, scale=factor, offset=shift)
        balls(stage, SPOTS * factor + shift, size=2 * factor)
        look(stage, EYE * factor + shift, [shift] * 3)
        pictures.append(stage.picture().astype(int))
    assert (np.abs(pictures[0] - pictures[1]).max(axis=2) > 2).sum() < 8


@pytest.mark.gl
def test_the_back_ends_agree_on_a_crowd(cpu, gl):
    spots = np.random.default_rng(0).uniform(-4, 4, (6000, 3))
    for stage in (cpu, gl):
        look(stage)
        stage.call("view", light=SUN.tolist(), shadows=0.8, occlusion=0.5)
        balls(stage, spots, {"size": np.linspace(0.02, 0.4, 6000)}, size=None, gloss=0.83)
        stage.add("flat", spots[:50] * 1.1, size=0.5)
    unlike = np.abs(cpu.picture().astype(int) - gl.picture()).max(axis=2) > 4
    assert unlike.mean() < 0.002
    assert gl.call("stats")["draw_calls"] > 0


@pytest.mark.slow
def test_a_draft_keeps_its_shadows(start_server):
    """The cloud is out of view, and the sheet is lit wherever the cloud's shadow is not."""
    wire = start_server("--backend", "cpu", "--size", "192x192").connect()
    random = np.random.default_rng(0)
    sheet = random.uniform([-4, -4, 0], [4, 4, 0], (2_000_000, 3)).astype(np.float32)
    cloud = random.uniform([-4, 26, 30], [0, 34, 30], (600_000, 3)).astype(np.float32)
    for id, position in (("sheet", sheet), ("cloud", cloud)):
        style = {"shape": "sphere", "size": 0.15, "gloss": 0}
        wire.call("create", id=id, sprites={"position": position}, style=style)
    wire.call("view", shadows=1, light=[0, 1, 1])
    wire.call("camera", position=[0, 0, 8], target=[0, 0, 0])
    for draft in (False, True):
        wire.call("input", type="wheel", delta=1)
        wire.call("input", type="wheel", delta=-1)
        shot = wire.call("screenshot", format="rgba", draft=draft)
    assert shot["sampled"]
    red = np.frombuffer(shot["data"], np.uint8).reshape(192, 192, 4)[..., 0]
    assert red[:, :85].mean() <= BRIGHTEST_AMBIENT
    assert red[:, 107:].mean() > 170
