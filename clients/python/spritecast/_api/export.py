"""`Scene.save`: the scene and its kept steps as a recording, or as a page that plays one."""

from __future__ import annotations

import base64
from collections.abc import Iterable, Iterator
from pathlib import Path

from .._errors import Error
from .._output.atomic_write import save
from .._protocol.codec import Args
from .._server_process import beside_server
from .._web.page_source import PageSource
from .scene_context import SceneContext

MOST_HTML_BYTES = 256 << 20  # of the recording in it; a phone's browser holds little more
_MODULE = "spritecast-viewer.wasm.gz"
_PIECE = 3 << 20


def check_target(path: Path) -> None:
    """Raises what can be known before any work is done."""
    if path.suffix.lower() == ".html":
        _module()
    elif path.suffix.lower() != ".scast":
        raise ValueError(f"a scene is saved as .scast or .html, not as {str(path)!r}")
    if not path.parent.is_dir():
        raise ValueError(f"there is no folder {str(path.parent)!r}")


def _module() -> Path:
    if path := beside_server(_MODULE):
        return path
    raise Error(
        f"an HTML file needs {_MODULE} beside the server. The wheels have it; in a source "
        "checkout, run scripts/build-viewer, which installs what it needs",
        "unsupported",
    )


def exported(context: SceneContext, precision: float | None) -> Iterator[bytes]:
    args: Args = {} if precision is None else {"precision": precision}
    while True:
        piece = context.request("export", args)
        yield bytes(piece["data"])
        if piece["next"] is None:
            return
        args = {"offset": piece["next"]}


def _element(name: str, text: bytes) -> bytes:
    return b'<script type="text/plain" class="%s">%s</script>\n' % (name.encode(), text)


def _as_page(recording: Iterable[bytes]) -> Iterator[bytes]:
    page = PageSource.with_stream("msgpack.js", "module_server.js", "offline_stream.js")
    policy = (
        f"default-src 'none'; script-src {page.script_hash} 'wasm-unsafe-eval'; "
        "style-src 'unsafe-inline'; img-src data:"
    )
    meta = f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
    yield (page.head + meta + page.body).encode()
    # Base85 is shorter, and base64 quicker. Neither then has a character that HTML would read.
    yield _element("module", base64.b85encode(_module().read_bytes()).replace(b"<", b"."))
    size = 0
    for piece in recording:
        if (size := size + len(piece)) > MOST_HTML_BYTES:
            raise Error(
                f"an HTML file holds at most {MOST_HTML_BYTES >> 20} MiB of steps; take fewer with "
                "`spritecast export --every N`, or round the positions with a precision",
                "limit_exceeded",
            )
        for start in range(0, len(piece), _PIECE):
            yield _element("recording", base64.b64encode(piece[start : start + _PIECE]))


def save_recording(path: Path, recording: Iterable[bytes]) -> None:
    save(path, _as_page(recording) if path.suffix.lower() == ".html" else recording)
