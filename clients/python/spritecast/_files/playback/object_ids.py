"""Names a file's objects, so that they replace its own earlier ones and no other file's."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePath

from ..._api.scene import Scene
from ..model.errors import log, printable
from ..model.object_data import shortened

ARROWS, SHAPE, WALL = " (arrows)", " (shape ", " (wall "
_MOST_BYTES = 160


def source_of(name: str, folders: Sequence[str]) -> str:
    """The style's `source` for a file's objects. As a digest, it keeps paths out of recordings."""
    return hashlib.sha256(ascii((name, *folders)).encode()).hexdigest()


def sources_in(scene: Scene) -> dict[str, str | None]:
    return {item["id"]: item.get("source") for item in scene.call("list", details=True)["objects"]}


def objects_of(name: str, present: Iterable[str]) -> list[str]:
    starts = name + ": ", name + SHAPE, name + WALL
    return [id for id in present if id in (name, name + ARROWS) or id.startswith(starts)]


def choose(present: Mapping[str, str | None], name: str, folders: Sequence[str]) -> str:
    """The name that the file had before; or else its own, after as many folders as make it free."""
    plain = shortened(name, _MOST_BYTES)
    if not folders:
        return plain
    parts = [printable(part) for part in PurePath(folders[0]).parts[1:]]
    longer = ("/".join([*parts[-k:], name]) for k in range(1, len(parts) + 1))
    names = [plain, *(one for one in longer if one == shortened(one, _MOST_BYTES))]
    names += [f"{plain} ({k + 2})" for k in range(sum(plain in id for id in present))]
    taken = {one: ids[0] for one in names if (ids := objects_of(one, present))}
    own = source_of(name, folders)
    for one, id in taken.items():
        if present[id] == own:
            return one
    chosen = next(one for one in names if one not in taken)
    if chosen != plain:
        log.info("the scene has another %s, so this one is %s", plain, chosen)
    return chosen
