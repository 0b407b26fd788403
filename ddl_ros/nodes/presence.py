"""Lets the executor know that this program is still there, and could stop the run."""

from __future__ import annotations

import socket

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from ddl_ros.msg import Presence, RunState


class Supervisor:
    """Answers the executor's heartbeats. From its first answer on, a teaching run depends on it."""

    def __init__(self, node: Node, role: str) -> None:
        self._name = f"{role} on {socket.gethostname()}"
        # Best effort, since an answer that has to be sent again comes too late, and holds up the next.
        self._publisher = node.create_publisher(Presence, "ddl/presence", qos_profile_sensor_data)
        self.run: str | None = None
        """The ID of the one run to answer for. None is every run."""
        node.create_subscription(RunState, "ddl/run", self._answer, qos_profile_sensor_data)

    def _answer(self, state: RunState) -> None:
        if state.running and self.run in (None, state.id):
            self._publisher.publish(Presence(run=state.id, name=self._name))
