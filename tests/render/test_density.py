"""The density field, as a measurement and as a picture."""

import numpy as np
import pytest

from support.stage import BLUE, GREEN, HEIGHT, RED, WIDTH, assert_pixels, lit, rgb, showing
from support.wire import RpcError

MIDDLE = [WIDTH / 2 + 0.3, HEIGHT / 2 - 0.1]
GRAY = [[0, 0, 0], [1, 1, 1]]
Y, X = np.mgrid[0.5:HEIGHT, 0.5:WIDTH]


def add(stage, position, columns=None, **style):
    stage.add("gas", np.asarray(position, float), columns, blend="density", **style)


def measure(stage, **args):
    shot = stage.call("screenshot", format="rgba", field="gas", **args)
    return shot["field"].astype(float), shot["pixel_area"]


def total(stage, **args):
    field, pixel_area = measure(stage, **args)
    return field.sum() * pixel_area


def scattered(count, seed=0):
    """Points clear of the pixels' edges, some of them out of view."""
    rng = np.random.default_rng(seed)
    pixels = np.floor(rng.normal(MIDDLE, 25, (count, 2)))
    return pixels + rng.uniform(0.01, 0.99, (count, 2))


def histogram(xy, weights=None):
    bins = np.arange(HEIGHT + 1), np.arange(WIDTH + 1)
    return np.histogram2d(xy[:, 1], xy[:, 0], bins, weights=weights)[0]


def projected_spline(q):
    z = np.linspace(-1, 1, 201)
    r = np.hypot(q[..., None], z)
    spline = np.where(r < 0.5, 1 - 6 * r**2 + 6 * r**3, 2 * np.clip(1 - r, 0, 1) ** 3)
    return 8 / np.pi * spline.sum(axis=-1) * (z[1] - z[0])


@pytest.mark.parametrize("size", [{"size_px": 1}, {"size": 1e-6}, {"size": 0}, {}])
def test_points_give_numpys_histogram(stage, size):
    xy = scattered(50_000)
    add(stage, xy, **size)
    field, pixel_area = measure(stage)
    assert pixel_area == 1
    np.testing.assert_array_equal(field, histogram(xy))
    np.testing.assert_array_equal(lit(stage.picture()), field > 0)


def test_weights_and_means_are_numpys_and_nan_rows_are_left_out(stage):
    xy = scattered(30_000)
    weight, value = np.random.default_rng(1).uniform(1, 9, (2, len(xy)))
    value += 1e4
    weight[::7], value[::5], xy[::11] = np.nan, np.nan, np.nan
    kept = np.isfinite(weight + xy[:, 0])
    add(stage, xy, {"weight": weight}, size_px=1)
    np.testing.assert_allclose(measure(stage)[0], histogram(xy[kept], weight[kept]), rtol=1e-5)

    kept &= np.isfinite(value)
    weights = histogram(xy[kept], weight[kept])
    with np.errstate(invalid="ignore"):
        means = histogram(xy[kept], (weight * value)[kept]) / weights
    add(stage, xy, {"weight": weight, "value": value}, size_px=1)
    np.testing.assert_allclose(measure(stage)[0], means, atol=2e-3)
    np.testing.assert_allclose(stage.call("screenshot", field="gas")["weights"], weights, rtol=1e-5)

    stage.call("create", id="gas", sprites={"position": xy, "weight": weight}, data={"T": value})
    stage.call("update", id="gas", style={"blend": "density", "size_px": 1, "color_by": "T"})
    np.testing.assert_allclose(measure(stage)[0], means, atol=2e-3)


def test_a_text_does_not_size_a_row(stage):
    add(stage, [MIDDLE], size_px=12)
    plain = measure(stage)[0]
    stage.call("update", id="gas", style={"text": "a wide text"})
    assert np.array_equal(measure(stage)[0], plain)
    stage.call("update", id="gas", style={"blend": "alpha"})
    assert lit(stage.picture()).any(axis=0).sum() > 30


PALETTE = np.array([[255, 0, 0], [0, 200, 40], [30, 60, 255], [250, 250, 0]])


