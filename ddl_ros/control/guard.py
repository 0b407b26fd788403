"""The last word on every command: limits, and braking for whatever lies on the commanded arc."""

from __future__ import annotations

import math

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.settings import Settings
from ddl_ros.perception.footprint import Footprint
from ddl_ros.perception.view import BIN, BINS, DIRECTIONS, Coverage
from ddl_ros.robot.kinematics import STOP, Limits, Twist2D

STEP = 0.04  # m between the poses at which the arc is checked
UNSEEN_SPEED = 0.1  # m/s toward where the lidar does not look at all, as when reversing
SWERVES = (0.3, -0.3, 0.6, -0.6)  # rad/s by which an arc that would graze something may be bent
AHEAD = np.arange(-15, 16)  # bins around the direction of travel that must not be mostly blind


class Guard:
    def __init__(self, settings: Settings, lidar: Coverage, limits: Limits) -> None:
        self._settings, self._robot, self._limits = settings.guard, settings.robot, limits
        self._footprint = Footprint(settings.robot)
        self._covered = lidar.bins
        self._last: Twist2D = STOP

    def check(self, wanted: Twist2D, view: Array, period: float) -> tuple[Twist2D, float]:
        """The command that may be sent, and the share of its speed that the wanted arc would have allowed.

        A slightly bent arc takes its place where that is clearly freer. It gets the robot past a door post
        that it would have grazed, but not round anything that stands in its way.
        """
        wanted = self._limited(wanted, view)
        forward, left, turn = self._ramped(wanted, period)
        best = share = self._free_share(complex(forward, left), turn, view, period)
        for swerve in SWERVES if share < 0.9 else ():
            bent = max(-self._limits.turn, min(wanted[2] + swerve, self._limits.turn))
            bent = self._ramped((forward, left, bent), period)[2]
            if (free := self._free_share(complex(forward, left), bent, view, period)) > best + 0.1:
                best, turn = free, bent
        self._last = (best * forward, best * left, best * turn)
        return self._last, share

    def _limited(self, command: Twist2D, view: Array) -> Twist2D:
        """Slowed along the same arc to what base, teachers and lidar allow."""
        forward, left, turn = command
        share, speed = min(1.0, self._limits.headroom(*command)), math.hypot(forward, left)
        if speed:
            ahead = round(math.atan2(left, forward) / BIN) + BINS // 2
            if not self._covered[ahead % BINS]:
                share = min(share, min(UNSEEN_SPEED, self._settings.blind_speed) / speed)
            elif sum(map(math.isnan, view.take(ahead + AHEAD, mode="wrap").tolist())) > 0.7 * len(AHEAD):
                share = min(share, self._settings.blind_speed / speed)
        return share * forward, share * left, share * turn

    def _ramped(self, command: Twist2D, period: float) -> Twist2D:
        last = complex(*self._last[:2])
        change, most = complex(*command[:2]) - last, self._robot.acceleration * period
        velocity = last + change * most / abs(change) if abs(change) > most else complex(*command[:2])
        most = self._robot.turn_acceleration * period
        return velocity.real, velocity.imag, max(self._last[2] - most, min(command[2], self._last[2] + most))

    def _free_share(self, velocity: complex, turn: float, view: Array, period: float) -> float:
        """The largest share of this command from which the robot can still stop short of everything seen."""
        footprint, margin = self._footprint, self._settings.margin
        sweep = abs(velocity) + (0 if footprint.is_round else abs(turn) * footprint.radius)
        if not sweep:
            return 1.0
        # At a share k, the robot stops where the full command gets in k * reacting + k^2 * braking seconds.
        reacting = period + self._settings.latency
        braking = max(abs(velocity) / self._robot.acceleration, abs(turn) / self._robot.turn_acceleration) / 2
        horizon = reacting + braking
        near = view < abs(velocity) * horizon + footprint.radius + margin
        if not len(bins := near.nonzero()[0]):
            return 1.0
        points = view[bins] * DIRECTIONS[bins]

        steps = math.ceil(sweep * horizon / STEP)
        times = np.arange(steps + 1) * (horizon / steps)
        back = np.exp(-1j * turn * times)  # turns a point into the frame of each pose along the arc
        positions = velocity * ((1 - back) / (1j * turn) if abs(turn) > 1e-4 else times)
        clearance = footprint.clearance(points * back[:, None] - positions[:, None])
        # What is already within the margin only forbids getting closer to it.
        blocked = (clearance < np.minimum(margin, clearance[0] - 1e-4)).any(axis=1)
        if not blocked.any():
            return 1.0
        free = float(times[blocked.argmax() - 1])
        return (math.sqrt(reacting**2 + 4 * braking * free) - reacting) / (2 * braking)
