"""Pictures that the examples, the tutorial and the commands save by themselves."""

import os
import subprocess
import sys

from PIL import Image

import spritecast as sc
from pictures import samples
from support.native import INCLUDE, LIBRARY, ROOT, msgpack_flags
from support.samples import program
from support.server import Server

EXAMPLES = ROOT / "clients/examples"
SIZE = (960, 540)


def run(folder, *command):
    subprocess.run([str(word) for word in command], cwd=folder, check=True)


def example(path, folder):
    run(folder, sys.executable, path, "--picture", "a.png")
    return [Image.open(made) for made in sorted(folder.glob("a*.png"), reverse=True)]


def tutorial(folder):
    run(folder, sys.executable, "-c", program(ROOT / "docs/tutorial.md"))
    return [Image.open(folder / f"{name}.png") for name in ("figure", "density", "steered")]


def demo(folder):
    server = Server(os.environ["SPRITECAST_SERVER"], folder / "log", "--demo")
    try:
        with sc.connect(server.address) as scene:
            scene.clock(time=0, rate=0)
            return [Image.fromarray(scene.screenshot(supersample=2))]
    finally:
        server.stop()


def compiled_examples(folder):
    flags = ["-O2", INCLUDE, LIBRARY, *msgpack_flags(), "-lm"]
    module = sorted(ROOT.glob("clients/fortran/*.f90"))
    run(folder, "gcc", EXAMPLES / "c/lorenz.c", *flags, "-o", "lorenz")
    run(folder, "gfortran", *module, EXAMPLES / "fortran/vortices.f90", *flags, "-o", "vortices")
    for name in ("lorenz", "vortices"):
        with sc.spawn(headless=True, size=SIZE) as scene:
            run(folder, folder / name, scene.address, f"{name}.png")
        yield Image.open(folder / f"{name}.png")


def merged_ranks(folder):
    ranks = ["mpiexec", "--allow-run-as-root", "--oversubscribe", "-n", 4]
    run(folder, *ranks, sys.executable, EXAMPLES / "mpi/merged.py", "galaxy.png", "--frames", 1)
    return [Image.open(*folder.glob("galaxy*.png"))]


def files(folder):
    sheet = Image.new("RGB", (1200, 800))
    for place, write in enumerate((samples.dump, samples.table, samples.salt, samples.scan)):
        flags = ["--screenshot", "a.png", "--resolution", "600x400"]
        run(folder, sys.executable, "-m", "spritecast", "show", write(folder).name, *flags)
        sheet.paste(Image.open(folder / "a.png"), (place % 2 * 600, place // 2 * 400))
    return [sheet]
