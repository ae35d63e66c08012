"""Any library's arrays and tables mean the same, in `create` and in `show`."""

import datetime as dt
import logging
import os
import subprocess
import sys
from functools import cache
from unittest import mock

import matplotlib
import ml_dtypes
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_array_equal

import spritecast as sc
from spritecast._arguments import data_columns, validators

ID = 5853498713190525697
XY = np.array([[20.0, 20], [60, 20], [100, 20], [140, 20]])
RED, GREEN, BLUE, GREY, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (128,) * 3, (255,) * 3
DAY = dt.datetime(2024, 3, 1)
ROWS = {
    "id": [ID, None, 7, ID + 1],
    "mass": [0.5, None, 2.0, 1.0],
    "on": [True, None, False, True],
    "name": ["b", None, "a", "c"],
    "when": [DAY, None, DAY.replace(hour=12, microsecond=250), dt.datetime(1900, 2, 28, 23, 59)],
}


def _masked(items):
    present = [items[0] if item is None else item for item in items]
    array = np.array(present, "M8[us]" if items is ROWS["when"] else None)
    return np.ma.array(array, mask=[item is None for item in items])


def _pandas():
    kinds = {"id": "Int64", "mass": "Float64", "on": "boolean", "name": "string", "when": "M8[ns]"}
    return pd.DataFrame({name: pd.Series(ROWS[name], dtype=kinds[name]) for name in ROWS})


def _astropy():
    table = pytest.importorskip("astropy.table", reason="Astropy is too large for CI")
    columns = {name: _masked(ROWS[name]) for name in ROWS}
    return table.QTable(columns, units={"mass": "kg"})


class Stream:
    """It has only Arrow's C interface."""

    def __arrow_c_stream__(self, requested_schema=None):
        return pa.table(ROWS).__arrow_c_stream__(requested_schema)


TABLES = {
    "lists": lambda: ROWS,
    "masked": lambda: {name: _masked(ROWS[name]) for name in ROWS},
    "pandas": _pandas,
    "pandas of objects": lambda: pd.DataFrame(ROWS, dtype=object),
    "pandas on Arrow": lambda: pa.table(ROWS).to_pandas(types_mapper=pd.ArrowDtype),
    "polars": lambda: pl.DataFrame(ROWS),
    "polars series": lambda: pl.DataFrame(ROWS).to_dict(),
    "arrow": lambda: pa.concat_tables([pa.table(ROWS)[:1], pa.table(ROWS)[1:]]),
    "record batch": lambda: pa.record_batch(ROWS),
    "stream": Stream,
    "astropy": _astropy,
}


@pytest.fixture(scope="module")
def server(start_lasting_server):
    return start_lasting_server("--size", "160x40", "--backend", "cpu", "--max-message", "1M")


@pytest.fixture
def scene(server):
    with sc.connect(server.address) as scene:
        scene.clear()
        scene.camera(rect=(0, 0, 160, 40))
        yield scene


def colors(scene):
    picture = scene.screenshot(size=(160, 40), camera={"rect": (0, 0, 160, 40)})
    return [tuple(color) for color in picture[20, 20::40, :3].tolist()]


def assert_holds_rows(data):
    for name in "id", "on", "when":
        assert data[name].tolist() == ROWS[name]
    assert_array_equal(data["mass"], [0.5, np.nan, 2, 1])


@pytest.mark.parametrize("library", TABLES)
def test_a_table_means_the_same_from_any_library(scene, library):
    keys = {"color_by": "name", "colormap": [RED, GREEN, BLUE], "size_px": 20}
    sprites = scene.create("a", XY, data=TABLES[library](), **keys)
    data = sprites.get()["data"]
    assert_holds_rows(data)
    assert data["name"] == ["b", "", "a", "c"]
    assert colors(scene) == [GREEN, GREY, RED, BLUE]
    first = {"id": ID, "mass": 0.5, "on": 1, "name": "b", "when": "2024-03-01"}
    assert scene.pick(20, 20)["data"] == first
    assert [scene.pick(60, 20)["data"][name] for name in ("id", "when")] == [None, None]
    assert scene.pick(100, 20)["data"]["when"] == "2024-03-01T12:00:00.000250"
    sprites.update(data=data, where={"id": {"in": [ID]}})
    assert colors(scene) == [GREEN] + [(0, 0, 0)] * 3


