"""A pose with its doubt: the state of an extended Kalman filter that also calibrates the odometry.

Wheels err in the same way for a whole drive. What the scans show of that while there is something to see
is what carries the robot across a hall in which there is nothing.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.robot.kinematics import Twist2D
from ddl_ros.robot.se2 import Pose2D

MISCALIBRATION = (0.04, 0.025, 0.05)  # the usual size of each entry of a `Calibration`
SLIP = 0.15  # share of a step or turn by which it may be off by chance
WANDER = (0.015, 0.008)  # m and rad of error that a metre of driving adds; it grows with the square root
MISTIMING = 0.08  # s by which scan and odometry may be out of step
CREEP = (0.002, 0.002)  # m and rad of doubt that each step adds, even at rest


class Calibration(NamedTuple):
    """What must be added to the odometry: a share of the distance, rad for each m, a share of the turn."""

    scale: float = 0.0
    veer: float = 0.0
    turn: float = 0.0

    def applied(self, step: Pose2D) -> Pose2D:
        turn = step.yaw * (1 + self.turn) + self.veer * step.x
        return Pose2D.at(step.position * (1 + self.scale) * (1 + 0.5j * (turn - step.yaw)), turn)


class Step(NamedTuple):
    """How the base moved from one scan to the next, by its own account."""

    pose: Pose2D = Pose2D()
    jolt: Twist2D = Twist2D()
    """How much its velocity changed meanwhile."""
    roughness: float = 1.0
    """How many times less reliable this is than wheel odometry."""


class Estimate(NamedTuple):
    pose: Pose2D
    covariance: Array
    """Of x, y, yaw and the calibration."""
    calibration: Calibration = Calibration()

    @staticmethod
    def near(pose: Pose2D, metres: float, radians: float) -> Estimate:
        return Estimate(pose, np.diag(np.square([metres, metres, radians, *MISCALIBRATION])))

    @property
    def doubt(self) -> float:
        """The standard deviation of the position, in metres."""
        return math.sqrt(self.covariance[0, 0] + self.covariance[1, 1])

    def placed(self, pose: Pose2D, metres: float, radians: float) -> Estimate:
        """A fresh guess, which keeps what is known of the odometry."""
        covariance = Estimate.near(pose, metres, radians).covariance
        covariance[3:, 3:] = self.covariance[3:, 3:]
        return Estimate(pose, covariance, self.calibration)

    def moved(self, step: Step) -> Estimate:
        """The filter's prediction."""
        taken = self.calibration.applied(step.pose)
        pose = self.pose.then(taken)
        way, distance = pose.position - self.pose.position, abs(taken.position)
        slopes = np.eye(6)
        slopes[0, 2:4], slopes[1, 2:4], slopes[2, 4:] = (
            (-way.imag, way.real),
            (way.real, way.imag),
            (taken.x, taken.yaw),
        )
        covariance = slopes @ self.covariance @ slopes.T

        rough = step.roughness**2
        along = (
            rough * ((SLIP * distance) ** 2 + (MISTIMING * step.jolt.speed) ** 2) / max(distance, 1e-3) ** 2
        )
        anyhow = WANDER[0] ** 2 * distance + CREEP[0] ** 2
        covariance[0, 0] += anyhow + along * way.real**2
        covariance[1, 1] += anyhow + along * way.imag**2
        covariance[0, 1] = covariance[1, 0] = covariance[0, 1] + along * way.real * way.imag
        turning = (SLIP * taken.yaw) ** 2 + (MISTIMING * step.jolt.turn) ** 2 + WANDER[1] ** 2 * distance
        covariance[2, 2] += rough * turning + CREEP[1] ** 2
        return Estimate(pose, covariance, self.calibration)
