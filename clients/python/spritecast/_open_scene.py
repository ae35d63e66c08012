"""The three ways to get a scene."""

from __future__ import annotations

import os
import sys
import webbrowser
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import ArrayLike

from ._api.scene import Scene
from ._api.scene_context import SceneContext
from ._arguments import sprite_keywords
from ._arguments.validators import given, integers
from ._errors import Error, log
from ._protocol.codec import Array
from ._resilient.resilient_session import ResilientSession
from ._server_process import ServerProcess
from ._wire.connection import Route
from ._wire.direct_session import DirectSession
from ._wire.futures import check_timeout
from ._wire.sockets import DEFAULT_PORT

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._protocol.key_table import Keys

_IS_DESKTOP = sys.platform in ("darwin", "win32")


def _join(route: Route, process: ServerProcess | None, reconnect: bool, drop: bool) -> Scene:
    is_long_job = reconnect or drop
    session = ResilientSession(route, reconnect, drop) if is_long_job else DirectSession(route)
    return Scene(SceneContext(session, process, _read_mesh))


def connect(
    address: str = f"127.0.0.1:{DEFAULT_PORT}",
    *,
    token: str | None = None,
    timeout: float | None = 60.0,
    reconnect: bool = False,
    drop: bool = False,
) -> Scene:
    """Join the server at `HOST:PORT` or `unix:PATH`.

    Args:
        token: The server's token. The default is the variable SPRITECAST_TOKEN.
        timeout: Seconds of silence after which the server counts as gone, or None for no limit.
        reconnect: Go on while the server is away, and send this client's objects when it is back.
        drop: Never wait to change the scene. While the link is busy, keep only the newest state.
    """
    token = token or os.environ.get("SPRITECAST_TOKEN")
    return _join(Route(address, token, timeout), None, reconnect, drop)


def spawn(
    *,
    headless: bool = False,
    size: tuple[int, int] | None = None,
    backend: Literal["auto", "gl", "cpu"] | None = None,
    gpu: int | None = None,
    threads: int | None = None,
    history: int | str | None = None,
    record: str | os.PathLike[str] | None = None,
    record_precision: float | None = None,
    play: str | os.PathLike[str] | None = None,
    max_memory: int | str | None = None,
    max_message: int | str | None = None,
    listen: str = "127.0.0.1:0",
    token: str | None = None,
    timeout: float | None = 60.0,
    reconnect: bool = False,
    drop: bool = False,
) -> Scene:
    """Start a server and join it.

    Its window stays after the scene is closed or the script ends. With `headless`, or with no
    display, the server ends when the scene is closed or this process dies. `token`, `timeout`,
    `reconnect` and `drop` are as for `connect`; the rest are the server's flags of those names.
    """
    options = given(
        listen=listen,
        size=None if size is None else "x".join(map(str, integers(size, "size"))),
        backend=backend,
        gpu=gpu,
        threads=threads,
        history=history,
        record=record and os.fspath(record),
        record_precision=record_precision,
        play=play and os.fspath(play),
        max_memory=max_memory,
        max_message=max_message,
    )
    flags = [word for k, v in options.items() for word in (f"--{k.replace('_', '-')}", str(v))]
    token = token or os.environ.get("SPRITECAST_TOKEN")
    check_timeout(timeout)
    process = ServerProcess(flags, headless, token, timeout)
    try:
        route = Route(process.address, token, timeout, process.shortcut)
        scene = _join(route, process, reconnect, drop)
    except BaseException:
        process.stop()
        raise
    if process.headless and not headless and _IS_DESKTOP and not _in_notebook():
        _open_page(scene)
    return scene


def _open_page(scene: Scene) -> None:
    try:
        webbrowser.open(link := scene.web())
    except (ImportError, Error) as error:
        log.warning("spritecast: this server has no window, and no page can stand in: %s", error)
    else:
        log.warning("spritecast: see %s while this program runs; scene.wait() keeps it so", link)


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def show(
    position: ArrayLike | str | os.PathLike[str] | Any,
    *,
    columns: Sequence[str] | str = (),
    plot: Sequence[str] | bool = True,
    **keys: Unpack[Keys],
) -> Scene:
    """Open a window on these points, as the object `"points"`. `keys` are as for `Scene.create`.

    It also takes what `read` takes or gives, ASE `Atoms`, an MDAnalysis group, a data frame, or
    a trimesh or PyVista mesh. In a notebook, the scene that this returns shows itself as a picture.

    `columns` names the two or three of a file or a table that go on the axes. `plot` names those of
    the frames' own values to chart, such as their energy. By default they are up to three that
    change, and with False none.
    """
    from ._files import showing

    words = columns.split(",") if isinstance(columns, str) else [*map(str, columns)]
    if words or showing.is_readable(position):
        scene = showing.show(position, spawn, keys, plot, words)
    else:
        scene = _show_points(position, keys)
        showing.frame_points(scene, sprite_keywords.positions(position))
    if scene.headless and not _IS_DESKTOP and not _in_notebook():
        log.warning("spritecast: there is no display; .screenshot('picture.png') saves the picture")
    return scene


def _read_mesh(mesh: Any) -> tuple[Array, Array | None]:
    from ._files.meshes import vertices_and_triangles

    return vertices_and_triangles(mesh)


def _show_points(position: Any, keys: Keys) -> Scene:
    from ._files.style.point_sizes import size_px_for

    points = sprite_keywords.positions(position)
    if not keys.keys() & {"size", "size_px", "texture", "faces", "mesh"}:
        keys["size_px"] = size_px_for(len(points))
    sprite_keywords.for_object(points, keys, points.__len__)  # Misuse should open no window.
    scene = spawn()
    scene.create("points", points, **keys)
    if keys.keys() & {"value", "color_by"} or keys.get("blend") == "density":
        scene.view(legend="points")
    return scene
