import subprocess

import pytest

from support.native import ROOT, run

LAST_RELEASE = "d25bcbe"


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    """A folder with the files of the last release."""
    folder = tmp_path_factory.mktemp("release")
    command = ["git", "archive", "-o", folder / "files.tar", LAST_RELEASE]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    if done.returncode:
        pytest.fail(
            f"these tests need commit {LAST_RELEASE} in git's history; in a shallow clone, run "
            f"`git fetch --unshallow`. git said: {done.stderr}",
            pytrace=False,
        )
    run("tar", "-xf", "files.tar", cwd=folder)
    return folder


@pytest.fixture
def released_python(release, server_path):
    """The environment in which `import spritecast` gives the last release's."""
    return {"PYTHONPATH": release / "clients/python"}
