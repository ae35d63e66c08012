"""Limits: section 9, and the one before a token (1.7)."""

import numpy as np

from ..codec import Raw, encode, tagged
from ..matchers import error
from ..steps import Client, Fatal, Serve, call, case
from .calls import create, png, shot, square, typed
from .checks import lists
from .constants import TOKEN

_TOO_MUCH = error("limit_exceeded")
_VIEW = b"\x94\x00\x01" + encode("view") + b"\x91\x81" + encode("title")  # Three levels, so far.
_MEBIBYTE = 1 << 20


def _zeros(*shape: int, dtype: str = "u1") -> dict[str, object]:
    return typed(dtype, np.zeros(shape))


CASES = [
    *(
        case("9.1", f"the header of {name} is enough", square(), Fatal(_VIEW + header, _TOO_MUCH))
        for name, header in (
            ("a 4 GiB bin", tagged(0xC6, "I", 2**32 - 1)),
            ("a 4 GiB str", tagged(0xDB, "I", 2**32 - 1)),
            ("an array of too many values", tagged(0xDD, "I", 2**24 + 1)),
            ("a map of too many values", tagged(0xDF, "I", 2**23 + 1)),
            ("arrays that add up to too many", tagged(0xDD, "I", 2**23 + 1) * 2),
        )
    ),
    case(
        "9.1",
        "16 levels are read, and 17 are not",
        call("view", title=Raw(b"\x91" * 13 + b"\x00")).invalid("title"),
        Fatal(_VIEW + b"\x91" * 14, _TOO_MUCH),
    ),
    case(
        "9.1",
        "--max-message sets the size",
        Serve(["--max-message", "1M"]),
        create(_zeros(_MEBIBYTE // 4, 3)),
        Fatal(_VIEW + tagged(0xC6, "I", _MEBIBYTE), _TOO_MUCH),
    ),
    case(
        "1.7",
        "a message before a needed hello is at most 4 KiB",
        Serve(token=TOKEN),
        Fatal(_VIEW + tagged(0xC5, "H", 4096), error("unauthorized")),
        call("hello", token=TOKEN),
        create(_zeros(4096, 3)),
    ),
    case(
        "9.2",
        "a call past the budget is refused",
        Serve(["--max-memory", "16M"]),
        square(),
        create(_zeros(2 * _MEBIBYTE, 2), id="b").fails("limit_exceeded"),
        shot(size=[4096, 4096]).fails("limit_exceeded"),
        call("remove", id="a"),
        call("clear"),
        create(),
    ),
    case(
        "9.3",
        "a screenshot",
        shot(size=[16384, 1]).gives({"width": 16384}),
        *(
            shot(size=size).fails("limit_exceeded")
            for size in ([16385, 1], [1, 16385], [8192, 8193])
        ),
    ),
    case(
        "9.3",
        "a texture",
        call("texture", id="t", pixels=_zeros(1, 16384, 3), columns=2048),
        call("texture", id="t", pixels=_zeros(1, 16385, 3)).fails("limit_exceeded"),
        call("texture", id="t", pixels=_zeros(1, 2049, 3), columns=2049).fails("limit_exceeded"),
        call("texture", id="t", image=png(16385, 1, [])).fails("limit_exceeded"),
        call("texture", id="t", image=png(8192, 8193, [])).fails("limit_exceeded"),
    ),
    case(
        "9.4",
        "connection 1,001 is turned away",
        Serve(),
        # The suite's own second client is the first of the thousand.
        [(Client(number), call("sync")) for number in range(999)],
        Client(999),
        Fatal(b"", _TOO_MUCH),
        Client(0),
        lists(),
    ),
]
