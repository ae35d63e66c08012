"""Point clouds, held to what their libraries write with their options varied."""

import gzip
import struct

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import spritecast as sc
from spritecast._files.model.errors import FileError
from support.files import INPUTS, frames_of

XYZ = np.random.default_rng(0).random((30, 3)) * 50


@pytest.mark.parametrize("suffix", ["las", "laz"])
@pytest.mark.parametrize(("version", "form"), [("1.2", 0), ("1.2", 3), ("1.3", 4), ("1.4", 8)])
def test_what_laspy_writes(tmp_path, version, form, suffix):
    laspy = pytest.importorskip("laspy")
    scan = laspy.create(point_format=form, file_version=version)
    scan.header.scales, scan.header.offsets = [0.01, 0.001, 1e-4], [4e5, -5e6, 0]
    scan.add_extra_dim(laspy.ExtraBytesParams("depth", "u2", scales=[0.5], offsets=[3]))
    scan.x, scan.y, scan.z = (XYZ + scan.header.offsets).T
    scan.depth, scan.classification = np.arange(30) + 3.5, np.arange(30)
    scan.withheld = deleted = np.arange(30) % 7 == 0
    scan.write(path := tmp_path / f"a.{suffix}")
    (frame,), theirs = sc.read(path), laspy.read(path)
    assert_array_equal(frame.position, theirs.xyz[~deleted])
    for name in ("depth", "classification"):
        assert_array_equal(frame.data[name], np.array(theirs[name])[~deleted])


def test_a_withheld_point_is_deleted(caplog):
    assert len(sc.read(INPUTS / "withheld.las")[0].position) == 3
    assert "1 of 4 points are withheld" in caplog.text


@pytest.mark.parametrize("wkt", [None, 'GEOGCS["WGS 84"]', 'COMPD_CS["a + b",GEOGCS["a"]]'])
def test_degrees_are_drawn_as_metres(tmp_path, wkt):
    laspy, path = pytest.importorskip("laspy"), INPUTS / "degrees.las"
    if wkt:
        scan = laspy.read(path)
        scan.vlrs[:] = [laspy.vlrs.known.WktCoordinateSystemVlr(wkt)]
        scan.write(path := tmp_path / "a.las")
    (frame,) = frames_of(path)
    assert_allclose(np.ptp(frame.position, axis=0), [390, 390, 40], 0.015)
    assert (frame.units, frame.keys["data"]["y"].min()) == ("m", 46)
    assert_array_equal(sc.read(path)[0].position, laspy.read(path).xyz)


@pytest.mark.parametrize("encoding", ["ascii", "binary", "binary_compressed"])
@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_what_pypcd4_writes(tmp_path, write, encoding, kind):
    pypcd4 = pytest.importorskip("pypcd4")
    more = {"ring": np.arange(30, dtype="u1"), "t": np.arange(30, dtype="i8") - 2**60}
    columns = [*XYZ.T.astype(kind), *more.values()]
    cloud = pypcd4.PointCloud.from_points(columns, (*"xyz", *more), [c.dtype.type for c in columns])
    cloud.save(path := tmp_path / "a.pcd", pypcd4.Encoding(encoding))
    for source in (path, write("a.pcd.gz", gzip.compress(path.read_bytes()))):
        (frame,) = sc.read(source)
        assert_allclose(frame.position, XYZ, 1e-6)
        for name, column in more.items():
            assert_array_equal(frame.data[name], column)


def test_compressed_fields_of_several_numbers():
    data = sc.read(INPUTS / "count2_compressed.pcd")[0].data
    assert (data["w[0]"].tolist(), data["w[1]"].tolist()) == ([1, 2, 3], [10, 20, 30])


def test_padding_and_old_versions():
    (frame,) = sc.read(INPUTS / "pad-count0.pcd")
    assert (len(frame.position), list(frame.data)) == (40, ["intensity", "ring", "range"])
    assert sc.read(INPUTS / "version5.pcd")[0].position.tolist() == [[0, 0, 0], [1, 1, 1]]


def test_a_missing_value_among_whole_numbers_is_not_zero(write):
    head = "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nPOINTS 2\nDATA ascii\n"
    (frame,) = sc.read(write("a.pcd", head + "1 2 3\n4 5 NA\n"))
    assert_array_equal(frame.position, [[1, 2, 3], [4, 5, np.nan]])


@pytest.mark.parametrize("encoding", ["ascii", "binary_little_endian", "binary_big_endian"])
def test_lists_before_and_among_the_vertices_are_left_out(write, caplog, encoding):
    head = (
        f"ply\nformat {encoding} 1.0\nelement face 1\nproperty list uchar int vertex_indices\n"
        "element vertex 2\nproperty float x\nproperty list ushort int seen\nproperty float y\n"
        "end_header\n"
    )
    order = ">" if "big" in encoding else "<"
    body = struct.pack(f"{order}B2i fH2if fHf", 2, 0, 1, 1.5, 2, 7, 8, 2.5, 3.5, 0, 4.5)
    body = b"2 0 1\n1.5 2 7 8 2.5\n3.5 0 4.5\n" if encoding == "ascii" else body
    (frame,) = sc.read(write("a.ply", head.encode() + body))
    assert frame.position.tolist() == [[1.5, 2.5, 0], [3.5, 4.5, 0]]
    assert "'seen' is left out" in caplog.text


def test_a_splat_file(write):
    content = struct.pack("<6f8B", 1, 2, 3, 0.1, 0.1, 0.1, 255, 51, 0, 9, 255, 128, 128, 128)
    (frame,) = frames_of(write("a.splat", content))
    assert (frame.position.tolist(), frame.keys["color"].tolist()) == ([[1, 2, 3]], [[255, 51, 0]])
    with pytest.raises(FileError, match="its 31 bytes are not whole splats of 32"):
        frames_of(write("a.splat", content[:-1]))


def record(order, body):
    return (size := struct.pack(order + "i", len(body))) + body + size


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.bgeo", gzip.compress(b"BgeoV\0\0\0\5"), "Houdini BGEO files are not read"),
        ("frame_1", b"BgeoV\0\0\0\5", "Houdini BGEO files are not read"),
        ("run.00128", struct.pack(">d6i", 0.5, 9, 3, 0, 9, 0, 0), "Tipsy files are not read"),
        ("run.std", struct.pack("<d6i", 0.5, 9, 3, 0, 9, 0, 0), "Tipsy files are not read"),
        ("snap_000", record("<", bytes(256)), "Gadget's binary files are not read; use HDF5"),
        ("ics.dat", record(">", b"HEAD\0\0\1\x08"), "Gadget's binary files are not read"),
        ("a.bin", struct.pack("<q", -8) + b"DUMPATOM", "LAMMPS' binary files are not read"),
        ("a.pdbqt", b"ROOT\n", "AutoDock PDBQT files are not read; convert it to PDB"),
        ("a.las.gz", gzip.compress(b"LASF"), "LAS files are read in place"),
    ],
    ids=lambda value: value if isinstance(value, str) and " " not in value else "",
)
def test_a_refusal_names_the_format(write, name, content, message):
    with pytest.raises(FileError, match=f"{name}: {message}"):
        sc.read(write(name, content))
