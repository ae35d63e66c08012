"""The `look` of `screenshot` (7.3), and the `polygon` of `query` (7.5)."""

from ..steps import call, case
from .common import row, shot, with_data

_PIXEL = {"size": [1, 1], "camera": {"rect": [-1, -1, 2, 2]}}
_WHITE, _BLACK = ({"data": bytes([level] * 3 + [255])} for level in (255, 0))


def _look(**changes: object) -> dict[str, object]:
    return {"objects": [{"id": "a", **changes}]}


CASES = [
    case(
        "7.3",
        "a look changes one picture",
        with_data(row(0), heat=[5]),
        shot(**_PIXEL, look=_look(color_by="heat", colormap="gray", range=[5, 6])).gives(_BLACK),
        shot(**_PIXEL, look=_look(where={"heat": {"min": 6}})).gives(_BLACK),
        shot(**_PIXEL, look=_look(visible=False) | {"background": [1, 1, 1]}).gives(_WHITE),
        shot(**_PIXEL, look={"clip": [[1, 0, 0, -1]]}).gives(_BLACK),
        shot(**_PIXEL).gives(_WHITE),
        shot(look=_look(color_by="mass")).invalid("mass"),
        shot(look={"objects": [{"id": "b"}]}).fails("not_found", "b"),
    ),
    case(
        "7.5",
        "a polygon finds what touches it, and not all that its bounds hold",
        with_data([[10, 10], [50, 40], [33, 27]]),
        call("query", polygon=[[0, 0], [60, 0], [0, 50]]).gives({"hits": [{"indices": [0, 2]}]}),
        call("query", polygon=[[0, 0], [60, 0]]).invalid("polygon"),
    ),
]
