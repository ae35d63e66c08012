"""Text trajectories that chemfiles reads: atoms that change, and frames before a fault."""

import gzip

import pytest

import spritecast as sc
from spritecast._files.model.errors import FileError

pytest.importorskip("chemfiles")


def gro(element, x):
    atoms = "".join(f"    1MOL  {element:>5}{k:5}{x / 10:8.3f}{k:8.3f}{0:8.3f}\n" for k in (1, 2))
    return f"{x}\n2\n{atoms}   5.0 5.0 5.0\n"


def pdb(element, x):
    row = "HETATM{0:5} X{0}   MOL A   1    {1:8.3f}{0:8.3f}   0.000  1.00  0.00          {2:>2}\n"
    return f"MODEL     {x:4}\n{row.format(1, x, element)}{row.format(2, x, element)}ENDMDL\n"


def arc(element, x):
    box = "9.0 9.0 9.0 90.0 90.0 90.0\n" * (x % 2)
    return f"2 pair\n{box}1 {element} {x}.0 1.0 0.0 1 2\n2 {element} {x}.0 2.0 0.0 1 1\n"


def sdf(element, x):
    atoms = "".join(f"{x:10.4f}{k:10.4f}{0:10.4f} {element:3} 0  0  0  0\n" for k in (1, 2))
    return f"pair\n\n\n  2  0  0  0  0  0  0  0  0  0999 V2000\n{atoms}M  END\n$$$$\n"


def mol2(element, x):
    atoms = "".join(f"{k} {element}{k} {x}.0 {k}.0 0.0 {element} 1 MOL 0.0\n" for k in (1, 2))
    head = "@<TRIPOS>MOLECULE\npair\n2 1\nSMALL\nUSER_CHARGES\n\n"
    return f"{head}@<TRIPOS>ATOM\n{atoms}@<TRIPOS>BOND\n1 1 2 1\n"


def found(frame):
    return frame.data["species"][0], round(frame.position[0, 0])


@pytest.mark.parametrize("spell", [gro, pdb, arc, sdf, mol2])
def test_each_frame_has_its_own_elements(write, spell):
    wanted = [("C", 1), ("C", 2), ("O", 3), ("C", 4)]
    frames = sc.read(write(f"a.{spell.__name__}", "".join(spell(*one) for one in wanted)))
    assert list(map(found, frames)) == wanted
    assert found(frames[2]) == wanted[2]


def before_the_fault(path):
    frames, sound = sc.read(path), []
    with pytest.raises(FileError):
        sound.extend(map(found, frames))
    assert found(frames[0]) == sound[0]
    return sound


@pytest.mark.parametrize("spell", [gro, arc, sdf, mol2])
@pytest.mark.parametrize("lines", [1, 2, 3])
def test_the_frames_before_a_cut_are_read(write, spell, lines):
    lines = min(lines + 3, 5) if spell is sdf else lines  # past its titles
    cut = "".join(spell("N", 3).splitlines(keepends=True)[:lines])
    path = write(f"a.{spell.__name__}", spell("C", 1) + spell("O", 2) + cut)
    assert before_the_fault(path) == [("C", 1), ("O", 2)]


@pytest.mark.parametrize("spell", [gro, pdb])
def test_the_frames_before_the_cut_in_an_archive_are_read(write, spell):
    packed = gzip.compress("".join(spell("C", x) for x in range(1, 900)).encode())
    sound = before_the_fault(write(f"a.{spell.__name__}.gz", packed[: len(packed) // 2]))
    assert len(sound) > 200 and sound == [("C", x + 1) for x in range(len(sound))]
