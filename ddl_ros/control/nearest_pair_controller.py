"""The paper's way of driving: do what the nearest trusted pair did."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.perception.features import sector_ranges
from ddl_ros.policy.policy import Policy
from ddl_ros.robot.kinematics import Twist2D, rate

PROGRESS_TIME = 0.5  # s over which the estimate of progress comes round to what the scans say


class Choice(NamedTuple):
    command: Twist2D
    pair: int
    distance: float
    """Between the robot's vector and the pair's."""
    novelty: float
    """The median log ratio between the ranges seen and the pair's, which a passer-by hardly moves."""
    pace: float = 0.0
    shift: float = 0.0


class NearestPairController:
    """Drives one run by a policy, keeping track of how far along the route the robot is."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.progress = math.nan
        self.goal_distance = math.inf
        """Metres to a goal that was given as a position; the driver keeps it up to date."""
        self.vector: Array = np.zeros(0)
        self._row = -1

    def choose(self, view: Array, velocity: Twist2D, elapsed: float, goal_bearing: float) -> Choice:
        """`velocity` is how the robot moved in the `elapsed` seconds since the last scan."""
        choice = self._look(view, rate(*velocity) * elapsed, goal_bearing)
        self._correct(float(self.policy.pairs.progress[choice.pair]), elapsed)
        return choice

    def _look(self, view: Array, moved: float, goal_bearing: float) -> Choice:
        policy, perception = self.policy, self.policy.perception
        ranges = sector_ranges(view, perception.settings.sectors)
        self.progress += moved
        if math.isnan(self.progress):
            self.progress = policy.locate(perception.vectors(ranges, 0, goal_bearing))
        self.vector = perception.vectors(ranges, self.progress, goal_bearing)
        self._row = self._find()
        choice = self._choice(self.vector, self._row)
        if choice.novelty > policy.settings.guard.unfamiliar and policy.has_several_routes:
            # The robot may be on another route than it thinks. It believes so only if that fits far better.
            progress = policy.locate(self.vector, leaving=choice.pair)
            if not math.isnan(progress):
                vector = perception.vectors(ranges, progress, goal_bearing)
                row = policy.index.nearest(vector)
                if (there := self._choice(vector, row)).distance < choice.distance / 3:
                    self.progress, self.vector, self._row, choice = progress, vector, row, there
        return choice

    def _find(self) -> int:
        return self.policy.index.nearest(self.vector)

    def _choice(self, vector: Array, row: int) -> Choice:
        return self._choice_of(int(self.policy.ids[row]), vector - self.policy.index.vectors(row))

    def _choice_of(self, pair: int, difference: Array) -> Choice:
        size, differences = self.policy.perception.size, np.abs(difference).tolist()
        novelty = sorted(differences[:size])[size // 2] * size**0.5
        forward, left, turn = self.policy.pairs.commands[pair].tolist()
        return Choice((forward, left, turn), pair, math.hypot(*differences), novelty)

    def _correct(self, progress: float, elapsed: float) -> None:
        self.progress += (progress - self.progress) * min(1.0, elapsed / PROGRESS_TIME)
