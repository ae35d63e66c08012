"""VTK's files, held to what VTK writes with its options varied."""

import gzip

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import spritecast as sc
from spritecast._files.model.errors import FileError
from support.files import INPUTS, frames_of

model = pytest.importorskip("vtkmodules.vtkCommonDataModel")
from vtkmodules import vtkCommonCore, vtkIOLegacy, vtkIOXML  # noqa: E402
from vtkmodules.util.numpy_support import numpy_to_vtk  # noqa: E402

RANDOM = np.random.default_rng(0)
XYZ, RADII, ORDER = RANDOM.random((30, 3)), RANDOM.random(30), RANDOM.permutation(30)
IDS = np.arange(30) + 2**60


def named(name, values):
    array = numpy_to_vtk(values, deep=True)
    array.SetName(name)
    return array


def grains(kind="vtkPolyData", shift=0):
    """Ids are on the points, and radii on vertex cells that are in another order."""
    dataset, points = getattr(model, kind)(), vtkCommonCore.vtkPoints()
    points.SetData(numpy_to_vtk(XYZ + shift, deep=True))
    dataset.SetPoints(points)
    dataset.Allocate(31)
    for point in ORDER.tolist():
        dataset.InsertNextCell(model.VTK_VERTEX, 1, [point])
    dataset.InsertNextCell(model.VTK_LINE, 2, [0, 1])
    dataset.GetPointData().AddArray(named("id", IDS))
    dataset.GetCellData().AddArray(named("radius", np.append(RADII[ORDER] + shift, 99)))
    return dataset


def save(writer, path, dataset, *options):
    for option in options:
        getattr(writer, option)()
    writer.SetFileName(str(path))
    writer.SetInputData(dataset)
    assert writer.Write()
    return path


def assert_grains(frame, *shifts):
    assert_allclose(frame.position, np.concatenate([XYZ + k for k in shifts]), 1e-9)
    assert_allclose(frame.data["radius"], np.concatenate([RADII + k for k in shifts]), 1e-9)
    assert_array_equal(frame.data["id"], np.tile(IDS, len(shifts)))


@pytest.mark.parametrize("kind", ["vtkPolyData", "vtkUnstructuredGrid"])
@pytest.mark.parametrize(
    "options",
    [
        "SetFileTypeToASCII",
        "SetFileTypeToBinary",
        "SetDataModeToAscii",
        "SetDataModeToBinary SetCompressorTypeToLZ4 SetHeaderTypeToUInt64",
        "SetDataModeToAppended EncodeAppendedDataOff SetByteOrderToBigEndian",
        "SetDataModeToAppended SetCompressorTypeToLZMA",
    ],
)
def test_what_vtk_writes(tmp_path, write, kind, options):
    legacy = "FileType" in options
    writer = getattr(
        vtkIOLegacy if legacy else vtkIOXML, f"vtk{'XML' * (not legacy)}{kind[3:]}Writer"
    )
    path = save(writer(), tmp_path / "a.vtk", grains(kind), *options.split())
    assert_grains(sc.read(path)[0], 0)
    assert_grains(sc.read(write("a.vtk.gz", gzip.compress(path.read_bytes())))[0], 0)


def test_blocks_are_parts_of_one_frame(tmp_path):
    blocks = model.vtkMultiBlockDataSet()
    for k, kind in enumerate(("vtkPolyData", "vtkUnstructuredGrid")):
        blocks.SetBlock(k, grains(kind, k))
    (frame,) = sc.read(save(vtkIOXML.vtkXMLMultiBlockDataWriter(), tmp_path / "a.vtm", blocks))
    assert_grains(frame, 0, 1)


@pytest.mark.parametrize("kind", ["vtkPolyData", "vtkUnstructuredGrid"])
def test_the_steps_and_parts_that_vtk_writes_as_hdf(tmp_path, kind):
    pytest.importorskip("h5py")
    writer = getattr(pytest.importorskip("vtkmodules.vtkIOHDF"), "vtkHDFWriter", None)
    if not writer:
        pytest.skip("this VTK does not write VTKHDF")
    from vtkmodules.util.vtkAlgorithm import VTKPythonAlgorithmBase
    from vtkmodules.vtkCommonExecutionModel import vtkStreamingDemandDrivenPipeline as Pipeline

    class Steps(VTKPythonAlgorithmBase):
        def RequestInformation(self, _, __, outputs):
            outputs.GetInformationObject(0).Set(Pipeline.TIME_STEPS(), [0.0, 2.0, 4.0], 3)
            outputs.GetInformationObject(0).Set(Pipeline.TIME_RANGE(), [0.0, 4.0], 2)
            return 1

        def RequestData(self, _, __, outputs):
            time = outputs.GetInformationObject(0).Get(Pipeline.UPDATE_TIME_STEP())
            parts = model.vtkPartitionedDataSet.GetData(outputs)
            for k in range(2):
                parts.SetPartition(k, grains(kind, time + k))
            return 1

    steps, writer = Steps(0, outputType="vtkPartitionedDataSet"), writer()
    writer.SetInputConnection(steps.GetOutputPort())
    writer.SetFileName(str(tmp_path / "a.vtkhdf"))
    writer.Write()
    del writer
    frames = sc.read(tmp_path / "a.vtkhdf")
    assert [frame.time for frame in frames] == [0, 2, 4]
    for frame in frames:
        assert_grains(frame, frame.time, frame.time + 1)


def test_hdf_steps_with_no_cells():
    first, second = sc.read(INPUTS / "two_steps.hdf")
    assert len(first.position) == len(second.position) == 20
    assert [*first.data["heat"], *second.data["heat"]] == list(range(40))


def test_radii_on_cells():
    assert_allclose(frames_of(INPUTS / "cell-data.vtk")[0].keys["size"], np.linspace(0.2, 0.86, 12))


def test_the_data_of_other_cells_is_left_out(write, caplog):
    text = (INPUTS / "cell-data.vtk").read_text().replace("VERTICES", "LINES")
    assert not sc.read(write("a.vtk", text))[0].data
    assert "'radius' is left out" in caplog.text


def test_ghosts_are_not_drawn_twice():
    (frame,) = sc.read(INPUTS / "ghost.pvtp")
    assert (frame.position[:, 0].tolist(), frame.data) == ([0, 1, 2, 3], {})


def test_compressed_text():
    assert len(sc.read(INPUTS / "grains.vtk.gz")[0].position) == 48


def test_a_cell_that_names_no_point(write):
    text = (INPUTS / "cell-data.vtk").read_text().replace("\n1 11\n", "\n1 12\n")
    with pytest.raises(FileError, match="a cell names a point that is not among its 12"):
        sc.read(write("a.vtk", text))[0]
