"""Files of one name, and names that hold control characters."""

import logging

import pytest

import spritecast as sc
from support.files import command

FORGED = "a\nspritecast: forged\x1b[2J\u2028"
SPELT = r"a\nspritecast: forged\x1b[2J\u2028"


def xs(scene):
    return {id: scene.get(id)["sprites"]["position"][0, 0] for id in scene.list()}


@pytest.mark.parametrize("suffix", ["", ": z"])
def test_files_of_one_name_replace_only_themselves(tmp_path, monkeypatch, shown, suffix):
    def show(folder, x, word):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        (tmp_path / folder / "a.csv").write_text(f"x,y,z\n{x},0,0\n5,5,{5 * bool(suffix)}\n")
        monkeypatch.chdir(tmp_path / folder)
        assert command("show", word, "--connect", shown.address) == 0

    for x, folder in enumerate(["A", "B", "C/B"]):
        show(folder, x, "a.csv")
    ids = [name + suffix for name in ("a.csv", "B/a.csv", "C/B/a.csv")]
    assert xs(shown) == dict(zip(ids, [0, 1, 2], strict=True))
    show("A", 3, tmp_path / "A" / "a.csv")
    assert xs(shown) == dict(zip(ids, [3, 1, 2], strict=True))
    shown.remove(ids[0])
    show("B", 4, "../B/a.csv")
    assert xs(shown) == {ids[1]: 4, ids[2]: 2}


def test_a_file_replaces_its_restyled_object_and_not_a_programs(write, shown):
    shown.create("a.csv", [(7, 0)])
    for x in (1, 2):
        path = write("a.csv", f"x,y\n{x},0\n5,5\n")
        assert command("show", path, "--connect", shown.address) == 0
        id = f"{path.parent.name}/a.csv"
        assert xs(shown) == {"a.csv": 7, id: x}
        assert shown.get(id)["style"]["frame"] == 0
        shown.update(id, frame=3)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (FORGED + ".csv", "x,y\n0,0\n1,2.5\n"),
        (FORGED + ".csv", "x,y\n0,0\n1,two\n"),
        (FORGED + ".npy", "not an array"),
    ],
    ids=range(3),
)
def test_a_files_name_forges_no_line(write, shown, capsys, name, content):
    command("show", write(name, content), "--connect", shown.address)
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"spritecast: {SPELT}.") and line.count(SPELT) == 1


def test_a_columns_name_forges_no_line(tmp_path, shown, capsys, caplog):
    pyarrow = pytest.importorskip("pyarrow")
    path = tmp_path / "a.arrow"
    table = pyarrow.table({"x": [0.0, 1], "y": [0.0, 1], FORGED: [1.5, 2.5]})
    with pyarrow.ipc.new_file(str(path), table.schema) as file:
        file.write(table)
    with caplog.at_level(logging.INFO, "spritecast.files"):
        assert command("show", path, "--connect", shown.address) == 0
    assert caplog.messages == [f"2 points at x, y, coloured by {SPELT}"]
    assert len(capsys.readouterr().err.splitlines()) == 1
    with pytest.raises(ValueError, match="there is no column") as raised:
        sc.read(path, columns="x,q")[0]
    assert str(raised.value).isprintable()


@pytest.mark.parametrize("suffix", [".csv", ".scast"])
def test_the_name_of_a_file_that_is_not_read_forges_no_line(tmp_path, capsys, suffix):
    assert command("show", tmp_path / (FORGED + suffix)) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert SPELT in line
