"""The HTTP side: one page and its WebSocket, for whoever holds the link."""

import base64
import hashlib
import hmac
import re
import socket
import sys
from importlib import resources
from urllib.parse import quote

from aiohttp import WSCloseCode, web

from .._errors import Disconnected
from .._open import connect
from .viewer import Viewer

# Any port, since a tunnel's near end need not have ours. Any other name is DNS rebinding.
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
_MOST_PAGES = 16


class _Site:
    def __init__(self, address: str, token: str) -> None:
        self._address, self._token = address, token
        self._sockets: set[web.WebSocketResponse] = set()
        files = resources.files(__package__)
        script = files.joinpath("page.js").read_text("utf-8")
        self._page = files.joinpath("page.html").read_text("utf-8").replace("/* page.js */", script)
        digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
        self._headers = {
            "Content-Security-Policy": f"default-src 'none'; script-src 'sha256-{digest}'; "
            "style-src 'unsafe-inline'; img-src data:; connect-src 'self'; frame-ancestors 'none'",
            "Referrer-Policy": "no-referrer",
            "Cache-Control": "no-store",
        }

    def _admit(self, request: web.Request, *, needs_origin: bool) -> None:
        host = request.headers.get("Host", "")
        if not _LOOPBACK.fullmatch(host):
            raise web.HTTPForbidden(text="Open this page as 127.0.0.1 or localhost.\n")
        own = f"http://{host}".lower()
        if request.headers.get("Origin", "" if needs_origin else own).lower() != own:
            raise web.HTTPForbidden(text="This request comes from another site.\n")
        offered = request.query.get("token", "")
        if not hmac.compare_digest(offered.encode(errors="replace"), self._token.encode()):
            raise web.HTTPForbidden(text="Open the whole link that `spritecast web` printed.\n")

    async def page(self, request: web.Request) -> web.Response:
        self._admit(request, needs_origin=False)
        return web.Response(text=self._page, content_type="text/html", headers=self._headers)

    async def stream(self, request: web.Request) -> web.WebSocketResponse:
        self._admit(request, needs_origin=True)
        if len(self._sockets) >= _MOST_PAGES:
            raise web.HTTPServiceUnavailable(text=f"{_MOST_PAGES} pages are open already.\n")
        page = web.WebSocketResponse(compress=False, max_msg_size=4096, heartbeat=60)
        self._sockets.add(page)
        try:
            await page.prepare(request)
            await Viewer(page, self._address).run()
        finally:
            self._sockets.discard(page)
        return page

    async def hang_up(self, _: web.Application) -> None:
        for page in list(self._sockets):
            await page.close(code=WSCloseCode.GOING_AWAY)


def serve(address: str, port: int, token: str) -> None:
    """Print the link, and serve until SIGINT or SIGTERM."""
    try:
        connect(address, timeout=10).close()  # A wrong token ends the command here.
    except Disconnected:
        print(f"spritecast: waiting for a server at {address}", file=sys.stderr)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise OSError(f"cannot serve on port {port}: {error.strerror}; try --port 0") from None
    link = f"http://127.0.0.1:{listener.getsockname()[1]}/?token={quote(token, safe='')}"

    site = _Site(address, token)
    app = web.Application()
    app.add_routes([web.get("/", site.page), web.get("/stream", site.stream)])
    app.on_shutdown.append(site.hang_up)
    web.run_app(
        app,
        sock=listener,
        access_log=None,  # It would hold the token.
        shutdown_timeout=2,
        print=lambda _: print(link, flush=True),
    )
