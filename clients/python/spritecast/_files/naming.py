"""Names a file's objects, so that they replace its own earlier ones and no other file's."""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from pathlib import PurePath

from .._errors import Error
from .._scene import Scene
from .colors import Keys
from .data import shortened
from .faults import log, printable

ARROWS = " (arrows)"
_MOST_BYTES = 160


def mark(name: str, folders: Sequence[str]) -> Keys:
    """Keys that tell a later run which file an object shows. With no texture, `frame` is unused."""
    return {"frame": zlib.crc32(ascii((name, *folders)).encode()) >> 8}  # exact as a float32


def objects_of(name: str, present: Sequence[str]) -> list[str]:
    return [id for id in present if id in (name, name + ARROWS) or id.startswith(name + ": ")]


def choose(scene: Scene, present: Sequence[str], name: str, folders: Sequence[str]) -> str:
    """The name that the file had before; or else its own, after as many folders as make it free."""
    plain = shortened(name, _MOST_BYTES)
    if not folders:
        return plain
    parts = [printable(part) for part in PurePath(folders[0]).parts[1:]]
    longer = ("/".join([*parts[-k:], name]) for k in range(1, len(parts) + 1))
    names = [plain, *(one for one in longer if one == shortened(one, _MOST_BYTES))]
    names += [f"{plain} ({k + 2})" for k in range(sum(plain in id for id in present))]
    taken = {one: ids[0] for one in names if (ids := objects_of(one, present))}
    own = mark(name, folders)
    for one, id in taken.items():
        if _has(scene, id, own):
            return one
    chosen = next(one for one in names if one not in taken)
    if chosen != plain:
        log.info("the scene has another %s, so this one is %s", plain, chosen)
    return chosen


def _has(scene: Scene, id: str, keys: Keys) -> bool:
    try:
        return bool(keys.items() <= scene.get(id)["style"].items())
    except Error:  # It has just gone, or is too large to be sent.
        return False