def test_show_keeps_the_same_meanings_and_a_declared_order():
    levels = pl.Series(["high", "low", None, "mid"], dtype=pl.Enum(["low", "mid", "high"]))
    frame = pl.DataFrame(ROWS | {"x": XY[:, 0], "y": XY[:, 1], "level": levels})
    keys = {"shape": "square", "size_px": 20}
    with sc.show(frame, color_by="level", colormap=[BLUE, WHITE, RED], **keys) as shown:
        assert colors(shown) == [RED, BLUE, GREY, WHITE]
        assert_holds_rows(shown["points"].get()["data"])
    with sc.show(frame.to_pandas(), color_by="when", colormap=[BLUE, RED], **keys) as shown:
        assert colors(shown) == [RED, GREY, RED, BLUE]
        assert shown["points"].get()["data"]["when"].tolist() == ROWS["when"]


@pytest.mark.parametrize("library", ["pandas", "polars", "arrow"])
def test_categories_keep_their_declared_order(scene, library):
    column = pd.Series(pd.Categorical(["high", "low", None, "mid"], ["low", "mid", "high"]))
    if library == "polars":
        column = pl.Series(["high", "low", None, "mid"], dtype=pl.Enum(column.cat.categories))
    data = {"k": pa.array(column) if library == "arrow" else column}
    scene.create("a", XY, data=data, color_by="k", colormap=[BLUE, WHITE, RED], size_px=20)
    assert colors(scene) == [RED, BLUE, GREY, WHITE]


def test_times_serve_in_ranges_filters_and_edits(scene):
    days = pd.date_range("2024-03-01 09:00", periods=4, tz="Asia/Tokyo")
    keys = {"color_by": "t", "colormap": [BLUE, RED], "range": (days[1], days[2]), "size_px": 20}
    sprites = scene.create("a", XY, data={"t": days}, **keys)
    assert colors(scene) == [BLUE, BLUE, RED, RED]
    sprites[0].update(data={"t": dt.date(2024, 3, 3)})
    sprites.update(where={"t": {"min": np.datetime64("2024-03-03"), "not": days[3:]}})
    assert colors(scene) == [RED, (0, 0, 0), RED, (0, 0, 0)]


def test_gaps_and_times_survive_an_upload_in_parts(scene):
    rows = np.arange(100_000)
    data = {"id": np.ma.array(ID + rows, mask=rows % 9999 == 5), "t": rows.astype("M8[h]")}
    sprites = scene.create("a", np.zeros((len(rows), 2)), data=data)
    got = sprites.get()["data"]
    assert got["id"].tolist() == data["id"].tolist()
    assert_array_equal(got["t"], data["t"])


def test_a_column_of_a_table_that_cannot_be_used_is_left_out(scene, caplog):
    frame = pd.DataFrame({"shapes": [{}] * 4, "z": 1j, "v": [[1, 2]] * 4, "n": range(4)})
    with caplog.at_level(logging.WARNING):
        assert list(scene.create("a", XY, data=frame).get()["data"]) == ["v[0]", "v[1]", "n"]
    assert [note.split("'")[1] for note in caplog.messages] == ["shapes", "z"]
    with pytest.raises(TypeError, match=r"data\.shapes: .*objects of type dict"):
        scene.create("a", XY, data={"shapes": frame["shapes"]})


def _astropy_masked(values, mask):
    module = pytest.importorskip("astropy.utils.masked", reason="Astropy is too large for CI")
    return module.Masked(values, mask=mask)


def _arrow_masked(values, mask):
    if values.ndim == 1:
        return pa.array(values, mask=mask)
    return pa.table({str(k): pa.array(v, mask=mask[:, k]) for k, v in enumerate(values.T)})


MASKS = {
    "numpy": np.ma.array,
    "astropy": _astropy_masked,
    "arrow": _arrow_masked,
    "polars": lambda values, mask: pl.from_arrow(_arrow_masked(values, mask)),
    "pandas": lambda values, mask: _arrow_masked(values, mask).to_pandas().convert_dtypes(),
}


@pytest.mark.parametrize("library", MASKS)
def test_every_kind_of_mask_is_missing(scene, library):
    def masked(values):
        values = np.array(values)
        mask = np.zeros(values.shape, bool)
        mask[2] = True
        return MASKS[library](values, mask=mask)

    sprites = scene.create("a", XY, value=masked([0, 1, 999, 2]), size_px=20)
    assert sprites.get()["style"]["range"] == [0, 2]
    sprites = scene.create("a", XY, color=masked([RED, GREEN, RED, BLUE]), size_px=20)
    assert colors(scene) == [RED, GREEN, GREY, BLUE]
    sprites[masked([True, False, True, False])].update(color="white")
    assert colors(scene) == [WHITE, GREEN, GREY, BLUE]
    sprites = scene.create("a", masked(XY), text=masked(["a", "b", "c", "d"]))
    assert sprites.get()["sprites"]["text"] == ["a", "b", "", "d"]
    assert scene.stats()["non_finite"] == 1


