"""The (perception, action) pairs of all teachers, as columns. A pair's ID is its row, for good."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.dead_reckoning import goal_bearings
from ddl_ros.data.entries import Demonstration
from ddl_ros.data.settings import Settings
from ddl_ros.perception.features import log_ranges, sector_ranges
from ddl_ros.perception.footprint import Footprint
from ddl_ros.perception.scan_matching import POINTS, contour_of
from ddl_ros.perception.self_filter import fixed_returns, own_ranges, without_own_parts
from ddl_ros.perception.view import Coverage
from ddl_ros.policy.route_alignment import Routes
from ddl_ros.robot.kinematics import travelled

BATCH = 512  # views that are held in single precision at a time
CONFIDENCE, PACE, SHIFT = range(3)
"""The columns of an array of adjustments, which is all that critiques change. Each is 0 to begin with.

Confidence below 0 makes a pair less likely to be used. Pace is the logarithm of a factor on its command.
Shift moves the teacher's path to the left, in metres.
"""


@dataclass(frozen=True)
class Source:
    """The demonstration that a range of pairs came from."""

    id: str
    teacher: str
    first: int
    count: int
    duration: float
    coverage: Coverage
    route: int
    ends_at_goal: bool
    fixed_returns: Array
    aside: bool = False

    @property
    def rows(self) -> slice:
        return slice(self.first, self.first + self.count)


@dataclass(frozen=True)
class Pairs:
    ranges: Array
    """The least range in each sector, shape (n, sectors)."""
    contours: Array
    commands: Array
    progress: Array
    """Metres along the route; never falls within a demonstration."""
    goal_bearings: Array

    def __len__(self) -> int:
        return len(self.progress)

    def __getitem__(self, rows: slice) -> Pairs:
        return Pairs(*(getattr(self, column.name)[rows] for column in dataclasses.fields(self)))

    def __setitem__(self, rows: slice, other: Pairs) -> None:
        for name, column in vars(self).items():
            column[rows] = getattr(other, name)

    def blank(self, count: int) -> Pairs:
        """So many pairs of zeros, with columns like these."""
        return Pairs(*(np.zeros((count, *like.shape[1:]), like.dtype) for like in vars(self).values()))

    @staticmethod
    def none(sectors: int) -> Pairs:
        empty = np.zeros(0, np.float32)
        half = np.float16
        return Pairs(
            np.zeros((0, sectors), half), np.zeros((0, POINTS), half), empty.reshape(0, 3), empty, empty
        )

    @staticmethod
    def joined(parts: Sequence[Pairs]) -> Pairs:
        if len(parts) == 1:
            return parts[0]
        names = [column.name for column in dataclasses.fields(Pairs)]
        return Pairs(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))


def scenery(ranges: Array, settings: Settings) -> Array:
    """Vectors for comparing pairs with each other. Unlike the policy's, they never change once made."""
    return log_ranges(ranges, settings.perception.horizon) / np.float32(ranges.shape[-1] ** 0.5)


def pairs_of(demo: Demonstration, first: int, routes: Routes, settings: Settings) -> tuple[Source, Pairs]:
    """The paper's rule 1: each scan of a demonstration gives a pair."""
    assert demo.views is not None
    footprint = Footprint(settings.robot)
    fixed = fixed_returns(demo.views[demo.commands.any(axis=1)], footprint)
    own = own_ranges(footprint, fixed)
    ranges, contours = (np.empty((len(demo), n), np.float16) for n in (settings.perception.sectors, POINTS))
    for rows in (slice(row, row + BATCH) for row in range(0, len(demo), BATCH)):
        views = without_own_parts(demo.views[rows].astype(np.float32), own)
        ranges[rows], contours[rows] = sector_ranges(views, settings.perception.sectors), contour_of(views)

    route, progress = 0, travelled(demo.times, demo.motion)
    if settings.perception.progress_weight:
        route, progress = routes.place(scenery(ranges, settings), progress)

    duration = float(demo.times[-1] - demo.times[0])
    bearings = goal_bearings(demo) if settings.perception.goal_weight else np.zeros(len(demo), np.float32)
    return (
        Source(
            demo.id, demo.teacher, first, len(demo), duration, demo.coverage, route, demo.ends_at_goal, fixed
        ),
        Pairs(ranges, contours, demo.commands, progress.astype(np.float32), bearings),
    )
