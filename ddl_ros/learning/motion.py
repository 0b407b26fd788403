"""One measure of how fast the robot gets along, for driving and for turning on the spot alike."""

from __future__ import annotations

import math

import numpy as np

from ddl_ros.arrays import Array

Command = tuple[float, float, float]
"""Forward m/s, left m/s and anticlockwise rad/s."""

TURN_RADIUS = 0.2  # m; a radian on the spot counts as this much route
LONGEST_STEP = 1.0  # s; a longer time between two scans is a gap in the recording


def rate(forward: float, left: float, turn: float) -> float:
    """Metres of route a second."""
    return max(math.hypot(forward, left), TURN_RADIUS * abs(turn))


def rates(velocities: Array) -> Array:
    """`rate` for each row of an array of shape (n, 3)."""
    result: Array = np.maximum(
        np.hypot(velocities[:, 0], velocities[:, 1]), TURN_RADIUS * np.abs(velocities[:, 2])
    )
    return result


def travelled(times: Array, velocities: Array) -> Array:
    """Metres of route covered by each of the times."""
    steps = np.minimum(np.diff(times), LONGEST_STEP) * rates(velocities)[1:]
    return np.concatenate([[0.0], np.cumsum(steps)])
