"""Meshes, walls beside a trajectory, local dumps, periodic bonds and GSD's shapes."""

import struct
import threading
import time
from itertools import product

import numpy as np
import pytest
from numpy.testing import assert_allclose

import spritecast as sc
from spritecast._files.model.errors import FileError
from spritecast._files.style.options import StyleOptions
from support.files import command, dump, frames_of

# An L, whose fan from its first corner would cover the notch, and a triangle above it.
POINTS = np.array([[2, 1, 0], [1, 1, 0], [1, 2, 0], [0, 2, 0], [0, 0, 0], [2, 0, 0], [0, 0, 1.0]])
POLYGONS = [[0, 1, 2, 3, 4, 5], [4, 5, 6]]
ROWS = "".join(" ".join(map(str, point)) + "\n" for point in POINTS)
TETRAHEDRON = np.vstack([np.zeros(3), np.eye(3)])[[[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]]


def area(position, triangles):
    a, b, c = position[np.transpose(triangles)]
    return np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2


def text_stl(triangles, name="part"):
    facets = "".join(
        " facet normal 0 0 0\n  outer loop\n"
        + "".join(f"   vertex {x:e} {y:e} {z:e}\n" for x, y, z in triangle)
        + "  endloop\n endfacet\n"
        for triangle in triangles
    )
    return f"solid {name}\n{facets}endsolid {name}\n"


def binary_stl(triangles):
    facets = (struct.pack("<12fH", 0, 0, 0, *one.ravel(), 0) for one in triangles)
    return b"solid, but binary".ljust(80) + struct.pack("<I", len(triangles)) + b"".join(facets)


def ply(form, polygons=POLYGONS):
    head = f"ply\nformat {form} 1.0\nelement vertex 7\n"
    head += "".join(f"property float {axis}\n" for axis in "xyz")
    head += f"element face {len(polygons)}\nproperty list uchar int vertex_indices\n"
    head += "property float wear\nend_header\n"
    if form == "ascii":
        faces = (f"{len(p)} {' '.join(map(str, p))} {k + 0.5}\n" for k, p in enumerate(polygons))
        return (head + ROWS + "".join(faces)).encode()
    faces = (struct.pack(f">B{len(p)}if", len(p), *p, k + 0.5) for k, p in enumerate(polygons))
    return head.encode() + POINTS.astype(">f4").tobytes() + b"".join(faces)


def vtk(kind, cells):
    return f"# vtk DataFile Version 3.0\n-\nASCII\nDATASET {kind}\nPOINTS 7 float\n{ROWS}{cells}\n"


def wear(*values):
    rows = " ".join(map(str, values))
    return f"CELL_DATA {len(values)}\nSCALARS wear float\nLOOKUP_TABLE default\n{rows}"


VTK_POLYGONS = "POLYGONS 2 11\n6 0 1 2 3 4 5\n3 4 5 6\n"


@pytest.mark.parametrize(
    "content",
    [
        binary_stl(TETRAHEDRON * 1e-9),
        text_stl(TETRAHEDRON * 1e-9).upper(),
        text_stl(TETRAHEDRON[:1] * 1e-9, "lid") + text_stl(TETRAHEDRON[1:] * 1e-9, "vertex cup"),
    ],
    ids=["binary", "text", "two solids"],
)
def test_an_stl_file_has_its_vertices_welded(write, content):
    (frame,) = sc.read(write("a.stl", content))
    assert len(frame.position) == 4
    assert_allclose(frame.position[frame.faces], TETRAHEDRON * 1e-9, rtol=1e-6)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.ply", ply("ascii")),
        ("a.ply", ply("binary_big_endian")),
        ("a.vtk", vtk("POLYDATA", VTK_POLYGONS + wear(0.5, 1.5))),
    ],
    ids=["ply", "binary ply", "vtk"],
)
def test_polygons_become_triangles_with_their_values(write, name, content):
    (frame,) = frames_of(write(name, content))
    faces = frame.keys["faces"]
    assert_allclose(frame.position, POINTS)
    assert area(POINTS, faces["triangles"][faces["value"] == 0.5]) == 3
    assert area(POINTS, faces["triangles"][faces["value"] == 1.5]) == 1
    assert (frame.colored_by, frame.keys["range"]) == ("wear", (0.5, 1.5))
    assert not frame.keys.keys() & {"size", "size_px"}


