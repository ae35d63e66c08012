"""Parquet, Arrow, NPY and NPZ files, held against the libraries that write them."""

import datetime as dt
import decimal
import logging
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pyarrow import feather, parquet

import spritecast as sc
from spritecast._files.model.table import joined
from support.files import colors_of, frames_of

ID = 5853498713190525697
XY = {"x": [0.0, 1, 2, 3], "y": [0.0, 1, 0, 1]}


def seeded_table(random):
    n = int(random.integers(1, 300))

    def gaps(values, kind=None):
        return pa.array(values, kind, mask=random.random(n) < random.choice([0, 0.3]))

    unit = random.choice(["ms", "us", "ns"])
    words = random.choice(["Fe", "é", "a b", "O"], n)
    columns = {axis: random.normal(size=n).astype(random.choice(["f4", "f8"])) for axis in "xyz"}
    return pa.table(
        columns
        | {
            "id": gaps(random.integers(2**62, 2**63, n).astype(random.choice(["i8", "u8"]))),
            "small": gaps(random.integers(0, 100, n).astype(random.choice(["i1", "u2", "i4"]))),
            "flag": gaps(random.random(n) < 0.5),
            "mass": gaps(random.random(n)),
            "when": gaps(
                random.integers(-(10**9), 2 * 10**9, n).astype("M8[s]").astype(f"M8[{unit}]")
            ),
            "day": gaps(random.integers(-9000, 20000, n).astype("M8[D]")),
            "name": gaps(words).cast(random.choice(["string", "large_string"])),
            "kind": gaps(words).dictionary_encode(),
        }
    ).slice(int(random.integers(0, n)))


def write_parquet(table, path, random):
    parquet.write_table(
        table,
        path,
        row_group_size=int(random.integers(7, 400)),
        compression=str(random.choice(["none", "snappy", "gzip", "zstd", "brotli", "lz4"])),
        use_dictionary=bool(random.integers(2)),
        data_page_version=str(random.choice(["1.0", "2.0"])),
        store_schema=bool(random.integers(2)),
        write_page_checksum=bool(random.integers(2)),
    )


def write_polars(table, path, random):
    frame = pl.from_arrow(table)
    random.choice([frame.write_parquet, frame.write_ipc, frame.write_ipc_stream])(path)


def write_arrow(table, path, random):
    options = pa.ipc.IpcWriteOptions(compression=random.choice([None, "lz4", "zstd"]))
    new = random.choice([pa.ipc.new_file, pa.ipc.new_stream])
    with new(str(path), table.schema, options=options) as writer:
        writer.write_table(table, max_chunksize=int(random.integers(7, 400)))


@pytest.mark.parametrize("write_table", [write_parquet, write_arrow, write_polars])
def test_seeded_tables_read_as_they_were_written(tmp_path, write_table):
    for seed in range(20):
        random = np.random.default_rng(seed)
        table = seeded_table(random)
        write_table(table, path := tmp_path / f"{seed}.parquet", random)
        (frame,), wanted = sc.read(path), table.to_pydict()
        assert_array_equal(frame.position.T, [wanted[axis] for axis in "xyz"])
        for name in "id", "small", "flag", "day":
            assert frame.data[name].tolist() == wanted[name]
        assert_array_equal(frame.data["mass"], np.array(wanted["mass"], float))
        assert_array_equal(frame.data["when"], table["when"].to_numpy())
        for name in "name", "kind":
            assert frame.data[name].tolist() == [word or "" for word in wanted[name]]


def test_each_of_arrows_types_is_read_or_left_out_with_a_note(tmp_path, caplog):
    usable = {
        "ids": (pa.array([decimal.Decimal(ID)] * 3 + [None]), [ID] * 3 + [None]),
        "price": (pa.array([decimal.Decimal("1.25")] * 4), [1.25] * 4),
        "half": (pa.array(np.full(4, 0.5, "f2")), [0.5] * 4),
        "wait": (pa.array([dt.timedelta(milliseconds=1500)] * 4), [1.5] * 4),
        "clock": (pa.array([dt.time(1, 0, 1)] * 4), [3601] * 4),
        "zoned": (
            pa.array([0] * 4, pa.timestamp("s", "Asia/Tokyo")),
            [dt.datetime(1970, 1, 1)] * 4,
        ),
        "gene": (pa.array([b"A", b"B", None, b"A"]), ["A", "B", "", "A"]),
        "code": (pa.array([b"ab\0"] * 4, pa.binary(3)), ["ab"] * 4),
        "runs": (pa.RunEndEncodedArray.from_arrays([3, 4], [7, 8]), [7, 7, 7, 8]),
    }
    nested = {
        "v": pa.array([[1, ID], None, [3, None], [5, 6]]),
        "s": pa.array([{"a": {"b": 1}}, None, {"a": None}, {"a": {"b": 4}}]),
    }
    unusable = {
        "key": pa.array([uuid.UUID(int=2**127 + k).bytes for k in range(4)], pa.binary(16)),
        "ragged": pa.array([[1], [1, 2], [], [3]]),
        "tags": pa.array([["a"]] * 4),
        "tensor": pa.array([[[1, 2], [3, 4]]] * 4),
        "pairs": pa.array([[("a", 1)]] * 4, pa.map_(pa.string(), pa.int8())),
        "either": pa.UnionArray.from_sparse(pa.array([0] * 4, pa.int8()), [pa.array([1] * 4)]),
        "span": pa.array([(1, 2, 3)] * 4, pa.month_day_nano_interval()),
    }
    columns = XY | {name: pair[0] for name, pair in usable.items()} | nested | unusable
    feather.write_feather(pa.table(columns), tmp_path / "a.arrow")
    with caplog.at_level(logging.WARNING):
        (frame,) = sc.read(tmp_path / "a.arrow")
    wanted = {name: pair[1] for name, pair in usable.items()}
    wanted |= {"v[0]": [1, None, 3, 5], "v[1]": [ID, None, None, 6], "s.a.b": [1, None, None, 4]}
    assert {name: column.tolist() for name, column in frame.data.items()} == wanted
    assert [note.split("'")[1] for note in caplog.messages] == list(unusable)


