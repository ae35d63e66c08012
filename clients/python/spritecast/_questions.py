"""The half of a scene that asks, and changes nothing."""

from __future__ import annotations

import os
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _values as check
from ._channel import Channel
from ._codec import Args, from_typed, to_array
from ._events import with_arrays
from ._sprites import Sprites

Id = Sprites | str | int
Image = NDArray[np.uint8]
Size = Sequence[int] | None

_FORMATS = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg"}


class Questions:
    """Each of these waits for the server, and first raises what it refused of earlier calls."""

    _channel: Channel

    def call(self, method: str, /, **args: Any) -> Any:
        """Make any request of the protocol, and return its result as it came.

        Arrays go as typed maps. Nothing is checked, split or kept for a reconnection.
        """
        if {"id", "prefix", "calls"} & args.keys() or method == "clear":
            self._channel.forget()
        return self._channel.ask(method, args)

    def sync(self, *, frame: bool = False) -> None:
        """Wait until every earlier call is applied (with `frame`, drawn), or raise its refusal."""
        self._channel.confirm("sync", {"frame": True} if frame else {})

    @overload
    def screenshot(
        self,
        *,
        size: Size = ...,
        supersample: int = ...,
        overlay: bool = ...,
        depth: Literal[False] = ...,
        format: Literal["rgba"] = ...,
    ) -> Image: ...

    @overload
    def screenshot(
        self, *, size: Size = ..., supersample: int = ..., overlay: bool = ..., depth: Literal[True]
    ) -> tuple[Image, NDArray[np.float32]]: ...

    @overload
    def screenshot(
        self,
        *,
        size: Size = ...,
        supersample: int = ...,
        overlay: bool = ...,
        format: Literal["png", "jpeg"],
        quality: int | None = ...,
    ) -> bytes: ...

    @overload
    def screenshot(
        self,
        path: str | os.PathLike[str],
        *,
        size: Size = ...,
        supersample: int = ...,
        overlay: bool = ...,
        quality: int | None = ...,
    ) -> None: ...

    def screenshot(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        size: Size = None,
        supersample: int = 1,
        overlay: bool = False,
        depth: bool = False,
        format: str = "rgba",
        quality: int | None = None,
    ) -> Any:
        """The picture after every earlier call, as an `(h, w, 4)` array of `uint8`.

        Args:
            path: Save it as this `.png` or `.jpg` instead.
            size: `(width, height)`, if not the frame's.
            supersample: 2 to 4 smooths edges.
            overlay: Include the HUD and the legend.
            depth: Return `(picture, distances)`, the latter infinite where nothing is opaque.
            format: `"png"` or `"jpeg"` returns that file's bytes.
            quality: Of a JPEG, from 1 to 100.
        """
        if path is not None:
            format = _FORMATS.get(Path(path).suffix.lower(), "")
            if not format:
                raise ValueError(f"a screenshot is saved as .png or .jpg, not as {str(path)!r}")
        if depth and format != "rgba":
            raise ValueError("depth comes with an array, so leave out path and format")
        args = check.given(
            format=format,
            size=None if size is None else check.integers(size, "size"),
            supersample=supersample,
            overlay=overlay,
            depth=depth,
            quality=quality,
        )
        shot = self._channel.ask("screenshot", args, in_place=True)
        if path is not None:
            Path(path).write_bytes(shot["data"])
            return None
        if format != "rgba":
            return bytes(shot["data"])
        image = to_array(shot["data"], "u1", (shot["height"], shot["width"], 4))
        return (image, from_typed(shot["depth"])) if depth else image

    def pick(self, x: float, y: float, *, size: Size = None) -> dict[str, Any] | None:
        """`{id, index, position}` of the top sprite at a pixel of the frame, or one of `size`."""
        args = check.given(x=x, y=y, size=None if size is None else check.integers(size, "size"))
        return with_arrays(self._channel.ask("pick", args))

    def query(
        self,
        *,
        sphere: dict[str, Any] | None = None,
        box: ArrayLike | None = None,
        ray: dict[str, Any] | None = None,
        rect: ArrayLike | None = None,
        id: Id | None = None,
        limit: int | None = None,
    ) -> dict[str, Any]:
        """The sprites that touch one shape: `{hits: [{id, indices}], count, truncated}`.

        `sphere` is `{center, radius}`, `box` is `(min, max)`, `ray` is `{origin, direction}` and
        `rect` is `(x, y, w, h)` in pixels. Each `indices` is an array.
        """
        args = check.given(sphere=sphere, box=box, ray=ray, rect=rect, id=id, limit=limit)
        result: Args = self._channel.ask("query", check.checked(args, _QUERY, "query"))
        for hit in result["hits"]:
            hit["indices"] = np.array(hit["indices"], np.int64)
        return result

    def collide(
        self,
        a: Id,
        b: Id | None = None,
        *,
        shape: Literal["sphere", "rect"] | None = None,
        flip_y: bool | None = None,
        limit: int | None = None,
    ) -> dict[str, Any]:
        """What touches, within `a` or between `a` and `b`: `{pairs, count, truncated}`.

        `pairs` is an `(n, 2)` array of row numbers.
        """
        names = check.checked(check.given(a=a, b=b), dict.fromkeys("ab", check.identifier), "")
        options = check.given(shape=shape, flip_y=flip_y, limit=limit)
        result: Args = self._channel.ask("collide", names | options)
        result["pairs"] = np.fromiter(chain.from_iterable(result["pairs"]), np.int64).reshape(-1, 2)
        return result

    def stats(self) -> dict[str, Any]:
        """The server's counters, and the figures of its last frame."""
        return dict(self._channel.ask("stats", {}))

    def list(self, prefix: str | None = None) -> dict[str, int]:
        """Each object's id and its number of sprites, in creation order."""
        objects = self._channel.ask("list", check.given(prefix=prefix))["objects"]
        return {item["id"]: item["count"] for item in objects}


def _map(**checks: check.Check) -> check.Check:
    return lambda value, key: check.checked(value, checks, key)


_QUERY: dict[str, check.Check] = {
    "sphere": _map(center=check.point, radius=check.number),
    "ray": _map(origin=check.point, direction=check.point),
    "box": check.box,
    "rect": check.vector(4),
    "id": check.identifier,
    "limit": check.integer,
}