def test_ply_faces_are_drawn_without_properties_that_belie_the_header(write, caplog):
    (frame,) = sc.read(write("a.ply", ply("ascii").replace(b".5\n", b".5 1 1\n")))
    assert area(POINTS, frame.faces) == 4
    assert "properties are left out" in caplog.text


def test_an_obj_file_keeps_its_vertices_through_groups_and_textures(write):
    vertices = "".join(f"v {row}\n" for row in ROWS.splitlines())
    faces = "vt 0 0\nvt 1 1\ng base\nusemtl a\nf 1/1 2/2 3/1 4/1 5/1 6/1\nusemtl b\nf -3 -2 -1\n"
    (frame,) = sc.read(write("a.obj", vertices + faces + "v 9 9 9\n"))
    assert_allclose(frame.position[:7], POINTS)
    assert area(POINTS, frame.faces) == 4


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (vtk("POLYDATA", "TRIANGLE_STRIPS 1 5\n4 4 5 3 0"), 3),
        (vtk("UNSTRUCTURED_GRID", "CELLS 1 5\n4 4 5 3 6\nCELL_TYPES 1\n10"), 4 + np.sqrt(6)),
    ],
    ids=["strip", "solid"],
)
def test_strips_and_the_outside_of_solid_cells(write, content, expected):
    (frame,) = sc.read(write("a.vtk", content))
    assert area(frame.position, frame.faces) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.stl", binary_stl(TETRAHEDRON)[:-9], "4 triangles"),
        ("a.stl", text_stl(TETRAHEDRON)[:-99], "ends before"),
        ("a.ply", ply("ascii", [[0, 1, 7]]), "vertex 7"),
        ("a.ply", ply("binary_big_endian")[:-3], "ends after 1"),
        ("a.obj", "v 1 2 3\nf 1 1 2\n", "vertex"),
        ("a.vtk", vtk("POLYDATA", "POLYGONS 1 4\n3 0 1 7"), "vertex 7"),
    ],
    ids=range(6),
)
def test_a_damaged_mesh_is_refused(write, name, content, message):
    with pytest.raises(FileError, match=message):
        sc.read(write(name, content))[0]


def test_create_takes_a_path_or_another_librarys_mesh(shown, write):
    import trimesh
    from vtkmodules.vtkFiltersSources import vtkCubeSource

    (cube := vtkCubeSource()).Update()
    path = write("a.stl", binary_stl(TETRAHEDRON * 2))
    for mesh, expected in (
        (path, 6 + np.sqrt(12)),
        (trimesh.creation.box(), 6),
        (cube.GetOutput(), 6),
    ):
        got = shown.create("wall", mesh, faces={"smooth": True}).get()
        assert area(got["sprites"]["position"], got["faces"]["triangles"]) == pytest.approx(
            expected
        )
        assert got["faces"]["smooth"]
    shown.update("wall", path)
    assert len(shown.get("wall")["faces"]["triangles"]) == 4


def objects(scene):
    return {id: scene.get(id) for id in scene.list()}


def test_walls_stand_or_move_beside_a_trajectory(shown, write):
    frames = (dump("id x y z", f"1 0 {step} 1", "2 1 1 2", step=step) for step in (0, 50, 100))
    files = [write("hopper.stl", binary_stl(TETRAHEDRON)), write("run.dump", "".join(frames))]
    files += [write(f"lid_{step}.stl", text_stl(TETRAHEDRON + step)) for step in (0, 80, 200)]
    assert command("show", *files, "--connect", shown.address, "--fps", 0) == 0
    found = objects(shown)
    (grains,) = (found.pop(id) for id in list(found) if "(wall" not in id)
    assert grains["sprites"]["position"][0].tolist() == [0, 100, 1]
    lowest = {id.split(": ")[1]: wall["sprites"]["position"].min() for id, wall in found.items()}
    assert lowest == {"hopper.stl)": 0, "lid_*.stl)": 80}
    assert all(0 < wall["style"]["opacity"] < 1 for wall in found.values())


