"""Tells a base that does not do as it is told from a policy that gets nowhere. No ROS."""

from __future__ import annotations

import math

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.robot.kinematics import LONGEST_STEP, STOP, Twist2D, rate
from ddl_ros.robot.se2 import Pose2D

CREEP = 0.04  # m/s; a base may not answer to less
ASKED, ASKED_FOR = 0.15, 1.5  # m and s of commands that no base takes to get going
MOVED, TURNED = 0.03, 0.1  # m and rad by odometry
RANGE_NOISE, RANGE_SHARE = 0.05, 0.02  # m, and of the range, by which a beam of a standing robot may vary
# Shares of the beams that must differ to show motion. Where odometry denies it, they may be a passer-by's.
CHANGED, CHANGED_DESPITE_ODOMETRY = 0.1, 0.35


class Obedience:
    """Adds up what has been commanded since odometry, the scans or a bumper last showed any effect."""

    def __init__(self) -> None:
        self._view: Array | None = None
        self._pose: Pose2D | None = None
        self._time, self._command = 0.0, STOP
        self._metres = self._seconds = 0.0

    def sent(self, time: float, command: Twist2D, view: Array, pose: Pose2D | None, touching: bool) -> None:
        if (speed := rate(*self._command)) >= CREEP:
            step = min(max(time - self._time, 0.0), LONGEST_STEP)
            self._metres, self._seconds = self._metres + speed * step, self._seconds + step
        self._time, self._command = time, command
        if touching or self._has_moved(view, pose):
            self._view, self._pose, self._metres, self._seconds = view, pose, 0.0, 0.0

    def complaint(self, topic: str) -> str:
        """That the base is ignoring its commands, or nothing."""
        if self._metres < ASKED or self._seconds < ASKED_FOR:
            return ""
        return (
            f"the base ignores the commands on {topic}: it stood still for {self._seconds:.0f} s of them. "
            "Check its motors and emergency stop, any multiplexer, and whether its clock finds the stamps old"
        )

    def _has_moved(self, view: Array, pose: Pose2D | None) -> bool:
        if self._view is None:
            return True
        share = CHANGED
        if pose and self._pose:
            turn = math.remainder(pose[2] - self._pose[2], math.tau)
            if math.dist(pose[:2], self._pose[:2]) > MOVED or abs(turn) > TURNED:
                return True
            share = CHANGED_DESPITE_ODOMETRY
        self._pose = self._pose or pose
        both = np.isfinite(view) & np.isfinite(self._view)
        now, then = view[both], self._view[both]
        changed = np.abs(now - then) > RANGE_NOISE + RANGE_SHARE * then
        return bool(changed.mean() > share) if len(changed) else share == CHANGED
