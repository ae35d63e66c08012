"""The suite fails servers that are wrong in one way each, and says how."""

from xml.etree import ElementTree

import pytest

from conformance.proxy import HANG_UP, proxy


def refused(message):
    return message[0] == 1 and message[2] is not None


def one_code_for_all_errors(message):
    if refused(message):
        message[2]["code"] = "invalid_argument"
    return [message]


def vague_errors(message):
    if refused(message):
        message[2]["message"] = "bad call"
    return [message]


def swallowed_errors(message):
    return [[1, message[1], None, None] if refused(message) else message]


def drops_in_place_of_an_error(message):
    return [HANG_UP if refused(message) else message]


def drops_after_an_error(message):
    return [message, HANG_UP] if refused(message) else [message]


def closes_without_a_word(message):
    return [] if message[0] == 2 else [message]


def never_refuses(message):
    return [] if refused(message) else [message]


def chatters(message):
    return [[2, "camera", [{}]], message]


def cuts_msgids_to_16_bits(message):
    return [[1, message[1] & 0xFFFF, *message[2:]]]


def garbles_errors(message):
    return [b"\xc1" if refused(message) else message]


def draws_one_pixel_left(message):
    if isinstance(message[3], dict) and "data" in message[3]:
        data = message[3]["data"]
        message[3]["data"] = data[4:] + data[:4]
    return [message]


def leaves_pairs_unsorted(message):
    if isinstance(message[3], dict) and "pairs" in message[3]:
        message[3]["pairs"].reverse()
    return [message]


def applies_half_a_call(message):
    if message[-2] == "update" and "style" in (args := message[-1][0]):
        return [[2, "update", [{"id": args["id"], "sprites": args.get("sprites", {})}]], message]
    return [message]


def ignores_offset(message):
    if message[-2] == "update" and "offset" in message[-1][0]:
        message[-1][0]["offset"] = 0
    return [message]


@pytest.fixture(scope="module")
def port(start_lasting_server):
    return start_lasting_server("--backend", "cpu", "--size", "64x64").port


@pytest.mark.parametrize(
    ("side", "fault", "rule", "finding"),
    [
        ("replies", one_code_for_all_errors, "2.2", "wanted 'unknown_method'"),
        ("replies", vague_errors, "2.3", "wanted text that names sprites.color"),
        ("replies", swallowed_errors, "6.5", "error: wanted a map, got None"),
        ("replies", drops_in_place_of_an_error, "2.2", "dropped the connection"),
        ("replies", drops_after_an_error, "2.2", "dropped the connection"),
        ("replies", closes_without_a_word, "1.6", "dropped the connection"),
        ("replies", chatters, "1.5", "an event unasked"),
        ("replies", cuts_msgids_to_16_bits, "1.1", "wanted an event or the next response"),
        ("replies", garbles_errors, "2.2", "cannot be decoded"),
        ("replies", draws_one_pixel_left, "4.1", "the first, (15, 16), is lit"),
        ("replies", leaves_pairs_unsorted, "7.6", "pairs: [0]"),
        ("calls", applies_half_a_call, "1.3", "refused input changed object 'a'"),
        ("calls", ignores_offset, "6.2", "sprites: position: [0]"),
    ],
)
def test_a_fault_fails_its_rule(conformance, port, side, fault, rule, finding):
    with proxy(port) as address:
        assert conformance(address, "--rule", rule).status == 0
    with proxy(port, **{side: fault}) as address:
        result = conformance(address, "--rule", rule)
    assert result.status == 1
    assert f"FAIL  {rule} " in result.out
    assert finding in result.out


def test_silence_fails_when_the_time_is_up(conformance, port):
    with proxy(port, replies=never_refuses) as address:
        result = conformance(address, "--rule", "7.12", "--timeout", 1)
    assert result.status == 1
    assert "no answer within 1 s" in result.out


def test_a_failure_reaches_junit_with_the_servers_text_escaped(conformance, port, tmp_path):
    def hostile(message):
        if refused(message):
            message[2]["code"] = "<b>\x1b[2J"
        elif isinstance(message[3], dict) and "server" in message[3]:
            message[3]["server"] = "\x1b[2J"
        return [message]

    with proxy(port, replies=hostile) as address:
        result = conformance(address, "--rule", "6.6", "--junit", tmp_path / "report.xml")
    (failure,) = ElementTree.parse(tmp_path / "report.xml").iter("failure")
    assert "<b>" in failure.get("message")
    assert "\x1b" not in result.out
