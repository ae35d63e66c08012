"""Writes the Python client's `key_table.py` from the server's table of keys."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TARGET = ROOT / "clients/python/spritecast/_protocol/key_table.py"

HEAD = '''"""The server's keys and events. Do not edit: `scripts/python-keys` writes this file."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypedDict

from numpy.typing import ArrayLike


class Key(NamedTuple):
    type: str
    widths: tuple[int, ...] = ()
    choices: tuple[str, ...] = ()
    keys: Mapping[str, Key] = {}
'''

HINTS = {"number": "float", "integer": "int", "bool": "bool", "flag": "bool", "text": "str"}
HINTS |= dict.fromkeys(("vector", "rows", "flags", "box"), "ArrayLike")
UNLISTED = ("source", "history")  # Only our own code sends these, so no signature offers them.
WIDTHS = {"colors": [3, 4], "flags": [1], "texts": [1]}


def _tree(described):
    """The keys of one method, from their dotted names."""
    keys = {}
    for path, row in described.items():
        kind = "integer" if row["type"] == "NUMBER" and row["whole"] else row["type"].lower()
        widths = range(row["least"], row["most"] + 1) if kind in ("vector", "rows") else ()
        *parents, name = path.split(".")
        place = keys
        for parent in parents:
            place = place[parent]["keys"]
        widths = WIDTHS.get(kind, widths)
        place[name] = {"type": kind, "widths": widths, "choices": row["choices"], "keys": {}}
    return keys


def _table(keys):
    return "{" + "".join(f"{name!r}: {_key(key)}," for name, key in keys.items()) + "}"


def _key(key):
    fields = [f"{name}={tuple(key[name])}" for name in ("widths", "choices") if key.get(name)]
    if key.get("keys"):
        fields.append(f"keys={_table(key['keys'])}")
    return f"Key({', '.join([repr(key['type']), *fields])})"


def _hint(key):
    if key["type"] == "choice":
        return f"Literal{key['choices']} | None"
    return f"{HINTS[key['type']]} | None" if key["type"] in HINTS else "Any"


def _typed_dict(name, base, keys, **others):
    hints = {name: _hint(key) for name, key in keys.items() if name not in UNLISTED} | others
    return f"class {name}({base}, total=False):\n" + "".join(
        f"    {name}: {hint}\n" for name, hint in hints.items()
    )


def render(describe):
    """The module's text. `describe` is the path of the program that prints the table."""
    described = json.loads(subprocess.check_output(describe))
    methods = {name: _tree(keys) for name, keys in described["methods"].items()}
    groups = {name: key["keys"] for name, key in methods["update"].items() if key["keys"]}
    groups |= {name: methods[name] for name in ("camera", "view")}
    animated = [*methods["animate"]["style"]["keys"]]
    columns = {name: key for name, key in groups["sprites"].items() if name != "position"}
    style = {name: key for name, key in groups["style"].items() if name not in columns}
    source = [
        HEAD,
        f"EVENTS = {tuple(described['events'])}",
        f"ANIMATED = {tuple(animated)}",
        *(f"{group.upper()} = {_table(keys)}" for group, keys in groups.items()),
        _typed_dict("Transform", "TypedDict", groups["transform"]),
        _typed_dict("ColumnKeys", "TypedDict", columns, data="Any"),
        _typed_dict("Keys", "ColumnKeys", style, transform="Transform", links="Any", faces="Any"),
        _typed_dict("CameraKeys", "TypedDict", groups["camera"]),
        _typed_dict("ViewKeys", "TypedDict", groups["view"]),
    ]
    command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", TARGET]
    return subprocess.check_output(command, input="\n".join(source), text=True, cwd=ROOT)


if __name__ == "__main__":
    TARGET.write_text(render(ROOT / "build" / "spritecast-describe"))
