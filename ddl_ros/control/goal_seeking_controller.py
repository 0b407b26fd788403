"""The default way of driving where there is no route: do what the nearest trusted pair did that fits here.

Among obstacles that no teacher met, even the nearest pair is only roughly like the present, and what its
teacher did next may lead into something. Such a pair is passed over. The scan only ever rules pairs out:
which way to go, and how fast, comes from the teachers alone.
"""

from __future__ import annotations

import cmath
import math

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.control.collision_check import SweptFootprint, bend
from ddl_ros.control.controller import Choice, Situation
from ddl_ros.control.nearest_pair_controller import choice_of
from ddl_ros.perception.features import sector_ranges
from ddl_ros.policy.policy import Policy
from ddl_ros.robot.kinematics import Twist2D, rate
from ddl_ros.robot.se2 import Pose2D

CANDIDATES = 256  # nearest pairs that are considered,
BATCHES = (4, 16, 48, 128)  # in batches that end at these ranks, since one of the first few usually fits
RESOLVE = 0.3  # m that the robot drives after a turn on the spot before it will turn the other way,
DITHERING = 0.5  # unless this share of every other path is blocked


class GoalSeekingController:
    """Its `progress` is simply the way driven."""

    def __init__(self, policy: Policy) -> None:
        self.policy, self.progress = policy, 0.0
        self._sweep = SweptFootprint(policy)
        self._spin = self._since_spin = 0.0

    def choose(self, situation: Situation) -> Choice:
        """It looks up the view that the robot will have when the command takes effect."""
        policy, perception, motion = self.policy, self.policy.perception, situation.motion
        self.progress += rate(*motion.velocity) * situation.period
        self._since_spin += motion.velocity.speed * situation.period
        ahead = motion.ahead.then(Pose2D.driven(motion.velocity_ahead, motion.response.lag))
        ranges = sector_ranges(situation.view, perception.settings.sectors)
        vector = perception.vectors(ranges, 0, cmath.phase(situation.goal or 0))
        rows = policy.index.ranked(vector, CANDIDATES)
        row = self._first_that_fits(rows, ahead.inward(situation.obstacles.points), situation.goal_distance)

        choice = choice_of(policy, vector, row)
        lost = choice.lost and choice_of(policy, vector, rows[0]).lost
        forward, left, turn = choice.command
        if not (forward or left):
            self._spin, self._since_spin = turn, 0.0
        _, pace, shift = self.policy.adjustments[choice.pair].tolist()
        turn += math.hypot(forward, left) * float(bend(shift))
        pace = min(pace, math.log(max(self.policy.limits.headroom(forward, left, turn), 1)))
        command = Twist2D(forward, left, turn).scaled(math.exp(pace))
        return choice._replace(command=command, lost=lost, pace=pace, shift=shift)

    def _first_that_fits(self, rows: Array, points: Array, goal_distance: float) -> int:
        """Failing that, the one that gets furthest."""
        obstacles, blocked = self._sweep.obstacles(points), np.zeros(0)
        for batch in np.split(self.policy.ids[rows], BATCHES):
            shares = self._sweep.blocked(batch, obstacles, goal_distance)
            blocked = np.append(blocked, np.maximum(shares, DITHERING * self._turns_back(batch)))
            if not blocked.all():
                break
        return int(rows[blocked.argmin()])

    def _turns_back(self, pairs: Array) -> Array:
        """Where one teacher went left and another right, the robot would turn to and fro for ever."""
        commands = self.policy.pairs.commands[pairs]
        opposite: Array = ~commands[:, :2].any(axis=1) & (commands[:, 2] * self._spin < 0)
        return opposite & (self._since_spin < RESOLVE)
