"""Verdicts, as text and as JUnit XML."""

from collections.abc import Mapping, Sequence
from typing import Any
from xml.etree import ElementTree

from .rules import RULES
from .runner import Outcome


def printable(text: str) -> str:
    """Escapes what a terminal would obey, or XML cannot hold."""
    return "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)


def _count(outcomes: Sequence[Outcome]) -> tuple[int, int, int]:
    failed = sum(outcome.failure is not None for outcome in outcomes)
    skipped = sum(outcome.skipped is not None for outcome in outcomes)
    return len(outcomes) - failed - skipped, failed, skipped


def heading(hello: Mapping[str, Any]) -> str:
    server, version, backend = (hello.get(key) for key in ("server", "version", "backend"))
    return printable(f"{server} {version}, back end {backend}")


def verdict(rule: str, outcomes: Sequence[Outcome]) -> str:
    """A line for the rule, then one for each case that did not pass."""
    passed, failed, _ = _count(outcomes)
    word = "FAIL" if failed else "pass" if passed else "skip"
    lines = [f"{word}  {rule:<5} {RULES[rule]} ({passed} of {len(outcomes)})"]
    for outcome in outcomes:
        if outcome.failure or outcome.skipped:
            lines.append(f"{'':12}{outcome.case.name}: {outcome.failure or outcome.skipped}")
    return printable("\n".join(lines))


def summary(outcomes: Sequence[Outcome]) -> str:
    return "{} cases passed, {} failed, {} skipped".format(*_count(outcomes))


def junit(outcomes: Sequence[Outcome]) -> bytes:
    _, failed, skipped = _count(outcomes)
    root = ElementTree.Element("testsuites")
    totals = {"tests": len(outcomes), "failures": failed, "errors": 0, "skipped": skipped}
    attributes = {name: str(total) for name, total in totals.items()}
    suite = ElementTree.SubElement(root, "testsuite", attributes, name="spritecast conformance")
    for outcome in outcomes:
        rule = outcome.case.rule
        element = ElementTree.SubElement(
            suite,
            "testcase",
            classname=f"{rule} {RULES[rule]}",
            name=outcome.case.name,
            time=f"{outcome.seconds:.3f}",
        )
        for tag, message in (("failure", outcome.failure), ("skipped", outcome.skipped)):
            if message:
                ElementTree.SubElement(element, tag, message=printable(message))
    ElementTree.indent(root)
    document: bytes = ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
    return document