def test_transcripts_have_three_genes(tmp_path):
    columns = {"x_location": XY["x"], "y_location": XY["y"]}
    genes = pa.array([b"GeneA", b"GeneB", b"GeneC", b"GeneA"])
    parquet.write_table(pa.table(columns | {"feature_name": genes}), tmp_path / "a.parquet")
    names = sc.read(tmp_path / "a.parquet")[0].data["feature_name"]
    assert names.tolist() == ["GeneA", "GeneB", "GeneC", "GeneA"]


def test_a_files_categories_keep_their_order_and_a_missing_one_is_grey(tmp_path):
    names = [f"k{k}" for k in range(300)][::-1]
    kinds = pd.Categorical([*names[:280:7], None], names)
    frame = pd.DataFrame({"x": np.arange(41.0), "y": 0.0, "type": kinds})
    frame.to_parquet(tmp_path / "a.parquet")
    keys = frames_of(tmp_path / "a.parquet")[0].keys
    assert keys["data"]["type"]["names"] == [*names, ""]
    colors = colors_of(keys | {"colormap": np.r_[keys["colormap"], [[128] * 3]]})
    assert np.linalg.norm(colors[:, None] - colors, axis=2)[np.triu_indices(41, 1)].min() >= 32


def test_sets_that_lack_a_column_leave_the_others_ids_exact():
    gas = {"x": np.zeros(1), "id": np.array([ID]), "name": np.array([b"a"])}
    table = joined([("gas", gas), ("stars", {"x": np.ones(1)})], "type")
    assert table.columns[1].tolist() == [ID, None]
    assert table.labels(2).tolist() == ["a", ""]


def test_seeded_numpy_files_read_as_they_were_written(tmp_path):
    for seed in range(40):
        random = np.random.default_rng(seed)
        frames, n = int(random.integers(1, 4)), int(random.integers(4, 50))
        dtype = random.choice([*"<>"]) + random.choice(["f2", "f4", "f8", "i2", "u4", "i8"])
        xyz = np.array(
            random.random((frames, n, 3)) * 99 + 0.5, dtype, order=random.choice([*"CF"])
        )
        xyz = xyz if frames > 1 else xyz[0]
        ids = random.integers(2**62, 2**63, n).astype(dtype[0] + "u8")
        when = random.integers(0, 10**9, n).astype(f"{dtype[0]}M8[{random.choice(['s', 'ms'])}]")
        with open(path := tmp_path / f"{seed}.npy", "wb") as file:
            if seed % 2:
                save = random.choice([np.savez, np.savez_compressed])
                save(file, position=xyz, id=ids, when=when, wave=np.zeros(n, complex))
            elif seed % 4:
                np.lib.format.write_array(file, xyz, version=(int(random.integers(1, 4)), 0))
            else:
                fields = [("pos", dtype, 3), ("id", ids.dtype), ("when", when.dtype)]
                records = np.zeros(xyz.shape[:-1], np.dtype(fields, align=seed % 8 == 0))
                records["pos"], records["id"], records["when"] = xyz, ids, when
                np.save(file, records)
        read = sc.read(path)
        assert_allclose([frame.position for frame in read], xyz.reshape(frames, n, 3), 0)
        if seed % 4 != 2:
            assert read[-1].data.keys() == {"id", "when"}
            assert read[-1].data["id"].tolist() == ids.tolist()
            assert_array_equal(read[-1].data["when"], when)


def _stream(file):
    with pa.ipc.new_stream(file, pa.table(XY).schema) as writer:
        writer.write_table(pa.table(XY))


WRITERS = {
    "a.parquet": lambda file: parquet.write_table(pa.table(XY), file),
    "a.arrow": lambda file: feather.write_feather(pa.table(XY), file),
    "a.arrows": _stream,
    "a.npy": lambda file: np.save(file, np.ones((20, 3))),
    "a.npz": lambda file: np.savez(file, **XY),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_cut_empty_or_mislabelled_file_gets_one_line_with_the_cause(tmp_path, name):
    with open(path := tmp_path / name, "wb") as file:
        WRITERS[name](file)
    whole = path.read_bytes()
    causes = {whole[:n]: f"cut short.* byte {n}" for n in (9, 40, len(whole) // 2, len(whole) - 9)}
    for content, cause in (causes | {b"": "empty", b"x,y\n1,2\n": "first bytes are not"}).items():
        path.write_bytes(content)
        with pytest.raises(ValueError, match=rf"^{name}: .*{cause}.*\Z"):
            list(sc.read(path))


def test_a_changed_byte_in_parquet_fails_its_checksum(tmp_path):
    options = {"write_page_checksum": True, "compression": "none", "use_dictionary": False}
    parquet.write_table(pa.table(XY), path := tmp_path / "a.parquet", **options)
    path.write_bytes(path.read_bytes().replace(np.float64(2).tobytes(), np.float64(9).tobytes(), 1))
    with pytest.raises(ValueError, match=r"a\.parquet: .*checksum"):
        list(sc.read(path))