class OnlyDLPack:
    def __init__(self, array):
        self._array = array

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self._array.__dlpack_device__()


def _heavy(name):
    return pytest.importorskip(name, reason=f"{name} is too large for CI")


@cache
def _started_taichi():
    with mock.patch.dict(os.environ, TI_SKIP_VERSION_CHECK="ON"):  # It would use the network.
        ti = _heavy("taichi")
        ti.init(arch=ti.cpu, offline_cache=False)
    return ti


def _taichi(array):
    ti = _started_taichi()
    field = ti.Vector.field(array.shape[1], ti.f32, len(array))
    field.from_numpy(array)
    return field


ARRAYS = {
    "dlpack": OnlyDLPack,
    "bfloat16": lambda array: array.astype(ml_dtypes.bfloat16),
    "torch": lambda array: _heavy("torch").tensor(array, requires_grad=True),
    "torch bfloat16": lambda array: _heavy("torch").tensor(array).bfloat16(),
    "jax": lambda array: _heavy("jax.numpy").array(array),
    "jax bfloat16": lambda array: _heavy("jax.numpy").array(array, "bfloat16"),
    "cupy": lambda array: _heavy("cupy").array(array),
    "warp": lambda array: _heavy("warp").array(array, dtype=float),
    "taichi": _taichi,
}


@pytest.mark.parametrize("library", ARRAYS)
def test_any_librarys_array_is_drawn(scene, library):
    make, wanted = ARRAYS[library], [RED, GREEN, BLUE, WHITE]
    color = make(np.float32(wanted) / 255)
    sprites = scene.create("a", make(np.float32(XY[::-1])), color=color, size_px=20)
    assert colors(scene) == wanted[::-1]
    sprites.update(make(np.float32(XY)), data={"n": make(np.float32([[1], [2], [3], [4]]))})
    assert colors(scene) == wanted
    assert sprites.get()["data"]["n"].tolist() == [1, 2, 3, 4]


def test_numbers_are_not_copied():
    values = np.arange(1000.0)
    frame = pd.DataFrame({"v": values}, copy=False)
    for table in frame, pa.table({"v": values}), pl.DataFrame({"v": values}):
        assert np.shares_memory(data_columns.columns(table, values.__len__)["v"], values)
    assert np.shares_memory(validators.numeric(OnlyDLPack(values), "value"), values)
    assert np.shares_memory(validators.numeric(frame, "value"), values)


def test_plain_arrays_import_no_library_of_tables(server):
    program = (
        f"import sys, numpy, spritecast; scene = spritecast.connect({server.address!r});"
        "scene.create('b', numpy.zeros((2, 3)), data={'n': [1, None], 't': ['a', 'b']});"
        "print({'pyarrow', 'pandas'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_a_matplotlib_map_keeps_its_extremes(scene):
    colormap = matplotlib.colormaps["gray"].with_extremes(bad="blue", under="red", over="lime")
    keys = {"value": [np.nan, -5, 5, 1], "range": (0, 1), "size_px": 20}
    sprites = scene.create("a", XY, colormap=colormap, **keys)
    assert colors(scene) == [BLUE, RED, GREEN, WHITE]
    scene.create("a", XY, colormap=sprites.get()["style"]["colormap"], **keys)
    assert colors(scene) == [BLUE, RED, GREEN, WHITE]
    sprites.update(colormap=matplotlib.colormaps["gray"])
    assert colors(scene) == [GREY, (0, 0, 0), WHITE, WHITE]


def test_a_rows_integer_colour_is_what_create_made_of_it(scene, caplog):
    given = np.array([RED, (1, 1, 1), BLUE])
    sprites = scene.create("a", XY[:3], color=given, size_px=20)
    sprites[0].update(color=[1, 1, 1])
    sprites.append(XY[3], color=given[1])
    assert colors(scene) == [(1, 1, 1), (1, 1, 1), BLUE, (1, 1, 1)]
    sprites.update(color=["red"] * 4)
    sprites[0].update(color=[1, 1, 1])
    assert colors(scene)[0] == WHITE
    assert not caplog.messages
    sprites.update(color=np.uint8([RED] * 4))
    sprites[0].update(color=[1, 1, 1])
    assert "taken as fractions" in caplog.text
