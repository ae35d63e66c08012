import argparse
from types import SimpleNamespace

import pytest

from spritecast._conformance import command


@pytest.fixture
def conformance(capsys):
    """Runs `spritecast conformance` in this process, and gives its status and output."""

    def run(*words):
        parser = argparse.ArgumentParser()
        command.add_arguments(parser)
        status = command.run(parser.parse_args(map(str, words)))
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run
