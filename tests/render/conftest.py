"""Render tests share one server for each back end, and reset it between tests."""

from contextlib import contextmanager

import pytest

from support.stage import SIZE_FLAGS, Stage


@pytest.fixture(scope="session")
def open_stage(start_lasting_server):
    servers = {}

    @contextmanager
    def opened(backend):
        if backend not in servers:
            servers[backend] = start_lasting_server("--backend", backend, *SIZE_FLAGS)
        with Stage(servers[backend].address) as stage:
            assert stage.call("hello")["backend"] == backend
            stage.reset()
            yield stage
            try:
                errors = stage.call("sync")["errors"]
            except (EOFError, OSError):
                # This reports the crash with its log, and the next test gets a new server.
                servers.pop(backend).stop()
                raise
            assert errors == []

    return opened


@pytest.fixture
def stage(open_stage, backend):
    with open_stage(backend) as stage:
        yield stage


@pytest.fixture
def cpu(open_stage):
    with open_stage("cpu") as stage:
        yield stage


@pytest.fixture
def gl(open_stage):
    with open_stage("gl") as stage:
        yield stage


@pytest.fixture
def new_stage(start_server):
    """`new_stage(*flags, env=None)` starts a server of the test's own, and does not reset it."""
    stages = []

    def start(*flags, **options):
        stages.append(Stage(start_server(*SIZE_FLAGS, *flags, **options).address))
        return stages[-1]

    yield start
    for stage in stages:
        stage.close()
