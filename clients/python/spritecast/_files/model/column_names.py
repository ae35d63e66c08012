"""The column names that common tools write."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from .errors import FileError

_BRACKETED = re.compile(r"\s*(\(.*\)|\[(?!\d+\]).*\])$")
_UNIT = re.compile(
    _BRACKETED.pattern
    + r"|(?<=.)(\s+in\s+|[\s_/,]+)([kcmμunp]?m|[km]?pc|au|ly|ft|px|pixels?|å|deg|degrees|°)$"
)
# Around an axis' letter or number, best first: x, pos_x, Position.X, Points:0, xu, rx.
_STEMS = (
    *("", "pos", "position", "positions", "particleposition", "xyz"),
    *("coord", "coords", "coordinate", "coordinates", "point", "points", "vertices"),
    *("loc", "location", "center", "centre", "centroid", "com", "u", "c", "m", "r", "p"),
)
_SPEEDS = ("v", "vel", "velo", "velocity", "velocities")
TRACKS = ("trackid", "track", "particle", "particleid")
_AXES = ("xyz", "012", "123")
_HEIGHTS = ("z", "zpos", "posz", "zcoord", "elevation", "elev", "altitude", "alt")
_LONGITUDES = ("longitude", "lon", "long", "lng", "decimallongitude", "longitud", "längengrad")
_LATITUDES = ("latitude", "lat", "decimallatitude", "latitud", "breitengrad")


@lru_cache(maxsize=1024)
def key(name: str) -> str:
    """A name without its case, unit and punctuation: `Pos_X [mm]` is `posx`."""
    name = unicodedata.normalize("NFKC", name).casefold().strip()
    return re.sub(r"[\W_]+", "", _UNIT.sub("", name) or name)


def unit(name: str) -> str | None:
    """The one in brackets at the name's end."""
    found = _BRACKETED.search(name)
    return found[0].strip()[1:-1] if found else None


def without_unit(name: str) -> str:
    return _BRACKETED.sub("", name)


def find(names: Sequence[str], *wanted: str) -> int | None:
    """The column with the first of the wanted keys that any has."""
    for one in wanted:
        found = [index for index, name in enumerate(names) if name and key(name) == one]
        # Extended XYZ has both z and Z, the atomic number.
        exact = [index for index in found if names[index] == one]
        if len(found) == 1 or len(exact) == 1:
            return (exact or found)[0]
        if found:
            raise FileError(
                f"columns {found[0] + 1} and {found[1] + 1} are both named {names[found[0]]!r}; "
                "choose by number, as in --columns 1,2,3"
            )
    return None


def find_all(names: Sequence[str], *wanted: str) -> list[int]:
    """The columns with the wanted keys, as far as the first that is missing."""
    found = []
    for one in wanted:
        index = find(names, one)
        if index is None:
            break
        found.append(index)
    return found


def vector(names: Sequence[str], stem: str) -> list[int]:
    """The components of a vector: vx vy vz, x_v y_v z_v or v[0] v[1] v[2]."""
    forms = [[stem + axis for axis in axes] for axes in _AXES if stem or axes == "xyz"]
    forms.append([axis + stem for axis in "xyz"])
    found = max((find_all(names, *form) for form in forms), key=len)
    return found if len(found) > 1 else []


def geographic(names: Sequence[str]) -> list[int]:
    longitude, latitude = find(names, *_LONGITUDES), find(names, *_LATITUDES)
    return [] if longitude is None or latitude is None else [longitude, latitude]


def position(names: Sequence[str]) -> list[int]:
    """The two or three position columns, or none."""
    keys = " ".join(map(key, names))
    found = next(filter(None, (vector(names, stem) for stem in _STEMS if stem in keys)), [])
    found = found or find_all(names, "easting", "northing")
    # napari numbers an image's axes, of which x is the last.
    found = found or find_all(names, *(f"axis{k}" for k in range(6)))[::-1][:3]
    for numbered in (("x0", "x1", "x2"), ("x1", "x2", "x3")):
        if not found and len(find_all(names, *numbered)) == 3:
            found = find_all(names, *numbered)
    if len(found) == 2 and (height := find(names, *_HEIGHTS)) is not None:
        found.append(height)
    return found if len(found) > 1 else geographic(names)


def speed(names: Sequence[str]) -> list[int]:
    """The velocity's columns, or none."""
    found = next(filter(None, (vector(names, stem) for stem in _SPEEDS)), [])
    flow = find_all(names, "u", "v", "w")
    return found or (flow if len(flow) == 3 else [])


def chosen(names: Sequence[str], words: Sequence[str], option: str) -> list[int]:
    """The columns that an option names: by name, by a vector's name, or by number from 1."""
    found: list[int] = []
    for word in words:
        if names.count(word) == 1:
            found.append(names.index(word))
        elif word.isdecimal() and 1 <= int(word) <= len(names):
            found.append(int(word) - 1)
        elif parts := find_all(names, key(word)) or vector(names, key(word)):
            found += parts
        else:
            raise FileError(f"{option}: there is no column {word!r}; {listing(names)}")
    return found


def quantity(names: Sequence[str], word: str, option: str) -> list[int]:
    """The column or the vector that one word names. `speed` stands for any velocity."""
    if word in ("speed", "velocity") and find(names, word) is None and (found := speed(names)):
        return found
    return chosen(names, [word], option)


def has_quantity(names: Sequence[str], word: str) -> bool:
    try:
        return bool(quantity(names, word, ""))
    except FileError:
        return False


def listing(names: Sequence[str]) -> str:
    if not any(names):
        return f"the columns are numbered 1 to {len(names)}"
    return "the columns are " + ", ".join(name or str(k + 1) for k, name in enumerate(names[:40]))
