"""The guard: keeps other sites' pages from the class, and the class's pages from other sites."""

import ipaddress
import socket
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from reflectlab.core.translation import tr

_HEADERS = {
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    # With none at all, a browser would hide a form's Origin from us too.
    "Referrer-Policy": "same-origin",
    "Server": "reflectlab",
}
# xterm.js writes its own style elements.
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; font-src 'self'; "
    "img-src data:; connect-src 'self'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)


def guard(shared: bool) -> Middleware:
    own = socket.gethostname().lower()
    names = {"localhost", own, f"{own.partition('.')[0]}.local"} if shared else {"localhost"}

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host", "")
        if not _is_ours(host, names, shared):
            raise web.HTTPForbidden(text=tr("Open the address that your teacher shows."))
        if request.headers.get("Origin") not in (None, f"http://{host}", f"https://{host}"):
            raise web.HTTPForbidden(text=tr("Another site's page may not use this class."))
        return await handler(request)

    return check


def _is_ours(host: str, names: set[str], shared: bool) -> bool:
    """A stranger can point a name of theirs at this computer, but cannot own its numbers."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name in names or ipaddress.ip_address(name).is_loopback or shared
    except ValueError:
        return False


async def add_headers(request: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(_HEADERS)
    response.headers["Content-Security-Policy"] = _POLICY
    response.headers.setdefault("Cache-Control", "no-store")
