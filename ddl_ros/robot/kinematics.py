"""Commands: their limits, and one measure of how fast they get the robot along, even turning on the spot."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.robot.model import Robot


class Twist2D(NamedTuple):
    """A command or a measured velocity, in the base frame: m/s, m/s and anticlockwise rad/s."""

    forward: float = 0.0
    left: float = 0.0
    turn: float = 0.0

    @property
    def linear(self) -> complex:
        return complex(self.forward, self.left)

    @property
    def speed(self) -> float:
        return math.hypot(self.forward, self.left)

    def mean(self, other: Twist2D) -> Twist2D:
        return Twist2D(
            (self.forward + other.forward) / 2, (self.left + other.left) / 2, (self.turn + other.turn) / 2
        )

    def scaled(self, factor: float) -> Twist2D:
        """The same arc at another pace."""
        return Twist2D(factor * self.forward, factor * self.left, factor * self.turn)


STOP = Twist2D()

TURN_RADIUS = 0.2  # m; a radian on the spot counts as this much route
GENTLE_TURN = 0.8  # rad/s that is allowed for keeping course and for detours, even if no teacher ever turned
LONGEST_STEP = 1.0  # s; a longer time between two scans is a gap in the recording


@dataclass(frozen=True)
class Limits:
    """The most that both the teachers did and the base can do."""

    forward: float
    backward: float
    sideways: float
    speed: float
    turn: float

    @staticmethod
    def of(commands: Array, robot: Robot) -> Limits:
        forward, left, turn = commands.T.astype(float)
        return Limits(
            float(forward.max(initial=0)),
            float(-forward.min(initial=0)),
            float(np.abs(left).max(initial=0)),
            min(float(np.hypot(forward, left).max(initial=0)), robot.max_speed),
            min(float(np.abs(turn).max(initial=GENTLE_TURN)), robot.max_turn),
        )

    def headroom(self, forward: float, left: float, turn: float) -> float:
        """The greatest factor by which a command can be multiplied and stay within the limits."""
        return min(
            _factor(self.forward if forward > 0 else self.backward, forward),
            _factor(self.sideways, left),
            _factor(self.speed, math.hypot(forward, left)),
            _factor(self.turn, turn),
        )


def _factor(most: float, asked: float) -> float:
    return most / abs(asked) if asked else math.inf


def rate(forward: float, left: float, turn: float) -> float:
    """Metres of route a second."""
    return max(math.hypot(forward, left), TURN_RADIUS * abs(turn))


def rates(velocities: Array) -> Array:
    """`rate` for each row of an array of shape (n, 3)."""
    return np.maximum(np.hypot(velocities[:, 0], velocities[:, 1]), TURN_RADIUS * np.abs(velocities[:, 2]))


def travelled(times: Array, velocities: Array) -> Array:
    """Metres of route covered by each of the times."""
    steps = np.minimum(np.diff(times), LONGEST_STEP) * rates(velocities)[1:]
    return np.concatenate([[0.0], np.cumsum(steps)])
