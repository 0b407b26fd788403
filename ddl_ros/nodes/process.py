"""The command line that starts one node without the `ros2` command."""

from __future__ import annotations

import json
import signal
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

# Exit statuses. A node that refuses its set-up ends the session; after any other end it is restarted.
REFUSED, CRASHED = 1, 70
RESTART_DELAY = 1.0  # s

_UNDER_NOHUP = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, *(() if _UNDER_NOHUP else (signal.SIGHUP,)))


@dataclass(frozen=True)
class NodeProcess:
    """One node to start: its name, which is also its module's and its executable's, and its arguments."""

    name: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    remappings: Mapping[str, str] = field(default_factory=dict)
    namespace: str = ""

    def ros_arguments(self) -> list[str]:
        """What follows `--ros-args`."""
        remappings = dict(self.remappings)
        if self.namespace.strip("/"):
            remappings["__ns"] = f"/{self.namespace.strip('/')}"
        words = []
        for name, value in self.parameters.items():
            words += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False, default=str)}"]
        for old, new in remappings.items():
            words += ["-r", f"{old}:={new}"]
        return words

    def command(self) -> list[str]:
        return [sys.executable, "-m", "ddl_ros.nodes", self.name, "--ros-args", *self.ros_arguments()]
