"""The progress axis cut into cells, and the demonstrations cut into segments, one for each cell passed."""

from __future__ import annotations

import functools

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.settings import Settings
from ddl_ros.perception.footprint import Footprint
from ddl_ros.policy.pairs import Pairs

CELL = 0.25  # m of progress
FAR = 3.0  # m of clearance beyond which more makes no difference
APART = 2**20  # cells between two demonstrations, in a task without a route
BESIDE = 2  # segments to either side whose walls bound a sideways move too


class RouteGrid:
    """Cells and segments keep their numbers when more demonstrations arrive. Speeds are logarithms of m/s."""

    def __init__(self, pairs: Pairs, firsts: Array, settings: Settings) -> None:
        """`firsts` are the IDs of the demonstrations' first pairs."""
        sources = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(pairs)))
        cells = np.floor(pairs.progress / CELL).astype(np.int64)
        if not settings.perception.progress_weight:
            cells += APART * sources
        self.pairs, self._settings = pairs, settings
        self.starts: Array = np.union1d(firsts, 1 + np.flatnonzero(np.diff(cells))).astype(int)
        """Each segment's first pair."""
        self.counts: Array = np.diff(self.starts, append=len(pairs))
        self.sources: Array = sources[self.starts]
        self.cells, self.rows = np.unique(cells[self.starts], return_inverse=True)
        """The numbers of the cells in rising order, and each segment's row among them."""

        # A pair counts by the distance that it covers, so that a halt does not make a segment slow.
        total, squares = (np.add.reduceat(pairs.speeds.astype(float) ** n, self.starts) for n in (1, 2))
        self.drives: Array = total > 0
        self.speeds: Array = np.log(np.where(self.drives, squares / total.clip(min=1e-9), 1))

        cell, (before, after) = self.cells[self.rows], (self._neighbours(step) for step in (-1, 1))
        rise = sum(np.where(np.abs(step) <= 2, step, 0) for step in (cell - cell[before], cell[after] - cell))
        self.headings: Array = np.where(rise < 0, -1, 1)
        """For each segment, +1 if its teacher drove up the axis, and -1 if down."""

    def segments_of(self, ids: Array) -> Array:
        segments: Array = np.searchsorted(self.starts, ids, side="right") - 1
        return segments

    def rows_of(self, cells: Array) -> Array:
        rows: Array = np.searchsorted(self.cells, cells)
        return rows

    def mean(self, values: Array, segments: Array, otherwise: float = np.nan) -> Array:
        """For each cell, the mean of the values of some segments."""
        rows, size = self.rows[segments], len(self.cells)
        counts = np.bincount(rows, minlength=size)
        return np.where(counts, np.bincount(rows, values[segments], size) / counts.clip(min=1), otherwise)

    @functools.cached_property
    def sides(self) -> Array:
        """The clearance to the left and to the right of each segment's direction of travel, shape (n, 2)."""
        ids, sectors = self.starts + np.outer([0, 1, 2], self.counts) // 3, self.pairs.ranges.shape[1]
        outline = Footprint(self._settings.robot).outline.reshape(sectors, -1).mean(axis=1)
        gaps = np.fmin(self.pairs.ranges[ids].astype(np.float32) - outline.astype(np.float32), FAR)
        halves = gaps[..., sectors // 2 :].min(axis=2), gaps[..., : sectors // 2].min(axis=2)
        sides = np.median(np.stack(halves, axis=2), axis=0)  # one scan may hold a false return
        return np.where(self.pairs.commands[ids[1], :1] < 0, sides[:, ::-1], sides)

    @functools.cached_property
    def leeway(self) -> tuple[Array, Array]:
        """How far each segment can move right (negative) and left."""
        nearby = [self.sides[self._neighbours(step)] for step in range(-BESIDE, BESIDE + 1)]
        left, right = np.min(nearby, axis=0).T
        return leeway_between(left, right, self._settings.credit.room)

    def _neighbours(self, step: int) -> Array:
        """For each segment, the one so many further on in its demonstration, or else itself."""
        own = np.arange(len(self.starts))
        other = (own + step).clip(0, len(own) - 1)
        return np.where(self.sources[other] == self.sources, other, own)


def leeway_between(left: Array, right: Array, room: float) -> tuple[Array, Array]:
    """How far a path can move right (negative) and left, and keep `room` or else the middle of the gap."""
    return (
        -np.maximum(right - room, (right - left) / 2).clip(min=0),
        np.maximum(left - room, (left - right) / 2).clip(min=0),
    )


class Visits:
    """A run's ticks grouped by the cell or segment that they were in. One that it leapt over counts too."""

    def __init__(self, numbers: Array, used: Array) -> None:
        """`numbers` has the cell or segment of each tick. Ticks that are not `used` are left out."""
        leaps = 1 + np.flatnonzero((np.abs(np.diff(numbers)) == 2) & used[1:])
        ticks = np.concatenate([np.flatnonzero(used), leaps])
        numbers = np.concatenate([numbers[used], (numbers[leaps] + numbers[leaps - 1]) // 2])
        order = np.argsort(numbers, kind="stable")
        self._ticks, self._is_own = ticks[order], order < len(ticks) - len(leaps)
        self.numbers, self._starts, self._counts = np.unique(
            numbers[order], return_index=True, return_counts=True
        )

    def first(self, values: Array) -> Array:
        return values[self._ticks[self._starts]]

    def most(self, values: Array) -> Array:
        return np.maximum.reduceat(values[self._ticks], self._starts, axis=0)

    def least(self, values: Array) -> Array:
        return np.minimum.reduceat(values[self._ticks], self._starts, axis=0)

    def mean(self, values: Array) -> Array:
        return np.add.reduceat(values[self._ticks].astype(float), self._starts) / self._counts

    def total(self, values: Array) -> Array:
        return np.add.reduceat(values[self._ticks] * self._is_own.astype(float), self._starts)
