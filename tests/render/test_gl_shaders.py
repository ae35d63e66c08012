"""The shaders are valid GLSL on every path, whatever this machine's driver forgives."""

import subprocess
from pathlib import Path

import pytest

SHADERS = Path(__file__).resolve().parents[2] / "shaders"
BASIC, COMPUTE, WIDE = range(3)


@pytest.fixture
def validate(server_path, tmp_path):
    tool = server_path.with_name("spritecast-shader-source")
    if not tool.exists():
        pytest.skip("this build has no shaders to print")
    features = subprocess.check_output([tool], text=True).split()

    def check(path, names, kinds="all"):
        # A feature only rules code out, so these two between them hold every line.
        for chosen in (features, []):
            for name in names:
                text = subprocess.check_output([tool, str(path), name, kinds, *chosen])
                if path == WIDE:  # glslang knows these extensions' functions only from 4.50 on
                    text = text.replace(b"#version 430", b"#version 450")
                (tmp_path / name).write_bytes(text)
            command = ["glslangValidator", "-l", *names]
            done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout
            assert "WARNING" not in done.stdout

    return check


@pytest.mark.parametrize("name", sorted(path.name for path in SHADERS.glob("*.frag")))
def test_a_program_that_draws(validate, name):
    own = Path(name).with_suffix(".vert").name
    stages = [own if (SHADERS / own).exists() else "fullscreen.vert", name]
    for path in (BASIC, COMPUTE):
        validate(path, stages)


@pytest.mark.parametrize("name", sorted(path.name for path in SHADERS.glob("*.comp")))
def test_a_compute_program(validate, name):
    for path in (COMPUTE, WIDE):
        validate(path, [name])


@pytest.mark.parametrize("kind", sorted(path.stem for path in SHADERS.glob("kinds/*.glsl")))
def test_a_kind_by_itself(validate, kind):
    validate(BASIC, ["billboard.vert", "billboard.frag"], kind)
