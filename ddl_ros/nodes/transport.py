"""Sets Fast DDS up for a robot on Wi-Fi, unless the user has set it up. Other middleware is left alone."""

from __future__ import annotations

import importlib.metadata
import os

from ddl_ros.paths import share_folder

PROFILE_VARIABLES = {2: "FASTRTPS_DEFAULT_PROFILES_FILE", 3: "FASTDDS_DEFAULT_PROFILES_FILE"}
KILTED = 9  # rclpy's major version in the first release with Fast DDS 3


def choose_transport() -> None:
    """Call before ROS starts.

    Fast DDS's shared memory has locks between processes. When one dies or hangs with a lock held, whoever
    publishes to it waits for a second or more, and that includes the watchdog with its zero.
    """
    environment = os.environ
    environment.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")
    confined = environment.get("ROS_LOCALHOST_ONLY") == "1"
    confined |= environment.get("ROS_AUTOMATIC_DISCOVERY_RANGE") == "LOCALHOST"
    if not (confined or any(map(environment.get, PROFILE_VARIABLES.values()))):
        version = 2 if int(importlib.metadata.version("rclpy").partition(".")[0]) < KILTED else 3
        environment[PROFILE_VARIABLES[version]] = str(share_folder() / "config" / f"fast_dds_{version}.xml")
