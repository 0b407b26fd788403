"""Driving by keys: the robot moves only while one is held."""

from __future__ import annotations

from collections.abc import Callable

from ddl_ros.robot.kinematics import STOP, Twist2D
from ddl_ros.robot.model import Robot

DIRECTIONS = {
    "forward": (1, 0, 0),
    "back": (-1, 0, 0),
    "left": (0, 0, 1),
    "right": (0, 0, -1),
    "step left": (0, 1, 0),
    "step right": (0, -1, 0),
}
FIRST_SPEED, TOP_SPEED = 0.3, 1.5  # m/s
TURN, TURN_PER_SPEED = 0.6, 1.0  # rad/s at a crawl, and how much more for each m/s


class Keyboard:
    """It is silent while idle, since any teleop command, even zero, takes a run over."""

    def __init__(self, send: Callable[[Twist2D], None]) -> None:
        self.robot = Robot()
        self.wanted_speed = FIRST_SPEED
        self.command: Twist2D = STOP
        self._send = send
        self.held: set[str] = set()

    @property
    def top_speed(self) -> float:
        return min(TOP_SPEED, self.robot.max_speed)

    @property
    def speed(self) -> float:
        return min(self.wanted_speed, self.top_speed)

    def press(self, direction: str) -> None:
        self.held.add(direction)
        self.repeat()

    def release(self, direction: str) -> None:
        self.held.discard(direction)
        self.repeat()

    def release_all(self) -> None:
        self.held.clear()
        self.repeat()

    def repeat(self) -> None:
        """Call this often. It sends what the keys say, and one zero once they say nothing."""
        forward, left, turn = (sum(DIRECTIONS[key][axis] for key in self.held) for axis in range(3))
        left *= self.robot.holonomic
        speed = self.speed / (2**0.5 if forward and left else 1)
        turn_rate = min(TURN + TURN_PER_SPEED * self.speed, self.robot.max_turn)
        was_moving = any(self.command)
        self.command = Twist2D(forward * speed, left * speed, turn * turn_rate)
        if was_moving or any(self.command):
            self._send(self.command)