def test_a_file_of_particles_and_polygons_shows_both(write):
    (frame,) = frames_of(
        write("a.vtk", vtk("POLYDATA", "VERTICES 1 2\n1 0\nPOLYGONS 1 4\n3 4 5 6"))
    )
    assert frame.position.tolist() == [[2, 1, 0]]
    assert [wall.keys["faces"]["triangles"].tolist() for wall in frame.walls] == [[[4, 5, 6]]]


def local(columns, *rows, step):
    return dump(columns, *rows, step=step).replace("ATOMS", "ENTRIES")


def test_a_local_dump_gives_links_with_values(shown, write):
    atoms = ["9 2 -4.5 1 1.5", "1 1 0 15 1.5", "3 1 4.5 1 1.5", "2 1 0 14 1.5"]
    run = write("run.dump", "".join(dump("id type x y z", *atoms, step=step) for step in (0, 5, 9)))
    columns = "index c_b[1] c_b[2] c_b[3] c_f[1] c_f[2]"
    last = local(columns, "1 2 3 9 1.5 7.5", "2 1 2 1 0.25 8", step=9)
    bonds = write("run.local", local(columns, step=0) + last)
    for options, values in (((), [1.5, 0.25]), (("--color-by", "c_f[2]"), [7.5, 8])):
        assert command("show", bonds, run, "--connect", shown.address, "--fps", 0, *options) == 0
        (got,) = objects(shown).values()
        assert got["data"]["id"][got["links"]["pairs"]].tolist() == [[3, 9], [2, 1]]
        assert (got["links"]["value"].tolist(), got["links"]["periodic"]) == (values, True)
        assert got["style"]["range"] == sorted(values)


def test_contacts_are_as_wide_as_their_forces_and_can_be_filtered_by_them(shown, write):
    run = write("run.dump", dump("id x y z radius", *(f"{k} {k} 1 1 0.5" for k in range(1, 5))))
    contacts = write("run.local", local("id1 id2 f", "1 2 0.5", "2 3 2.5", "3 4 5.5", step=0))
    words = "--connect", shown.address, "--fps", 0, "--where", "f > 1 and y > 0", "--where", "x > 0"
    assert command("show", run, contacts, *words) == 0
    (got,) = objects(shown).values()
    assert got["links"]["pairs"].tolist() == [[1, 2], [2, 3]]
    assert_allclose(got["links"]["size"] / [2.5, 5.5], got["links"]["size"][0] / 2.5, rtol=1e-5)


def test_contacts_are_read_with_their_columns_and_not_coloured_by_their_length(write):
    run = write("run.dump", dump("id x y z", "1 1 1 1", "2 1.5 1 1", "3 3 1 1"))
    contacts = write("run.local", local("id1 id2 d f", "1 2 0.5 7.5", "2 3 1.5 2.5", step=0))
    (frame,) = sc.read([run, contacts])
    columns = [(name, column.tolist()) for name, column in frame.bond_data.items()]
    assert columns == [("f", [7.5, 2.5]), ("d", [0.5, 1.5])]


def test_following_waits_for_contacts_that_are_yet_to_be_written(tmp_path):
    run, contacts = tmp_path / "run.dump", tmp_path / "run.local"
    frames = sc.read([run, contacts], follow=True)

    def job():
        for step in (0, 10, 20):
            entries = local("id1 id2 f", f"1 2 {step + 0.25}", step=step)
            atoms = dump("id x y z", "1 1 1 1", "2 2 1 1", step=step)
            for path, text in ((run, atoms), (contacts, entries[:-2]), (contacts, entries[-2:])):
                time.sleep(0.15)
                with path.open("a") as file:
                    file.write(text)

    writer = threading.Thread(target=job)
    writer.start()
    forces = [frames[k].bond_data["f"].tolist() for k in range(3)]
    writer.join()
    assert forces == [[0.25], [10.25], [20.25]]


