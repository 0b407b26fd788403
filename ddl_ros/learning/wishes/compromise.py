"""Everyone's wishes, merged at each place into the speed and the sideways offset that the robot drives."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.learning.wishes.demonstrated import Demonstrated, scale_of
from ddl_ros.learning.wishes.rule import NOTHING, Votes, linear_median

SLOWEST = math.log(1 / 4)  # of the scale's lower end; no wish brings the robot to a halt
FURTHEST = 0.5  # m to either side that the path can be moved, by all teachers together
LOWER, MEDIAN, UPPER = range(3)


class Wishes(NamedTuple):
    """One teacher's. Rows are those of `RouteGrid.cells`; speeds are logarithms of m/s."""

    rows: Array
    """Where they demonstrated, or spoke about the speed."""
    quartiles: Array
    leanings: Array
    """As `SpeedBelief.leanings`, and 1 where they demonstrated."""
    offset_rows: Array
    offsets: Array
    """Metres to the left, for one who drives up the axis."""


class Compromise:
    def __init__(
        self,
        shown: Demonstrated,
        wishes: Mapping[str, Wishes],
        reputations: Mapping[str, float],
        newcomers: Collection[str],
    ) -> None:
        """`reputations` are 0 for the silenced. The `newcomers` who speak about a place share one say."""
        self.shown, self.wishes = shown, {name: wishes[name] for name in sorted(wishes) if reputations[name]}
        self._reputations, self._newcomers = reputations, newcomers
        slowest, fastest = shown.range_of(self.wishes)
        self._orphans = np.flatnonzero(np.isnan(fastest) & np.isfinite(shown.typical))
        slowest[self._orphans] = fastest[self._orphans] = shown.typical[self._orphans]
        self.low, self.high = scale_of(slowest, fastest)
        self.speeds = self.speeds_at(MEDIAN)
        """For each cell; NaN where no demonstration drives."""
        self.offsets = self._offsets()

    def has_a_say(self, teacher: str) -> bool:
        return self._reputations[teacher] > 0

    def wish_of(self, teacher: str) -> Array:
        """The speed that they would like in each cell, or NaN."""
        wishes, own = np.full(len(self.low), np.nan), self.wishes[teacher]
        wishes[own.rows] = own.quartiles[:, MEDIAN]
        return wishes

    def speeds_at(self, quartile: int) -> Array:
        """The result if each wish lay at this quartile of the belief in it."""
        orphans = self._orphans  # only the silenced demonstrated there, and the robot must have some speed
        votes = [Votes(orphans, self.high[orphans], np.ones((len(orphans), 2)), np.zeros(len(orphans), bool))]
        for name, own in self.wishes.items():
            votes.append(self._votes(name, own.rows, own.quartiles[:, quartile], own.leanings))
        return np.clip(linear_median(_joined(votes), self.low, self.high), self.low + SLOWEST, self.shown.top)

    def _offsets(self) -> Array:
        """A demonstrator who asked for no offset does not hold the path still, but keeps their share."""
        size = len(self.low)
        votes = [
            self._votes(name, own.offset_rows, own.offsets, np.ones((len(own.offsets), 2)))
            for name, own in self.wishes.items()
            if len(own.offsets)
        ]
        if not votes:
            return np.zeros(size)
        spoken, silent = _joined(votes), np.zeros(size)
        for name, own in self.wishes.items():
            if name in self.shown.speeds:
                silent[np.setdiff1d(self.shown.speeds[name][0], own.offset_rows)] += self._reputations[name]
        weights = spoken.weights[:, 0]
        pool = np.bincount(spoken.places, weights * spoken.pooled, size).clip(min=1)
        weights = weights / np.where(spoken.pooled, pool[spoken.places], 1)
        total = (silent + np.bincount(spoken.places, weights, size)).clip(min=NOTHING)
        right, left = (
            np.bincount(spoken.places, weights * (spoken.wishes * side > 0), size) for side in (-1, 1)
        )
        ends = np.full(size, FURTHEST)
        return np.nan_to_num(linear_median(spoken, -ends, ends)).clip(
            -ends * right / total, ends * left / total
        )

    def _votes(self, name: str, rows: Array, wishes: Array, leanings: Array) -> Votes:
        return Votes(
            rows, wishes, self._reputations[name] * leanings, np.full(len(rows), name in self._newcomers)
        )


def _joined(votes: list[Votes]) -> Votes:
    return Votes(*(np.concatenate(column) for column in zip(*votes, strict=True)))
