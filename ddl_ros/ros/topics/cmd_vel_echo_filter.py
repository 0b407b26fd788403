"""Tells our own commands from a teacher's when both travel on one topic. No ROS.

Before Kilted, rclpy does not say who published a message. So ours carry a mark in the signs of three zeros,
which no base notices. A teleop could send the same zeros, so the executor also checks off what it has sent.
"""

from __future__ import annotations

from collections import deque

from ddl_ros.robot.command_mark import MARK, is_mark
from ddl_ros.robot.kinematics import Twist2D

__all__ = ["MARK", "OwnCommands", "is_mark"]


class OwnCommands:
    """The commands that we have sent and not yet heard back."""

    def __init__(self) -> None:
        self._unheard: deque[Twist2D] = deque(maxlen=64)

    def sent(self, command: Twist2D) -> None:
        self._unheard.append(command)

    def claim(self, command: Twist2D, marked: bool) -> bool:
        """Whether this command is one of ours. Each is claimed once; those before it were lost on the way."""
        if not marked or command not in self._unheard:
            return False
        while self._unheard.popleft() != command:
            pass
        return True
