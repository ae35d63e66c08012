"""The numbers and titles of the rules in docs/protocol*.md. A number is never reused."""

from . import rules_asks, rules_link, rules_scene

_SECTIONS = {**rules_link.SECTIONS, **rules_scene.SECTIONS, **rules_asks.SECTIONS}

RULES = {
    f"{section}.{number}": title
    for section, titles in sorted(_SECTIONS.items())
    for number, title in enumerate(titles, 1)
}
