"""Sets Fast DDS up for a robot on Wi-Fi, on top of the user's own set-up. Other middleware is left alone."""

from __future__ import annotations

import hashlib
import importlib.metadata
import os
import uuid
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from ddl_ros.errors import Refusal
from ddl_ros.paths import knowledge_path, share_folder
from ddl_ros.runtime.fast_dds_profile import add_defaults, make_super_client, read_profiles

PROFILE_VARIABLES = {2: "FASTRTPS_DEFAULT_PROFILES_FILE", 3: "FASTDDS_DEFAULT_PROFILES_FILE"}
WORKING_FOLDER_PROFILES = {2: "DEFAULT_FASTRTPS_PROFILES.xml", 3: "DEFAULT_FASTDDS_PROFILES.xml"}
KILTED = 9  # rclpy's major version in the first release with Fast DDS 3


class Transport(NamedTuple):
    """Whether the settings for Wi-Fi apply, and if not, why."""

    error: bool
    """Whether the user has something to mend."""
    words: str


def choose_transport() -> Transport:
    """Call before ROS starts.

    Fast DDS's shared memory has locks between processes. When one dies or hangs with a lock held, whoever
    publishes to it waits for a second or more, and that includes the watchdog with its zero.
    """
    middleware = os.environ.get("RMW_IMPLEMENTATION") or "rmw_fastrtps_cpp"
    if not middleware.startswith("rmw_fastrtps"):
        return Transport(False, f"{middleware} is left as it is; the settings for Wi-Fi are for Fast DDS")
    os.environ.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")
    os.environ["ROS_SUPER_CLIENT"] = "TRUE"  # the nodes find topics and their types by looking at the graph
    named = _users_profiles()
    found = [file for file in named if os.path.exists(file)]
    try:
        _load_with_our_settings(found)
    except Refusal as refusal:
        return Transport(True, f"the settings for Wi-Fi and discovery servers do not apply, as {refusal}")
    if missing := [file for file in named if file not in found]:
        return Transport(True, f"the environment names the Fast DDS profile {missing[0]}, which is not there")
    if is_confined():
        return Transport(False, "ROS is confined to this machine, so the settings for Wi-Fi are left out")
    beside = f", where {' and '.join(map(str, found))} does not set them otherwise" * bool(found)
    return Transport(False, f"the settings for Wi-Fi apply{beside}")


def is_confined() -> bool:
    """Whether ROS has been told to look for others on this machine only."""
    variables = {"ROS_LOCALHOST_ONLY": "1", "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}
    return any(os.environ.get(name) == value for name, value in variables.items())


def fast_dds_version() -> int:
    return 2 if int(importlib.metadata.version("rclpy").partition(".")[0]) < KILTED else 3


def only_profile(file: Path) -> dict[str, str]:
    """The environment variables with which Fast DDS loads this file and no other."""
    variables = dict.fromkeys(PROFILE_VARIABLES.values(), "")
    return variables | {PROFILE_VARIABLES[fast_dds_version()]: str(file), "SKIP_DEFAULT_XML_FILE": "1"}


def _users_profiles() -> list[Path]:
    """The files that Fast DDS would load, in its order. ROS gives version 3 the older variable too."""
    version = fast_dds_version()
    names = [os.environ.get(name) for since, name in PROFILE_VARIABLES.items() if since <= version]
    here = WORKING_FOLDER_PROFILES[version]
    if os.path.exists(here) and not os.environ.get("SKIP_DEFAULT_XML_FILE", "").startswith("1"):
        names.append(here)
    return list(dict.fromkeys(Path(name).resolve() for name in names if name))


def _load_with_our_settings(files: list[Path]) -> None:
    ours = share_folder() / "config" / f"fast_dds_{fast_dds_version()}.xml"
    profiles = read_profiles(files)
    before = ElementTree.tostring(profiles)
    make_super_client(profiles)
    if not is_confined():
        add_defaults(profiles, read_profiles([ours]))
    if (after := ElementTree.tostring(profiles)) != before:
        os.environ.update(only_profile(_saved(after) if files else ours))


def _saved(profile: bytes) -> Path:
    """Named by its contents, so that nodes that start together can all write it."""
    folder = knowledge_path(None, "real").parent / "profiles"
    file = folder / f"{hashlib.sha256(profile).hexdigest()[:16]}.xml"
    try:
        if not (file.exists() and file.read_bytes() == profile):
            folder.mkdir(parents=True, exist_ok=True)
            draft = folder / uuid.uuid4().hex
            try:
                draft.write_bytes(profile)
                draft.replace(file)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise Refusal(f"your profile cannot be copied to {folder} ({error.strerror})") from None
    return file
