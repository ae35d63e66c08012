"""Section 1: messages and connections."""

from ..codec import encode
from ..matchers import error, where
from ..rules import RULES
from ..steps import (
    Call,
    Client,
    Eventually,
    Fatal,
    HangUp,
    Notify,
    Send,
    Serve,
    Silence,
    call,
    case,
)
from .calls import create, move, row, square, update
from .checks import covers, has_columns, lists
from .constants import SQUARE, TOKEN

_NOT_MESSAGES = {
    "an HTTP request": b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n",
    "JSON": b'{"method": "list"}\n',
    "the reserved byte": b"\x93\x02\xc1",
    "a lone number": b"\x00",
    "a map": encode({"method": "clear"}),
    "an empty array": encode([]),
    "a response": encode([1, 1, None, None]),
    "an unknown message type": encode([3, "clear", []]),
    "a request of three parts": encode([0, "clear", []]),
    "a notification of four parts": encode([2, 1, "clear", []]),
    "five parts": encode([0, 1, "clear", [], None]),
    "a msgid that is text": encode([0, "1", "clear", []]),
    "a method that is a number": encode([0, 1, 7, []]),
}
_METHODS = {title for rule, title in RULES.items() if rule[0] in "67"}

CASES = [
    case("1.1", "a request gets a response", call("list").gives({"objects": []})),
    case("1.1", "a notification is applied", Notify(create()), lists("a")),
    case("1.1", "no arguments stand for an empty map", create(), Call("clear", []), lists()),
    case(
        "1.1",
        "any msgid comes back",
        *(Call("list", [], msgid=msgid) for msgid in (0, 2**32 - 1, 300, 300, 70000)),
    ),
    case(
        "1.2",
        "calls apply in order",
        [(Notify(create(row(x))), has_columns(position=row(x))) for x in range(20)],
    ),
    case(
        "1.2",
        "a quick response does not pass a slow one",
        square(),
        call("screenshot", size=[256, 256]).gives({"width": 256}),
        call("clear"),
        lists(),
    ),
    case(
        "1.2",
        "a picture shows no later call",
        Notify(square()),
        covers(SQUARE),
        Notify(call("clear")),
        covers(),
    ),
    case(
        "1.3",
        "a bad part keeps the good parts out",
        square(),
        move(row(1), style={"shape": "?"}).invalid(),
        update(style={"size": 2}, transform={"scale": "?"}).invalid(),
        call("view", background="#ff0000", box="?").invalid("box"),
        call("clock", time=5, rate="?").invalid("rate"),
    ),
    case(
        "1.3",
        "a bad last row keeps the others out",
        create(row(1, 2)),
        move(row(8, 9), indices=[0, 2]).invalid("indices"),
        call("remove", id="a", indices=[0, 2]).invalid("indices"),
    ),
    case("1.3", "a refused create keeps the old object", square(), square(shape="?").invalid()),
    case("1.4", "objects outlive their connection", create(), HangUp(), lists("a")),
    case(
        "1.4",
        "what came before a close is applied",
        lists(),  # The reply shows that the connection has been let in.
        *(Notify(create(id=id)) for id in "abc"),
        HangUp(),
        Eventually(lists(*"abc")),
    ),
    case(
        "1.4",
        "half a message is not applied",
        lists(),
        Notify(create()),
        Send(encode([2, "clear", [{}]])[:-1]),
        HangUp(),
        Eventually(lists("a")),
        create(id="b"),
        lists("a", "b"),
    ),
    case("1.5", "a new connection is silent", Silence()),
    case(
        "1.5",
        "a failed notification is silent",
        Notify(call("remove", id="a")),
        Notify(call("nothing")),
        lists(),
        Silence(),
    ),
    case(
        "1.5",
        "another client's calls are silent",
        lists(),
        Client(1),
        square(),
        Client(0),
        Silence(),
    ),
    *(
        case("1.6", f"{name} ends the connection", square(), Fatal(data, error("bad_message")))
        for name, data in _NOT_MESSAGES.items()
    ),
    case(
        "1.6",
        "the event arrives although more bytes follow",
        Fatal(b"POST / HTTP/1.1\r\n\r\n" + bytes(200_000), error("bad_message")),
    ),
    case(
        "1.6",
        "nothing after the bad bytes is applied",
        create(),
        Fatal(b"\xc0" + encode([2, "clear", []]), error("bad_message")),
    ),
    case(
        "1.7",
        "only the right token opens a connection",
        Serve(token=TOKEN),
        create().fails("unauthorized").and_closes(),
        call("hello").fails("unauthorized").and_closes(),
        *(
            call("hello", token=wrong).fails("unauthorized").and_closes()
            for wrong in ("", TOKEN[:-1], f"{TOKEN}!", TOKEN.upper(), f"{TOKEN}\0")
        ),
        Fatal(encode([2, "create", create().params]), error("unauthorized")),
        call("hello", token=TOKEN),
        create(),
        lists("a"),
    ),
    case(
        "1.8",
        "version 1 has all its methods",
        call("hello").gives(
            {"protocol": 1, "methods": where("every method", lambda got: set(got) >= _METHODS)}
        ),
    ),
]
