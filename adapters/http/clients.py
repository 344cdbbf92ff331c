"""Who a request is from, for rates and lockouts, and whether it stays on this machine."""

import os
import re
from functools import lru_cache
from ipaddress import IPv6Address, ip_address, ip_network

from starlette.requests import Request

from frontdesk.adapters.http.problems import log

_PRIVATE = ("127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "::1", "fc00::/7")
_OWN_NETWORKS = tuple(map(ip_network, _PRIVATE))
_LOOPBACK = re.compile(r"(?:https?://)?(?:localhost|127(?:\.\d+){3}|\[::1\])(?::\d+)?", re.IGNORECASE)
_WITH_PORT = re.compile(r"^(?:\[(.*)\]|([\d.]+))(?::\d+)?$")


def client_of(request: Request) -> str:
    """A proxy on the server's own network is believed, unless `FORWARDED_ALLOW_IPS` lists those that are.

    No other is, since anyone can write the header and so become a new client with every guess.
    """
    address = request.client.host if request.client else ""
    listed = ",".join(request.headers.getlist("x-forwarded-for")).split(",")
    hops = [_WITH_PORT.sub(r"\1\2", hop.strip()) for hop in listed if hop.strip()]
    if address in hops:  # the server has followed the header this far
        del hops[len(hops) - 1 - hops[::-1].index(address) :]
    while hops and _is_own(address) and "FORWARDED_ALLOW_IPS" not in os.environ:
        address = hops.pop()
    if hops or (_is_own(address) and not is_on_loopback(request)):
        _report_shared(client_key(address))
    return client_key(address)


def client_key(address: str) -> str:
    """An IPv6 subscriber has a whole /64 to choose addresses from, so that counts as one client."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return "unknown"
    return str(parsed.ipv4_mapped or parsed.packed[:8].hex()) if isinstance(parsed, IPv6Address) else address


def is_on_loopback(request: Request) -> bool:
    """Whether the browser is on this machine. A proxy may rewrite `Host`, but it leaves `Origin` alone."""
    host = request.headers.get("host", "")
    names = (host, request.headers.get("origin", host))
    return "x-forwarded-for" not in request.headers and all(map(_LOOPBACK.fullmatch, names))


def _is_own(address: str) -> bool:
    """A Unix socket has no address."""
    try:
        parsed = ip_address(address)
    except ValueError:
        return not address
    return any((getattr(parsed, "ipv4_mapped", None) or parsed) in network for network in _OWN_NETWORKS)


@lru_cache(maxsize=256)  # so once for each
def _report_shared(client: str) -> None:
    advice = "Its users share one limit. Have it send X-Forwarded-For, and name it in FORWARDED_ALLOW_IPS."
    log.warning("shared_client", extra={"fields": {"proxy": client, "advice": advice}})
