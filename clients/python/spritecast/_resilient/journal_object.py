"""One object in the journal, and the calls that bring a server's copy of it up to date."""

import itertools
from collections.abc import Iterable

import numpy as np

from .._arguments.data_columns import length
from .._arguments.sprite_keywords import OTHER_SIZE, columns_of
from .._protocol.codec import Args, Array, Call
from .row_store import RowStore, require

_MOVING = ("sprites", "style", "transform")
# These name something else, which may be missing. Sent apart, a refusal costs only that key.
_REFERENCES = ("texture", "color_by", "where")
_serials = itertools.count()


def _set_keys(state: Args, changes: Args) -> None:
    for key, value in changes.items():
        state.pop(key, None)
        if value is not None:
            state.pop(OTHER_SIZE.get(key, key), None)
            state[key] = value


def _as_parts(columns: Args) -> Args:
    """The reverse of `columns_of`."""
    parts: Args = {}
    for key, column in columns.items():
        part, _, name = key.partition(".")
        parts.setdefault(part if name else "sprites", {})[name or key] = column
    return parts


class JournalObject:
    def __init__(self, args: Args, now: float) -> None:
        self._name, self.serial = args["id"], next(_serials)
        self._rows = RowStore()
        self._keys: dict[str, Args] = {"style": {}, "transform": {}, "links": {}}
        self._moves: dict[tuple[str, str], Args] = {}  # The `animate` that last set each key.
        self.update(args, now)

    @property
    def shape(self) -> tuple[int, frozenset[str]]:
        return self._rows.count, frozenset(self._rows.columns)

    def update(self, args: Args, now: float) -> None:
        rows, columns = self._rows, columns_of(args)
        pairs = (args.get("links") or {}).get("pairs")
        if isinstance(pairs, np.ndarray):
            pairs = self._checked(pairs, args)
        if args.get("data", ...) is None:
            columns = columns | dict.fromkeys(k for k in rows.columns if k.startswith("data."))
        self._check_names(args, columns)
        if "indices" in args or "offset" in args:
            rows.write(args["indices" if "indices" in args else "offset"], columns)
        elif columns:
            rows.replace(columns, now)
        if args.get("links", ...) is None:
            self._keys["links"] = {}
            rows.link(None)
        elif "pairs" in args.get("links", ()):
            rows.link(pairs if isinstance(pairs, np.ndarray) else None)
        for part, state in self._keys.items():
            _set_keys(state, args.get(part) or {})
        if isinstance(pairs, np.ndarray):
            del self._keys["links"]["pairs"]
        if self._moves:
            for part in _MOVING:
                for key in args.get(part, ()):
                    self._moves.pop((part, key), None)
                    self._moves.pop((part, OTHER_SIZE.get(key, key)), None)

    def animate(self, args: Args, now: float) -> None:
        if args.get("loop", "once") == "once":
            self.update(args, now)
        for part in _MOVING:
            self._moves |= {(part, key): args for key in args.get(part, ())}

    def append(self, args: Args, now: float) -> None:
        style = self._keys["style"]
        self._rows.append(columns_of(args), now, style.get("capacity"), style.get("lifetime"))
        self._moves.pop(("sprites", "position"), None)

    def remove(self, args: Args, now: float) -> None:
        self._rows.remove(args["indices"])
        self._moves.pop(("sprites", "position"), None)

    def restore_calls(self, missed: list[Call] | None, now: float) -> list[Call]:
        """Calls with the effect of the `missed` ones, or with None, that make the whole object."""
        is_new = missed is None or any(method == "create" for method, _ in missed)
        unsent = {id(args) for _, args in missed or ()}
        moves = {
            key: args
            for key, args in self._moves.items()
            if id(args) in unsent or (is_new and args.get("loop", "once") != "once")
        }
        calls = self._whole(now) if is_new else self._changes(missed or [], set(moves), now)
        for args in {id(args): args for args in moves.values()}.values():
            again = {key: value for key, value in args.items() if key not in _MOVING}
            for part, key in (place for place, move in moves.items() if move is args):
                again.setdefault(part, {})[key] = args[part][key]
            calls.append(("animate", again))
        for _, args in calls:
            args["id"] = self._name
        self._moves |= {
            (part, key): args
            for method, args in calls
            if method == "animate"
            for part in _MOVING
            for key in args.get(part, ())
        }
        return calls

    def _count_after(self, args: Args) -> int:
        position = args.get("sprites", {}).get("position")
        is_whole = position is not None and not {"offset", "indices"} & args.keys()
        return length(position) if is_whole else self._rows.count

    def _check_names(self, args: Args, columns: Args) -> None:
        """`color_by` and `where` name columns that exist, unless there are no rows."""
        style = self._keys["style"] | args.get("style", {})
        for name in filter(None, (style.get("color_by"), *(style.get("where") or ()))):
            key = f"data.{name}"
            exists = columns.get(key, self._rows.columns.get(key)) is not None
            require(exists or not self._count_after(args))

    def _checked(self, pairs: Array, args: Args) -> Array:
        count = self._count_after(args)
        require(not pairs.size or 0 <= pairs.min() <= pairs.max() < count)
        return pairs if pairs.dtype.kind in "iu" else pairs.astype(np.int64)

    def _columns(self) -> Args:
        return _as_parts({"position": np.empty((0, 3))} | self._rows.to_send())

    def _whole(self, now: float) -> list[Call]:
        style = self._keys["style"]
        plain = {key: value for key, value in style.items() if key not in _REFERENCES}
        args = {**self._columns(), "style": plain, "transform": dict(self._keys["transform"])}
        calls: list[Call] = [("create", args), *self._ages(now)]
        calls += [("update", {"style": {key: style[key]}}) for key in _REFERENCES if key in style]
        return [*calls, ("update", {"links": links})] if (links := self._links()) else calls

    def _ages(self, now: float) -> list[Call]:
        again = self._rows.restart_ages(self._keys["style"].get("capacity"), now)
        return [("append", _as_parts(self._rows.to_send(first=again)))] if again else []

    def _links(self) -> Args:
        pairs = self._rows.links()
        return self._keys["links"] | ({} if pairs is None else {"pairs": pairs})

    def _changes(self, missed: list[Call], moving: set[tuple[str, str]], now: float) -> list[Call]:
        def touched(part: str) -> set[str]:
            keys = {key for _, args in missed for key in args.get(part) or ()}
            return {key for key in keys if (part, key) not in moving}

        args: Args = {}
        for part, state in self._keys.items():
            if part != "links" and (keys := _present(touched(part), state)):
                args[part] = keys
        names = touched("sprites") | {f"data.{name}" for name in touched("data")}
        reshaped = self._reshapes(missed)
        calls: list[Call] = [("update", args)]
        if reshaped:
            calls.insert(0, ("update", {"sprites": {"position": np.empty((0, 3))}, "data": None}))
            gone = {name for name in names if name not in self._rows.columns}
            args |= _as_parts(dict.fromkeys(gone) | columns_of(self._columns()))
            calls += self._ages(now)
        else:
            args |= _as_parts(_present(names, self._rows.to_send(names)))
        if any("links" in sent for _, sent in missed):
            calls.append(("update", {"links": None}))
        if (reshaped or calls[-1][1] is not args) and (links := self._links()):
            calls.append(("update", {"links": links}))
        return calls

    def _reshapes(self, missed: list[Call]) -> bool:
        """Whether rows came or went, in a way that sending some whole columns would not repeat."""
        lengths = [
            length(args["sprites"]["position"])
            for _, args in missed
            if "position" in args.get("sprites", ()) and not {"offset", "indices"} & args.keys()
        ]
        has_order = self._rows.pairs is not None or "capacity" in self._keys["style"]
        return (
            any(m in ("append", "remove") or a.get("data", ...) is None for m, a in missed)
            or 0 in lengths
            or (has_order and len(set(lengths)) > 1)
        )


def _present(keys: Iterable[str], state: Args) -> Args:
    """These keys as they are now: None for an unset one, unless the other size says as much."""
    keys = set(keys)
    keys |= {OTHER_SIZE[key] for key in keys & OTHER_SIZE.keys()}
    others = {OTHER_SIZE.get(key) for key in keys if key in state}
    return {key: state.get(key) for key in keys - others}