def test_a_pour_that_begins_empty_is_framed_by_its_walls(shown, write):
    box = "ff ff ff\n-90 90\n-90 90\n-90 90"
    run, wall = write("a.dump", dump("x y z", box=box)), write("a.stl", text_stl(TETRAHEDRON))
    command("show", run, wall, "--connect", shown.address, "--fps", 0)
    camera = shown.camera()
    assert_allclose([camera["target"], camera["up"]], [[0.5, 0.5, 0.5], [0, 0, 1]])


def test_bonds_are_found_across_a_tilted_cell(write):
    edges = np.array([[5, 0, 0], [2, 5, 0], [-1, 1.5, 4]])
    points = np.random.default_rng(1).uniform(-1, 2, (60, 3)) @ edges
    lattice = " ".join(map(str, edges.ravel()))
    rows = "".join(f"Ar {x} {y} {z}\n" for x, y, z in points)
    (frame,) = frames_of(
        write("a.xyz", f'60\nLattice="{lattice}"\n{rows}'), StyleOptions(bonds=1.5)
    )
    images = np.array(list(product(range(-4, 5), repeat=3))) @ edges
    lengths = np.linalg.norm((points[:, None] - points)[:, :, None] + images, axis=3).min(axis=2)
    assert frame.keys["links"]["pairs"].tolist() == np.argwhere(np.triu(lengths < 1.5, 1)).tolist()
    assert frame.keys["links"]["periodic"]


@pytest.mark.parametrize(("boundary", "pairs"), [("pp pp ff", [[0, 1]]), ("ss pp pp", [[0, 2]])])
def test_no_bond_crosses_a_wall(write, boundary, pairs):
    box = f"{boundary}\n0 9\n0 9\n0 9"
    path = write("a.dump", dump("x y z", "0.2 4 0.2", "8.8 4 0.2", "0.2 4 8.8", box=box))
    links = frames_of(path, StyleOptions(bonds=0.5))[0].keys["links"]
    assert (links["pairs"].tolist(), links["periodic"]) == (pairs, True)


def test_gsd_polyhedra_are_drawn_as_they_are(shown, tmp_path):
    hoomd = pytest.importorskip("gsd.hoomd")
    frame = hoomd.Frame()
    frame.configuration.box = [16, 16, 16, 0, 0, 0]
    particles = frame.particles
    particles.N, particles.types, particles.typeid = 3, ["brick", "ball", "L"], [0, 1, 2]
    particles.position = [[-4, 0, 0], [0, 0, 0], [4, 0, 0]]
    particles.orientation = [[np.sqrt(0.5), 0, 0, np.sqrt(0.5)], [1, 0, 0, 0], [1, 0, 0, 0]]
    particles.type_shapes = [
        {"type": "ConvexPolyhedron", "vertices": list(product((-3, 3), (-1, 1), (-1, 1)))},
        {"type": "Sphere", "diameter": 2},
        {"type": "Polygon", "vertices": (2 * POINTS[:6, :2]).tolist()},
    ]
    with hoomd.open(tmp_path / "a.gsd", "w") as file:
        file.append(frame)
    assert command("show", tmp_path / "a.gsd", "--connect", shown.address) == 0
    shown.camera(
        projection="orthographic",
        height=18,
        aspect=None,
        position=(0, 0, 20),
        target=(0, 0, 0),
        up=(0, 1, 0),
    )
    places = {(-4.8, 2.8): 0, (-6, 0): None, (0, 0.7): 1, (0.9, 0.9): None, (5, 3): 2, (7, 3): None}
    hits = {(x, y): shown.pick(160 + 10 * x, 90 - 10 * y) for x, y in places}
    assert {place: hit and hit["index"] for place, hit in hits.items()} == places
