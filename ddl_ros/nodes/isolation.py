"""Keeps a simulated robot's graph on this machine and in a domain of its own, away from real robots."""

from __future__ import annotations

import contextlib
import os
import random
import socket
from collections.abc import Iterator

from ddl_ros.errors import Refusal

SIM_DOMAIN = 87
SPARE_DOMAINS = range(40, 87)


def isolation(domain: int) -> dict[str, str]:
    """The environment variables that confine a process to loopback and to `domain`."""
    if os.environ.get("ROS_DISTRO") == "humble":
        variables = {"ROS_LOCALHOST_ONLY": "1"}
    else:
        variables = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    # These name other machines outright, whatever the range of discovery.
    peers = {name: "" for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER") if os.environ.get(name)}
    return {"ROS_DOMAIN_ID": str(domain), **variables, **peers}


def gazebo_isolation(domain: int) -> dict[str, str]:
    """The same for Gazebo's own traffic. GZ_RELAY names other machines outright."""
    relays = {"GZ_RELAY": ""} if os.environ.get("GZ_RELAY") else {}
    return {"GZ_IP": "127.0.0.1", "GZ_PARTITION": f"ddl_ros_{domain}", **relays}


def sim_domain() -> int:
    """The domain of a simulated session: never the one in which this shell talks to its robot."""
    confined = isolation(SIM_DOMAIN).items() <= os.environ.items()
    taken = os.environ.get("ROS_DOMAIN_ID") == str(SIM_DOMAIN) and not confined
    return SIM_DOMAIN + 1 if taken else SIM_DOMAIN


@contextlib.contextmanager
def spare_domain() -> Iterator[int]:
    """Hold a domain that nothing on this machine is using."""
    for domain in random.sample(SPARE_DOMAINS, len(SPARE_DOMAINS)):
        first_port = 7400 + 250 * domain  # RTPS gives each domain 250 ports from here
        with socket.socket(type=socket.SOCK_DGRAM) as claim, socket.socket(type=socket.SOCK_DGRAM) as probe:
            try:
                claim.bind(("127.0.0.1", first_port + 249))
                probe.bind(("127.0.0.1", first_port + 10))  # taken by the domain's first participant
            except OSError:
                continue
            probe.close()
            yield domain
            return
    raise Refusal(
        f"every ROS domain from {SPARE_DOMAINS[0]} to {SPARE_DOMAINS[-1]} is in use on this machine"
    )
