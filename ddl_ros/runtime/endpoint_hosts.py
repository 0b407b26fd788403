"""Whether an endpoint is on this machine, as far as its DDS identity and the processes here tell. No ROS."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from ddl_ros.runtime.topic_matching import Endpoint

# Fast DDS's identities begin with two bytes each for the vendor, the host and the process ID.
FAST_DDS = b"\x01\x0f"


def is_here(end: Endpoint, own: bytes) -> bool:
    """`own` is the identity of an endpoint of this process. False if there is no telling."""
    if end.gid.startswith(FAST_DDS) and own.startswith(FAST_DDS):
        # The host's bytes come from its addresses, so they differ for a driver that started before the Wi-Fi.
        pid = int.from_bytes(end.gid[4:6], "little")
        return end.gid[2:4] == own[2:4] or any(
            int(process.name) & 0xFFFF == pid and b"rmw_fastrtps" in _read(process / "maps")
            for process in _neighbours()
        )
    if _is_confined():
        return True
    return any(_runs(process, end.node) for process in _neighbours())


def _is_confined() -> bool:
    variable = os.environ.get
    local = variable("ROS_LOCALHOST_ONLY") == "1" or variable("ROS_AUTOMATIC_DISCOVERY_RANGE") == "LOCALHOST"
    return local and not variable("ROS_STATIC_PEERS")


def _runs(process: Path, node: str) -> bool:
    words = _read(process / "cmdline").decode(errors="replace").split("\0")
    return f"__node:={node}" in words or node in (os.path.basename(word) for word in words[:2])


def _neighbours() -> Iterator[Path]:
    """The processes that reach this one without any network between."""
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.readlink(process / "ns/net") == os.readlink("/proc/self/ns/net"):
                yield process


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError:
        return b""
