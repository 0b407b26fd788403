"""Exact nearest-neighbour look-up in which each pair carries a penalty that can change at any time."""

from __future__ import annotations

import numpy as np
from scipy.spatial import cKDTree

from ddl_ros.arrays import Array

FIRST_CANDIDATES = 8


class Index:
    """Finds the row with the least `squared distance + penalty`. Penalties are never negative."""

    def __init__(self, vectors: Array) -> None:
        self.vectors = vectors
        self.penalties = np.zeros(len(vectors))
        self._tree = cKDTree(vectors, balanced_tree=False, copy_data=False)

    def nearest(self, query: Array, to_beat: float = np.inf) -> tuple[int, float]:
        """The best row and its cost; row -1 if none costs less than `to_beat`."""
        count = FIRST_CANDIDATES
        best = -1
        while to_beat > 0:
            distances, rows = self._tree.query(query, count, distance_upper_bound=to_beat**0.5)
            costs = distances**2 + self.penalties.take(rows, mode="clip")
            at = costs.argmin()
            if costs[at] < to_beat:
                best, to_beat = int(rows[at]), float(costs[at])
            if distances[-1] ** 2 >= to_beat:  # no row further away can make up for its distance
                break
            count *= 8
        return best, to_beat
