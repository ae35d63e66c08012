import locale

import pytest

import spritecast as sc


@pytest.fixture(autouse=True)
def kept_locale():
    """The writer of VTK 9.2 would leave later tests in the C locale."""
    before = locale.setlocale(locale.LC_ALL)
    yield
    locale.setlocale(locale.LC_ALL, before)


@pytest.fixture(scope="session")
def files_server(start_lasting_server):
    return start_lasting_server("--size", "320x180", "--backend", "cpu")


@pytest.fixture
def shown(files_server):
    """An empty scene for `show --connect`."""
    with sc.connect(files_server.address) as scene:
        scene.clear()
        for control in scene.call("panel")["controls"]:
            scene.call("remove", control=control["id"])
        scene.view(background="black", scale_bar=None, tripod=False)
        yield scene


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write
