"""Builds and runs programs that use the C client."""

import os
import shlex
import subprocess
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INCLUDE = f"-I{ROOT / 'clients/c/include'}"
LIBRARY = ROOT / "build/clients/c/libspritecast.a"
JOURNAL = ROOT / "build/clients/c/journal/libspritecast_journal.a"
SANITIZE = ["-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
STRICT = ["-Wall", "-Wextra", "-Werror"]


def run(*command, cwd=None, env=None):
    """Runs a command that must succeed, and returns its standard output."""
    done = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env={**os.environ, **{k: str(v) for k, v in (env or {}).items()}},
        capture_output=True,
        text=True,
        timeout=100,
    )
    assert done.returncode == 0, f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}"
    return done.stdout


def pkg_config(*words, env=None):
    return shlex.split(run("pkg-config", *words, env=env))


def msgpack_flags():
    newer = subprocess.run(["pkg-config", "--exists", "msgpack-c"]).returncode == 0
    return pkg_config("--cflags", "--libs", "msgpack-c" if newer else "msgpack")


def compile_sanitized(folder):
    """The files of a build of the library that stops at any bad access or leak.

    The journal is the built one, of which the sanitizer sees only the heap.
    """
    sources = sorted((ROOT / "clients/c/src").glob("*.c"))
    flags = [
        "-std=c11",
        "-D_GNU_SOURCE",
        f"-I{ROOT}",
        *msgpack_flags(),
        *STRICT,
        *SANITIZE,
        INCLUDE,
    ]
    run("gcc", *flags, "-c", *sources, cwd=folder)
    return [*(folder / f"{path.stem}.o" for path in sources), JOURNAL, "-lm"]


def build_sanitized(folder, library, compiler, *sources):
    """Links `sources` with such a build."""
    flags = [*STRICT, *SANITIZE, INCLUDE]
    run(*compiler, *flags, *sources, *library, *msgpack_flags(), "-o", "driver", cwd=folder)
    return folder / "driver"


def outcomes(output):
    """A driver's `label status message` lines, as `{label: (status, message)}`."""
    lines = [[*line.split(maxsplit=2), ""] for line in output.splitlines()]
    return {line[0]: (int(line[1]), line[2]) for line in lines}


@contextmanager
def running(*command, status=0, **env):
    """Gives the program, and a way to read its lines up to one with a label."""
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(command, env={**os.environ, **env}, **options) as program:

        def read_to(label):
            lines = ""
            while label not in outcomes(lines):
                lines += (line := program.stdout.readline())
                assert line, lines
            return outcomes(lines)

        try:
            yield program, read_to
            assert program.wait(60) == status
        finally:
            program.kill()
