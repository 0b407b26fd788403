"""Keeps a simulated robot's graph on this machine and in a domain of its own, away from real robots."""

from __future__ import annotations

import contextlib
import os
import random
import socket
from collections.abc import Iterator
from pathlib import Path

from ddl_ros.errors import Refusal
from ddl_ros.paths import share_folder
from ddl_ros.ros.dds_profile import is_confined, only_profile

SIM_DOMAIN = 87
SPARE_DOMAINS = range(40, 87)
# Other middleware has ways out of its own: a Zenoh router, for one, heeds no range of discovery.
MIDDLEWARE = {"RMW_IMPLEMENTATION": "rmw_fastrtps_cpp"}
# These name other machines outright, whatever the range of discovery. A server also joins domains.
PEERS = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS2_EASY_MODE", "FASTDDS_ENVIRONMENT_FILE")


def isolation(domain: int) -> dict[str, str]:
    """The environment variables that confine a process to loopback and to `domain`.

    They do so in any terminal and any folder, whatever is set there.
    """
    if os.environ.get("ROS_DISTRO") == "humble":
        variables = {"ROS_LOCALHOST_ONLY": "1"}
    else:
        variables = {"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    profile = only_profile(share_folder() / "config" / "fast_dds_simulation.xml")
    cleared = dict.fromkeys((*PEERS, "RMW_FASTRTPS_USE_QOS_FROM_XML"), "")
    return {"ROS_DOMAIN_ID": str(domain), **variables, **MIDDLEWARE, **profile, **cleared}


def require_isolation(domain: int) -> None:
    """Refuse a simulation that `isolation` would not keep from real robots."""
    if _is_robots(domain):
        raise Refusal(
            f"a simulation cannot be kept apart in domain {domain}, where this terminal talks to real "
            "robots; give another, or leave domain:= out"
        )
    require_middleware()


def require_middleware() -> None:
    """Refuse a simulation where the user's middleware cannot be exchanged for ours."""
    middleware, needed = os.environ.get("RMW_IMPLEMENTATION"), MIDDLEWARE["RMW_IMPLEMENTATION"]
    folders = [*_folders("LD_LIBRARY_PATH"), *(prefix / "lib" for prefix in _folders("AMENT_PREFIX_PATH"))]
    installed = any(os.path.exists(folder / f"lib{needed}.so") for folder in folders)
    if middleware and middleware != needed and not installed:
        raise Refusal(
            f"a simulation cannot be kept apart from real robots on {middleware}, and Fast DDS is not "
            f"installed: sudo apt install ros-{os.environ.get('ROS_DISTRO', 'DISTRO')}-rmw-fastrtps-cpp"
        )


def gazebo_isolation(domain: int) -> dict[str, str]:
    """The same for Gazebo's own traffic. GZ_RELAY names other machines outright."""
    relays = {"GZ_RELAY": ""} if os.environ.get("GZ_RELAY") else {}
    return {"GZ_IP": "127.0.0.1", "GZ_PARTITION": f"ddl_ros_{domain}", **relays}


def sim_domain() -> int:
    """The domain of a simulated session: never the one in which this shell talks to its robot."""
    return SIM_DOMAIN + 1 if _is_robots(SIM_DOMAIN) else SIM_DOMAIN


def _is_robots(domain: int) -> bool:
    own = os.environ.get("ROS_DOMAIN_ID", "").strip() or "0"
    return own == str(domain) and (not is_confined() or any(map(os.environ.get, PEERS)))


def _folders(variable: str) -> list[Path]:
    return [Path(folder) for folder in os.environ.get(variable, "").split(os.pathsep) if folder]


@contextlib.contextmanager
def spare_domain() -> Iterator[int]:
    """Hold a domain that nothing on this machine is using."""
    for domain in random.sample(SPARE_DOMAINS, len(SPARE_DOMAINS)):
        if _is_robots(domain):
            continue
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
