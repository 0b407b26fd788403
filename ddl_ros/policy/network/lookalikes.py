"""Place recognition: the taught places that look like a scan, from any heading and from beside the path."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.perception.features import log_ranges, sector_ranges
from ddl_ros.perception.view import BINS, DIRECTIONS, bins_of
from ddl_ros.policy.pairs import Pairs
from ddl_ros.robot.se2 import Pose2D

VIEWPOINTS = np.append(0, np.outer((0.45, 0.9), np.exp(1j * np.arange(8) * math.pi / 4)))
"""Where else, in the base frame, a scan is imagined to have been taken."""
GRAIN = 0.3  # m of progress from one remembered scan to the next
SAME_SPOT = 1.0  # m of progress within which only the most alike is offered, for each way round
UNSEEN = 0.3  # the distance that a sector counts as which only one of two scans shows
SHORTLIST = 400


class Lookalike(NamedTuple):
    pair: int
    offset: Pose2D
    """Where the robot would stand, seen from where the pair's scan was taken."""
    distance: float
    """The root-mean-square log ratio between their ranges."""


class Lookalikes:
    def __init__(self, pairs: Pairs, ids: Array, horizon: float) -> None:
        """It remembers one of the pairs `ids` for each place and direction."""
        facing = np.cos(pairs.poses[ids, 2] - pairs.anchors[ids, 2]) < 0
        self._ids = ids[np.unique(2 * np.rint(pairs.progress[ids] / GRAIN) + facing, return_index=True)[1]]
        self._progress, self._horizon = pairs.progress[self._ids], horizon
        self._yaws = pairs.poses[self._ids, 2] - pairs.anchors[self._ids, 2]
        ranges = pairs.ranges[self._ids]
        seen, logs = ~np.isnan(ranges), log_ranges(ranges, horizon)
        # With these, one product of matrices gives the squared distances over the sectors that both show.
        self._table = np.hstack([seen * logs**2, seen * logs, seen]).astype(np.float32)

    def of(self, view: Array, count: int) -> list[Lookalike]:
        """At most so many, the most alike first."""
        sectors = self._table.shape[1] // 3
        turns = (np.arange(sectors) - np.arange(sectors)[:, None]) % sectors
        ranges = _imagined(view, sectors)[:, turns].reshape(-1, sectors)
        seen, logs = ~np.isnan(ranges), log_ranges(ranges, self._horizon)
        queries = np.hstack([seen, -2 * seen * logs, seen * (logs**2 - UNSEEN**2)]).astype(np.float32)
        squares = self._table @ queries.T

        found: dict[tuple[int, bool], Lookalike] = {}
        rows = squares.min(axis=1).argsort()[:SHORTLIST]
        best = squares[rows].reshape(len(rows), len(VIEWPOINTS), sectors)
        viewpoints, least = best.argmin(axis=1), best.min(axis=1)
        for flat in least.ravel().argsort()[:SHORTLIST].tolist():
            row, turn = divmod(flat, sectors)
            yaw = math.tau * turn / sectors
            spot = round(self._progress[rows[row]] / SAME_SPOT), math.cos(self._yaws[rows[row]] + yaw + 1) < 0
            if spot not in found:
                position = -complex(VIEWPOINTS[viewpoints[row, turn]]) * complex(math.cos(yaw), math.sin(yaw))
                distance = math.sqrt(max(least[row, turn] / sectors + UNSEEN**2, 0))
                found[spot] = Lookalike(int(self._ids[rows[row]]), Pose2D.at(position, yaw), distance)
                if len(found) == count:
                    break
        return list(found.values())


def _imagined(view: Array, sectors: int) -> Array:
    """The least range in each sector, from each viewpoint."""
    returns = np.isfinite(view)
    points = (view[returns] * DIRECTIONS[returns]) - VIEWPOINTS[:, None]
    ranges = np.full((len(VIEWPOINTS), sectors), np.inf)
    np.minimum.at(
        ranges, (np.arange(len(VIEWPOINTS))[:, None], bins_of(points) // (BINS // sectors)), np.abs(points)
    )
    return np.where(np.isinf(ranges) & np.isnan(sector_ranges(view, sectors)), np.nan, ranges)
