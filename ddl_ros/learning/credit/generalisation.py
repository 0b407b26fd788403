"""Praise and blame reach the segment that drove, and others that take much the same way at the same place.

Were only the one blamed, its twin from the next demonstration would take over.
"""

from __future__ import annotations

import numpy as np
from scipy.spatial.distance import cdist

from ddl_ros.arrays import Array
from ddl_ros.data.settings import Settings
from ddl_ros.learning.route_grid import RouteGrid
from ddl_ros.policy.pairs import scenery

SAME_WAY = (0.08, 0.05)  # m by which clearances may differ on one way, and more for each metre of them


def generalise(votes: Array, rows: Array, grid: RouteGrid, settings: Settings, confidences: Array) -> None:
    """From the votes on each segment, work out the `confidences` of the segments in some rows of cells."""
    segments = np.flatnonzero(np.isin(grid.rows, rows))
    confidences[segments] = votes[segments]
    if not (settings.credit.spread and len(segments)):
        return
    segments = segments[np.argsort(grid.rows[segments], kind="stable")]
    views = scenery(grid.pairs.ranges[(grid.starts + grid.counts // 2)[segments]], settings)
    sides = np.log(SAME_WAY[0] + SAME_WAY[1] * grid.sides[segments].clip(min=0)) / SAME_WAY[1]
    vectors = np.column_stack([views / settings.credit.spread, sides])
    for members in np.split(np.arange(len(segments)), 1 + np.flatnonzero(np.diff(grid.rows[segments]))):
        voted = members[votes[segments[members]] != 0]
        if len(members) > 1 and len(voted):
            likeness = np.exp(-np.square(cdist(vectors[members], vectors[voted], "sqeuclidean")))
            confidences[segments[members]] = likeness @ votes[segments[voted]]
