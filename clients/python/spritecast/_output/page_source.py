"""The page's text, with its style and its scripts in it."""

import base64
import hashlib
from dataclasses import dataclass
from importlib import resources

_SCRIPTS = ("pointer.js", "keys.js", "panel.js", "page.js")


def _read(name: str) -> str:
    return (resources.files("spritecast") / "_web" / name).read_text("utf-8")


@dataclass(frozen=True)
class PageSource:
    head: str
    body: str
    script_hash: str  # as a content security policy names it

    @classmethod
    def with_stream(cls, *stream_scripts: str) -> "PageSource":
        """Those files define `Stream`, from which the page gets its pictures."""
        script = "".join(map(_read, (*stream_scripts, *_SCRIPTS)))
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        head = _read("head.html").replace("/* style */", _read("page.css"))
        return cls(head, _read("page.html").replace("/* script */", script), f"'sha256-{digest}'")
