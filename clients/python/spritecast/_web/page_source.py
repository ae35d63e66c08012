"""The page's text, with its style and its scripts in it."""

import base64
import hashlib
import re
from dataclasses import dataclass
from importlib import resources

_SCRIPTS = (
    "controls.js",
    "pointer.js",
    "keys.js",
    "play_bar.js",
    "look_panel.js",
    "inspector.js",
    "save_dialog.js",
    "page.js",
)


def read_source(name: str) -> str:
    """Without its indents and its lines of comment, which every exported file would carry."""
    text = (resources.files("spritecast") / "_web" / name).read_text("utf-8")
    return re.sub(r"(?m)^ *(//.*\n)?", "", text)


@dataclass(frozen=True)
class PageSource:
    head: str
    body: str
    script_hash: str  # as a content security policy names it

    @classmethod
    def with_stream(cls, *stream_scripts: str) -> "PageSource":
        """Those files define `Stream`, from which the page gets its pictures."""
        script = "".join(map(read_source, (*stream_scripts, *_SCRIPTS)))
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        head = read_source("head.html").replace("/* style */", read_source("page.css"))
        return cls(
            head, read_source("page.html").replace("/* script */", script), f"'sha256-{digest}'"
        )
