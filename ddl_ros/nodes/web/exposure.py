"""Where the page can be reached, and by whom. No ROS, and no web library."""

from __future__ import annotations

import contextlib
import fcntl
import ipaddress
import socket
import ssl
import struct
from pathlib import Path

from ddl_ros.errors import Refusal
from ddl_ros.runtime.settings.web_settings import WebSettings

LOOPBACK = "127.0.0.1"
GET_ADDRESS = 0x8915  # SIOCGIFADDR


def bind_address(web: WebSettings) -> str:
    return "0.0.0.0" if web.reach == "lan" else LOOPBACK


def address_of(web: WebSettings) -> str:
    """What each link begins with."""
    own = _network_addresses() if web.reach == "lan" else []
    return f"{'https' if web.certificate else 'http'}://{web.host or [*own, LOOPBACK][0]}:{web.port}"


def is_own_host(name: str, web: WebSettings) -> bool:
    """Whether a browser that asked for this host meant us. Any site can make its own name point here."""
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(name.strip("[]")).is_loopback or web.reach == "lan" or name == web.host
    machine = socket.gethostname().lower()
    return name in ("localhost", web.host.lower(), machine, f"{machine}.local")


def exposure_of(web: WebSettings) -> str:
    """What is opened to whom, for the person who starts it."""
    if web.reach == "local":
        return f"The page is at {address_of(web)}, for this machine only. Phones need web:=lan."
    addresses = ", ".join(_network_addresses()) or "none is connected"
    secrecy = (
        "The traffic is encrypted."
        if web.certificate
        else "The traffic is NOT encrypted, so whoever can listen on the network can copy a link; "
        "web_certificate:=FILE prevents that."
    )
    return (
        f"The page is at {address_of(web)}. Port {web.port} is open on all this machine's networks "
        f"({addresses}). Whoever holds a link can see the runs and their floor plans, critique as that "
        f"teacher, and stop the robot; with an operator's link, also send it to a place. {secrecy}"
    )


def encryption_of(web: WebSettings) -> ssl.SSLContext | None:
    if not web.certificate:
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate, key = (Path(file).expanduser() for file in (web.certificate, web.key or web.certificate))
    try:
        context.load_cert_chain(certificate, key, password="")  # or OpenSSL would ask on the terminal
    except ssl.SSLError:
        raise Refusal(
            f"{certificate} and {key} are not a PEM certificate and its key without a passphrase"
        ) from None
    except OSError as error:
        raise Refusal(f"the certificate {certificate} or its key cannot be read: {error.strerror}") from None
    return context


def _network_addresses() -> list[str]:
    """The likeliest to be the phones' network first: Wi-Fi, and then the way to other networks."""
    routes = [line.split() for line in Path("/proc/net/route").read_text().splitlines()[1:]]
    gateways = {route[0] for route in routes if not int(route[1], 16)}
    names = [name for _, name in socket.if_nameindex()]
    addresses = []
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as any_socket:
        for name in sorted(names, key=lambda name: (not name.startswith("wl"), name not in gateways)):
            with contextlib.suppress(OSError):  # it has none
                answer = fcntl.ioctl(any_socket, GET_ADDRESS, struct.pack("256s", name.encode()))
                addresses.append(socket.inet_ntoa(answer[20:24]))
    return [address for address in addresses if not ipaddress.ip_address(address).is_loopback]
