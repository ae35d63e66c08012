"""Handles for an object, and for some of its rows."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Set
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from .._arguments import data_columns, key_validators, sprite_keywords
from .._arguments import validators as check
from .._arguments.colors import colors_among, integers_of
from .._arguments.mesh_objects import is_mesh
from .._arguments.textures import Texture
from .._protocol.codec import Args, Array, from_data_form, with_arrays
from .scene_context import SceneContext

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from .._protocol.key_table import ColumnKeys, Keys

Loop = Literal["once", "repeat", "pingpong"]
Easing = Literal["linear", "smooth"]


class Sprites:
    """An object on the server. `Scene.create` returns one, and `scene[id]` finds one.

    Indexing gives some of its rows: `stars[:100].update(position=xyz[:100])`.
    """

    __slots__ = ("_context", "_schema", "id")

    def __init__(self, context: SceneContext, id: str) -> None:
        self.id, self._context = id, context
        self._schema = context.schemas.get(id)

    def __repr__(self) -> str:
        return f"<Sprites {self.id!r}>"

    def __len__(self) -> int:
        """How many sprites there are. After an `append` this asks the server."""
        count = self._schema.count
        if count is None:
            count = self._context.count(self.id)
            self._schema.set_shape(count, self._schema.columns)
        return count

    def __getitem__(self, index: int | slice | ArrayLike) -> Rows:
        """Rows by number, slice, list of numbers or mask, as in NumPy."""
        count = self._schema.count
        if type(index) is int and index >= 0 and (count is None or index < count):
            return Rows(self, index, 1)
        if type(index) is int or isinstance(index, np.integer):
            row = int(index)
            if row < 0 or (count is not None and row >= count):
                self._require(lambda: self._has_row(row), IndexError)
                row %= len(self)
            return Rows(self, row, 1)
        if isinstance(index, slice):
            rows = range(self._length_for(index))[index]
            if rows.step == 1:
                return Rows(self, rows.start, len(rows))
            index = np.arange(rows.start, rows.stop, rows.step)
        indices = check.row_numbers(index, self.__len__)
        if indices.size and self._schema.count is not None:
            self._require(lambda: self._has_row(indices.max()), IndexError)
        return Rows(self, indices, len(indices))

    def by_key(self, keys: int | str | ArrayLike | Set[int] | Set[str]) -> Rows:
        """The rows that have one key, or each of several, in the column that `key=` named."""
        column = data_columns.keys(keys)
        return Rows(self, column, len(column), "keys")

    def update(self, position: ArrayLike | None = None, **keys: Unpack[Keys]) -> None:
        """Change columns, style or transform, without waiting. None restores a default.

        A `position` of a new length resizes the object, and needs its other columns too. With
        the key column in `data`, the rows take that order, and each keeps what its key had. The
        arrays are free to change as soon as this returns.
        """
        context, schema = self._context, self._schema
        if context.batching.calls is None:
            plan = schema.plans[(position is None, *keys)]
            if message := plan(schema.packed_id, position, keys):
                return context.session.stream_encoded(message, context.on_error)
        position = self._vertices(position, keys)
        count = partial(self._length_after, keys.get("data"))
        parts = sprite_keywords.for_object(position, keys, count, schema.solid)
        if position is not None and sprite_keywords.is_bare_point(position, parts):
            self._require(self._schema.is_at_most_one)
        self._drop_overridden(parts)
        columns = sprite_keywords.columns_of(parts)
        if parts.get("data", ...) is None:
            dropped = [key for key in schema.columns or () if key.startswith("data.")]
            columns = columns | dict.fromkeys(dropped)
        self._require(lambda: self._schema.takes_whole(columns))
        self._follow_texture(keys, parts)
        self._send_and_cache("update", parts, keys, columns, schema.columns)

    def append(self, position: ArrayLike, **columns: Unpack[ColumnKeys]) -> None:
        """Add sprites, without waiting. Give each column of the object: an array, or one value."""
        points = sprite_keywords.positions(position)
        if self._schema.color_integers and "color" in columns:
            columns["color"] = colors_among(columns["color"], self._schema.color_integers)
        keys = {"position": points, **columns}
        parts = sprite_keywords.for_rows(keys, len(points), "position", self._schema.solid)
        rows = sprite_keywords.columns_of(parts)
        self._require(lambda: self._schema.takes_appended(rows))
        if len(points):
            self._schema.set_shape(None, frozenset(rows))  # Rows may expire or be overwritten.
        self._send("append", parts)

    def animate(
        self,
        duration: float,
        position: ArrayLike | None = None,
        *,
        loop: Loop = "once",
        easing: Easing = "linear",
        **keys: Any,
    ) -> None:
        """Move to new values over `duration` seconds, on the server.

        `keys` are `color`, `opacity`, `size`, `size_px` and `rotation`, each one value or one for
        each sprite, and `transform` with `position`, `rotation` and `scale`. With the key column
        in `data`, the rows take that order: known ones glide, and new ones start at their target.
        Such a call may also have any other column, which is set at once.
        """
        transform = check.checked(keys.pop("transform", {}), key_validators.TRANSFORM, "transform")
        schema, data = self._schema, keys.pop("data", None)
        count = partial(self._length_after, data)
        others = {} if data is None else sprite_keywords.pop_unanimated(keys)
        parts = sprite_keywords.for_targets(position, keys, count, schema.solid)
        if transform:
            parts["transform"] = transform
        if data is None:
            for key, column in parts.get("sprites", {}).items():
                self._require(partial(schema.has_length, key, column))
        else:
            parts["data"] = data_columns.columns(data, count)
            if others:  # Those that are None stay so, and are dropped.
                given = check.given(**others)
                rows = sprite_keywords.for_rows(given, count(), "the key column", schema.solid)
                parts["sprites"] = parts.get("sprites", {}) | others | rows.get("sprites", {})
            schema.set_shape(None, None)
        self._animate(parts, duration, loop, easing)

    def _animate(self, args: Args, duration: float, loop: Loop, easing: Easing) -> None:
        timing = {
            "duration": check.number(duration, "duration"),
            "loop": check.choice(*get_args(Loop))(loop, "loop"),
            "easing": check.choice(*get_args(Easing))(easing, "easing"),
        }
        self._send("animate", timing | args)

    def remove(self) -> None:
        """Remove the object."""
        self._context.send(("remove", {"id": self.id}), wait=True)
        self._context.schemas.removed(self.id)

    def get(self, *, step: int | None = None) -> dict[str, Any]:
        """`{count, sprites, style, transform, data, links, faces}`, with columns as arrays.

        It is the object as it is now, or as it was at a kept `step`.
        """
        args = {"id": self.id} | ({} if step is None else {"step": check.integer(step, "step")})
        state: Args = with_arrays(self._context.request("get", args, in_place=True))
        state["data"] = {name: from_data_form(column) for name, column in state["data"].items()}
        if step is not None:
            return state
        columns = frozenset(sprite_keywords.columns_of(state))
        self._schema.implicit = frozenset(state.get("implicit", ()))
        self._schema.set_shape(state["count"], columns - self._schema.implicit)
        self._schema.solid = sprite_keywords.solid_keys(state["style"], set())
        self._schema.key = state["style"].get("key")
        return state

    def _length_after(self, data: Any) -> int:
        """The rows that it has after a call with this `data`, and no `position`."""
        key = self._schema.key
        sent = None if key is None or data is None else data_columns.columns(data, self.__len__)
        column = sent.get(key) if sent and key else None
        return len(self) if column is None else data_columns.length(column)

    def _length_for(self, rows: slice) -> int:
        """A slice with both its ends is taken at its word, if asking could hold up a long job."""
        session = self._context.session
        has_ends = rows.stop is not None and min(rows.start or 0, rows.stop, rows.step or 0) >= 0
        is_unknown = self._schema.count is None and has_ends and session.avoids_round_trips
        if is_unknown and (self._context.batching.calls or not session.journal_shape(self.id)):
            return int(rows.stop)
        return len(self)

    def _vertices(self, position: Any, keys: Keys) -> Any:
        """The position itself, unless it is a mesh, whose triangles are then added to `keys`."""
        if not is_mesh(position):
            return position
        vertices, triangles = self._context.read_mesh(position)
        given: object = keys.get("faces", {})
        if triangles is not None and isinstance(given, Mapping):
            keys["faces"] = {"triangles": triangles, **given}
        return vertices

    def _create(self, position: Any, keys: Keys) -> None:
        position = self._vertices(position, keys)
        parts = sprite_keywords.for_object(sprite_keywords.positions(position), keys, self.__len__)
        self._follow_texture(keys, parts)
        noted: Keys = {"shape": None, "mesh": None, "key": None, **keys}
        self._send_and_cache("create", parts, noted, sprite_keywords.columns_of(parts), frozenset())
        self._context.schemas.created(self.id)

    def _send(self, method: str, args: Args, wait: bool = False) -> None:
        self._context.send((method, {"id": self.id, **args}), wait)

    def _drop_overridden(self, parts: Args) -> None:
        """One value for all replaces a column, which would otherwise hide it."""
        present = (
            sprite_keywords.ROW_SHAPES if self._schema.columns is None else self._schema.columns
        )
        for key, value in parts.get("style", {}).items():
            for name in (key,) if value is None else (key, sprite_keywords.OTHER_SIZE.get(key)):
                if name in present:
                    parts.setdefault("sprites", {}).setdefault(name, None)

    def _follow_texture(self, keys: Keys, parts: Args) -> None:
        """A sheet with timings plays as it was drawn, unless the call says otherwise."""
        if "texture" not in keys:
            return
        texture, style = keys["texture"], parts["style"]
        if isinstance(texture, Texture) and texture.sequence:
            style.setdefault("sequence", texture.sequence)
            style.setdefault("fps", texture.fps)
            if not texture.loop or self._schema.stopped_by_texture:
                style.setdefault("loop", texture.loop)
            self._schema.stopped_by_texture = not texture.loop
            self._schema.timed_by_texture = True
        elif self._schema.timed_by_texture:
            style.setdefault("sequence", None)
            style.setdefault("fps", None)
            if self._schema.stopped_by_texture:
                style.setdefault("loop", None)
            self._schema.timed_by_texture = self._schema.stopped_by_texture = False

    def _send_and_cache(
        self, method: str, parts: Args, keys: Keys, columns: Args, present: frozenset[str] | None
    ) -> None:
        """Send whole `columns`. Meanwhile nothing is known, for the case of an interrupt."""
        schema = self._schema
        count = schema.count_after(columns)
        if columns:
            schema.set_shape(None, None)
        self._send(method, parts, wait=method == "create")
        if "color" in columns or method == "create":
            schema.color_integers = integers_of(keys.get("color"), columns.get("color"))
        schema.solid = sprite_keywords.solid_keys(keys, schema.solid)
        if "key" in keys:
            schema.key = parts.get("style", {}).get("key")
        if columns and present is not None:
            sent = {key for key, column in columns.items() if column is not None}
            present = present.difference(columns, map(sprite_keywords.OTHER_SIZE.get, sent)) | sent
        if columns:
            schema.set_shape(count, present)

    def _require(self, problem: Callable[[], str], kind: type[Exception] = ValueError) -> None:
        """Raise what `problem` reports, unless another client has since made it untrue."""
        if problem():
            self._refresh()
            if message := problem():
                raise kind(message)

    def _refresh(self) -> None:
        session = self._context.session
        if self._context.batching.calls is not None:
            return
        if session.avoids_round_trips and (shape := session.journal_shape(self.id)):
            self._schema.set_shape(*shape)
            return
        with suppress(ConnectionError):
            self.get()

    def _has_row(self, row: int) -> str:
        count = len(self)
        return "" if -count <= row < count else f"row {row} is not among {count} sprites"


class Rows:
    """Some rows of an object: `sprites[3]`, `sprites[:100]`, `sprites[[1, 5]]`, `sprites[mask]`,
    or `sprites.by_key(keys)`."""

    __slots__ = ("_count", "_selector", "_sprites", "_where")

    def __init__(
        self,
        sprites: Sprites,
        where: int | Array | list[str],
        count: int,
        selector: str = "indices",
    ) -> None:
        self._sprites, self._where, self._count, self._selector = sprites, where, count, selector

    def __len__(self) -> int:
        return self._count

    def update(self, position: ArrayLike | None = None, **columns: Unpack[ColumnKeys]) -> None:
        """Send only these rows, without waiting. One value stands for all of them."""
        sprites, where = self._sprites, self._where
        context, schema = sprites._context, sprites._schema
        if schema.color_integers and "color" in columns:
            columns["color"] = colors_among(columns["color"], schema.color_integers)
        if self._count == 1 and type(where) is int and context.batching.calls is None:
            plan = schema.row_plans[(position is None, *columns)]
            if message := plan(schema.packed_id, position, columns):
                message += where.to_bytes(8, "big")
                return context.session.stream_encoded(message, context.on_error)
        keys = columns if position is None else {"position": position, **columns}
        parts = sprite_keywords.for_rows(keys, self._count, "the selection", sprites._schema.solid)
        if self._count and parts:
            sprites._require(lambda: schema.has_columns(sprite_keywords.columns_of(parts)))
            selector = "offset" if type(where) is int else self._selector
            sprites._send("update", {**parts, selector: where})

    def animate(
        self,
        duration: float,
        position: ArrayLike | None = None,
        *,
        loop: Loop = "once",
        easing: Easing = "linear",
        **keys: Any,
    ) -> None:
        """As `Sprites.animate`, for these rows alone. One value stands for all of them."""
        if "transform" in keys:
            raise TypeError("'transform' belongs to the whole object, not to some of its rows")
        sprites = self._sprites
        position = None if position is None else check.numeric(position, "position")
        if position is not None and position.ndim == 1 and position.size:
            position = np.broadcast_to(position, (self._count, np.size(position)))
        parts = sprite_keywords.for_targets(position, keys, self.__len__, sprites._schema.solid)
        sprite_keywords.fit(parts, self._count, "the selection")
        if self._count:
            sprites._animate(parts | {self._selector: self._listed()}, duration, loop, easing)

    def remove(self) -> None:
        """Remove these rows, without waiting. The rest close up in order."""
        if self._count:
            sprites, schema = self._sprites, self._sprites._schema
            count, rows = schema.count, data_columns.distinct(self._listed())
            schema.set_shape(None, schema.columns)
            sprites._send("remove", {self._selector: rows})
            schema.set_shape(count and count - len(rows), schema.columns)

    def _listed(self) -> Array | list[str]:
        where = self._where
        return np.arange(where, where + self._count) if isinstance(where, int) else where
