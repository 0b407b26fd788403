"""Drives one leg: along the advised path, round what is new on it, and no further than the way is free."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ddl_ros.arrays import Array
from ddl_ros.control.controller import Situation
from ddl_ros.control.detour_planner import way_round
from ddl_ros.control.trajectory import CREEP, DOCKING, GENTLY, Trajectory
from ddl_ros.localisation.local_map import LocalMap
from ddl_ros.perception.footprint import Footprint
from ddl_ros.policy.network.legs import Leg
from ddl_ros.policy.network.smoothing import SPACING
from ddl_ros.policy.pairs import PACE, SHIFT
from ddl_ros.policy.policy import Policy
from ddl_ros.robot.kinematics import STOP, Twist2D
from ddl_ros.robot.se2 import Pose2D

EASING = 0.3  # m over which advice sets in
LOOK_AHEAD = (1.8, 1.5)  # m of the path that are kept clear, and more for each m/s
LOOK_PERIOD = 0.15  # s
REJOIN = 1.6  # m past the last obstacle at which a detour is back on the path
BERTH = 0.06  # m beyond the guard's margin within which something new is in the way
PLANNED = 0.01  # m beyond that margin that a detour needs when it is planned,
TOLERATED = -0.01  # and to be kept
NEW = 0.12  # m from all that the teacher saw
STANDOFF = 0.5  # m short of what blocks the way
DETOUR_SPEED = (0.15, 2.5, 0.6)  # m/s with no room beyond the margin, more for each metre of it, and at most
ON_THE_PATH = 0.08  # m
ASTRAY = 0.45  # m from the path beyond which the way onto it is planned
STALLED = 1.0  # s for which the guard must have held the robot before a way out is looked for
THERE = 0.015  # m short of the end


class Following(NamedTuple):
    command: Twist2D
    detour: bool
    blocked: bool
    left: float
    """Metres to the end of the leg."""


class LegFollower:
    def __init__(self, policy: Policy, leg: Leg, station: int) -> None:
        self.leg, self._policy, self._settings = leg, policy, policy.settings
        footprint = Footprint(policy.settings.robot)
        self._radius = (
            footprint.radius
            if footprint.is_round or leg.holonomic
            else float(np.abs(footprint.corners.imag).max())
        )
        self._path, self._revision = self._advised(), policy.revision
        self._course, self._index = self._path, station
        """What is being followed: the path, or a detour."""
        self._free, self._looked_at = math.inf, -math.inf
        """How far along the course the robot may go."""
        self._moved_at, self._wary_until = math.nan, -1
        """When the robot last moved, and up to which station it also avoids what the teacher saw."""

    @property
    def station(self) -> int:
        """The one that the robot is about to be beside."""
        return int(self._course.stations[self._index])

    def follow(self, pose: Pose2D, local: LocalMap, situation: Situation, most: float) -> Following:
        """`pose` is where the scan was taken, in the leg's frame. `most` is a limit in m/s."""
        motion, robot = situation.motion, self._settings.robot
        lead, velocity = motion.response.lag + situation.period / 2 + 0.01, motion.velocity_ahead
        ahead = pose.then(motion.ahead)
        if self._revision != self._policy.revision and self._course is self._path:
            self._course = self._path = self._advised()
            self._revision = self._policy.revision
        self._index = self._course.nearest(
            ahead.position, self._index, 0.2 + velocity.speed * (situation.period + 0.3)
        )
        if not velocity.speed < CREEP / 2 or math.isnan(self._moved_at) or abs(velocity.turn) > 0.3:
            self._moved_at = situation.time
        if situation.time - self._looked_at >= LOOK_PERIOD:
            self._looked_at = situation.time
            self._look_ahead(pose, ahead.position, local, situation)

        course, index = self._course, self._index
        left = course.left(ahead.position, index) + SPACING * (len(self.leg.points) - 1 - course.stations[-1])
        left -= velocity.speed * motion.response.lag
        free = self._free - course.along[index] - velocity.speed * lead
        most = min(
            most, math.sqrt(2 * GENTLY * robot.acceleration * max(free, 0)), CREEP + DOCKING * max(left, 0)
        )
        most = min(most, CREEP + DOCKING * situation.goal_distance)
        command = course.command(ahead, index, most, lead, self.leg, self._settings.policy.steering)
        if left < THERE or free <= 0:
            command = STOP
        return Following(command, course is not self._path or self._free < math.inf, free < CREEP, left)

    def _advised(self) -> Trajectory:
        leg, policy = self.leg, self._policy
        advice = gaussian_filter1d(policy.adjustments[leg.pairs], EASING / SPACING, axis=0, mode="nearest")
        to_the_end = SPACING * np.arange(len(advice))[::-1]
        points = leg.points + 1j * leg.tangents * advice[:, SHIFT] * (-1 if leg.against else 1) * np.minimum(
            to_the_end / (3 * EASING), 1
        )
        most = policy.limits.backward if leg.backward else policy.limits.speed
        self._wanted = np.minimum(policy.pairs.speeds[leg.pairs] * np.exp(advice[:, PACE]), most or CREEP)
        return self._planned(points, np.arange(len(points)), self._wanted)

    def _planned(self, points: Array, stations: Array, wanted: Array) -> Trajectory:
        return Trajectory.planned(
            points, stations, wanted, self.leg, self._policy.limits, self._settings.robot
        )

    def _look_ahead(self, pose: Pose2D, position: complex, local: LocalMap, situation: Situation) -> None:
        """Choose between path and detour, and find how far that is free."""
        obstacles, margin, station = situation.obstacles, self._settings.guard.margin, self.station
        points = pose.outward(obstacles.points[~obstacles.moving])
        count = round((LOOK_AHEAD[0] + LOOK_AHEAD[1] * self._wanted[station]) / SPACING)
        # The teacher answers for what was there before, unless the guard will not let the robot by.
        if stalled := situation.time - self._moved_at > STALLED:
            self._moved_at, self._wary_until = situation.time, station + round(REJOIN / 2 / SPACING)
        in_the_way = self._obstructed(
            self._path.points[station : station + count],
            points,
            margin + BERTH,
            None if station <= self._wary_until else local,
        )
        in_the_way = in_the_way[: len(in_the_way) * self._settings.guard.enabled]
        astray = abs(position - self._path.points[station])
        on_the_path = astray < ON_THE_PATH
        self._free = math.inf
        if self._course is not self._path:
            rest = self._course.points[self._index :]
            is_ending = (
                len(rest) * SPACING < REJOIN / 2 and self._course.stations[-1] < len(self.leg.points) - 1
            )
            if not len(in_the_way) and (is_ending or (on_the_path and station > self._wary_until)):
                self._course, self._index = self._path, station
                return
            goes_far_enough = not len(in_the_way) or station + in_the_way[-1] <= self._course.stations[-1]
            if goes_far_enough and not (
                stalled or is_ending or len(self._obstructed(rest[4:], points, margin + TOLERATED))
            ):
                return
        elif not (len(in_the_way) or stalled or astray > ASTRAY):
            return
        if not self._plan(position, station, station + int(in_the_way.max(initial=0)), points):
            ahead = self._obstructed(self._course.points[self._index : self._index + count], points, margin)
            if len(ahead):
                self._free = self._course.along[self._index + ahead[0]] - STANDOFF

    def _plan(self, position: complex, station: int, past: int, obstacles: Array) -> bool:
        """Make a detour the course, if there is one."""
        end, settings = past + round(REJOIN / SPACING), self._settings
        station = max(min(station, self.leg.last - 4), 0)
        path, margin = self._path.points[station : end + 1], settings.guard.margin
        if len(path) < 2 or not settings.run.detour:
            return False
        is_last = end >= len(self.leg.points) - 1
        way = way_round(
            path, position, obstacles, self._radius, margin + PLANNED, settings.run.detour, is_last
        )
        if way:
            slowest, gain, fastest = DETOUR_SPEED
            careful = (slowest + gain * (way.clearances - margin)).clip(slowest, fastest)
            stations = station + way.beside
            self._course = self._planned(way.points, stations, np.minimum(self._wanted[stations], careful))
            self._index = 0
        return bool(way)

    def _obstructed(self, path: Array, points: Array, room: float, known: LocalMap | None = None) -> Array:
        """The indices of a path's points that have less room. What is on a `known` map is ignored."""
        near = np.abs(path[::2, None] - points) < self._radius + room
        if known and len(suspects := near.any(axis=0).nonzero()[0]):
            near = near[:, suspects[known.nearest(points[suspects], NEW)[2] > NEW]]
        return 2 * near.any(axis=1).nonzero()[0]
