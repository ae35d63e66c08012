import subprocess

import pytest

from support.native import ROOT, run

FIRST_RELEASE = "0e59aff"


@pytest.fixture(scope="session")
def first(tmp_path_factory):
    """A folder with the files of the first release."""
    folder = tmp_path_factory.mktemp("first")
    command = ["git", "archive", "-o", folder / "files.tar", FIRST_RELEASE]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    if done.returncode:
        pytest.fail(
            f"these tests need commit {FIRST_RELEASE} in git's history; in a shallow clone, run "
            f"`git fetch --unshallow`. git said: {done.stderr}",
            pytrace=False,
        )
    run("tar", "-xf", "files.tar", cwd=folder)
    return folder


@pytest.fixture
def first_python(first, server_path):
    """The environment in which `import spritecast` gives the first release's."""
    return {"PYTHONPATH": first / "clients/python"}
