"""Lets the executor know that this program is still there, and could stop the run."""

from __future__ import annotations

import os
import socket

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data

from ddl_ros.msg import Presence, RunState
from ddl_ros.ros.clock import wall_timer

ECHOES, ECHO_PERIOD = 2, 0.03  # times that an answer is repeated unless a heartbeat comes first; s
STARTER = "ddl run"
STARTERS_MARK = b"ddl run:"  # begins the ID of a goal whose sender will answer for the run


def starters_goal_id() -> list[int]:
    """The promise travels with the goal, so it holds if the sender is killed before the run begins."""
    return list(STARTERS_MARK + os.urandom(16 - len(STARTERS_MARK)))


def starter_of(goal_id: bytes) -> str:
    return STARTER if goal_id.startswith(STARTERS_MARK) else ""


def watchdog_topic(beside_base: bool) -> str:
    """Where a watchdog says that it is at work, and during a run, that it is watching that run."""
    return f"ddl/watchdog/{'beside_base' if beside_base else 'elsewhere'}"


class Supervisor:
    """Answers the executor's heartbeats. From its first answer on, the run depends on it.

    One answer to each would need both packets to get through, and on a lossy link the few heartbeats that
    fit into `timeouts.link` do sometimes all fail. The echoes bridge a heartbeat that was lost.
    """

    def __init__(self, node: Node, role: str, run: str | None = None) -> None:
        self.run = run
        """The ID of the one run to answer for. None is every run."""
        self._answer, self._echoes_left = Presence(name=f"{role} on {socket.gethostname()}"), 0
        self._echo = wall_timer(node, ECHO_PERIOD, self._on_echo, running=False)
        # Best effort, since an answer that has to be sent again comes too late, and holds up the next.
        self._publisher = node.create_publisher(Presence, "ddl/presence", qos_profile_sensor_data)
        node.create_subscription(RunState, "ddl/run", self._on_heartbeat, qos_profile_sensor_data)

    def _on_heartbeat(self, state: RunState) -> None:
        if state.running and self.run in (None, state.id):
            self._answer.run, self._echoes_left = state.id, ECHOES
            self._publisher.publish(self._answer)
            self._echo.reset()

    def _on_echo(self) -> None:
        self._publisher.publish(self._answer)
        self._echoes_left -= 1
        if self._echoes_left <= 0:
            self._echo.cancel()
