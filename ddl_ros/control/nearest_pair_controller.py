"""The paper's way of driving: do what the nearest trusted pair did."""

from __future__ import annotations

import cmath
import math

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.control.controller import Choice, Situation
from ddl_ros.perception.features import sector_ranges
from ddl_ros.policy.policy import Policy
from ddl_ros.robot.kinematics import Twist2D, rate

PROGRESS_TIME = 0.5  # s over which the estimate of progress comes round to what the scans say
ARRIVED = 0.1  # m of progress short of where the demonstrations ended


class NearestPairController:
    """Drives one run by a policy, keeping track of how far along the route the robot is."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.progress = math.nan
        self.vector: Array = np.zeros(0)

    def choose(self, situation: Situation) -> Choice:
        policy, perception = self.policy, self.policy.perception
        ranges, bearing = (
            sector_ranges(situation.view, perception.settings.sectors),
            cmath.phase(situation.goal or 0),
        )
        self.progress += rate(*situation.motion.velocity) * situation.period
        if math.isnan(self.progress):
            self.progress = policy.locate(perception.vectors(ranges, 0, bearing))
        self.vector = perception.vectors(ranges, self.progress, bearing)
        choice = choice_of(policy, self.vector, policy.index.nearest(self.vector))
        if choice.lost and policy.has_several_routes:
            # The robot may be on another route than it thinks. It believes so only if that fits far better.
            progress = policy.locate(self.vector, leaving=choice.pair)
            if not math.isnan(progress):
                vector = perception.vectors(ranges, progress, bearing)
                if (
                    there := choice_of(policy, vector, policy.index.nearest(vector))
                ).distance < choice.distance / 3:
                    self.progress, self.vector, choice = progress, vector, there

        self.progress += (policy.pairs.progress.item(choice.pair) - self.progress) * min(
            1.0, situation.period / PROGRESS_TIME
        )
        if not perception.settings.progress_weight:
            return choice
        choice = choice._replace(
            left=min(policy.span(choice.pair)[1], policy.end(choice.pair)) - self.progress
        )
        if choice.lost:
            return choice
        at_goal = self.progress >= policy.span(choice.pair)[1] - ARRIVED
        return choice._replace(at_goal=at_goal, at_end=self.progress >= policy.end(choice.pair) - ARRIVED)


def choice_of(policy: Policy, vector: Array, row: int) -> Choice:
    """The command of the pair in a row of the index, for a robot whose vector this is."""
    pair, size = int(policy.ids[row]), policy.perception.size
    differences = np.abs(vector - policy.index.vectors(row)).tolist()
    novelty = sorted(differences[:size])[size // 2] * size**0.5  # a median, which a passer-by hardly moves
    lost = "the surroundings are unlike anything demonstrated" * (novelty > policy.settings.guard.unfamiliar)
    return Choice(Twist2D(*policy.pairs.commands[pair].tolist()), pair, math.hypot(*differences), lost=lost)
