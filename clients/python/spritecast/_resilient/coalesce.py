"""For `drop=True`: coalesces many queued calls into a few that give the same scene."""

from collections import Counter
from collections.abc import Collection, Hashable
from contextlib import suppress

from .._arguments.data_columns import length
from .._arguments.sprite_keywords import columns_of
from .._errors import log
from .._protocol.codec import Call, PackedCall
from .._wire.event_dispatch import EventDispatcher
from .journal import Journal, subject
from .journal_object import JournalObject
from .remote_state import RemoteState

_STANDING = ("subscribe", "control", "timeline")
_MOST_STEPS, _MOST_REMOVALS = 1024, 4096
_MOST_FOREIGN, _MOST_FOREIGN_BYTES = 16_384, 16 << 20


def signature(call: Call, loosely: bool = False) -> Hashable:
    """Equal for two calls if the second sets all that the first did. None if there is no such.

    Taken `loosely`, whole columns may differ in length, and indices are read to be compared.
    """
    method, args = call
    if method not in ("update", "animate") or ("indices" in args and not loosely):
        return None
    where = hash(args["indices"].tobytes()) if "indices" in args else args.get("offset")
    keys = frozenset(
        (part, key, value is None)
        for part, values in args.items()
        if values is None or isinstance(values, dict)
        for key, value in (values or {None: None}).items()
    )
    column = next((column for column in columns_of(args).values() if column is not None), None)
    rows = None if column is None or (loosely and where is None) else length(column)
    return method, args["id"], keys, where, rows


def coalesce(
    missed: list[PackedCall], journal: Journal, remote_state: RemoteState, events: EventDispatcher
) -> list[Call]:
    """`remote_state` is as of the calls before the `missed` ones."""
    calls: list[Call] = [(call.method, call.args) for call in missed]
    cleared = max((n for n, call in enumerate(calls) if call[0] == "clear"), default=-1)
    made = {args["id"] for method, args in calls if method == "create"}

    def is_foreign(call: PackedCall) -> bool:
        name = subject((call.method, call.args))
        if name is None:
            return "prefix" in call.args
        return name not in journal and name not in made and name not in remote_state.objects

    result: list[Call] = [("clear", {})]
    if cleared < 0:
        result = [("remove", {"id": name}) for name in remote_state.objects if name not in journal]
    result += _coalesce_foreign([call for call in missed[cleared + 1 :] if is_foreign(call)])
    steps = [call for call in calls if call[0] == "step"][-_MOST_STEPS:]
    result += steps[:-1]
    fallbacks = _fallbacks(missed[cleared + 1 :])
    for group in journal.restore_calls(calls):
        result += fallbacks.pop(subject(group[0]), []) + group
    textures = _removed("texture", calls[cleared + 1 :], journal.textures)
    result += [("remove", {"texture": name}) for name in textures]
    controls = _removed("control", calls, events.controls)
    result += [("remove", {"control": name}) for name in controls]
    changed = {(method, args.get("id")) for method, args in calls if method in _STANDING}
    result += [call for call in events.restore_calls() if (call[0], call[1].get("id")) in changed]
    return result + steps[-1:]


def _fallbacks(missed: list[PackedCall]) -> dict[str | None, list[Call]]:
    """Each object's first `create`, if the server may have room for that but not for its last."""
    firsts: dict[str, PackedCall] = {}
    lasts: dict[str, PackedCall] = {}
    for call in missed:
        if call.method == "create":
            firsts.setdefault(call.args["id"], call)
            lasts[call.args["id"]] = call
    fallbacks: dict[str | None, list[Call]] = {}
    for name, first in firsts.items():
        if lasts[name].size > 2 * first.size:
            with suppress(LookupError, ValueError):  # The server would refuse it too.
                # The calls that follow it name textures, which may have gone since.
                fallbacks[name] = JournalObject(first.args, 0).restore_calls(None, 0)[:1]
    return fallbacks


def _removed(kind: str, calls: list[Call], present: Collection[str]) -> list[str]:
    """The earliest are those that the server has. Later ones came and went among these calls."""
    names = dict.fromkeys(
        args[kind] for method, args in calls if method == "remove" and kind in args
    )
    return [name for name in names if name not in present][:_MOST_REMOVALS]


def _coalesce_foreign(calls: list[PackedCall]) -> list[Call]:
    """Edits of other clients' objects, whose state is not known here.

    Of like edits, two are kept: one in between may need the length that the first gave.
    """
    seen: Counter[Hashable] = Counter()
    eras: Counter[str | None] = Counter()
    kept: list[Call] = []
    size, largest = 0, max((call.size for call in calls), default=0)
    for packed in reversed(calls):
        call = packed.method, packed.args
        if packed.method in ("append", "remove") and subject(call):
            eras[subject(call)] += 1
        like = (call[1]["prefix"],) if "prefix" in call[1] else signature(call, loosely=True)
        key = like, eras.get(subject(call), 0)
        seen[key] += 1
        if like and seen[key] > 2:
            continue
        if len(kept) > _MOST_FOREIGN or size > _MOST_FOREIGN_BYTES + 4 * largest:
            log.warning("spritecast: the viewer is far behind; edits to others' objects are lost")
            break
        kept.append(call)
        size += packed.size
    return kept[::-1]
