"""The reference page, the server's table and the suite's cases agree with each other."""

import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from spritecast._conformance.cases import CASES
from spritecast._conformance.rules import RULES
from spritecast._conformance.steps import Call, Event, Fatal, Refusal

PAGES = sorted((Path(__file__).parents[2] / "docs").glob("protocol*.md"))
PAGE = "\n".join(page.read_text(encoding="utf-8") for page in PAGES)
HEADINGS = re.findall(r"^### (\S+) `?(.+?)`?\n(.*?)(?=^#|\Z)", PAGE, re.MULTILINE | re.DOTALL)
STEPS = [step for case in CASES for step in case.steps]
GROUPS = (
    "sprites",
    "style",
    "transform",
    "links",
    "faces",
    "sphere",
    "ray",
    "cell",
    "ticks",
    "follow",
    "history",
    "look",
)


def first_column(text, title):
    """The names in the first column of each table whose first heading is `title`."""
    tables = re.findall(rf"^\| {title} \|.*\n((?:\|.*\n)+)", text, re.MULTILINE)
    cells = [line.split("|")[1] for table in tables for line in table.splitlines()]
    return {name for cell in cells for name in re.findall(r"`(.+?)`", cell)}


def documented(section):
    return {title: text for rule, title, text in HEADINGS if rule.partition(".")[0] in section}


def documented_keys(text):
    shared = first_column("".join(documented("3").values()), "Key")
    keys = first_column(text, "Key")
    wildcards = {key for key in keys if key.endswith(".*")}
    return keys - wildcards | {key for key in shared if f"{key.partition('.')[0]}.*" in wildcards}


def key_paths(args):
    for key, value in args.items():
        if key in GROUPS and not isinstance(value, bool):
            yield from (f"{key}.{inner}" for inner in value or ())
        elif value is not None:
            yield key


@pytest.fixture(scope="module")
def table(server_path):
    described = json.loads(subprocess.check_output(server_path.with_name("spritecast-describe")))
    methods = {
        name: set(keys) - ({key.partition(".")[0] for key in keys if "." in key} & set(GROUPS))
        for name, keys in described["methods"].items()
    }
    # A screenshot's camera has the keys of the method of that name.
    methods["screenshot"] = {key for key in methods["screenshot"] if not key.startswith("camera.")}
    return {**described, "methods": methods}


def test_the_suite_has_the_pages_rules():
    assert sorted((rule, title) for rule, title, _ in HEADINGS) == sorted(RULES.items())


def test_every_rule_has_a_case():
    assert {case.rule for case in CASES} == set(RULES)


def test_no_two_cases_share_a_name():
    assert len({(case.rule, case.name) for case in CASES}) == len(CASES)


def test_the_page_has_the_servers_methods_and_keys(table):
    page = {method: documented_keys(text) for method, text in documented("67").items()}
    assert page == table["methods"]


def test_the_page_has_the_servers_events_and_errors(table):
    assert set(documented("8")) == set(table["events"])
    assert first_column(documented("2")["Errors"], "Code") == set(table["errors"])


def test_every_key_is_in_a_call_that_must_succeed(table):
    sent = defaultdict(set)
    for step in STEPS:
        if isinstance(step, Call) and isinstance(step.params, list):
            for args in step.params or []:
                sent[step.method].update(key_paths(args or {}))
    assert set(table["methods"]) <= set(sent)
    missing = {method: keys - sent[method] for method, keys in table["methods"].items()}
    assert {method: keys for method, keys in missing.items() if keys} == {}


def test_every_event_and_error_code_is_expected_somewhere(table):
    assert {step.name for step in STEPS if isinstance(step, Event)} == set(table["events"])
    codes = {step.error["code"] for step in STEPS if isinstance(step, Refusal | Fatal)}
    assert codes == set(table["errors"])
