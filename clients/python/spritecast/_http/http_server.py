"""The HTTP side: one page and its WebSocket, under any path."""

import html
import os
import socket
import sys
from functools import partial

from aiohttp import WSCloseCode, web

from .._errors import Disconnected
from .._open_scene import connect
from .._web.flow_control import FlowControl
from .._web.page_session import Connect, PageSession
from .._web.page_source import PageSource
from .._web.server_connection import ServerConnection
from .access_control import AccessControl, check_url

_MOST_PAGES = 16
_FULL = f"{_MOST_PAGES} pages are open already. Close one, and this one will take its place."


class _HttpServer:
    def __init__(self, connect_page: Connect, access: AccessControl) -> None:
        self._connect, self._access = connect_page, access
        self._sockets: set[web.WebSocketResponse] = set()
        # All in one reply, which then needs no path of its own behind a proxy.
        self._page = page = PageSource.with_stream("stream.js")
        self._headers = {
            "Content-Security-Policy": f"default-src 'none'; script-src {page.script_hash}; "
            "style-src 'unsafe-inline'; img-src data:; connect-src 'self'; frame-ancestors 'none'",
            "Referrer-Policy": "no-referrer",
            "Cache-Control": "no-store",
        }

    async def answer(self, request: web.Request) -> web.StreamResponse:
        """Some proxies pass their prefix on and some strip it, so only a path's end counts."""
        streaming = request.path.endswith("/stream")
        # The page asks by POST why its socket failed, as only then does it send its origin.
        refusal = self._access.refusal(request, needs_origin=streaming or request.method == "POST")
        if request.method == "POST":
            return web.json_response({"refusal": refusal}, status=403 if refusal else 200)
        if streaming and not refusal:
            return await self._stream(request)
        body = (
            f'<p id="notice" role="alert">{html.escape(refusal)}</p>'
            if refusal
            else self._page.body
        )
        text = self._page.head + body
        status = 403 if refusal else 200
        return web.Response(
            text=text, status=status, content_type="text/html", headers=self._headers
        )

    async def _stream(self, request: web.Request) -> web.WebSocketResponse:
        page = web.WebSocketResponse(compress=False, max_msg_size=1 << 17, heartbeat=20)
        await page.prepare(request)
        if len(self._sockets) >= _MOST_PAGES:
            await page.close(code=WSCloseCode.TRY_AGAIN_LATER, message=_FULL.encode())
            return page
        self._sockets.add(page)
        try:
            session = PageSession(page, self._connect, FlowControl())
            if not await session.run(message.data async for message in page):
                reason = b"not a message of this page"
                await page.close(code=WSCloseCode.POLICY_VIOLATION, message=reason)
        finally:
            self._sockets.discard(page)
        return page

    async def hang_up(self, _: web.Application) -> None:
        for page in list(self._sockets):
            await page.close(code=WSCloseCode.GOING_AWAY)


def open_site(
    connect_page: Connect, token: str, host: str, port: int, url: str | None
) -> tuple[web.Application, socket.socket, str]:
    """The application, the socket that it is to run on, and its link."""
    if url:
        check_url(url)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
        advice = "; try --port 0" if port else ""
        raise OSError(f"cannot serve on {host}, port {port}: {cause}{advice}") from None
    port = listener.getsockname()[1]
    name = socket.gethostname() if host in ("", "0.0.0.0", "::") else host
    own = f"[{name}]:{port}" if ":" in name else f"{name}:{port}"
    access = AccessControl(
        token, own, url and url.replace("{port}", str(port)).replace("{host}", name)
    )

    site = _HttpServer(connect_page, access)
    app = web.Application()
    app.add_routes([web.get("/{path:.*}", site.answer), web.post("/{path:.*}", site.answer)])
    app.on_shutdown.append(site.hang_up)
    return app, listener, access.link


def serve(address: str, token: str, host: str, port: int, url: str | None) -> None:
    """Print the link, and serve until SIGINT or SIGTERM."""
    try:
        connect(address, timeout=10).close()  # A wrong token ends the command here.
    except Disconnected as error:
        if error.code == "unauthorized":
            raise
        print(f"spritecast: waiting for a server at {address}", file=sys.stderr)
    app, listener, link = open_site(
        lambda session: ServerConnection(address, partial(connect, address), session.hear),
        token,
        host,
        port,
        url,
    )
    web.run_app(
        app,
        sock=listener,
        access_log=None,  # It would hold the token.
        shutdown_timeout=2,
        print=lambda _: print(link, flush=True),
    )
