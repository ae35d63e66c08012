"""Rows of the passes that need the whole picture: occlusion and density."""

import itertools
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

import numpy as np
from numpy.typing import NDArray

import cloud
import spritecast as sc
from cloud import check
from programs import Peer, server
from result import Result, ms
from rows.against_peers import MILLION
from timing import median_of_turns, median_seconds, turn


def _orbit(scene: sc.Scene, height: float = 0) -> Callable[[], cloud.Bytes]:
    """Each call turns the camera a little further, and reads the picture back."""
    angles = itertools.cycle(np.linspace(0.3, 0.8, 20))

    def draw() -> cloud.Bytes:
        angle = next(angles)
        scene.camera(position=cloud.EYE * np.array([np.sin(angle), height, np.cos(angle)]))
        return scene.screenshot()

    return draw


def _points(scene: sc.Scene, xyz: cloud.Positions) -> sc.Sprites:
    return scene.create("gas", xyz, blend="density", size_px=1, norm="log")


def _check_field(scene: sc.Scene, weight: float) -> None:
    picture, field, pixel_area = scene.screenshot(field="gas")
    share = field.sum(dtype=float) * pixel_area / weight
    check(0.99 < share < 1.01, f"the field holds {share:.1%} of the weight")
    check(len(np.unique(picture.view(np.uint32))) > 100, "the field lacks its colours")


def occlusion() -> list[Result]:
    """A cubic close-packed block of 1M spheres, with a pit, that covers over half the picture."""
    cells = np.indices((64, 64, 64)).reshape(3, -1).T
    basis = np.array([(0, 0, 0), (1, 1, 0), (1, 0, 1), (0, 1, 1)]) / 2
    xyz = ((cells[:, None] + basis).reshape(-1, 3) - 32) / 10
    xyz = xyz[np.linalg.norm(xyz - (0, 0, 3.2), axis=1) > 1.6].astype(np.float32)
    with server() as plain, server() as shaded:
        for scene in (plain, shaded):
            scene.create("crystal", xyz, shape="sphere", size=0.072)
        shaded.view(occlusion=1)
        without, ours = median_seconds(_orbit(plain, 0.4), _orbit(shaded, 0.4))
        darkened = shaded.screenshot()[..., 0] < 0.5 * plain.screenshot()[..., 0]
    check(len(xyz) >= MILLION and darkened.sum() > 5000, "the pit is not dark")
    measure = "Occlusion on a crystal of 1M atoms, `cpu`"
    return [Result(measure, ms(ours), f"without: {ms(without)}", ours / without, "≤", 1.3)]


def density() -> list[Result]:
    """A log-density picture of 10M normally distributed points, in turns with Datashader.

    Ours are in 3D, in perspective. Datashader's are in 2D, and always in its own process.
    """
    count = 10 * MILLION
    with ExitStack() as stack:
        peer = Peer(stack, "datashader", "density", count)
        scene = stack.enter_context(server())
        clouds = itertools.cycle([cloud.positions(count, seed) for seed in (1, 2)])
        gas, draw = _points(scene, next(clouds)), _orbit(scene)

        def send() -> cloud.Bytes:
            gas.update(position=next(clouds))
            return draw()

        theirs, held, sent = median_of_turns(peer.turn, partial(turn, draw), partial(turn, send))
        peer.finish()
        _check_field(scene, count)
    measure, against = "Log density of 10M points, `cpu`", f"Datashader {ms(theirs)}"
    return [
        Result(f"{measure}: held, camera moving", ms(held), against, theirs / held, "≥", 3),
        Result(f"{measure}: all sent anew", ms(sent), against, theirs / sent, "≥", 1),
    ]


def phase_space() -> list[Result]:
    """The same points in metres and metres a second, stretched, with ticks and a legend.

    Both hold the points, and pan for each picture. Our plot has the size of Datashader's picture,
    and its margins come on top of that.
    """
    count, units = 10 * MILLION, np.array([1e-3, 1e7], np.float32)
    height = cloud.EYE * cloud.HEIGHT / cloud.FOCAL_PX
    sides = np.array([height * cloud.WIDTH / cloud.HEIGHT, height])
    size = cloud.WIDTH + 248, cloud.HEIGHT + 96
    shifts = itertools.cycle(np.linspace(0, 0.5, 20))
    with ExitStack() as stack:
        peer = Peer(stack, "datashader", "density", count)
        scene = stack.enter_context(server())
        _points(scene, cloud.positions(count)[:, :2] * units)
        scene.view(ticks={"x": "x (m)", "y": "v (m/s)"}, legend="gas")

        def draw() -> cloud.Bytes:
            corner = (next(shifts), 0) - sides / 2
            scene.camera(rect=(*(corner * units), *(sides * units)), stretch=True)
            return scene.screenshot(size=size, overlay="figure")

        theirs, ours = median_of_turns(peer.turn, partial(turn, draw))
        peer.finish()
        _check_field(scene, count)
        pixels = np.prod(sides * units) / scene.screenshot(size=size, field="gas")[2]
    check(round(pixels) == cloud.WIDTH * cloud.HEIGHT, "the plot has another size")
    measure = "Stretched log density of 10M points with ticks, `cpu`: held"
    return [Result(measure, ms(ours), f"Datashader {ms(theirs)}", theirs / ours, "≥", 4)]


def _cosmic_box(count: int) -> tuple[cloud.Positions, NDArray[np.float32]]:
    """Positions in a unit box, in halos and a thin gas, and each one's diameter in pixels."""
    rng = np.random.default_rng(0)
    halos = rng.uniform(-0.45, 0.45, (2000, 3))
    masses = rng.pareto(1.2, len(halos)) + 1
    home = rng.choice(len(halos), count, p=masses / masses.sum())
    radius = 10 ** rng.uniform(-3, -0.52, count)
    xyz = halos[home] + rng.normal(size=(count, 3)) * radius[:, None]
    # In an isothermal halo, spacing grows with radius: every octave of size is as common.
    return ((xyz + 0.5) % 1 - 0.5).astype(np.float32), (1000 * radius).clip(1, 300).astype("f4")


def kernels() -> list[Result]:
    """1M glows in clustered halos, with diameters log-uniform from 1 to 300 px, or all of 8 px."""
    xyz, diameters = _cosmic_box(MILLION)
    with server() as even, server() as spread:
        for scene, sizes in ((even, np.full_like(diameters, 8)), (spread, diameters)):
            scene.create("gas", 5 * xyz, blend="density", shape="glow", size_px=sizes, norm="log")
        base, ours = median_seconds(_orbit(even), _orbit(spread))
        for scene in (even, spread):
            _check_field(scene, MILLION)
    measure = "1M SPH kernels of 1 to 300 px, `cpu`"
    return [Result(measure, ms(ours), f"all of 8 px: {ms(base)}", ours / base, "≤", 4)]


def density_scale() -> list[Result]:
    """The held log-density picture, with ten times the points."""
    with server() as small, server() as large:
        for scene, count in ((small, 10 * MILLION), (large, 100 * MILLION)):
            _points(scene, cloud.positions(count))
        base, ours = median_seconds(_orbit(small), _orbit(large))
        _check_field(large, 100 * MILLION)
    measure = "Log density of 100M points, `cpu`"
    return [Result(measure, ms(ours), f"10M: {ms(base)}", ours / base, "≤", 11)]


ROWS = {
    "occlusion": occlusion,
    "density": density,
    "phase-space": phase_space,
    "kernels": kernels,
    "density-scale": density_scale,
}
