"""For `reconnect=True`: this client's part of the scene, kept as state and not as history."""

from collections.abc import Iterator
from contextlib import suppress
from time import monotonic

import numpy as np

from ._codec import Args, Array, Call, detached
from ._keys import OTHER_SIZE
from ._split import split

_PARTS = ("sprites", "style", "transform")


def _merge(state: Args, changes: Args) -> None:
    for key, value in changes.items():
        state.pop(key, None)
        if value is not None:
            state.pop(OTHER_SIZE.get(key, key), None)
            state[key] = value


def _widened(column: Array, like: Array, name: str) -> Array:
    """`column` in a form that can hold the rows of `like`."""
    if name == "color" and column.dtype == np.uint8 and like.dtype != np.uint8:
        column = column / np.float32(255)
    if like.ndim == 2 and column.shape[1:] < like.shape[1:]:
        if column.ndim == 1:
            column = np.column_stack([column, column])
        else:
            opaque = 255 if column.dtype == np.uint8 else 1
            column = np.pad(column, [(0, 0), (0, 1)], constant_values=opaque * (name == "color"))
    return column.astype(np.result_type(column, like), copy=False)


class _Object:
    """Columns have room to spare after `count` rows, so that appending is cheap."""

    def __init__(self, args: Args, now: float) -> None:
        self.columns: dict[str, Array] = {}
        self.style: Args = {}
        self.transform: Args = {}
        self.loops: dict[tuple[str, str], Args] = {}
        self.births = np.empty(0)
        self.count = self.oldest = 0
        self.update(args, now)

    def update(self, args: Args, now: float) -> None:
        columns = args.get("sprites", {})
        if "indices" in args or "offset" in args:
            for name, rows in columns.items():
                start = args.get("offset", 0)
                self._write(name, args.get("indices", slice(start, start + len(rows))), rows)
        else:
            position = columns.get("position")
            if position is not None and len(position) != self.count:
                self.columns, self.count, self.oldest = {}, len(position), 0
                self.births = np.concatenate([self.births, np.full(self.count, now)])[: self.count]
            _merge(self.columns, detached(columns))
        _merge(self.style, args.get("style", {}))
        _merge(self.transform, args.get("transform", {}))
        if self.loops:
            for part in _PARTS:
                for key in args.get(part, ()):
                    self.loops.pop((part, key), None)

    def animate(self, args: Args, now: float) -> None:
        if args.get("loop", "once") == "once":
            self.update(args, now)
            return
        timing = {key: value for key, value in args.items() if key not in _PARTS}
        for part in _PARTS:
            for key, value in args.get(part, {}).items():
                self.loops[part, key] = {**timing, part: {key: detached(value)}}

    def append(self, args: Args, now: float) -> None:
        rows, capacity = args["sprites"], self.style.get("capacity")
        lifetime = self.columns.get("lifetime", self.style.get("lifetime"))
        if lifetime is not None and not capacity:
            limit = lifetime[: self.count] if np.ndim(lifetime) else lifetime
            self.keep(now - self.births[: self.count] <= limit)
        if not self.count:
            self.columns = {name: column[:0] for name, column in rows.items()}
        added = len(rows["position"])
        grown = min(added, max(capacity - self.count, 0)) if capacity else added
        where = np.arange(self.count, self.count + added)
        self.count += grown
        if grown < added:
            where[grown:] = (self.oldest + np.arange(added - grown)) % self.count
            self.oldest = (self.oldest + added - grown) % self.count
        self.births = self._with_room(self.births)
        self.births[where] = now
        for name, column in rows.items():
            self.columns[name] = self._with_room(self.columns[name])
            self._write(name, where, column)

    def keep(self, mask: Array) -> None:
        if not mask.all():
            self.columns = {k: v[: self.count][mask] for k, v in self.columns.items()}
            self.births = self.births[: self.count][mask]
            self.count, self.oldest = len(self.births), int(mask[: self.oldest].sum())

    def _with_room(self, column: Array) -> Array:
        if len(column) >= self.count:
            return column
        return np.resize(column, (self.count * 3 // 2, *column.shape[1:]))

    def _write(self, name: str, where: slice | Array, rows: Array) -> None:
        column = self.columns[name] = _widened(self.columns[name], rows, name)
        column[: self.count][where] = _widened(rows, column, name)


class Journal:
    def __init__(self) -> None:
        self._objects: dict[str, _Object] = {}
        self._textures: dict[str, Args] = {}
        self._settings: dict[str, Args] = {"view": {}, "camera": {}}
        self._time, self._rate, self._since = 0.0, 1.0, monotonic()
        self._clock_is_ours = False
        self._on_server: set[str] = set()  # In case it is the same server that comes back.

    def record(self, method: str, args: Args, delivered: bool) -> None:
        # A streamed call that does not fit is one that the server refuses too, and reports.
        with suppress(LookupError, ValueError):
            self._apply(method, args)
        if not delivered:
            return
        if method == "create":
            self._on_server.add(args["id"])
        elif method == "clear" or "prefix" in args:
            self._on_server &= self._objects.keys()
        elif method == "remove" and args.keys() == {"id"}:
            self._on_server.discard(args["id"])

    def replay(self, room: int) -> Iterator[Call]:
        """The calls that bring a server to the recorded state."""
        for name in self._on_server - self._objects.keys():
            yield "remove", {"id": name}
        self._on_server = set(self._objects)
        if self._clock_is_ours:
            yield "clock", {"time": self._now(), "rate": self._rate}
        for texture in self._textures.values():
            yield "texture", texture
        for name, item in self._objects.items():
            columns = {key: column[: item.count] for key, column in item.columns.items()}
            sprites = columns or {"position": np.empty((0, 3))}
            args = {"sprites": sprites, "style": item.style, "transform": item.transform}
            yield from split("create", {"id": name, **args}, room)
            for loop in item.loops.values():
                yield "animate", loop
        yield from ((method, args) for method, args in self._settings.items() if args)

    def _now(self) -> float:
        return self._time + self._rate * (monotonic() - self._since)

    def _apply(self, method: str, args: Args) -> None:
        match method:
            case "create":
                self._objects.pop(args["id"], None)
                self._objects[args["id"]] = _Object(args, self._now())
            case "update" | "append" | "animate":
                getattr(self._objects[args["id"]], method)(args, self._now())
            case "remove":
                self._remove(args)
            case "clear":
                self._objects.clear()
                self._textures.clear()
            case "texture":
                self._textures[args["id"]] = detached(args)
            case "view":
                _merge(self._settings["view"], args)
            case "camera" if args:
                camera = self._settings["camera"]
                if {"rect", "fit"} & (args.keys() | camera.keys()):
                    camera.clear()
                _merge(camera, args)
            case "clock" if args:
                self._time, self._since = args.get("time", self._now()), monotonic()
                self._rate, self._clock_is_ours = args.get("rate", self._rate), True

    def _remove(self, args: Args) -> None:
        if "texture" in args:
            del self._textures[args["texture"]]
        elif "prefix" in args:
            for name in [name for name in self._objects if name.startswith(args["prefix"])]:
                del self._objects[name]
        elif "indices" in args:
            item = self._objects[args["id"]]
            mask = np.ones(item.count, bool)
            mask[args["indices"]] = False
            item.keep(mask)
        else:
            del self._objects[args["id"]]
