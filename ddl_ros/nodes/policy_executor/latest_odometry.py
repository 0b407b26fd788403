"""Odometry, as the executor hands it to the core. No ROS."""

from __future__ import annotations

import math

from ddl_ros.robot.kinematics import Twist2D
from ddl_ros.robot.model import Robot
from ddl_ros.robot.odometry import STALE, Odometer
from ddl_ros.robot.se2 import Pose2D

COMPARABLE = (-0.1, 0.5)  # s by which odometry's stamps can lead a scan's, if both are from one clock


class LatestOdometry:
    """The latest odometry that can be trusted. Its stamps may be on any clock, or missing."""

    def __init__(self, robot: Robot) -> None:
        self._odometer = Odometer(robot)
        self._arrival, self._stamp = -math.inf, 0.0
        self._pose: Pose2D | None = None

    def heard(self, arrival: float, twist: Twist2D, pose: Pose2D, stamp: float) -> None:
        self._arrival, self._stamp = arrival, stamp or arrival
        self._odometer.update(self._stamp, twist, pose)
        self._pose = pose if math.isfinite(sum(pose)) else None

    def velocity(self, now: float) -> Twist2D | None:
        return self._odometer.velocity(self._stamp + now - self._arrival)

    def pose(self, now: float) -> Pose2D | None:
        return self._pose if abs(now - self._arrival) <= STALE else None

    def lead_over(self, stamp: float, now: float | None) -> float | None:
        """Seconds from a stamp to the latest odometry's, or on to `now`; None if theirs is not one clock."""
        lead = self._stamp - stamp + (0.0 if now is None else now - self._arrival)
        return lead if stamp and COMPARABLE[0] < lead < COMPARABLE[1] else None
