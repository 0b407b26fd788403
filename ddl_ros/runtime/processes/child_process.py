"""Another package's program, run by one of our nodes, which it never outlives. No ROS."""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
from collections.abc import Sequence
from typing import Any

CHILD_EXIT_TIMEOUT = 3.0  # s; `ros2 launch` gives the node itself 5


def ros_program(package: str, name: str) -> str | None:
    """The path of what `ros2 run PACKAGE NAME` would start, if that is installed."""
    prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
    return shutil.which(name, path=os.pathsep.join(f"{prefix}/lib/{package}" for prefix in prefixes))


def has_display() -> bool:
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def start_child(command: Sequence[str], **options: Any) -> subprocess.Popen[bytes]:
    """Ctrl-C does not reach the child, so the node can act first. If the node is killed, so is the child."""
    tied = ["setpriv", "--pdeathsig", "KILL", *command]
    return subprocess.Popen(tied, stdin=subprocess.DEVNULL, start_new_session=True, **options)


def end_child(child: subprocess.Popen[bytes], how: int = signal.SIGINT) -> None:
    """Signal the child and whatever it has started, and kill them if that is not enough."""
    if child.poll() is None:
        os.killpg(child.pid, how)
        try:
            child.wait(CHILD_EXIT_TIMEOUT)
        except subprocess.TimeoutExpired:
            end_child(child, signal.SIGKILL)
