"""Addresses: where the class listens, and what learners type to reach it."""

import errno
import ipaddress
import socket

import psutil

from reflectlab.classroom.seats.ticket import LOOPBACK
from reflectlab.core.errors import UserError
from reflectlab.core.translation import tr

_EVERY_NETWORK = "0.0.0.0"
# How the adapters of containers, virtual machines and VPNs are named. No room is behind those.
_VIRTUAL = ("docker", "br-", "bridge", "veth", "virbr", "vmnet", "vbox", "virtual", "vmware")
_TUNNELS = ("tun", "utun", "tap", "wg", "tailscale", "zt")


def listen(port: int, share: bool) -> socket.socket:
    try:
        return socket.create_server((_EVERY_NETWORK if share else LOOPBACK, port), backlog=256)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise UserError(
                tr(
                    "Port {port} is in use. End the program that has it, "
                    "or choose another with --port.",
                    port=port,
                )
            ) from None
        raise UserError(
            tr(
                "Cannot listen on port {port}: {cause}. Choose another with --port.",
                port=port,
                cause=error.strerror,
            )
        ) from None


def addresses(port: int, share: bool) -> list[str]:
    hosts = _on_networks() if share else []
    return [f"http://{host}:{port}" for host in hosts or [LOOPBACK]]


def _on_networks() -> list[str]:
    """This computer's addresses, with the likeliest to be the room's first."""
    states = psutil.net_if_stats()
    found = [
        (adapter.lower(), ipaddress.IPv4Address(it.address))
        for adapter, own in psutil.net_if_addrs().items()
        for it in own
        if it.family == socket.AF_INET and (adapter not in states or states[adapter].isup)
    ]
    found.sort(key=lambda it: (it[0].startswith(_VIRTUAL + _TUNNELS), it[1].is_link_local))
    return [str(address) for _, address in found if not address.is_loopback]
