"""Every name that the last release offered is still there."""

import re
import sys
from pathlib import Path

from support.native import ROOT, run

HEADER = "clients/c/include/spritecast.h"


def test_python_names_keywords_and_commands(released_python):
    script = Path(__file__).with_name("surface.py")
    then, now = (
        set(run(sys.executable, script, env=env).splitlines()) for env in (released_python, {})
    )
    assert (
        {
            "spritecast.Scene.create takes position at 2",
            "spritecast.Scene.create takes fade",
            "spritecast show --columns",
        }
        < then
        <= now
    ), sorted(then - now)


def test_extras(release):
    then, now = (
        set(re.findall(r"^(\w+) = \[", (root / "pyproject.toml").read_text(), re.MULTILINE))
        for root in (release, ROOT)
    )
    assert {"video"} < then <= now


def test_the_servers_flags(release, server_path):
    then = set(re.findall(r'"(--[a-z-]+)",', (release / "server/options.c").read_text()))
    assert {"--record"} < then <= set(re.findall(r"--[a-z-]+", run(server_path, "--help")))


def test_c_functions_are_declared_as_they_were(release, tmp_path):
    """A second declaration compiles only if it agrees with the first."""
    then = re.findall(
        r"^\w[\w *]*scast_\w+\([^)]*\);", (release / HEADER).read_text(), re.MULTILINE
    )
    names = [re.search(r"(\w+)\(", declaration)[1] for declaration in then]
    assert "scast_animate" in names
    uses = [f"void *use_{name} = {name};" for name in names]
    (tmp_path / "then.c").write_text("\n".join([f'#include "{ROOT / HEADER}"', *uses, *then]))
    run("cc", "-fsyntax-only", tmp_path / "then.c")


def test_c_fields_and_constants_keep_their_places(release):
    """Programs may fill a struct in order, or keep a status as a number."""

    def members(root):
        text = re.sub(r"/\*.*?\*/", "", (root / HEADER).read_text(), flags=re.DOTALL)
        types = re.findall(r"typedef (?:struct|enum) \{(.*?)\} (\w+);", text, re.DOTALL)
        return {name: re.findall(r"\w+", body) for body, name in types}

    then, now = members(release), members(ROOT)
    assert "scast_object" in then
    assert {name: now[name][: len(words)] for name, words in then.items()} == then
