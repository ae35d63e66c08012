"""The scene: a connection to a server, with the protocol's methods."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from numpy.typing import ArrayLike

from .._arguments import textures
from .._arguments import validators as check
from .._arguments.key_validators import CAMERA, VIEW, step_values
from .._arguments.textures import Texture
from .._errors import Error
from .._wire.direct_session import DirectSession
from .._wire.event_dispatch import Callback
from .controls import Control, ControlsMixin
from .queries import Id, QueryMixin, Size
from .scene_context import SceneContext
from .sprites import Sprites

if TYPE_CHECKING:
    import os

    from typing_extensions import Self, Unpack

    from .._protocol.key_table import CameraKeys, Keys, ViewKeys
    from .video import Video


class Scene(QueryMixin, ControlsMixin):
    """What `spawn`, `connect` and `show` return. Any thread may use it and its handles."""

    def __init__(self, context: SceneContext) -> None:
        self._context = context

    @property
    def address(self) -> str:
        """The server's `HOST:PORT`, or the `unix:PATH` that `connect` was given."""
        return self._context.session.route.address

    @property
    def connected(self) -> bool:
        """False once the server has gone, or while it is away."""
        return self._context.session.connected

    @property
    def pid(self) -> int | None:
        """The process id of a spawned server."""
        return self._context.process.pid if self._context.process else None

    @property
    def headless(self) -> bool:
        """Whether this is a spawned server with no window."""
        return bool(self._context.process and self._context.process.headless)

    def __getitem__(self, id: Id) -> Sprites:
        """The handle for an object, whichever client made it."""
        return Sprites(self._context, check.identifier(id))

    def __contains__(self, id: Id) -> bool:
        return bool(self._context.request("list", {"id": check.identifier(id)})["objects"])

    __iter__ = None  # Or Python would try scene[0], scene[1] and so on for ever.

    def create(self, id: Id, position: ArrayLike | Any = (), **keys: Unpack[Keys]) -> Sprites:
        """Make an object, or replace the one of that id, and wait for the server's answer.

        A keyword with one row a sprite is a column, and any other is a style. Where a shape fits
        both, a tuple is one value and a list or an array is a column. In place of `position` it
        takes a trimesh or PyVista mesh, or the path of one, which gives `faces` too.
        """
        sprites = self[id]
        sprites._create(position, keys)
        return sprites

    def update(self, id: Id, position: ArrayLike | None = None, **keys: Unpack[Keys]) -> None:
        """Short for `scene[id].update(...)`."""
        self[id].update(position, **keys)

    def append(self, id: Id, position: ArrayLike, **columns: Any) -> None:
        """Short for `scene[id].append(...)`."""
        self[id].append(position, **columns)

    def animate(self, id: Id, duration: float, **keys: Any) -> None:
        """Short for `scene[id].animate(...)`."""
        self[id].animate(duration, **keys)

    def get(self, id: Id, *, step: int | None = None) -> dict[str, Any]:
        """Short for `scene[id].get()`."""
        return self[id].get(step=step)

    def remove(
        self,
        id: Id | None = None,
        *,
        prefix: str | None = None,
        texture: Texture | str | int | None = None,
        mesh: Id | None = None,
        control: Control | str | None = None,
    ) -> None:
        """Remove an object, all with a prefix, an unused texture or mesh, or a control."""
        if len(check.given(id=id, prefix=prefix, texture=texture, mesh=mesh, control=control)) != 1:
            raise TypeError("remove takes one of id, prefix, texture, mesh and control")
        if id is not None:
            self[id].remove()
        elif prefix is not None:
            self._change("remove", {"prefix": check.text(prefix, "prefix")})
            self._context.schemas.removed_all(prefix)
        elif control is not None:
            Control(self._context, check.identifier(control, "control")).remove()
        elif mesh is not None:
            self._change("remove", {"mesh": check.identifier(mesh, "mesh")})
        else:
            self._change("remove", {"texture": check.identifier(texture, "texture")})

    def clear(self) -> None:
        """Remove every object, texture and mesh, other clients' too."""
        self._change("clear", {})
        self._context.schemas.removed_all("")

    def texture(
        self,
        id: str | int,
        image: Any = None,
        *,
        values: Any = None,
        columns: int | None = None,
        rows: int | None = None,
        count: int | None = None,
        filter: Literal["linear", "nearest"] | None = None,
    ) -> Texture:
        """Upload a path, a file's bytes, a Pillow image or an array.

        In place of an image, `values` is a 2D array of numbers with its top row first. They go
        through the `colormap`, `norm` and `range` of the object that shows them, and NaN is clear.

        `columns`, `rows` and `count` cut a strip or a grid into frames. An animated image, or the
        `.json` of an Aseprite or TexturePacker sheet, brings its own frames and timing.
        """
        grid = check.given(columns=columns, rows=rows, count=count)
        if (image is None) == (values is None):
            raise TypeError("texture takes one of image and values")
        load = textures.load if values is None else textures.load_values
        texture, args = load(check.identifier(id), image if values is None else values, grid)
        self._change("texture", {"id": texture.id, **args, **check.given(filter=filter)})
        return texture

    def mesh(
        self, id: Id, vertices: ArrayLike, triangles: ArrayLike, *, smooth: bool = False
    ) -> str:
        """Store a shape of `[n, 3]` vertices and `[m, 3]` numbers of them.

        Returns the id, for the `mesh` keyword. Objects that use that id get the new shape.
        """
        args = {
            "id": check.identifier(id),
            "vertices": check.numeric(vertices, "vertices"),
            "triangles": check.numeric(triangles, "triangles"),
            "smooth": check.flag(smooth, "smooth"),
        }
        self._change("mesh", args)
        return check.identifier(id)

    def camera(self, **keys: Unpack[CameraKeys]) -> dict[str, Any]:
        """Set what is given, and return the camera in a form that can be sent back."""
        return self._change("camera", check.checked(keys, CAMERA, "camera"))

    def view(self, **keys: Unpack[ViewKeys]) -> None:
        """Set the background and the guides around the sprites, without waiting."""
        for key, wanted in (
            ("box", "(min, max) corners"),
            ("legend", "the objects whose values it explains"),
            ("plot", "names from step(values=...)"),
        ):
            if isinstance(keys.get(key), bool):
                raise TypeError(f"{key}: want {wanted}, or None to hide it")
        if isinstance(keys.get("ticks"), bool):
            keys["ticks"] = {} if keys["ticks"] else None
        self._context.send(("view", check.checked(keys, VIEW, "view")))

    def clock(self, *, time: float | None = None, rate: float | None = None) -> dict[str, Any]:
        """Set what is given, and return `{time, rate}`. Rate 0 holds the clock."""
        args = check.given(time=time, rate=rate)
        return self._change("clock", {key: check.number(args[key], key) for key in args})

    def step(
        self,
        label: str | None = None,
        values: Mapping[str, Any] | None = None,
        *,
        number: int | None = None,
    ) -> None:
        """Mark the end of a simulation step, without waiting.

        `values` are numbers by name, for `view(plot=names)` and `series`. One that is None or not
        finite is a gap. With `number`, the count of steps skips ahead to that.
        """
        if isinstance(label, dict):
            raise TypeError("label: want text; give numbers by name as values={...}")
        args: dict[str, Any] = {} if label is None else {"label": str(label)}
        if values is not None:
            args["values"] = step_values(values)
        if number is not None:
            args["number"] = check.integer(number, "number")
        self._context.send(("step", args))

    def samples(
        self, name: str, steps: ArrayLike = (), values: ArrayLike = (), *, replace: bool = False
    ) -> None:
        """Give a series its `values` at rising `steps`, without waiting, and mark no step.

        They take the place of what it has from the first to the last, or with `replace` of all.
        """
        args = {
            "name": check.identifier(name, "name"),
            "steps": check.numeric(steps, "steps"),
            "values": check.numeric(values, "values"),
            "replace": check.flag(replace, "replace"),
        }
        self._context.send(("samples", args))

    def batch(self) -> AbstractContextManager[None]:
        """Send this thread's changes together when the block ends, so no frame shows only some.

        Inside it `camera` and `clock` return `{}`, and an exception sends nothing.
        """
        return self._context.batch()

    def playback(
        self, *, time: float | None = None, step: int | None = None, rate: float | None = None
    ) -> dict[str, Any]:
        """Seek in a recording, and return `{time, duration, step, steps, rate}`.

        Once damage has been met in the file, `damage` says where.
        """
        self._context.forget()
        return dict(self._context.request("playback", check.given(time=time, step=step, rate=rate)))

    def input(
        self,
        type: str,
        *,
        x: float | None = None,
        y: float | None = None,
        button: Literal["left", "middle", "right"] | None = None,
        delta: float | None = None,
        key: str | None = None,
        modifiers: Sequence[str] | None = None,
        size: Size = None,
        **others: Any,
    ) -> None:
        """Act as a person at the window would. `others` are further keys, such as `value`."""
        args = check.given(type=type, x=x, y=y, button=button, delta=delta, key=key, size=size)
        if "id" in others:
            others["id"] = check.identifier(others["id"])
        self._context.request("input", args | check.given(modifiers=modifiers, **others))

    def on(self, event: str, callback: Callback) -> None:
        """Call `callback(fields)` for each `event`, on a thread that all callbacks share.

        The events are the protocol's, such as `click`, `drag`, `select`, `key` and `seek`.
        """
        self._context.session.events.add(event, callback)
        self._context.subscribe()

    def off(self, event: str, callback: Callback | None = None) -> None:
        """Stop calling `callback`, or every callback, for `event`."""
        self._context.session.events.remove(event, callback)
        self._context.subscribe()

    def wait(self, timeout: float | None = None) -> bool:
        """Wait until the window or the scene is closed. False if `timeout` seconds pass first."""
        return self._context.session.wait(timeout)

    def video(self, path: str | os.PathLike[str], **options: Any) -> Video:
        """A video file to add frames to, as a context manager. Needs the `video` extra."""
        from .video import Video

        return Video(self, path, **options)

    def widget(self, **options: Any) -> Any:
        """A live, interactive view for a notebook. Needs the `jupyter` extra."""
        from .jupyter_widget import Widget

        return Widget(self, self._new_connection, **options)

    def web(self, *, port: int = 0, host: str = "127.0.0.1", url: str | None = None) -> str:
        """Serve this scene as a web page until it is closed, and return the link.

        `url` is the page's public address behind a reverse proxy, and may hold `{port}`. Needs
        the `web` extra.
        """
        from .web_process import WebProcess

        route = self._context.session.route
        address = f"unix:{route.shortcut}" if route.shortcut else route.address
        start = partial(WebProcess, address, route.token, port, host, url)
        return self._context.resources.helper((port, host, url), start).link

    def close(self) -> None:
        """Finish sending, and raise any refusal. A spawned server stops, unless it has a window."""
        self._context.resources.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with suppress(*([Error] if kind else [])):  # The exception in flight matters more.
            self.close()

    def __repr__(self) -> str:
        return f"<Scene at {self.address}{'' if self.connected else ', not connected'}>"

    def _repr_png_(self) -> bytes | None:
        return (
            self.screenshot(format="png", supersample=2, overlay=True) if self.connected else None
        )

    def _change(self, method: str, args: dict[str, Any]) -> dict[str, Any]:
        answer = self._context.send((method, args), wait=True)
        return {} if answer is None else answer

    def _new_connection(self) -> Scene:
        """A scene on a connection of its own to the same server."""
        session = DirectSession(self._context.session.route)
        return Scene(SceneContext(session, None, self._context.read_mesh))
