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

SUSPENDING_SIGNALS = (signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU)
FAULT_SIGNALS = (signal.SIGSEGV, signal.SIGBUS, signal.SIGFPE, signal.SIGILL)
"""A handler would return to a real fault for ever. Blocked, they can be waited for, and a real one kills."""
_HARMLESS = (signal.SIGCHLD, signal.SIGCONT, signal.SIGURG, signal.SIGWINCH, signal.SIGPIPE, signal.SIGXFSZ)
_OTHERS = {*SUSPENDING_SIGNALS, *FAULT_SIGNALS, *_HARMLESS, signal.SIGKILL, signal.SIGSTOP}
if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:  # under nohup
    _OTHERS.add(signal.SIGHUP)
ENDING_SIGNALS = tuple(sorted(signal.valid_signals() - _OTHERS))
"""Every other signal that can be caught, and would end the process."""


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
