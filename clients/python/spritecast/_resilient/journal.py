"""This client's part of the scene, kept as state and not as history.

`reconnect` sends it to a new server, and `drop` sends it in place of calls that have piled up.
"""

from collections import defaultdict
from collections.abc import Iterator
from time import monotonic

from .._protocol.codec import Args, Call
from .journal_object import JournalObject
from .prefix_map import PrefixMap


def subject(call: Call) -> str | None:
    """The object that a call makes, edits or removes."""
    method, args = call
    return args.get("id") if method in ("create", "update", "append", "animate", "remove") else None


class Journal:
    """One thread uses it. It keeps the arrays that it is given, and changes none."""

    def __init__(self) -> None:
        self._objects = PrefixMap[JournalObject]()
        self._unconfirmed_creates: dict[str, tuple[object, JournalObject | None]] = {}
        self.textures: dict[str, Args] = {}
        self._settings: dict[str, Args] = {"view": {}, "camera": {}}
        self._last_camera_args: Args | None = None
        self._time, self._rate, self._since = 0.0, 1.0, monotonic()
        self._clock_is_ours = False

    def __contains__(self, name: str) -> bool:
        return name in self._objects

    def shape(self, name: str) -> tuple[int, frozenset[str]] | None:
        return self._objects[name].shape if name in self._objects else None

    def record(self, call: Call) -> bool:
        """False for a call that the server refuses too, or that is for another client's object."""
        try:
            self._apply(*call)
        except (LookupError, ValueError):
            return False
        return True

    def begin_unconfirmed(self, name: str, trial: object) -> None:
        """The `create` that is recorded next may yet be refused, so keep what it replaces."""
        _, before = self._unconfirmed_creates.get(name) or (None, self._objects.get(name))
        self._unconfirmed_creates[name] = trial, before

    def end_unconfirmed(self, name: str, trial: object, was_refused: bool, was_sent: bool) -> None:
        latest, before = self._unconfirmed_creates.get(name, (None, None))
        if latest is trial:
            del self._unconfirmed_creates[name]
            if was_refused and name in self._objects:
                del self._objects[name]
                if before:
                    self._objects[name] = before
        elif latest and was_sent and not was_refused:
            self._unconfirmed_creates[name] = latest, None

    def record_camera_reply(self, args: Args, whole: Args) -> None:
        """The keys that a call left out came from the scene as it was, so its answer is kept."""
        if args is self._last_camera_args:
            self._settings["camera"] = whole | {key: args[key] for key in args.keys() & {"aspect"}}

    def restore_object_calls(self, name: str, missed: list[Call]) -> list[Call]:
        return self._objects[name].restore_calls(missed, self._now())

    def restore_calls(self, missed: list[Call] | None) -> Iterator[list[Call]]:
        """Groups of calls that set all that the `missed` calls did, or with None, everything."""
        by_object: defaultdict[str, list[Call]] = defaultdict(list)
        others: defaultdict[str, list[Args]] = defaultdict(list)
        for call in missed or ():
            if (name := subject(call)) is None:
                others[call[0]].append(call[1])
            else:
                by_object[name].append(call)
        everything = missed is None
        if self._clock_is_ours and (everything or others["clock"]):
            yield [("clock", {"time": self._now(), "rate": self._rate})]
        uploaded = {args["id"] for args in others["texture"]}
        for name, texture in self.textures.items():
            if everything or name in uploaded:
                yield [("texture", texture)]
        for name, item in sorted(self._objects.items(), key=lambda pair: pair[1].serial):
            if everything or name in by_object:
                yield item.restore_calls(None if everything else by_object[name], self._now())
        for method, state in self._settings.items():
            if everything or others[method]:
                yield from self._split_references(method, dict(state))

    def _split_references(self, method: str, args: Args) -> Iterator[list[Call]]:
        """Keys that name an object go alone, so that its absence costs only them."""
        named: Args = {key: args.pop(key) for key in ("legend", "follow") if key in args}
        yield from ([(method, keys)] for keys in (args, named) if keys)

    def _now(self) -> float:
        return self._time + self._rate * (monotonic() - self._since)

    def _apply(self, method: str, args: Args) -> None:
        match method:
            case "create":
                self._objects[args["id"]] = JournalObject(args, self._now())
            case "update" | "append" | "animate":
                getattr(self._objects[args["id"]], method)(args, self._now())
            case "remove":
                self._remove(args)
            case "clear":
                self._objects.take("")
                self.textures.clear()
            case "texture":
                self.textures[args["id"]] = args
            case "view":
                self._set("view", args)
            case "camera" if args.keys() - {"fit"} or args.get("fit"):
                self._record_camera(args)
            case "clock" if args:
                self._time, self._since = args.get("time", self._now()), monotonic()
                self._rate, self._clock_is_ours = args.get("rate", self._rate), True

    def _record_camera(self, args: Args) -> None:
        camera = self._settings["camera"]
        moves = args.keys() - {"follow", "flip_y"}
        if moves and any(key in moves or camera.get(key) is not None for key in ("rect", "fit")):
            for key in camera.keys() - {"follow"}:
                del camera[key]
        self._set("camera", args)
        self._last_camera_args = args

    def _set(self, method: str, args: Args) -> None:
        """A None is kept, as the server may have missed it."""
        state = self._settings[method]
        self._settings[method] = {key: state[key] for key in state if key not in args} | args

    def _remove(self, args: Args) -> None:
        if "texture" in args:
            del self.textures[args["texture"]]
        elif "prefix" in args:
            self._objects.take(args["prefix"])
        elif "indices" in args:
            self._objects[args["id"]].remove(args, self._now())
        elif "id" in args:
            del self._objects[args["id"]]
