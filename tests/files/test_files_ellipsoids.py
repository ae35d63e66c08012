"""Particles with three diameters and an orientation."""

import io
import shutil
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import Image

import spritecast as sc
from spritecast._files.style.options import StyleOptions
from support.files import command, dump, frames_of

HALF = 0.5**0.5
# Its longest axis is turned from x to z.
ELLIPSOID = """
atom_style ellipsoid
region box block 0 10 0 10 0 10
create_box 1 box
create_atoms 1 single 5 5 5
set atom 1 mass 1 shape 4 1 2 quat 0 1 0 90
compute q all property/atom quatw quati quatj quatk
compute shape all property/atom shapex shapey shapez
dump all all custom 1 a.dump id type x y z c_q[*] c_shape[*]
run 0
write_data a.data
"""


def assert_stands_upright(scene, path, centre):
    """From the front it is 2 wide and 4 high."""
    assert command("show", path, "--connect", scene.address) == 0
    scene.view(cell=None, occlusion=0)
    eye = np.add(centre, (0, -20, 0))
    scene.camera(position=eye, target=centre, up=(0, 0, 1), projection="orthographic", height=10)
    picture = scene.screenshot(format="png", size=(200, 200))
    lit = np.array(Image.open(io.BytesIO(picture)).convert("RGB")).any(axis=2)
    assert_allclose([lit.any(axis=0).sum(), lit.any(axis=1).sum()], [40, 80], atol=2)


@pytest.mark.skipif(not shutil.which("lmp"), reason="LAMMPS' lmp program is not installed")
def test_what_lammps_writes(tmp_path, shown):
    subprocess.run(["lmp", "-screen", "none"], input=ELLIPSOID, text=True, cwd=tmp_path, check=True)
    for name in ("a.dump", "a.data"):
        shown.clear()
        assert_stands_upright(shown, tmp_path / name, (5, 5, 5))


def test_named_columns_follow_their_atoms(write):
    columns = "id x y z quatw quati quatj quatk shapex shapey shapez"
    path = write("a.dump", dump(columns, "2 0 0 1 0 0 0 0 0 0 0", "1 3 4 1 0.8 0.6 0 0 4 1 2"))
    (frame,) = frames_of(path)
    assert frame.keys["shape"] == "ellipsoid"
    assert_allclose(frame.keys["size"], [[4, 1, 2], [4, 4, 4]])  # a point, sized by its neighbour
    assert_allclose(frame.keys["orientation"][0], [0.6, 0, 0, 0.8])
    assert frames_of(path, StyleOptions(size=0.5))[0].keys["shape"] == "sphere"


def write_gsd(path, typeid, *shapes):
    hoomd = pytest.importorskip("gsd.hoomd")
    frame = hoomd.Frame()
    frame.configuration.box = [10, 10, 10, 0, 0, 0]
    particles = frame.particles
    particles.N, particles.typeid = len(typeid), typeid
    particles.types, particles.type_shapes = ["big", "small"], list(shapes)
    particles.position = np.arange(len(typeid))[:, None] * np.ones(3)
    particles.orientation = [[HALF, 0, HALF, 0]] * len(typeid)
    with hoomd.open(path, "w") as file:
        file.append(frame)
    return path


def test_the_type_shapes_of_gsd(tmp_path, shown):
    big, small = ({"type": "Sphere", "diameter": diameter} for diameter in (3, 0.4))
    path = write_gsd(tmp_path / "spheres.gsd", [0, 1, 0], big, small)
    assert_allclose(sc.read(path)[0].data["diameter"], [3, 0.4, 3])
    assert_allclose(frames_of(path)[0].keys["size"], [3, 0.4, 3])
    long = {"type": "Ellipsoid", "a": 2, "b": 0.5, "c": 1}
    (frame,) = frames_of(write_gsd(tmp_path / "mixed.gsd", [1, 0], long, small))
    assert_allclose(frame.keys["size"], [[0.4] * 3, [4, 1, 2]])
    assert_stands_upright(shown, write_gsd(tmp_path / "one.gsd", [0], long, small), (0, 0, 0))


def test_other_shapes_of_gsd_are_meshes(tmp_path):
    solid = {"type": "ConvexPolyhedron", "rounding_radius": 0.5, "vertices": [[1, 2, 2], [0, 0, 1]]}
    union = {"type": "SphereUnion", "centers": [[1, 0, 0], [0, 0, 0]], "diameters": [1, 2]}
    (frame,) = frames_of(write_gsd(tmp_path / "a.gsd", [0, 1], solid, union))
    rounded, balls = frame.shapes[0], frame.keys
    assert (rounded["size"].tolist(), balls["size"].tolist()) == ([1, 0], [0, 1])
    assert_allclose(rounded["mesh"].vertices.max(axis=0), [1.5, 2.5, 2.5], atol=0.02)
    assert_allclose(np.ptp(balls["mesh"].vertices, axis=0), [2.5, 2, 2], atol=0.03)
