import resource

import pytest

from reliability.helpers import ADDRESS_SPACE


@pytest.fixture
def serve(start_server):
    """As `start_server`, for a small server that loads no GL driver."""

    def start(*flags, **options):
        return start_server(
            "--backend", "cpu", "--threads", 2, "--size", "256x256", *flags, **options
        )

    return start


@pytest.fixture
def serve_capped(serve):
    """As `serve`, but an allocation past ADDRESS_SPACE fails, even if it is never touched."""

    def start(*flags, **options):
        server = serve(*flags, **options)
        resource.prlimit(server.process.pid, resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))
        return server

    return start
