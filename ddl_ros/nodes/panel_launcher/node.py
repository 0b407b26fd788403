"""panel: opens the teaching panel beside the other nodes. Closing its window leaves the session running."""

from __future__ import annotations

import os
import shutil
import sys

from rclpy.node import Node

from ddl_ros.errors import Refusal
from ddl_ros.ros.spin import run_node
from ddl_ros.runtime.processes.child_process import end_child, has_display, start_child


def has_screen() -> bool:
    """Whether Qt has anywhere to draw."""
    return has_display() or bool(os.environ.get("QT_QPA_PLATFORM"))


class PanelOpener(Node):
    def __init__(self) -> None:
        super().__init__("panel")
        if not has_screen():
            raise Refusal(
                "there is no screen here for panel:=true; leave it out, and use `ddl panel` on a desktop"
            )
        # rqt keeps a list of plugins, which would lack one that was installed since it last ran.
        rqt = ["rqt", "--force-discover", "--standalone", "ddl_ros", "--args"]
        command = rqt if shutil.which("rqt") else [sys.executable, "-m", "ddl_ros.ui", "panel"]
        self._window = start_child([*command, "--namespace", self.get_namespace()])

    def on_shutdown(self) -> None:
        end_child(self._window)


def main() -> None:
    run_node(PanelOpener)
