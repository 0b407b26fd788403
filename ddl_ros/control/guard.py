"""The last word on every command: limits, care near people, and braking for what is on its arc."""

from __future__ import annotations

import math

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.control.controller import Situation
from ddl_ros.data.settings import Settings
from ddl_ros.perception.footprint import Footprint
from ddl_ros.perception.view import BIN, BINS, Coverage
from ddl_ros.robot.kinematics import STOP, Limits, Twist2D
from ddl_ros.robot.response import ramped

FIRST_PERIOD = 0.1  # s, assumed until two scans have been seen
STEP = 0.04  # m between the poses at which the arc is checked
UNSEEN_SPEED = 0.1  # m/s toward where the lidar does not look at all, as when reversing
SWERVES = (0.3, -0.3, 0.6, -0.6)  # rad/s by which an arc that would graze something may be bent
AHEAD = np.arange(-15, 16)  # bins around the direction of travel that must not be mostly blind
AMONG_PEOPLE = (0.15, 0.45)  # m/s right beside someone who moves, and more for each metre between
ASIDE = 1.5  # how much further away someone counts who is to the side
HALTED = 0.3  # share of a command below which the robot may as well turn on the spot


class Guard:
    def __init__(self, settings: Settings, lidar: Coverage, limits: Limits) -> None:
        self._settings, self._robot, self._limits = settings.guard, settings.robot, limits
        self._footprint = Footprint(settings.robot)
        self._covered = lidar.bins
        self._last, self._period = STOP, FIRST_PERIOD

    def check(self, wanted: Twist2D, situation: Situation) -> tuple[Twist2D, float]:
        """The command that may be sent, and the share of its speed that the wanted arc would have allowed.

        A slightly bent arc takes its place where that is clearly freer. It gets the robot past a door post
        that it would have grazed, but not round anything that stands in its way.
        """
        # Scans that come in bursts leave a command in force for longer than the last period says.
        self._period = max(situation.period, 0.9 * self._period) if situation.period else self._period
        points = situation.motion.ahead.inward(situation.obstacles.points)
        wanted = self._limited(wanted, situation.view, points[situation.obstacles.moving])
        command = ramped(self._last, wanted, situation.period or FIRST_PERIOD, self._robot)
        best = share = self._free_share(command, points, situation)
        for swerve in SWERVES if share < 0.9 else ():
            bent = wanted._replace(turn=max(-self._limits.turn, min(wanted.turn + swerve, self._limits.turn)))
            bent = ramped(self._last, bent, situation.period or FIRST_PERIOD, self._robot)
            if (free := self._free_share(bent, points, situation)) > best + 0.1:
                best, command = free, bent
        self._last = command.scaled(best)
        if best < HALTED and self._free_share(Twist2D(turn=command.turn), points, situation) == 1:
            self._last = self._last._replace(turn=command.turn)
        return self._last, share

    def _limited(self, command: Twist2D, view: Array, movers: Array) -> Twist2D:
        """Slowed along the same arc to what base, teachers, lidar and passers-by allow."""
        share, most = min(1.0, self._limits.headroom(*command)), math.inf
        if not command.speed:
            return command.scaled(share)
        ahead = round(math.atan2(command.left, command.forward) / BIN) + BINS // 2
        if not self._covered[ahead % BINS]:
            most = min(UNSEEN_SPEED, self._settings.blind_speed)
        elif np.isnan(view.take(ahead + AHEAD, mode="wrap")).sum() > 0.7 * len(AHEAD):
            most = self._settings.blind_speed
        if len(movers):
            movers = movers * command.speed / command.linear
            gaps = np.hypot(movers.real, ASIDE * movers.imag)[movers.real > 0] - self._footprint.radius
            most = min(most, AMONG_PEOPLE[0] + AMONG_PEOPLE[1] * max(gaps.min(initial=np.inf), 0))
        return command.scaled(min(share, most / command.speed))

    def _free_share(self, command: Twist2D, points: Array, situation: Situation) -> float:
        """The largest share of this command from which the robot can still stop short of everything."""
        footprint, robot, motion = self._footprint, self._robot, situation.motion
        swing = 0 if footprint.is_round else footprint.radius
        sweep = command.speed + swing * abs(command.turn)
        if sweep < 1e-6:
            return 1.0
        # At a share k, the robot stops where the full command gets in k * reacting + k^2 * braking seconds.
        holding, lag = self._period + self._settings.latency, motion.response.lag
        reacting = holding + lag
        braking = (
            max(command.speed / robot.acceleration, swing and abs(command.turn) / robot.turn_acceleration) / 2
        )
        actual = motion.velocity_ahead.speed / sweep  # the share at which it will be moving anyway
        actual *= (motion.velocity_ahead.linear * command.linear.conjugate()).real > 0
        coasting = actual * lag + actual**2 * braking
        free = self._free_time(command, sweep, max(reacting + braking, coasting + holding), points)
        if math.isinf(free):
            return 1.0
        share = 2 * free / (math.sqrt(reacting**2 + 4 * braking * free) + reacting)
        return min(share if share >= actual else max(free - coasting, 0) / holding, share, 1.0)

    def _free_time(self, command: Twist2D, sweep: float, horizon: float, points: Array) -> float:
        """For how many seconds a command can be held, or infinity if that is beyond the horizon."""
        footprint, margin, turn = self._footprint, self._settings.margin, command.turn
        points = points[np.abs(points) < command.speed * horizon + footprint.radius + margin]
        if not len(points):
            return math.inf
        steps = max(math.ceil(sweep * horizon / STEP), 4)
        times = np.arange(steps + 1) * (horizon / steps)
        back = np.exp(-1j * turn * times)  # turns a point into the frame of each pose along the arc
        positions = command.linear * ((1 - back) / (1j * turn) if abs(turn) > 1e-4 else times)
        clearance = footprint.clearance(points * back[:, None] - positions[:, None])
        # What is already within the margin only forbids getting closer to it.
        blocked = (clearance < np.minimum(margin, clearance[0] - 1e-4)).any(axis=1)
        return float(times[blocked.argmax() - 1]) if blocked.any() else math.inf
