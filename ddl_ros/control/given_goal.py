"""A goal that was given as a position in the odometry's frame."""

from __future__ import annotations

import cmath
import math

from ddl_ros.robot.kinematics import Twist2D
from ddl_ros.robot.se2 import Pose2D

JUMP = (0.1, 0.15)  # m and rad that a pose may differ from the expected one, beyond what timing explains
OUT_OF_STEP = 0.2  # s by which odometry and scans may be


class GivenGoal:
    """It stays the same spot on the floor when the odometry jumps or is reset."""

    def __init__(self, x: float, y: float) -> None:
        self._goal = complex(x, y)
        self._last: tuple[complex, float, Twist2D] | None = None

    def seen_from(self, pose: Pose2D, velocity: Twist2D, period: float) -> complex:
        """The goal in the base frame. The robot moved at `velocity` in the `period` since the last call."""
        position, yaw = complex(*pose[:2]), pose[2]
        if self._last:
            old_position, old_yaw, old_velocity = self._last
            step, turn = complex(*velocity[:2]) * period, velocity[2] * period
            expected = old_position + step * cmath.rect(1, old_yaw + turn / 2)
            twist = math.remainder(yaw - old_yaw - turn, math.tau)
            speed = max(math.hypot(*velocity[:2]), math.hypot(*old_velocity[:2]))
            spin = max(abs(velocity[2]), abs(old_velocity[2]))
            far = abs(position - expected) > JUMP[0] + speed * (period + OUT_OF_STEP)
            if far or abs(twist) > JUMP[1] + spin * (period + OUT_OF_STEP):
                self._goal = position + (self._goal - expected) * cmath.rect(1, twist)
        self._last = position, yaw, velocity
        return (self._goal - position) * cmath.rect(1, -yaw)
