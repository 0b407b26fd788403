"""Waiting inside a service or action callback without holding up the node."""

from __future__ import annotations

from typing import Any

from rclpy.node import Node
from rclpy.task import Future

from ddl_ros.ros.clock import wall_timer


class Reply:
    """Await `future` for the first value that is given to `set`, or for None after `patience` seconds."""

    def __init__(self, node: Node, patience: float | None = None) -> None:
        self.future = Future(executor=node.executor)
        self._node = node
        self._timer = wall_timer(node, patience, self.set) if patience else None

    def set(self, value: Any = None) -> None:
        if not self.future.done():
            if self._timer:
                self._node.destroy_timer(self._timer)
            self.future.set_result(value)
            self._node.executor.wake()
