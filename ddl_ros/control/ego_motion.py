"""Allows for the two delays of a real robot: a scan shows the past, and a command acts in the future."""

from __future__ import annotations

import math
from collections import deque
from typing import NamedTuple

from ddl_ros.localisation.estimate import Step
from ddl_ros.localisation.scan_odometry import COMMANDS_ONLY
from ddl_ros.robot.kinematics import LONGEST_STEP, Twist2D
from ddl_ros.robot.model import Robot
from ddl_ros.robot.response import Response, ResponseModel
from ddl_ros.robot.se2 import Pose2D


class Motion(NamedTuple):
    step: Step
    """From the last scan to this one."""
    velocity: Twist2D
    """Now."""
    ahead: Pose2D
    """Where the robot will be when a command sent now reaches its motors, in the scan's frame."""
    velocity_ahead: Twist2D
    response: Response


class EgoMotion:
    def __init__(self, robot: Robot, known: Response) -> None:
        self.model = ResponseModel(robot, known)
        self._track: deque[tuple[float, Pose2D, Twist2D]] = deque()
        self._scanned_at = -math.inf
        self._scanned: tuple[Pose2D, Twist2D] | None = None

    def update(self, time: float, measured: Twist2D | None, age: float) -> Motion:
        """Take the odometry that goes with a scan. `age` is what the scan's stamp says, or 0."""
        velocity, pose = self.model.observe(time, measured), Pose2D()
        if self._track:
            then, pose, before = self._track[-1]
            pose = pose.then(Pose2D.driven(before.mean(velocity), min(time - then, LONGEST_STEP)))
        self._track.append((time, pose, velocity))

        response = self.model.response
        self._scanned_at = max(self._scanned_at, time - max(age, response.scan_age))
        scanned, speed = self._at(self._scanned_at)
        (old_pose, old_speed), self._scanned = self._scanned or (scanned, speed), (scanned, speed)
        jolt = Twist2D(*(new - old for new, old in zip(speed, old_speed, strict=True)))
        step = Step(old_pose.step_to(scanned), jolt, COMMANDS_ONLY if measured is None else 1.0)
        committed, velocity_ahead = self.model.committed(velocity)
        return Motion(step, velocity, scanned.step_to(pose).then(committed), velocity_ahead, response)

    def _at(self, time: float) -> tuple[Pose2D, Twist2D]:
        track = self._track
        while len(track) > 1 and track[1][0] <= time:
            track.popleft()
        (then, pose, old), (later, _, new) = track[0], track[min(1, len(track) - 1)]
        if time <= then or later == then:
            return pose, old
        share = (time - then) / (later - then)
        velocity = Twist2D(*(a + share * (b - a) for a, b in zip(old, new, strict=True)))
        return pose.then(Pose2D.driven(old.mean(velocity), share * min(later - then, LONGEST_STEP))), velocity
