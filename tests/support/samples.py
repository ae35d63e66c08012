"""The code samples in the docs."""

import re

FENCE = re.compile(r"^( *)```(\w*)[^\n]*\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
NOT_RUN = re.compile(r"<!-- not run: .+ -->\s*\Z")


def program(page):
    """The page's samples as one program, with each line where it is in the page."""
    text, lines = page.read_text(), []
    for match in FENCE.finditer(text):
        indent, language, code = match.groups()
        if language == "python" and not NOT_RUN.search(text[: match.start()]):
            lines += [""] * (text.count("\n", 0, match.start(3)) - len(lines))
            lines += [line.removeprefix(indent) for line in code.splitlines()]
    return "\n".join(lines)
