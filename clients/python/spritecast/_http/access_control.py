"""Who may open the page and its socket: whoever holds the link, and no other site."""

import hmac
import os
import re
import secrets
from urllib.parse import quote, urlsplit

from aiohttp import web

# Any port, since a tunnel's near end need not have ours. Any other name may be DNS rebinding.
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
# A page cannot add these to a WebSocket's request, so there they show a reverse proxy.
_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto")
_SHORTEST_TOKEN = 16
_ADVICE = "Behind a reverse proxy, give the page's public address as --url, or url= in Python."


def _site_of(address: str) -> str:
    """The host and port of `https://host:port/path` or of `host:port`, without a default port."""
    site = address.rpartition("://")[2].partition("/")[0].strip().lower()
    return site.removesuffix(":80").removesuffix(":443")


def link_token() -> str:
    token = os.environ.get("SPRITECAST_WEB_TOKEN") or secrets.token_urlsafe(24)
    if len(token) < _SHORTEST_TOKEN:
        raise ValueError(f"SPRITECAST_WEB_TOKEN needs at least {_SHORTEST_TOKEN} characters")
    return token


def check_url(url: str) -> None:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.netloc or parts.query or parts.fragment:
        raise ValueError(f"url: want an address such as https://HOST/PATH/, but got {url!r}")


class AccessControl:
    def __init__(self, token: str, own: str, url: str | None) -> None:
        """`own` is the `host:port` that is listened on, and `url` any public address."""
        self._token = token
        self._sites = {_site_of(own), *([_site_of(url)] if url else [])}
        self._public = _site_of(url) if url else None
        # A Jupyter server in front would take a `token` for one of its own.
        start = f"{url.rstrip('/')}/?key=" if url else f"http://{own}/?token="
        self.link = start + quote(token, safe="")

    def refusal(self, request: web.Request, *, needs_origin: bool) -> str | None:
        """Why the request is turned away, and what to do about it."""
        headers = request.headers
        host = headers.get("Host", "")
        proxied = any(name in headers for name in _PROXY_HEADERS)
        if not (proxied or _LOOPBACK.fullmatch(host) or _site_of(host) in self._sites):
            return f"This page is not served under that host's name. {_ADVICE}"
        forwarded = headers.get("X-Forwarded-Host", host).partition(",")[0]
        origin = headers.get("Origin", "null" if needs_origin else host)
        if _site_of(origin) not in (_site_of(host), _site_of(forwarded), self._public):
            return f"This request seems to come from another site. {_ADVICE}"
        offered = request.query.get("key") or request.query.get("token", "")
        if not hmac.compare_digest(offered.encode(errors="replace"), self._token.encode()):
            return (
                "This link has expired, or its token is cut short. Open the whole link that "
                "spritecast web printed, or that scene.web() returned."
            )
        return None