def add_categories(stage, xy, codes, columns=None, **style):
    kind = {"codes": np.asarray(codes), "names": [*"abcd"]}
    style = {"blend": "density", "color_by": "kind", "colormap": (PALETTE / 255).tolist()} | style
    sprites = {"position": np.asarray(xy, float), **(columns or {})}
    stage.call("create", id="gas", sprites=sprites, data={"kind": kind}, style=style)


@pytest.mark.parametrize(("count", "norm"), [(30_000, "log"), (30_000, "linear"), (300, "linear")])
def test_categories_give_their_mean_colour_as_opaque_as_their_total(stage, count, norm):
    xy, rng = scattered(count), np.random.default_rng(1)
    codes, weight = rng.integers(0, 4, count), rng.uniform(1, 9, count) * 1e-60
    ends = np.array([0.5e-60, 40e-60])
    add_categories(stage, xy, codes, {"weight": weight}, norm=norm, range=ends.tolist())
    totals = histogram(xy, weight)
    np.testing.assert_allclose(measure(stage)[0], totals, rtol=1e-5)
    scale = np.log if norm == "log" else np.asarray
    opacity = np.interp(scale(np.maximum(totals, 1e-99)), scale(ends), [0, 1])
    sums = np.dstack([histogram(xy, weight * channel) for channel in PALETTE[codes].T])
    expected = sums * (opacity / np.maximum(totals, 1e-99))[..., None]
    np.testing.assert_allclose(stage.picture()[..., :3], expected, atol=1.6)


