"""A path with a speed at each point, and the command that keeps a robot on it."""

from __future__ import annotations

import cmath
import math
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, uniform_filter1d

from ddl_ros.arrays import Array
from ddl_ros.policy.network.legs import Leg
from ddl_ros.policy.network.smoothing import SPACING, distances_along, tangents_of
from ddl_ros.robot.kinematics import Limits, Twist2D
from ddl_ros.robot.model import Robot
from ddl_ros.robot.se2 import Pose2D, wrapped

GENTLY = 0.5  # share of the base's acceleration that is planned with
TURN_RESERVE = 0.8  # share of the turn rate that bends may take; the rest is for keeping course
CREEP = 0.04  # m/s; the least that is planned, so that the robot gets all the way
SETTLING_TIME = 0.7  # s of driving over which the robot aims to be back on the path,
SETTLING_DISTANCE = 0.3  # m, or at least this far ahead
STEEPEST_RETURN = 0.7  # rad
FIRMNESS = (
    1.6,
    2.5,
)  # rad/s for each rad off course: at rest, and for each settling distance driven a second
OFF_COURSE = 0.4  # rad at which the robot slows to half its speed; at twice that it turns on the spot
DOCKING = 1.5  # m/s for each metre that is left


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Columns of evenly spaced points, along a leg or beside it."""

    points: Array
    stations: Array
    """The leg's, for each point."""
    along: Array
    headings: Array
    """Of travel, unwrapped."""
    curvatures: Array
    speeds: Array

    @staticmethod
    def planned(
        points: Array, stations: Array, wanted: Array, leg: Leg, limits: Limits, robot: Robot
    ) -> Trajectory:
        """As near the wanted speeds as the bends allow, and slowing down in good time."""
        along, headings = distances_along(points), np.unwrap(np.angle(tangents_of(points)))
        curvatures = uniform_filter1d(np.gradient(headings), 3, mode="nearest") / SPACING
        bends, braking = maximum_filter1d(np.abs(curvatures), 3) + 1e-6, GENTLY * robot.acceleration
        speeds = np.minimum(wanted, np.sqrt(robot.acceleration / bends))
        if not leg.holonomic:
            swings = np.abs(uniform_filter1d(np.gradient(curvatures), 5)) / SPACING + 1e-6
            speeds = np.minimum(
                speeds,
                np.minimum(TURN_RESERVE * limits.turn / bends, np.sqrt(robot.turn_acceleration / swings)),
            )
        speeds = np.maximum(speeds, np.minimum(wanted, CREEP))
        if stations[-1] == len(leg.points) - 1:
            speeds[-1] = min(speeds[-1], CREEP)
        squares = np.minimum.accumulate((speeds**2 + 2 * braking * along)[::-1])[::-1] - 2 * braking * along
        return Trajectory(points, stations, along, headings, curvatures, np.sqrt(squares.clip(min=0)))

    def nearest(self, point: complex, index: int, metres: float) -> int:
        """The point nearest to another, from `index` on and at most so far further."""
        return index + int(np.abs(self.points[index : index + 2 + int(metres / SPACING)] - point).argmin())

    def offset(self, point: complex, index: int) -> complex:
        """How far a point is ahead of one of the trajectory's, and to its left."""
        return (point - self.points.item(index)) * cmath.rect(1, -self.headings.item(index))

    def left(self, point: complex, index: int) -> float:
        """Metres to the end."""
        return self.along.item(-1) - self.along.item(index) - self.offset(point, index).real

    def command(
        self, pose: Pose2D, index: int, most: float, lead: float, leg: Leg, steering: float
    ) -> Twist2D:
        """For a robot at `pose`, near point `index`, whose motors trail their commands by `lead` seconds."""
        offset, last = self.offset(pose.position, index), len(self.points) - 1
        speed = min(self.speeds.item(index), most)
        ahead = min(index + round((speed * lead + offset.real) / SPACING), last)
        speed = min(speed, self.speeds.item(max(ahead, index)))
        heading = self.headings.item(index) + self.curvatures.item(index) * max(
            -SPACING, min(offset.real, SPACING)
        )
        reach = max(SETTLING_DISTANCE, SETTLING_TIME * speed)
        heading -= max(-STEEPEST_RETURN, min(steering * offset.imag / reach, STEEPEST_RETURN))
        if leg.holonomic:
            yaws = leg.yaws[self.stations[[index, min(index + 4, last)]]].tolist()
            velocity = cmath.rect(speed, heading + self.curvatures.item(index) * speed * lead - pose.yaw)
            turn = (yaws[1] - yaws[0]) * speed / (4 * SPACING) + FIRMNESS[0] * wrapped(yaws[0] - pose.yaw)
            return Twist2D(velocity.real, velocity.imag, turn)
        error = wrapped(heading - pose.yaw - math.pi * leg.backward)
        speed *= (abs(error) < 2 * OFF_COURSE) / (1 + (error / OFF_COURSE) ** 4)
        firmness = min(steering, 1) * min(max(FIRMNESS[0], FIRMNESS[1] * speed / reach), 0.6 / lead)
        return Twist2D(
            -speed if leg.backward else speed,
            0.0,
            speed * self.curvatures.item(max(ahead, 0)) + firmness * error,
        )
