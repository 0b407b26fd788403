"""Poses in the plane. Points are complex numbers, x + iy, and so are arrays of them."""

from __future__ import annotations

import cmath
import math
from typing import NamedTuple, TypeVar

from ddl_ros.arrays import Array
from ddl_ros.robot.kinematics import Twist2D

Points = TypeVar("Points", complex, Array)


def wrapped(angle: float) -> float:
    """The same direction, from -pi to pi."""
    return math.remainder(angle, math.tau)


class Pose2D(NamedTuple):
    """Metres and radians. It is also the frame of whatever stands there, and a step from one to another."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    @staticmethod
    def at(position: complex, yaw: float) -> Pose2D:
        return Pose2D(position.real, position.imag, yaw)

    @staticmethod
    def driven(twist: Twist2D, seconds: float) -> Pose2D:
        """The step that a twist makes in a short time."""
        turn = twist.turn * seconds
        return Pose2D.at(twist.linear * cmath.rect(seconds, turn / 2), turn)

    @property
    def position(self) -> complex:
        return complex(self.x, self.y)

    def outward(self, points: Points) -> Points:
        """Points of this frame, in the frame that the pose is given in."""
        return points * cmath.rect(1, self.yaw) + self.position

    def inward(self, points: Points) -> Points:
        """The opposite of `outward`."""
        return (points - self.position) * cmath.rect(1, -self.yaw)

    def then(self, step: Pose2D) -> Pose2D:
        """Where a step from here leads."""
        return Pose2D.at(self.outward(step.position), self.yaw + step.yaw)

    def step_to(self, other: Pose2D) -> Pose2D:
        """The other pose, as seen from this one."""
        return Pose2D.at(self.inward(other.position), wrapped(other.yaw - self.yaw))
