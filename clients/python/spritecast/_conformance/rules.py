"""The numbers and titles of the rules in docs/protocol*.md. A number is never reused."""

from . import rules_queries, rules_scene, rules_transport

_SECTIONS = {**rules_transport.SECTIONS, **rules_scene.SECTIONS, **rules_queries.SECTIONS}

RULES = {
    f"{section}.{number}": title
    for section, titles in sorted(_SECTIONS.items())
    for number, title in enumerate(titles, 1)
}
