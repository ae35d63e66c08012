"""Runs tests/unit/test_views.c on the gl back end, through a headless context."""

import os
import subprocess

import pytest


@pytest.mark.gl
@pytest.mark.parametrize("path", ["", "basic"])
def test_each_view_of_a_frame_is_as_it_is_alone(server_path, path):
    program = server_path.with_name("test-views")
    if not program.exists():
        pytest.skip("this build has no C tests")
    env = os.environ | {"SPRITECAST_GL_PATH": path}
    done = subprocess.run([program, "gl"], env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
