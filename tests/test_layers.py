"""scripts/check-layers passes a sound tree, and names each kind of fault."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "scripts" / "check-layers"
PACKAGE = "clients/python/spritecast"
SOUND = {
    "base/platform/thread.c": "#include <pthread.h>",
    "base/platform/clock.c": "void tick(void); void now(void) { tick(); }",
    "base/platform/linux/clock.c": "void wake(void); void tick(void) { wake(); }",
    "base/platform/wake.c": "void wake(void) {}",
    "base/a.h": "#include <stdio.h>",
    "base/a.c": '#include "base/a.h"',
    "server/net/all.h": "void up(void), middle(void), down(void (*signal)(void));",
    "server/net/up.c": '#include "all.h"\nvoid up(void) { middle(); down(up); }',
    "server/net/middle.c": '#include "all.h"\nvoid middle(void) { down(0); }',
    "server/net/down.c": '#include "all.h"\nvoid down(void (*signal)(void)) { signal(); }',
    "base/b.h": '#include "base/a.h"',
    "server/net/loop.h": '#include "base/b.h"\n#include <uv.h>',
    "server/net/other.h": "",
    "clients/c/src/link.c": "#include <sys/socket.h>",
    f"{PACKAGE}/__init__.py": "from ._a import thing",
    f"{PACKAGE}/_a.py": "from ._files import table",
    f"{PACKAGE}/_files/__init__.py": "",
    f"{PACKAGE}/_files/table.py": "import os",
    f"{PACKAGE}/_files/readers/a.py": "from ..text.a import x",
    f"{PACKAGE}/_files/readers/b.py": "",
    f"{PACKAGE}/_files/text/a.py": "",
}
FAULTS = [
    ("server/main.c", "#include <unistd.h>", "server/main.c includes <unistd.h>"),
    ("server/main.c", "#  include <uv.h>", "server/main.c includes <uv.h>"),
    ("server/net/x.c", "#include <sys/mman.h>", "includes <sys/mman.h>"),
    ("base/a.c", '#include "base/b.h"', "base/a -> base/b"),
    ("base/c.c", '#include "server/net/other.h"', "base/ -> server/net/"),
    ("server/net/down.c", "void up(void); void down(void) { up(); }", "down.c -> server/net/up.c"),
    ("server/net/down.c", "void up(void); void (*down)(void) = up;", "down.c -> server/net/up.c"),
    ("base/c.c", "void up(void); void c(void) { up(); }", "base/ -> server/net/"),
    (f"{PACKAGE}/_files/table.py", "def f():\n from .._a import x", "table -> spritecast._a"),
    (f"{PACKAGE}/_a.py", "import spritecast", "spritecast -> spritecast._a"),
    (f"{PACKAGE}/_files/other.py", "from .._a import x", "spritecast._files -> spritecast._a"),
    (f"{PACKAGE}/_files/text/b.py", "from ..readers import b", "text -> spritecast._files.readers"),
]


def build(root, sources):
    """Leaves objects and their list, as CMake does."""
    folder = root / "build"
    folder.mkdir()
    units = []
    for number, source in enumerate(sources):
        command = ["cc", "-o", f"{number}.o", "-c", f"../{source}"]
        subprocess.run(command, cwd=folder, check=True)
        units.append({"directory": str(folder), "file": command[-1], "command": " ".join(command)})
    (folder / "compile_commands.json").write_text(json.dumps(units))


def check(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    build(root, [name for name, text in files.items() if name.endswith(".c") and "void" in text])
    return subprocess.run([sys.executable, SCRIPT, root], capture_output=True, text=True)


def test_a_sound_tree_passes(tmp_path):
    result = check(tmp_path, SOUND)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(("name", "text", "complaint"), FAULTS)
def test_a_fault_is_named(tmp_path, name, text, complaint):
    result = check(tmp_path, {**SOUND, name: text})
    assert result.returncode == 1
    assert complaint in result.stderr
