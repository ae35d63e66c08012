"""The read-only methods of a scene: screenshots, picking, spatial queries and statistics."""

from __future__ import annotations

import io
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypedDict, overload

import msgpack
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .._arguments import validators as check
from .._arguments.key_validators import CAMERA
from .._errors import Disconnected, Error, log
from .._extras import require
from .._output.atomic_write import save
from .._protocol.codec import Args, Call, Image, to_array, with_arrays
from .._wire.event_dispatch import as_hit, as_hits
from .export import check_target, exported, save_recording
from .scene_context import SceneContext
from .sprites import Sprites

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.image import AxesImage
    from typing_extensions import Unpack

Id = Sprites | str | int
Floats = NDArray[np.floating[Any]]
Size = Sequence[int] | None
Overlay = bool | Literal["figure", "hud"]

_TYPED = {"typed": True}
_FORMATS = {".png": "png", ".jpg": "jpeg", ".jpeg": "jpeg"}


class ScreenshotOptions(TypedDict, total=False):
    size: Size
    supersample: int
    scale: float | None
    overlay: Overlay
    ticks: bool
    camera: Mapping[str, Any] | None
    look: Mapping[str, Any] | None
    step: int | None


def settings_calls(listed: Args) -> list[Call]:
    """The calls that give a scene its settings, from a `list` with `_viewport`."""
    messages = msgpack.Unpacker(io.BytesIO(listed["_viewport"]["calls"]))
    return [(method, args) for _, method, (args,) in messages]


def view_settings(listed: Args) -> Args:
    """The keys of `view` among those."""
    calls = settings_calls(listed)
    return {k: v for method, args in calls if method == "view" for k, v in args.items()}


def _picture_args(
    size: Size = None,
    scale: float | None = None,
    camera: Mapping[str, Any] | None = None,
    step: int | None = None,
    **others: Any,
) -> Args:
    return check.given(
        step=None if step is None else check.integer(step, "step"),
        size=None if size is None else check.integers(size, "size"),
        scale=None if scale is None else check.number(scale, "scale"),
        camera=None if camera is None else check.checked(camera, CAMERA, "camera"),
        **others,
    )


