"""Reading files as `spritecast show` does."""

from pathlib import Path

from spritecast._cli import main
from spritecast._files.model.table import Hints
from spritecast._files.sources.file_series import open_source
from spritecast._files.style.frame_styler import read_frames
from spritecast._files.style.options import StyleOptions

INPUTS = Path(__file__).parents[1] / "files" / "inputs"


def each_frame(path, look=None, **hints):
    return read_frames(open_source([str(path)], Hints(**hints)), look or StyleOptions())


def frames_of(path, look=None, **hints):
    return list(each_frame(path, look, **hints))


def colors_of(keys):
    """Each row's colour, whether it has its own or its kind's."""
    if "color_by" in keys:
        return keys["colormap"][keys["data"][keys["color_by"]]["codes"]]
    return keys["color"]


def command(*words):
    return main([str(word) for word in words])


def dump(columns, *rows, box="pp pp pp\n-5 5\n0 20\n1 2", step=0):
    """A frame of a LAMMPS dump."""
    head = f"ITEM: TIMESTEP\n{step}\nITEM: NUMBER OF ATOMS\n{len(rows)}\nITEM: BOX BOUNDS {box}"
    return "\n".join([head, f"ITEM: ATOMS {columns}", *rows, ""])
