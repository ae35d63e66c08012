"""Gives a text the same colour on every MPI rank, whichever texts each rank has."""

from collections import defaultdict
from contextlib import ExitStack
from typing import Any

from .._errors import Error
from .compositing import View

_PROBE = "_spritecast/palette"


def joined_names(facts: set[tuple[Any, ...]]) -> dict[str, list[str]]:
    """For each object whose ranks have different texts, the names that one server would have."""
    lists = defaultdict(list)
    for id, _, *names in facts:
        lists[id].append(names)
    return {id: _join(id, lists[id]) for id in sorted(lists) if len(lists[id]) > 1}


def _join(id: str, lists: list[list[str]]) -> list[str]:
    if all(lists):  # A server does not list very many.
        longest = max(lists, key=len)
        if all(names == longest[: len(names)] for names in lists):
            return longest
        if all(names == sorted(names) for names in lists):
            return sorted({name for names in lists for name in names})
    raise _unknown_order(id)


def _unknown_order(id: str) -> Error:
    return Error(
        f"the ranks differ in the texts that colour {id!r}, which have no one order or are too "
        "many: give its column the same categories on all",
        "unsupported",
    )


def color_alike(view: View, names: dict[str, list[str]], undo: ExitStack) -> None:
    for item in view.objects:
        id, own = item["id"], item.get("_categories")
        if own and id in names:
            if own["maps_numbers"]:  # Those would take the categories' new colours.
                raise Error(
                    f"the ranks differ in the texts that colour {id!r}, whose colour map its "
                    "links, faces or texture use too: give its column the same categories on all",
                    "unsupported",
                )
            colors = _palette(view, names[id], own["colormap"])
            if not colors:
                raise _unknown_order(id)
            # The empty text is missing, and takes no colour of the list.
            listed = [colors[name] for name in own["names"] if name] or [colors[""]]
            colormap = {"colors": listed, "bad": colors.get("")}
            view.scene.call("update", id=id, style={"colormap": colormap})
            undo.callback(view.scene.call, "update", id=id, style={"colormap": own["colormap"]})


def _palette(view: View, names: list[str], colormap: Any) -> dict[str, Any]:
    """The server's own rule gives the colours, to an object that has these names."""
    view.scene.call(
        "create",
        id=_PROBE,
        sprites={"position": [[float("nan")] * 2]},
        data={"name": {"codes": [0], "names": names}},
        style={"color_by": "name", "colormap": colormap},
    )
    try:
        texts = view.scene.call("list", prefix=_PROBE, details=True)["objects"][0]["_categories"]
    finally:
        view.scene.call("remove", id=_PROBE)
    return dict(zip(texts["names"], texts["colors"], strict=True))
