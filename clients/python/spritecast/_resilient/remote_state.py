"""The ids that this client may have on the server, so that a lost removal can be sent again."""

from collections.abc import Container

from .._protocol.codec import Call
from .._wire.event_dispatch import EventDispatcher
from .journal import Journal
from .prefix_map import PrefixMap

Resource = tuple[str, str]  # The key of `remove` that names its kind, and its id.

_KINDS = {"create": "id", "texture": "texture", "control": "control"}


class RemoteState:
    def __init__(self) -> None:
        self._ids = {kind: PrefixMap[None]() for kind in _KINDS.values()}
        self.objects = self._ids["id"]

    def note_made(self, call: Call) -> None:
        method, args = call
        if method in _KINDS:
            self._ids[_KINDS[method]][args["id"]] = None

    def note_removed(self, call: Call) -> list[Resource]:
        method, args = call
        if method == "clear":
            return [(kind, id) for kind in ("id", "texture") for id in self._ids[kind].take("")]
        if method != "remove" or "indices" in args:
            return []
        ((kind, id),) = args.items()
        if kind == "prefix":
            return [("id", id) for id in self.objects.take(id)]
        if id not in self._ids[kind]:
            return []
        del self._ids[kind][id]
        return [(kind, id)]

    def undo_removals(self, removed: list[Resource]) -> None:
        for kind, id in removed:
            self._ids[kind][id] = None

    def missed_removals(
        self, journal: Journal, events: EventDispatcher
    ) -> tuple[list[Call], list[Call]]:
        """Removals for before the objects are restored, and for after, when textures are free."""
        first = self._removals_except("id", journal) + self._removals_except(
            "control", events.controls
        )
        return first, self._removals_except("texture", journal.textures)

    def _removals_except(self, kind: str, kept: Journal | Container[str]) -> list[Call]:
        return [("remove", {kind: id}) for id in list(self._ids[kind]) if id not in kept]
