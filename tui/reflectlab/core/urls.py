"""URLs of servers, as people type them."""

import ipaddress
from urllib.parse import urlsplit

from reflectlab.core.errors import UserError
from reflectlab.core.translation import tr

_EXAMPLE = "http://127.0.0.1:8000/v1"
_ENDPOINTS = ("/chat/completions", "/models")


def normalise_url(typed: str) -> str:
    """The API's base URL. The scheme, `/v1` and a closing slash are all optional."""
    typed = typed.strip()
    if typed.isdecimal():
        typed = f"127.0.0.1:{typed}"
    try:
        parts = urlsplit(typed if "://" in typed else f"http://{typed}")
        host, _ = parts.hostname, parts.port
    except ValueError:
        raise UserError(
            tr("The server address has a bad host or port. Write it like {url}.", url=_EXAMPLE)
        ) from None
    # The address is shown and logged, so it must not hold a secret, nor be repeated here.
    if "@" in parts.netloc or parts.query:
        raise UserError(
            tr(
                "The server address holds a password or a query. Leave that out, "
                "and give an API key in REFLECTLAB_API_KEY."
            )
        )
    if parts.scheme not in ("http", "https") or not host or " " in typed or not typed.isprintable():
        raise UserError(
            tr("The server address is not an http or https URL. Write it like {url}.", url=_EXAMPLE)
        )
    path = parts.path.rstrip("/")
    for endpoint in _ENDPOINTS:
        path = path.removesuffix(endpoint)
    return f"{parts.scheme}://{parts.netloc.lower()}{path or '/v1'}"


def host_and_port(url: str) -> str:
    return urlsplit(url).netloc


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host.rstrip(".").rpartition(".")[2] == "localhost"
    # Servers print 0.0.0.0 as their address, and people paste it.
    return address.is_loopback or address.is_unspecified
