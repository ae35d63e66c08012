"""Other people's files, which are kept outside the repository.

To run these, clone each GitHub repository below to FOLDER/OWNER/NAME, and set SPRITECAST_SAMPLES
to FOLDER.
"""

import os
from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import spritecast as sc

SAMPLES = os.environ.get("SPRITECAST_SAMPLES")
# The frames, the points in the last, its last point, and its elements.
FILES = {
    "ChristopherMayes/openPMD-beamphysics/docs/examples/data": {
        "astra_particles.h5": (2, 998, [-0.00058773, 0.00051564, 1.0001 - 0.0013601], ""),
    },
    "InteractiveComputerGraphics/splashsurf/data": {
        "cube_2366_particles.vtk": (1, 2366, [1.4, 0.04999019, 1.45], ""),
        "fluid_encoded_250_particles.vtu": (1, 250, [4.52684297, 0.79433217, 0.87541056], ""),
    },
    "MDAnalysis/mdanalysis/testsuite/MDAnalysisTests/data": {
        "Amber/ace_mbondi3.nc": (10, 6, [-1.4002503, 0.12129711, -0.57524633], ""),
        "Amber/ache.mdcrd": (11, 252, [22.943, 8.428, -13.434], "C H N O S"),
        "Amber/test.inpcrd": (1, 5, [7.1129439, 4.6170351, -7.9729560], ""),
        "adk_open.coor": (1, 3341, [-12.417, 26.877, 21.494], ""),
        "adk_open.crd": (1, 3341, [-12.417, 26.877, 21.494], "C H N O S"),
        "adk_open.pqr": (1, 3341, [-12.417, 26.877, 21.494], "C H N O S"),
        "coordinates/test.h5md": (5, 5, [192, 208, 224], ""),
        "example_bonds.gsd": (3, 490, [4.4645433, 1.5483443, 1.4390802], ""),
    },
    "PointCloudLibrary/data/tutorials": {
        "lamppost.pcd": (1, 1771, [-9.828125, 0.0625, -5.4209976], ""),
        "min_cut_segmentation_tutorial.pcd": (1, 9311, [66.279, -20.589, 0.59], ""),
    },
    "apache/parquet-testing/data": {
        "alltypes_plain.parquet": (1, 8, [1.1, 10.1, 0], ""),
    },
    "chemfiles/tests-data": {
        "cif/1ake.cif.gz": (1, 3816, [34.364, -6.362, 12.342], "C N O P S"),
        "dcd/triclinic-octane-vectors.dcd": (10, 13, [0.7287247, -1.2781978, 1.9777327], ""),
        "gro/1vln-triclinic.gro": (1, 14520, [19.07, 4.7, 51.77], "C Ca Mn N O S"),
        "lammps-data/molid.lmp": (1, 12, [17.011999, 12.759, 59.252998], ""),
        "mol2/adp.mol2": (1, 39, [8.691108, 7.083998, 1.1499], "C H N O P"),
        "netcdf/water.ncrst": (1, 297, [6.66404915, 11.61418343, 12.96148586], ""),
        "pdb/hemo.pdb": (1, 522, [1.629, 32.095, -27.548], "C Fe H N O S"),
        "sdf/aspirin.sdf": (1, 21, [6.3301, 2.06, 0], "C H O"),
        "tng/example.tng": (10, 15, [1000] * 3, "H O"),
        "tpr/gmx_v2020_s.tpr": (1, 293, [17.45, -5.42, 17.77], "C H Li N O"),
        "trr/cell_shapes.trr": (3, 10, [9, 90, 900], ""),
        "xtc/large_diff.xtc": (4, 10, [2**24] * 3, ""),
    },
    "laspy/laspy/tests/data": {
        "1_4_w_evlr.las": (1, 1000, [1694291.636333, 1816493.066231, 5597.089653], ""),
        "simple.laz": (1, 1065, [637342.85, 853240.32, 423.92], ""),
    },
    "saksheedhuru/G2-lcdm-gas": {
        "snapshot_000.hdf5": (1, 65536, [42757.723, 25849.396, 43842.953], ""),
    },
}


@pytest.mark.skipif(not SAMPLES, reason="SPRITECAST_SAMPLES names no folder of public files")
@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("folder", "name"), [(f, name) for f in FILES for name in FILES[f]])
def test_a_public_file(folder, name):
    path = Path(SAMPLES, folder, name)
    options = {
        "ache.mdcrd": {"topology": path.with_suffix(".prmtop")},
        "alltypes_plain.parquet": {"columns": "float_col,double_col"},
    }
    frames = sc.read(path, **options.get(path.name, {}))
    count, points, last, elements = FILES[folder][name]
    frame = frames[-1]
    assert (len(frames), len(frame.position)) == (count, points)
    assert_allclose(frame.position[-1], last, rtol=2e-7, atol=1e-6)
    assert sorted(set(frame.data.get("species", []))) == elements.split()
