"""Four ranks under a real mpiexec, held against one server that has all the sprites."""

import json
from functools import cache
from pathlib import Path

import av
import numpy as np
import pytest

from support.mpi import OPEN_MPI, launcher
from support.native import ROOT, run

EXAMPLES = ROOT / "clients/examples/mpi"


def mpiexec(ranks, script, *words, cwd):
    run(*launcher(ranks, "--timeout", 90), script, *words, cwd=cwd, env=OPEN_MPI)


@pytest.fixture(scope="module")
def outcome(server_path, tmp_path_factory):
    @cache
    def of(ranks, backend):
        folder = tmp_path_factory.mktemp("mpi")
        mpiexec(ranks, Path(__file__).with_name("mpi_ranks.py"), backend, cwd=folder)
        with np.load(folder / "pictures.npz") as saved:
            pictures = {name: saved[name].astype(int) for name in saved}
        with np.load(folder / "fields.npz") as saved:
            fields = dict(saved)
        return pictures, json.loads((folder / "results.json").read_text()), fields

    return of


@pytest.mark.parametrize(
    "backend", ["cpu", pytest.param("gl", marks=[pytest.mark.gl, pytest.mark.slow])]
)
def test_four_ranks_give_the_picture_of_one(outcome, backend):
    one, four = outcome(1, backend)[0], outcome(4, backend)[0]
    assert one.keys() == four.keys()
    for name, whole in one.items():
        assert len(np.unique(whole.reshape(-1, 4), axis=0)) > 100, name
        # Each rank rounds its own blending to 8 bits, and its depths and fields to floats.
        allowed = 3 if name.startswith(("additive", "slabs", "shaded", "density")) else 0
        for merged in (four[name], one[f"{name.removesuffix(', merged')}, merged"]):
            assert np.abs(merged - whole).max() <= allowed, name


def test_four_ranks_give_the_field_of_one(outcome):
    (_, results_of_one, one), (_, results, four) = outcome(1, "cpu"), outcome(4, "cpu")
    assert len(one) == 6
    for name, whole in one.items():
        np.testing.assert_allclose(four[name], whole, atol=1e-5 * np.nanmax(whole), err_msg=name)
        assert four[name].dtype == whole.dtype and np.isfinite(np.nanmax(whole)), name
        assert results[name] == pytest.approx(results_of_one[name])
    assert four["density"].sum(dtype=float) * results["density"] == pytest.approx(2999e30, 1e-3)


def test_the_ranks_of_a_node_share_the_memory_of_one_server(outcome):
    (whole,), four = outcome(1, "cpu")[1]["memory"], outcome(4, "cpu")[1]
    assert four["memory"] == [whole // 4] * 4
    assert four["own memory"] == [64 << 20] + [whole // 4] * 3


def test_a_merged_picture_is_of_one_time_and_the_clocks_run_on(outcome):
    results = outcome(4, "cpu")[1]
    assert results["drifted"] == [158, 159, 160, 161]
    for rank, clock in enumerate(results["clocks"]):
        assert clock == {"time": pytest.approx(100 + 20 * rank, abs=0.1), "rate": 1e-3}


def test_fit_frames_every_rank(outcome):
    pictures, results, _ = outcome(4, "cpu")
    for name in ("discs", "orthographic", "flat"):
        rows, columns = np.nonzero((pictures[name][..., :3] != [16, 32, 48]).any(axis=2))
        assert 0 < columns.min() < 135 and 185 < columns.max() < 319, name
        assert 0 < rows.min() < 75 and 125 < rows.max() < 199, name
    assert results["range"] == results["true range"]
    assert results["nothing"] == [True, [0, 1]]
    assert results["background"] == [16, 32, 48, 255]


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ("ticks", "need a box"),
        ("alpha", "alpha-blended sprites may interleave"),
        ("mixed", "opaque sprites may hide another's additive"),
        ("trails", "trails fade"),
        ("liquid", "a liquid's surface"),
        ("texts", "differ in the texts that colour 'a'"),
        ("texts and link values", "whose colour map its links"),
        ("layers", "several layers"),
        ("ranges", "colour range of 'a'"),
        ("norms", "how they colour the density 'a'"),
        ("no field", "no rank has an object 'a' of blend 'density'"),
        ("outlines", "differ in their occlusion or outline"),
        ("shadows", "would cast no shadows on another"),
        ("lights", "differ in their light"),
        ("sizes", "differ in their picture size"),
        ("cameras", "differ in their camera"),
        ("rows", "want rows of 2 or 3 numbers"),
        ("closed", "the scene is closed"),
    ],
)
def test_every_rank_raises_and_none_hangs(outcome, case, cause):
    messages = outcome(4, "cpu")[1][case]
    assert len(messages) == 4
    assert all(cause in message for message in messages), messages


def test_the_merged_example_writes_a_video(server_path, tmp_path):
    mpiexec(4, EXAMPLES / "merged.py", "a.mp4", "--stars", 20_000, "--frames", 3, cwd=tmp_path)
    with av.open(tmp_path / "a.mp4") as video:
        frames = [frame.to_ndarray(format="rgb24") for frame in video.decode()]
    assert [frame.shape for frame in frames] == [(720, 1280, 3)] * 3
    assert (frames[0].max(axis=2) > 60).sum() > 30_000
    assert not np.array_equal(frames[0], frames[2])


def test_the_one_window_example_records_no_torn_step(start_server, tmp_path):
    recorder = start_server("--record", tmp_path / "run.scast")
    mpiexec(
        4, EXAMPLES / "one_window.py", "--connect", recorder.address, "--steps", 20, cwd=tmp_path
    )
    recorder.stop()

    wire = start_server("--play", tmp_path / "run.scast").connect()
    for step in range(20):
        assert wire.call("playback", step=step)["steps"] == 20
        strips = [wire.call("get", id=f"rank/{rank}")["sprites"]["position"] for rank in range(4)]
        x, y, z = np.concatenate(strips).T
        assert len(z) == 200 * 200
        np.testing.assert_allclose(z, 0.1 * np.cos(12 * np.hypot(x, y) - step / 10), atol=1e-5)


def test_closing_a_scene_stops_the_servers_that_merge_for_it(outcome):
    assert outcome(1, "cpu")[1]["children"] == []


def test_overlays_and_the_live_page_are_those_of_one_server(server_path, tmp_path):
    command = *launcher(2, "--timeout", 60), Path(__file__).with_name("mpi_page.py")
    assert run(*command, cwd=tmp_path, env=OPEN_MPI).count("checked") == 2
