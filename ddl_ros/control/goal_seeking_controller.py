"""The default way of driving where there is no route: do what the nearest trusted pair did that fits here.

Among obstacles that no teacher met, even the nearest pair is only roughly like the present, and what its
teacher did next may lead into something. Such a pair is passed over. The scan only ever rules pairs out:
which way to go, and how fast, comes from the teachers alone.
"""

from __future__ import annotations

import math

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.control.collision_check import SweptFootprint, bend
from ddl_ros.control.nearest_pair_controller import Choice, NearestPairController
from ddl_ros.perception.features import sector_ranges
from ddl_ros.policy.policy import Policy
from ddl_ros.robot.kinematics import Twist2D, rate

CANDIDATES = 256  # nearest pairs that are considered,
BATCHES = (4, 16, 48, 128)  # in batches that end at these ranks, since one of the first few usually fits
RESOLVE = 0.3  # m that the robot drives after a turn on the spot before it will turn the other way,
DITHERING = 0.5  # unless this share of every other path is blocked


class GoalSeekingController(NearestPairController):
    """Its `progress` is simply the way driven."""

    def __init__(self, policy: Policy) -> None:
        super().__init__(policy)
        self.progress = 0.0
        self._sweep = SweptFootprint(policy)
        self._spin = self._since_spin = 0.0

    def choose(self, view: Array, velocity: Twist2D, elapsed: float, goal_bearing: float) -> Choice:
        perception = self.policy.perception
        self.progress += rate(*velocity) * elapsed
        self.vector = perception.vectors(sector_ranges(view, perception.settings.sectors), 0, goal_bearing)
        self._since_spin += math.hypot(*velocity[:2]) * elapsed
        rows = self.policy.index.ranked(self.vector, CANDIDATES)
        self._row = self._first_that_fits(rows, view)

        choice = self._choice(self.vector, self._row)
        novelty = min(choice.novelty, self._choice(self.vector, rows[0]).novelty)
        forward, left, turn = choice.command
        if not (forward or left):
            self._spin, self._since_spin = turn, 0.0
        _, pace, shift = self.policy.adjustments[choice.pair].tolist()
        turn += math.hypot(forward, left) * float(bend(shift))
        pace = min(pace, math.log(max(self.policy.limits.headroom(forward, left, turn), 1)))
        factor = math.exp(pace)
        command = factor * forward, factor * left, factor * turn
        return choice._replace(command=command, novelty=novelty, pace=pace, shift=shift)

    def _first_that_fits(self, rows: Array, view: Array) -> int:
        """Failing that, the one that gets furthest."""
        obstacles, blocked = self._sweep.obstacles(view), np.zeros(0)
        for batch in np.split(self.policy.ids[rows], BATCHES):
            shares = self._sweep.blocked(batch, obstacles, self.goal_distance)
            blocked = np.append(blocked, np.maximum(shares, DITHERING * self._turns_back(batch)))
            if not blocked.all():
                break
        return int(rows[blocked.argmin()])

    def _turns_back(self, pairs: Array) -> Array:
        """Where one teacher went left and another right, the robot would turn to and fro for ever."""
        commands = self.policy.pairs.commands[pairs]
        opposite: Array = ~commands[:, :2].any(axis=1) & (commands[:, 2] * self._spin < 0)
        return opposite & (self._since_spin < RESOLVE)
