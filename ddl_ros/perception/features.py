"""A view becomes the vector that is looked up.

The vector holds the logarithm of the least range in each sector, scaled so that the distance between two
vectors is the root-mean-square log ratio of their ranges: at a distance of 0.1, things are typically 10%
nearer or further. Progress along the route and the goal's direction follow as further entries.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.errors import Refusal
from ddl_ros.perception.view import BINS, Coverage
from ddl_ros.schema import Declared, SettingRefusal, setting

NEAREST = 0.1  # m; nearer returns all look the same, which keeps the logarithm tame
LEAST_SHARED_BINS = 60
REACH_TOLERANCE = 0.98  # drivers of one lidar model round its range differently
_BIN_NUMBERS = np.arange(BINS)


@dataclass(frozen=True)
class PerceptionSettings(Declared):
    sectors: int = setting(24, "Sectors around the robot; must divide 360.", low=6, high=120)
    horizon: float = setting(6.0, "Anything further away looks the same.", unit="m", low=0.5, high=100)
    progress_weight: float = setting(
        0.5,
        "How unlike two situations are for each metre of route between them. 0 for tasks without a route.",
        unit="1/m",
        low=0,
        high=10,
    )
    goal_weight: float = setting(
        0.0, "How much the goal's direction counts. Above 0, each run needs a goal.", low=0, high=10
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if BINS % self.sectors:
            raise SettingRefusal("sectors", f"must divide {BINS}, unlike {self.sectors}")


def sector_ranges(views: Array, sectors: int) -> Array:
    """The least range in each sector, shape (..., sectors); NaN for a sector that is wholly blind."""
    return np.fmin.reduceat(views, _BIN_NUMBERS[:: BINS // sectors], axis=-1)


def log_ranges(ranges: Array, horizon: float) -> Array:
    """Drivers disagree on how to say "no return", so blind and empty sectors both count as far."""
    return np.log(np.maximum(np.fmin(ranges, horizon, dtype=np.float32), NEAREST))


class Perception:
    """Makes vectors from the part of the view that every one of the given lidars covers."""

    def __init__(self, settings: PerceptionSettings, coverages: Sequence[Coverage]) -> None:
        self.settings = settings
        covered = np.all([coverage.bins for coverage in set(coverages)], axis=0)
        self._sectors = np.flatnonzero(covered.reshape(settings.sectors, -1).all(axis=1))
        self._bins = np.isin(np.arange(BINS) // (BINS // settings.sectors), self._sectors)
        self.horizon = min(settings.horizon, *(coverage.reach for coverage in coverages))
        if self._bins.sum() < LEAST_SHARED_BINS:
            lidars = "; ".join(sorted({str(coverage) for coverage in coverages}))
            raise Refusal(f"the lidars share less than {LEAST_SHARED_BINS} degrees of view: {lidars}")
        self.size = len(self._sectors)
        """How many entries of a vector come from the scan. Progress is the next."""

    def require(self, lidar: Coverage) -> None:
        """Refuse a lidar that does not see all that the knowledge relies on."""
        missing = np.flatnonzero(self._bins & ~lidar.bins) - BINS // 2
        if len(missing) > 2:  # two lidars' edges may round to different bins
            arcs = np.split(missing, np.flatnonzero(np.diff(missing) > 1) + 1)
            needed = " and ".join(f"{arc[0]} to {arc[-1]}" for arc in arcs)
            raise Refusal(f"this lidar covers {lidar}, but the knowledge also needs {needed} degrees")
        if lidar.reach < REACH_TOLERANCE * self.horizon:
            raise Refusal(
                f"this lidar reaches {lidar.reach:.3g} m, but the knowledge looks {self.horizon:.3g} m far; "
                f"to drive with less, set perception.horizon to {lidar.reach:.3g}"
            )

    def vectors(self, ranges: Array, progress: Array | float, goal_bearings: Array | float) -> Array:
        """One vector for each row of sector ranges."""
        goal_weight = self.settings.goal_weight
        vectors = np.empty((*ranges.shape[:-1], self.size + (3 if goal_weight else 1)))
        vectors[..., : self.size] = log_ranges(ranges.take(self._sectors, -1), self.horizon) / self.size**0.5
        vectors[..., self.size] = self.settings.progress_weight * progress
        if goal_weight:
            vectors[..., -2] = goal_weight * np.cos(goal_bearings)
            vectors[..., -1] = goal_weight * np.sin(goal_bearings)
        return vectors
