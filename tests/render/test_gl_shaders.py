"""Every variant of the program is valid GLSL 3.30, whatever this machine's driver forgives."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# How renderer/gl/programs.c puts each stage together.
STAGES = {
    "vert": ("out", ["common.glsl", "pose.glsl", "quad.glsl", "sprite.vert"]),
    "frag": ("in", ["common.glsl", "sprite.frag"]),
}


def test_every_variant_compiles_and_links(tmp_path):
    shaders = {path.name: path.read_text() for path in (ROOT / "shaders").iterdir()}
    assert shaders.keys() == {name for _, names in STAGES.values() for name in names}
    header = (ROOT / "renderer" / "gl" / "programs.h").read_text()
    for features in range(int(re.search(r"VARIANT_COUNT = (\d+)", header)[1])):
        for suffix, (passed, names) in STAGES.items():
            head = f"#version 330 core\n#define FEATURES {features}\n#define PASSED {passed}\n"
            (tmp_path / f"sprite.{suffix}").write_text(head + "".join(map(shaders.get, names)))
        command = ["glslangValidator", "-l", "sprite.vert", "sprite.frag"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, f"variant {features}: {done.stdout}"
        assert "WARNING" not in done.stdout
