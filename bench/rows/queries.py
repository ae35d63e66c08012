"""`collide` against SciPy's k-d tree."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree

import cloud
import spritecast as sc
from programs import server
from result import Result, ms
from timing import median_seconds

# With one sprite in each unit of volume, this gives a pair for every two sprites.
DIAMETER = 0.62


def gas(count: int) -> cloud.Positions:
    unit_cube = np.random.default_rng(0).random((count, 3))
    return np.asarray(unit_cube * np.cbrt(count), np.float32)


def our_pairs(scene: sc.Scene, id: str, xyz: cloud.Positions) -> NDArray[np.int64]:
    """Sends the positions again first, so that nothing is left over from the last time."""
    scene.update(id, position=xyz)
    return np.asarray(scene.collide(id)["pairs"])


def _scipy(xyz: cloud.Positions, tidy: bool) -> NDArray[np.int64]:
    tree = cKDTree(xyz, balanced_tree=tidy, compact_nodes=tidy)
    return np.asarray(tree.query_pairs(DIAMETER, output_type="ndarray"))


def collide() -> list[Result]:
    """Uniform spheres. Our time includes sending the positions and receiving the pairs.

    SciPy's is a `cKDTree`, built in the faster of its two ways, and `query_pairs`.
    """
    large, small = gas(1_000_000), gas(100_000)
    with server() as scene:
        for id, xyz in (("large", large), ("small", small)):
            scene.create(id, xyz, size=DIAMETER)
        million, tenth, *trees = median_seconds(
            partial(our_pairs, scene, "large", large),
            partial(our_pairs, scene, "small", small),
            partial(_scipy, large, True),
            partial(_scipy, large, False),
        )
        found = our_pairs(scene, "large", large)
    # A pair that touches to within a float's rounding may fall either way.
    differing = np.setxor1d(found @ (len(large), 1), _scipy(large, False) @ (len(large), 1))
    cloud.check(len(differing) < len(found) / 10_000, f"{len(differing)} pairs differ from SciPy's")
    scipy = min(trees)
    measure, against = f"`collide` within 1M ({len(found):,} pairs)", f"SciPy {ms(scipy)}"
    return [
        Result(measure, ms(million), against, scipy / million, "≥", 1),
        Result(
            "`collide`, 1M against 100k",
            ms(million),
            f"100k: {ms(tenth)}",
            million / tenth,
            "≤",
            15,
        ),
    ]


ROWS = {
    "collide": collide,
}
