"""A few seeds of the test of every route. See docs/simulation.md."""

import subprocess

import numpy as np
import pytest

from reliability.simulation.observation import pixels
from reliability.simulation.program import generate, keys_never_sent
from reliability.simulation.reference import Reference
from support.native import ROOT

pytestmark = pytest.mark.plain_build


def test_the_programs_have_every_key():
    missing = keys_never_sent(range(1, 1001))
    assert not missing, (
        f"no program has {missing}. The top of tests/unit/random_calls.h says where to add a key. "
        "A method that leaves nothing in a scene goes in QUESTIONS, in simulation/program.py."
    )


def test_the_programs_draw_pictures_that_change(tmp_path_factory):
    pictures = [
        scene["picture"]
        for seed in range(1, 6)
        for scene in Reference(generate(seed), tmp_path_factory.mktemp("plain")).steps.values()
    ]
    drawn = {one for one in pictures if np.any(pixels(one) != pixels(one)[0, 0], axis=2).sum() > 20}
    assert len(drawn) > 0.6 * len(pictures)


@pytest.mark.parametrize(
    ("seeds", "routes"),
    [
        ("1 6", "recording rewind save shared-memory plain-client"),
        ("1 6", "drop-python drop-c reconnect-python reconnect-c"),
        ("1 5", "mpi"),
        # A seed with one kind of sprite: each more costs seconds of shader compilation.
        pytest.param("9", "gl", marks=pytest.mark.gl),
    ],
)
def test_every_route_agrees_with_a_plain_socket(seeds, routes):
    command = [ROOT / "scripts/simulate", *seeds.split(), *map("--route={}".format, routes.split())]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "; 0 steps agree" not in done.stdout