@pytest.mark.parametrize("diameter", [9, 80])
def test_kernels_of_categories_mix_by_weight(stage, diameter):
    add_categories(stage, [MIDDLE] * 32, [0, 0, 0, 2] * 8, shape="glow", size=diameter)
    assert total(stage) == pytest.approx(32, rel=0.01)
    stage.call("update", id="gas", style={"range": [0, 1e-9], "opacity": 0.5})
    mixed = (0.75 * PALETTE[0] + 0.25 * PALETTE[2]) / 2
    np.testing.assert_allclose(stage.picture()[HEIGHT // 2, WIDTH // 2, :3], mixed, atol=1.5)


def test_lone_points_of_categories_show_and_clear_categories_are_left_out(stage):
    xy = [[9.5, 9.5]] + [[20.5, 20.5]] * 1000 + [[30.5, 30.5]]
    colors = ["#ff0000", "#00ff00", "#0000ff00"]
    add_categories(stage, xy, [0] + [1] * 1000 + [2], norm="log", colormap=colors)
    picture = stage.picture()[..., :3]
    np.testing.assert_allclose(picture[[9, 20], [9, 20]], [[64, 0, 0], [0, 255, 0]], atol=1)
    assert total(stage) == 1001


@pytest.mark.parametrize("shape", ["disc", "square", "glow"])
def test_every_size_of_kernel_conserves_weight(stage, shape):
    rng = np.random.default_rng(2)
    for size in [1e-9, 0.7, 1.49, 1.51, 1.9, 2.6, 4, 7.9, 8.1, 11.9, 12.1, 23.9, 24.1, 45, 70]:
        for sides in ([size, size], [size, size / 3], [size / 50, size]):
            columns = {
                "size": np.array([sides] * 20),
                "rotation": [rng.choice([0, np.pi / 4, 1])] * 20,
            }
            add(stage, [MIDDLE + rng.random(2)] * 20, columns, shape=shape, weight=3)
            assert total(stage) == pytest.approx(60, rel=0.01), sides


@pytest.mark.parametrize("diameter", [9, 23, 25, 50, 80, 400, 1e4])
@pytest.mark.parametrize("copies", [1, 32])
def test_a_glow_is_the_projected_cubic_spline_even_past_the_picture(stage, diameter, copies):
    """Only an object of many rows has coarser levels."""
    add(stage, [[20.3, 70.8]] * copies, shape="glow", size=diameter, weight=1 / copies)
    radius = diameter / 2
    expected = projected_spline(np.hypot(X - 20.3, Y - 70.8) / radius) / radius**2
    field, _ = measure(stage)
    np.testing.assert_allclose(
        field, expected, atol=(0.015 if copies > 1 else 0.002) * expected.max()
    )
    assert field.sum() == pytest.approx(expected.sum(), rel=0.01)


def test_discs_and_squares_are_even_and_sharp(stage):
    add(stage, [MIDDLE], shape="disc", size=80)
    field, radius = measure(stage)[0], np.hypot(X - MIDDLE[0], Y - MIDDLE[1])
    np.testing.assert_allclose(field[radius < 39.4], 1 / (np.pi * 40**2), rtol=1e-3)
    assert not field[radius > 40.6].any()
    add(stage, [[10, 20]], shape="square", size=[60, 10], anchor=[0, 0])
    inside = (X > 10) & (X < 70) & (Y > 20) & (Y < 30)
    np.testing.assert_allclose(measure(stage)[0], inside / 600, atol=1e-7)
    add(stage, [MIDDLE], shape="square", size=1e6)
    np.testing.assert_allclose(measure(stage)[0], 1e-12, rtol=1e-3)


def test_a_plummer_sphere_gives_its_analytic_projection(stage):
    count, rng = 100_000, np.random.default_rng(3)
    radius = ((np.arange(count) + 0.5) / count) ** (-2 / 3) - 1
    radius = radius**-0.5
    directions = rng.normal(size=(count, 3))
    xyz = directions * (radius / np.linalg.norm(directions, axis=1))[:, None]
    spacing = (count * 3 / (4 * np.pi) * (1 + radius**2) ** -2.5) ** (-1 / 3)
    stage.look(position=[3, 4, 5], height=6)
    add(stage, xyz, {"size": 4 * spacing}, shape="glow", weight=2e30 / count)
    field, pixel_area = measure(stage)
    assert pixel_area == pytest.approx((6 / HEIGHT) ** 2)
    across = np.hypot(X - WIDTH / 2, Y - HEIGHT / 2) * 6 / HEIGHT
    expected = 2e30 / np.pi / (1 + across**2) ** 2
    for inner in np.arange(0, 3, 0.3):
        ring = (across >= inner) & (across < inner + 0.3)
        assert field[ring].mean() == pytest.approx(expected[ring].mean(), rel=0.04), inner


def test_the_field_is_the_same_at_any_size_scale_and_supersample(stage):
    stage.look(position=[0, 0, 20], fov=30)
    add(stage, [[0, 0, 0], [1, 1, 5]], shape="glow", size_px=24)
    field, pixel_area = measure(stage)
    assert pixel_area == pytest.approx((40 * np.tan(np.radians(15)) / HEIGHT) ** 2)
    assert field.sum() * pixel_area == pytest.approx(2, rel=1e-3)
    np.testing.assert_allclose(measure(stage, supersample=3)[0], field, atol=1e-4 * field.max())
    assert_pixels(stage.picture(supersample=3)[field > 1e-6], stage.picture()[field > 1e-6], 3)
    large, quarter = measure(stage, size=[2 * WIDTH, 2 * HEIGHT], scale=2)
    assert quarter == pytest.approx(pixel_area / 4)
    halved = large.reshape(HEIGHT, 2, WIDTH, 2).mean(axis=(1, 3))
    np.testing.assert_allclose(halved, field, atol=0.02 * field.max())


def crowd(stage, images, columns):
    """The periodic images all fall in one pixel, as the cell is far smaller than it."""
    stage.call("view", cell={"origin": [0, 0, 0], "vectors": 1e-4 * np.eye(3)})
    add(stage, np.full((2**17, 2), 5.5, "f4"), columns, size_px=1, repeat=[2, 2, images // 4])
    return total(stage) / (images * 2**17)


def test_a_pixel_counts_past_two_to_the_24(cpu):
    assert crowd(cpu, 132, {}) == 1
    assert crowd(cpu, 132, {"weight": np.full(2**17, 0.1)}) == pytest.approx(0.1, rel=1e-7)


@pytest.mark.parametrize("images", [8, pytest.param(132, marks=pytest.mark.slow)])
def test_a_crowded_pixel_on_gl(gl, images):
    """One sum of floats would be 1% out after 8 images, and stop after 128."""
    assert crowd(gl, images, {}) == 1
    assert crowd(gl, images, {"weight": np.full(2**17, 0.1)}) == pytest.approx(0.1, rel=0.004)


@pytest.mark.gl
def test_gl_without_compute_shaders(new_stage):
    stage = new_stage("--backend", "gl", env={"SPRITECAST_GL_PATH": "basic"})
    stage.reset()
    add(stage, xy := scattered(20_000))
    np.testing.assert_array_equal(measure(stage)[0], histogram(xy))


@pytest.mark.parametrize(
    "weights", [[1e-30, 3e-30], [1e40, 3e39], [1e-30, 1e40], [-2, 5], [1e80, 3e80], [1e-60, 3e-60]]
)
@pytest.mark.parametrize("size_px", [1, 9])
def test_weights_of_any_magnitude(stage, weights, size_px):
    stage.look(rect=[0, 0, 20 * WIDTH, 20 * HEIGHT])
    add(stage, [[410, 410], [1610, 410]], {"weight": np.array(weights, float)}, size_px=size_px)
    field, pixel_area = measure(stage)
    halves = [half.sum() * pixel_area for half in np.hsplit(field, 2)]
    np.testing.assert_allclose(halves, weights, rtol=1e-3)


@pytest.mark.parametrize(
    ("weight", "value", "dtypes"),
    [(1, 2, "ff"), (1e50, 2, "df"), (1e-50, 2, "df"), (1, -1e50, "fd"), (1, 1e-50, "fd")],
)
def test_a_field_is_doubles_only_where_floats_cannot_hold_it(stage, weight, value, dtypes):
    add(stage, [[0.5, 0.5]], {"value": np.array([value], float)}, weight=weight)
    shot = stage.call("screenshot", format="rgba", field="gas")
    assert shot["weights"].dtype.char + shot["field"].dtype.char == dtypes
    np.testing.assert_allclose([shot["weights"][0, 0], shot["field"][0, 0]], [weight, value], 1e-6)


def test_colours_follow_range_and_norm_in_the_fields_units(stage):
    stage.look(rect=[0, 0, 2 * WIDTH, 2 * HEIGHT])
    stage.call("view", background=rgb(BLUE))
    xy, weight = [[1, 1], [3, 1], [5, 1], [7, 1]], 4 * np.array([1, 10, 100, 1e4])

    def row(**style):
        add(stage, xy, {"weight": weight}, size_px=1, colormap=GRAY, **style)
        return stage.picture()[0, :5]

    assert_pixels(row(range=[0, 100])[:, :1], [[3], [26], [255], [255], [0]], 1)
    assert_pixels(row(range=[1, 1000], norm="log")[:, :1], [[0], [85], [170], [255], [0]], 1)
    assert_pixels(row(norm="log")[:, :1], [[0], [64], [128], [255], [0]], 1)
    assert_pixels(row(opacity=0.5)[3:], [[128, 128, 255], BLUE], 1)


def test_one_value_everywhere_is_one_colour(stage):
    add(stage, scattered(500), {"value": np.full(500, 0.1)}, shape="glow", size=40)
    picture = stage.picture()
    assert len(np.unique(picture[lit(picture)], axis=0)) == 1


@pytest.mark.parametrize("norm", ["linear", "log"])
def test_a_viewers_automatic_range_holds_still_in_noise_and_follows_a_change(stage, norm):
    marker = np.repeat([[0.5, 0.5]], 20, axis=0)
    add(stage, marker, size_px=1, norm=norm, colormap=GRAY)

    def gray(count, seed):
        xy = scattered(count, seed)
        xy = np.r_[marker, xy[xy[:, 0] > 1]]
        stage.call("update", id="gas", sprites={"position": xy})
        return stage.call("screenshot", format="rgba", draft=True)["data"][0]

    grays = [gray(150_000, seed) for seed in range(12)]
    assert np.abs(np.diff(grays)).max() <= 2 and np.median(np.abs(np.diff(grays))) == 0, grays
    assert gray(30_000, 0) > grays[0] + 40


@pytest.mark.parametrize("norm", ["linear", "log"])
def test_a_screenshot_and_its_range_owe_nothing_to_earlier_pictures(stage, norm):
    add(stage, scattered(2000), shape="glow", size=20, norm=norm)
    stage.call("view", legend="gas")

    def seen(weight, **args):
        stage.call("update", id="gas", style={"weight": weight})
        shot = stage.call("screenshot", format="rgba", overlay="figure", **args)
        return bytes(shot["data"]), stage.call("get", id="gas")["style"]["range"]

    first, live = seen(1), seen(1, draft=True)
    assert seen(1.02, draft=True)[1] == live[1] == first[1]
    assert seen(1.02)[1] == pytest.approx(np.multiply(first[1], 1.02), rel=1e-4)
    assert seen(1.02, draft=True)[1] == live[1]
    assert seen(1) == first
    stage.call("view", legend=None)


def test_hidden_rows_add_nothing(stage):
    xy = scattered(20_000).clip(1.5, 90.5)
    sprites, data = {"position": xy}, {"kind": np.arange(len(xy)) % 4}
    for size in (1, 2):
        style = {"blend": "density", "size_px": size, "where": {"kind": {"in": [1]}}}
        stage.call("create", id="gas", sprites=sprites, data=data, style=style)
        assert total(stage) == pytest.approx(5000, rel=1e-4)
        stage.call("view", clip=[[1, 0, 0, 50]])
        assert total(stage) == pytest.approx((xy[1::4, 0] <= 50).sum(), rel=1e-4)
        stage.call("view", clip=None)
    stage.call("update", id="gas", style={"visible": False})
    assert total(stage) == 0
    stage.look(position=[0, 0, 5], target=[0, 0, 10])
    add(stage, [[0, 0, 4.9]], shape="glow", size=3)
    assert total(stage) == 0


def test_opaque_sprites_cover_the_picture_but_take_no_weight(stage):
    stage.square("before", [60, 48, 1], 10, RED)
    stage.square("behind", [70, 48, -1], 10, GREEN)
    add(stage, [MIDDLE], size=60)
    stage.square("newer", [64, 30], 4, BLUE)
    picture = stage.picture()
    assert [showing(picture, color).sum() for color in (RED, GREEN, BLUE)] == [100, 0, 16]
    assert total(stage) == pytest.approx(1, rel=1e-3)


def test_only_a_density_has_a_field(stage):
    stage.square("gas", MIDDLE)
    with pytest.raises(RpcError, match="density"):
        measure(stage)


@pytest.mark.parametrize("size", [[1, 1], [3, 700], [900, 2]])
def test_pictures_of_odd_sizes(stage, size):
    add(stage, [[WIDTH / 2, HEIGHT / 2]] * 20, shape="glow", size_px=[0.5, 0.5])
    stage.square("ball", MIDDLE, 30, shape="sphere")
    stage.call("view", occlusion=1, outline=1)
    assert total(stage, size=size, supersample=3) == pytest.approx(20)
    stage.call("update", id="gas", style={"size_px": 5000})
    assert (measure(stage, size=size)[0] > 0).all()


def test_threads_and_instructions_change_no_bit(cpu, new_stage):
    other = new_stage("--backend", "cpu", "--threads", "3", env={"SPRITECAST_PORTABLE": 1})
    other.reset()
    xy, rng = scattered(20_000), np.random.default_rng(4)
    columns = {key: rng.lognormal(1, 1.3, len(xy)) for key in ("size", "weight", "rotation")}
    for shape, own in (("glow", columns), ("disc", {"value": xy[:, 0]}), ("square", {})):
        for stage in (cpu, other):
            add(stage, xy, own, shape=shape, norm="log", **({} if own else {"size_px": 1}))
        np.testing.assert_array_equal(measure(cpu)[0], measure(other)[0])
        assert_pixels(cpu.picture(), other.picture())


@pytest.mark.parametrize("supersample", [1, 2])
@pytest.mark.parametrize("mean", [False, True])
@pytest.mark.parametrize("look", [{}, {"size_px": 5}, {"shape": "glow", "size_px": 40}])
def test_few_rows_look_as_they_do_among_many_that_weigh_nothing(cpu, look, mean, supersample):
    rng = np.random.default_rng(1)
    xy = scattered(4000) * (0.3 if "shape" in look else 1)
    columns = {"weight": rng.uniform(1, 9, 4000) * (np.arange(4000) < 200)}
    columns |= {"value": rng.uniform(1, 5, 4000)} if mean else {}
    cpu.square("wall", [40, 40, 1], side=30, color=RED)
    pictures = []
    for count in (200, 4000):
        add(cpu, xy[:count], {k: v[:count] for k, v in columns.items()}, norm="log", **look)
        pictures.append(cpu.picture(supersample=supersample))
    assert len(np.unique(pictures[0].reshape(-1, 4), axis=0)) > 40
    assert_pixels(*pictures)


@pytest.mark.parametrize("shape", ["disc", "square"])
def test_wide_flat_sprites_that_lie_deep_keep_their_weight_and_width(stage, shape):
    add(stage, [MIDDLE] * 300, shape=shape, size=70)
    field, pixel_area = measure(stage)
    dx, dy = np.abs(X - MIDDLE[0]), np.abs(Y - MIDDLE[1])
    reach, area = (np.hypot(dx, dy), np.pi / 4) if shape == "disc" else (np.maximum(dx, dy), 1)
    assert field.sum() * pixel_area == pytest.approx(300, rel=0.01)
    assert field[reach < 35 - 70 / 8] == pytest.approx(300 / 70**2 / area, rel=0.02)
    assert not field[reach > 35 + 70 / 7].any()


@pytest.mark.parametrize("norm", ["linear", "log"])
@pytest.mark.parametrize("kind", ["counts", "weights", "extreme weights", "means"])
def test_the_back_ends_choose_the_same_range_and_colours(cpu, gl, kind, norm):
    rng = np.random.default_rng(2)
    columns = {
        "counts": {},
        "weights": {"weight": rng.normal(1, 1, 3000)},
        "extreme weights": {"weight": 10 ** rng.uniform(100, 160, 3000)},
        "means": {"value": 1e6 + rng.normal(0, 100, 3000)},
    }[kind]
    ranges = []
    for stage in (cpu, gl):
        add(stage, scattered(3000), columns, norm=norm, colormap=GRAY)
        stage.picture()
        ranges.append(stage.call("get", id="gas")["style"]["range"])
    assert ranges[1] == pytest.approx(ranges[0], rel=1e-6)
    assert_pixels(gl.picture(), cpu.picture(), within=1)


@pytest.mark.parametrize("count", [200, 30_000])
@pytest.mark.parametrize("kind", ["points", "glows", "mean", "weights"])
def test_a_density_looks_the_same_however_it_is_split_among_objects(stage, kind, count):
    xy, numbers = scattered(count), np.random.default_rng(1).uniform(1, 2, count)
    numbers[: count // 2] = 3
    look = {"shape": "glow", "size_px": 30} if kind == "glows" else {}
    column = {"mean": "value", "weights": "weight"}.get(kind)

    def send(id, rows, **style):
        columns = {column: numbers[rows]} if column else None
        stage.add(id, xy[rows], columns, blend="density", **look, **style)

    send("gas", slice(None))
    whole, scale = stage.picture(), stage.call("get", id="gas")["style"]["range"]
    send("gas", slice(count // 2, None))
    alone = measure(stage)[0]
    stage.add("other", [[-50, -50], [0.5, 0.5]], blend="density", colormap="gray", weight=0)
    if kind == "weights":
        stage.add("rest", xy[: count // 2], blend="density", weight=3)
    else:
        send("rest", slice(count // 2))
    assert np.abs(stage.picture().astype(int) - whole).max() <= 2
    for id in ("gas", "rest"):
        assert stage.call("get", id=id)["style"]["range"] == pytest.approx(scale, rel=1e-3)
    shot = stage.call("screenshot", format="rgba", field="gas")
    np.testing.assert_allclose(shot["field"], alone, rtol=1e-5)
    assert shot["data"] == stage.picture().tobytes()


def test_densities_of_unlike_sprites_add_up(stage):
    add(stage, [[20.5, 20.5]], colormap=GRAY, range=[0, 4], weight=2)
    look = {"blend": "density", "colormap": GRAY, "range": [0, 4]}
    stage.add("square", [[20, 20]], shape="square", size=4, weight=16, **look)
    picture = stage.picture()
    assert [picture[20, 20, 0], picture[19, 19, 0]] == pytest.approx([191, 64], abs=2)