class QueryMixin:
    """Each of these waits for the server, and first raises what it refused of earlier calls."""

    _context: SceneContext

    def call(self, method: str, /, **args: Any) -> Any:
        """Make any request of the protocol, and return its result as it came.

        Arrays go as typed maps. Nothing is checked or split.
        """
        if {"id", "prefix", "calls"} & args.keys() or method == "clear":
            self._context.forget()
        return self._context.request(method, args)

    def sync(self, *, frame: bool = False) -> None:
        """Wait until every earlier call is applied (with `frame`, drawn), or raise its refusal."""
        try:
            result = self._context.request("sync", {"frame": True} if frame else {})
        except Disconnected as error:
            self._context.session.raise_unless_tolerated(error)
        else:
            if result:
                self._context.session.note_sync(result)

    @overload
    def screenshot(
        self,
        *,
        depth: Literal[False] = ...,
        format: Literal["rgba"] = ...,
        **shot: Unpack[ScreenshotOptions],
    ) -> Image: ...

    @overload
    def screenshot(
        self, *, depth: Literal[True], **shot: Unpack[ScreenshotOptions]
    ) -> tuple[Image, Floats]: ...

    @overload
    def screenshot(
        self, *, field: Id, **shot: Unpack[ScreenshotOptions]
    ) -> tuple[Image, Floats, float]: ...

    @overload
    def screenshot(
        self, *, depth: Literal[True], field: Id, **shot: Unpack[ScreenshotOptions]
    ) -> tuple[Image, Floats, Floats, float]: ...

    @overload
    def screenshot(
        self,
        *,
        format: Literal["png", "jpeg"],
        quality: int | None = ...,
        **shot: Unpack[ScreenshotOptions],
    ) -> bytes: ...

    @overload
    def screenshot(
        self,
        path: str | os.PathLike[str],
        *,
        quality: int | None = ...,
        **shot: Unpack[ScreenshotOptions],
    ) -> None: ...

    def screenshot(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        size: Size = None,
        supersample: int = 1,
        scale: float | None = None,
        overlay: Overlay = False,
        ticks: bool = True,
        camera: Mapping[str, Any] | None = None,
        look: Mapping[str, Any] | None = None,
        step: int | None = None,
        depth: bool = False,
        field: Id | None = None,
        format: str = "rgba",
        quality: int | None = None,
    ) -> Any:
        """The picture after every earlier call, as an `(h, w, 4)` array of `uint8`.

        Args:
            path: Save it as this `.png` or `.jpg` instead.
            size: `(width, height)`, if not the frame's.
            supersample: 2 to 4 smooths edges.
            scale: Multiplies all that is measured in pixels, for the same figure at a larger size.
            overlay: Include the HUD and the legend, or with `"figure"` all but the counters.
            ticks: False leaves out the view's ticks, and their margins.
            camera: Keys as for `camera`, for this picture alone.
            look: `{objects, clip, background}`, for this picture alone, as the page copies it.
            step: Draw the scene as it was at this kept step, through the present camera.
            depth: Return `(picture, distances)`, the latter infinite where nothing is opaque.
            field: Return `(picture, field, pixel_area)` for this object of `blend="density"`.
            format: `"png"` or `"jpeg"` returns that file's bytes.
            quality: Of a JPEG, from 1 to 100.
        """
        if path is not None:
            format = _FORMATS.get(Path(path).suffix.lower(), "")
            if not format:
                raise ValueError(f"a screenshot is saved as .png or .jpg, not as {str(path)!r}")
        if (depth or field is not None) and format != "rgba":
            raise ValueError("depth and field come with an array, so leave out path and format")
        args = _picture_args(
            format=format,
            size=size,
            supersample=supersample,
            scale=scale,
            overlay=overlay,
            ticks=None if ticks else False,
            camera=camera,
            look=look,
            step=step,
            field=None if field is None else check.identifier(field, "field"),
            depth=depth,
            quality=quality,
        )
        shot = self._context.request("screenshot", args, in_place=True)
        if path is not None:
            save(Path(path), shot["data"])
            return None
        if format != "rgba":
            return bytes(shot["data"])
        image = to_array(shot["data"], "u1", (shot["height"], shot["width"], 4))
        more = ["depth"] * bool(depth) + ["field", "pixel_area"] * (field is not None)
        return (image, *(with_arrays(shot[key]) for key in more)) if more else image

    def imshow(
        self, ax: Axes | None = None, legend: Id | None = None, **shot: Unpack[ScreenshotOptions]
    ) -> AxesImage:
        """Draw the picture into a Matplotlib axes, and return a mappable for `fig.colorbar`.

        It fills the axes at the figure's resolution. A 2D view gets its true extent, and the labels
        of `view(ticks=)`. Any other hides the axes' frame.

        Args:
            ax: By default, pyplot's current axes.
            legend: The object whose colours the mappable has: by default the first in
                `view(legend=)`, or else the first that is coloured by numbers or texts. Its
                categories also appear in `ax.legend()`.
            shot: As for `screenshot`.
        """
        require("matplotlib", "images")
        from . import matplotlib_image

        if unknown := shot.keys() - ScreenshotOptions.__annotations__.keys():
            raise TypeError(f"imshow takes no {min(unknown)!r}")
        pyplot = None if ax is not None else require("matplotlib.pyplot", "images")
        axes = pyplot.gca() if pyplot else ax
        assert axes is not None
        view = view_settings(self._context.request("list", {"id": "", "_viewport": [1, 1]}))
        explained = self._legend(legend, view.get("legend") or [])
        args = matplotlib_image.picture_keys(axes, _picture_args(**shot))
        args |= {"format": "rgba", "ticks": False, "_geometry": True}
        taken = self._context.request("screenshot", args, in_place=True)
        picture = to_array(taken["data"], "u1", (taken["height"], taken["width"], 4))
        image = matplotlib_image.draw(
            axes, picture, taken["_geometry"], view.get("ticks") or {}, explained
        )
        listed = self._context.request("list", {"details": True})["objects"]
        has_shapes = any(item["visible"] and item["blend"] != "density" for item in listed)
        if taken["_geometry"]["stretch"] and has_shapes:  # A later layout must not make discs oval.
            axes.set_box_aspect(taken["height"] / taken["width"])
        if pyplot:
            pyplot.sci(image)
        return image

    def save(self, path: str | os.PathLike[str], *, precision: float | None = None) -> None:
        """Write the scene and its kept steps as a `.scast` recording, or as one `.html` file.

        With `precision`, positions are rounded to multiples of it, and the file is smaller.
        """
        check_target(Path(path))
        precision = None if precision is None else check.number(precision, "precision")
        stats = self.stats()
        if stats["steps"] > 1 and not stats["history"]:
            log.warning(
                "spritecast: %s has only the present step, as no past ones are kept; give the "
                "server a history, as in sc.spawn(history='512M')",
                path,
            )
        save_recording(Path(path), exported(self._context, precision))

    def _legend(self, wanted: Id | None, usual: Sequence[str]) -> Args | None:
        def of(**keys: Any) -> Sequence[Args]:
            listed = self._context.request("list", {"_legend": True, "details": True, **keys})
            return [*listed["objects"]]

        if wanted is None:
            items = [item for id in usual for item in of(id=id) if item["_legend"]] or of()
            return next((it["_legend"] for it in items if it["_legend"] and it["visible"]), None)
        if not (items := [*of(id=(id := check.identifier(wanted, "legend")))]):
            raise Error(f"legend: there is no object {id!r}", "not_found")
        if not items[0]["_legend"]:
            raise ValueError(f"legend: no numbers or texts give {id!r} its colours")
        return dict(items[0]["_legend"])

    def pick(
        self, x: float, y: float, *, size: Size = None, step: int | None = None
    ) -> dict[str, Any] | None:
        """`{id, index, position, data}` of the top sprite at a pixel of the frame or of `size`."""
        args = _picture_args(x=x, y=y, size=size, step=step)
        return as_hit(self._context.request("pick", args))

    def query(
        self,
        *,
        sphere: dict[str, Any] | None = None,
        box: ArrayLike | None = None,
        ray: dict[str, Any] | None = None,
        rect: ArrayLike | None = None,
        polygon: ArrayLike | None = None,
        id: Id | None = None,
        limit: int | None = None,
    ) -> dict[str, Any]:
        """The sprites that touch one shape: `{hits: [{id, indices}], count, truncated}`.

        `sphere` is `{center, radius}`, `box` is `(min, max)`, `ray` is `{origin, direction}`,
        `rect` is `(x, y, w, h)` in pixels, and `polygon` is a list of pixels. Each `indices` is
        an array.
        """
        args = check.given(sphere=sphere, box=box, ray=ray, rect=rect, id=id, limit=limit)
        args = check.checked(args, _QUERY, "query") | _TYPED
        if polygon is not None:
            args["polygon"] = np.asarray(polygon, float)
        result: Args = self._context.request("query", args)
        return result | {"hits": as_hits(result["hits"])}

    def collide(
        self,
        a: Id,
        b: Id | None = None,
        *,
        shape: Literal["sphere", "rect", "pixels"] | None = None,
        flip_y: bool | None = None,
        limit: int | None = None,
    ) -> dict[str, Any]:
        """What touches, within `a` or between `a` and `b`: `{pairs, count, truncated}`.

        `pairs` is an `(n, 2)` array of row numbers.
        """
        names = check.checked(check.given(a=a, b=b), dict.fromkeys("ab", check.identifier), "")
        options = check.given(shape=shape, flip_y=flip_y, limit=limit)
        return dict(with_arrays(self._context.request("collide", names | options | _TYPED, True)))

    def series(self, name: str) -> dict[str, NDArray[Any]]:
        """The samples that are kept of one of `step`'s values, as `{steps, values}`."""
        found = self._context.request("series", {"name": check.identifier(name, "name")})
        return dict(with_arrays(found))

    def stats(self) -> dict[str, Any]:
        """The server's counters, and the figures of its last frame."""
        return dict(self._context.request("stats", {}))

    def list(self, prefix: str | None = None) -> dict[str, int]:
        """Each object's id and its number of sprites, in creation order."""
        objects = self._context.request("list", check.given(prefix=prefix))["objects"]
        return {item["id"]: item["count"] for item in objects}


_QUERY: dict[str, check.Check] = {
    "sphere": check.mapping(center=check.point, radius=check.number),
    "ray": check.mapping(origin=check.point, direction=check.point),
    "box": check.box,
    "rect": check.vector(4),
    "id": check.identifier,
    "limit": check.integer,
}
