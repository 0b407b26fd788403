"""Exact nearest-neighbour look-up in which each pair carries a penalty that can change at any time.

Progress spreads pairs far more than any other entry of their vectors. So they are kept in its order, and a
pair whose progress alone puts it beyond the best cost so far need not be looked at. That leaves one short
slice to compare with, in one product of matrices. Unlike a tree's bounds, this one hardly loosens when
penalties are uneven or the robot is off the demonstrated paths.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ddl_ros.arrays import Array

PROBE = 128  # rows to either side of a query's progress, which give the first cost to beat
BLOCK = 8192  # rows that are copied in at a time, so that the vectors are never held twice
ROUNDING = 1e-5  # bounds the error of a cost in single precision, as a share of the squares that make it up


class Index:
    """Finds the row with the least `squared distance + penalty`. Penalties are never negative."""

    def __init__(self, progress: Array, vectors_of: Callable[[Array], Array], axis: int) -> None:
        """`vectors_of` gives the vectors of some rows. Their entry number `axis` rises with `progress`."""
        self._rows = np.argsort(progress, kind="stable").astype(np.int32)
        self._places = np.empty_like(self._rows)
        self._places[self._rows] = np.arange(len(progress))
        self._axis = axis

        # Each vector is followed by the part of its cost that no query changes.
        self._table = np.empty((len(progress), vectors_of(self._rows[:1]).shape[1] + 1), np.float32)
        self._squares = np.empty(len(progress), np.float32)
        for block in (slice(first, first + BLOCK) for first in range(0, len(progress), BLOCK)):
            self._table[block, :-1] = vectors_of(self._rows[block])
            self._squares[block] = np.square(np.delete(self._table[block, :-1], axis, 1)).sum(axis=1)
        self._table[:, -1] = self._squares
        self._keys = self._table[:, axis].astype(float)
        self._largest = float(self._squares.max())
        self.penalties = np.zeros(len(progress), np.float32)
        """Only `penalise` may change them."""

    def vectors(self, rows: Array | slice | int = slice(None)) -> Array:
        return self._table.take(self._places[rows], axis=0)[..., :-1]

    def penalise(self, rows: Array, penalties: Array) -> None:
        self.penalties[rows] = penalties
        places = self._places[rows]
        self._table[places, -1] = self._squares[places] + self.penalties[rows]

    def nearest(self, query: Array, to_beat: float = math.inf) -> int:
        """The best row, or -1 if none costs less than `to_beat`."""
        if to_beat <= 0:
            return -1
        key, (weights, square) = float(query[self._axis]), self._weights(query)
        middle = int(self._keys.searchsorted(key))
        first, end = max(middle - PROBE, 0), middle + PROBE
        costs = self._costs(first, end, key, weights)
        least = float(costs[costs.argmin()])
        error = ROUNDING * (1 + self._largest + square + abs(least))
        reach = math.sqrt(min(least + square + error, to_beat))
        low, high = self._keys.searchsorted((key - reach, key + reach)).tolist()
        if low < first or high > end:
            first, costs = low, self._costs(low, high, key, weights)
            least = float(costs[costs.argmin()])

        # Single precision leaves a few contenders, usually one. Their exact costs decide.
        places = (costs <= least + 2 * error).nonzero()[0] + first
        rows, differences = self._rows[places], self._table.take(places, axis=0)[:, :-1] - query
        exact = (differences * differences).sum(axis=1) + self.penalties[rows]
        best = exact.argmin()
        return int(rows[best]) if exact[best] < to_beat else -1

    def ranked(self, query: Array, count: int) -> Array:
        """So many of the best rows, in order. Every row is compared, in single precision."""
        costs = self._costs(0, len(self._rows), query[self._axis], self._weights(query)[0])
        places = costs.argpartition(min(count, len(costs) - 1))[:count]
        rows: Array = self._rows[places[costs[places].argsort()]]
        return rows

    def _weights(self, query: Array) -> tuple[Array, float]:
        """What turns a row of the table into its cost, but for progress, and the square left out of that."""
        weights = np.empty(len(query) + 1, np.float32)
        weights[:-1] = -2 * query
        weights[self._axis], weights[-1] = 0, 1
        return weights, (float(weights @ weights) - 1) / 4

    def _costs(self, first: int, end: int, key: float, weights: Array) -> Array:
        """Progress is too large a number to multiply out in single precision, so it is subtracted first."""
        costs: Array = self._keys[first:end] - key
        costs *= costs
        costs += self._table[first:end] @ weights
        return costs
