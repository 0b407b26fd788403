"""From one scan to the command that the policy wants, keeping track of where the robot is."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.learning.motion import rate
from ddl_ros.learning.policy import Policy
from ddl_ros.perception.features import sector_ranges
from ddl_ros.perception.offset import Offset, contour_of, refine

Command = tuple[float, float, float]

PROGRESS_TIME = 0.5  # s over which the estimate of progress comes round to what the scans say
MEMORY = 0.8  # share of the last offset that is the next scan's first guess
SETTLING_TIME = 0.6  # s of driving over which the robot aims to be back on the path,
SETTLING_DISTANCE = 0.4  # m, or at least this far ahead
STEEPEST_RETURN = 0.6  # rad


class Choice(NamedTuple):
    command: Command
    pair: int
    distance: float
    """Between the robot's vector and the pair's."""
    strangeness: float
    """The median log ratio between the ranges seen and the pair's, which a passer-by hardly moves."""
    pace: float
    shift: float


class Pilot:
    """Drives one run by a policy."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.progress = math.nan
        settings = policy.settings
        plain = settings.method == "paper"
        self._loyalty = 0.0 if plain else settings.policy.loyalty
        self._steering = 0.0 if plain else settings.policy.steering
        self._row = self._source = -1
        self._offset = Offset()
        self._top_speed = math.hypot(*np.maximum(np.abs(policy.lowest), policy.highest)[:2])

    def choose(self, view: Array, moved: float, elapsed: float, goal_bearing: float) -> Choice:
        """`moved` is the metres of route covered in the `elapsed` seconds since the last scan."""
        policy, perception = self.policy, self.policy.perception
        ranges = sector_ranges(view, perception.settings.sectors)
        self.progress += moved
        if math.isnan(self.progress):
            self.progress = policy.locate(perception.vectors(ranges, 0, goal_bearing), starting=True)
        vector = perception.vectors(ranges, self.progress, goal_bearing)
        self._row = policy.look_up(vector, self._row, self._loyalty)
        distance, strangeness = self._difference(vector, self._row)
        if strangeness > policy.settings.guard.unfamiliar:
            distance, strangeness = self._find_again(ranges, goal_bearing, distance, strangeness)

        pair = int(policy.ids[self._row])
        forward, left, turn = policy.pairs.commands[pair].tolist()
        _, pace, shift = policy.adjustments[pair].tolist()
        speed = math.hypot(forward, left)
        pace = min(pace, math.log(self._top_speed / speed)) if speed else min(pace, 0.0)
        lead = self.progress - float(policy.pairs.progress[pair])
        if self._steering:
            heading = complex(forward, left) / speed if speed else 0j
            offset = self._match(view, pair, heading, lead)
            lead -= (offset.position * heading.conjugate()).real
            turn += self._steer(offset, heading, shift, rate(forward, left, turn), math.exp(pace))
        self.progress -= lead * min(1.0, elapsed / PROGRESS_TIME)
        factor = math.exp(pace)
        return Choice(
            (factor * forward, factor * left, factor * turn), pair, distance, strangeness, pace, shift
        )

    def _difference(self, vector: Array, row: int) -> tuple[float, float]:
        size = self.policy.perception.size
        differences = np.abs(vector - self.policy.index.vectors[row]).tolist()
        return math.hypot(*differences), sorted(differences[:size])[size // 2] * size**0.5

    def _find_again(self, ranges: Array, bearing: float, *difference: float) -> tuple[float, float]:
        """The robot may be elsewhere than it thinks: move the estimate if another place fits far better."""
        policy = self.policy
        progress = policy.locate(policy.perception.vectors(ranges, 0, bearing), starting=False)
        vector = policy.perception.vectors(ranges, progress, bearing)
        row = policy.look_up(vector)
        there = self._difference(vector, row)
        if there[0] > difference[0] / 3:
            return difference[0], difference[1]
        self.progress, self._row = progress, row
        return there

    def _match(self, view: Array, pair: int, heading: complex, lead: float) -> Offset:
        source = int(self.policy.source_of[pair])
        stayed, self._source = source == self._source, source
        aside = 1j * MEMORY * (self._offset.position * heading.conjugate()).imag if stayed else 0
        guess = Offset((max(-0.3, min(lead, 0.3)) + aside) * heading, MEMORY * self._offset.heading * stayed)
        taught = self.policy.pairs.contours[pair].astype(np.float32)
        self._offset = refine(guess, contour_of(view), taught, steps=1 if stayed else 5)
        return self._offset

    def _steer(self, offset: Offset, heading: complex, shift: float, speed: float, factor: float) -> float:
        """The extra turn rate, at the teacher's speed, that brings the robot back to the teacher's path."""
        reach = max(SETTLING_DISTANCE, SETTLING_TIME * speed * factor)
        astray = (offset.position * heading.conjugate()).imag - shift * abs(heading)
        approach = max(-STEEPEST_RETURN, min(astray / reach, STEEPEST_RETURN))
        return -self._steering * 2 * speed / reach * (offset.heading + approach)
