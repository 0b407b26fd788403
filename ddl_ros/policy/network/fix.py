"""Where a scan was taken, in the frame of one demonstration, and how well it fits there."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.localisation.estimate import Estimate, Step
from ddl_ros.localisation.local_map import SIGHT, returns_of
from ddl_ros.localisation.scan_matching import matched, mismatch, points_of, searched, support
from ddl_ros.policy.network.legs import Atlas, Leg
from ddl_ros.policy.network.smoothing import SPACING
from ddl_ros.robot.se2 import Pose2D

SEARCH = (0.4, 0.2)  # m and rad of doubt in a rough guess
SEARCH_WINDOW = 1.5  # m along a leg within which its station is then looked for
AROUND = np.arange(-48, 49, 4)  # stations among which two legs must have a place in common,
SHARED = 0.75  # to within so many metres of progress


class Fix(NamedTuple):
    leg: Leg
    station: int
    estimate: Estimate
    support: float = 1.0
    """The share of the scan that lies on the map."""
    mismatch: float = 0.0
    """The share of what the teacher saw that the scan contradicts."""

    @property
    def score(self) -> float:
        return self.support - self.mismatch

    @property
    def offset(self) -> complex:
        """Metres ahead of the station, and to its left."""
        return (self.estimate.pose.position - self.leg.points.item(self.station)) / self.leg.tangents.item(
            self.station
        )

    @property
    def progress(self) -> float:
        return self.leg.progress.item(self.station) + self.leg.senses.item(self.station) * self.offset.real

    @property
    def pair(self) -> int:
        return int(self.leg.pairs[self.station])

    @property
    def faces_along(self) -> bool:
        return math.cos(self.estimate.pose.yaw - self.leg.frame(self.station).yaw) > 0

    def reversed(self) -> Fix:
        return self._replace(leg=self.leg.reverse, station=self.leg.last - self.station)


class Matcher:
    def __init__(self, atlas: Atlas, reach: float, horizon: float) -> None:
        """`reach` is that of the lidar whose scans are matched, and `horizon` that of the perception."""
        self.atlas, self.horizon, self._reach = atlas, horizon, min(reach, SIGHT)

    def tracked(self, fix: Fix, step: Step, view: Array) -> Fix:
        """The fix after one more step, and the scan that was taken there."""
        return self._fixed(
            fix._replace(estimate=fix.estimate.moved(step)), view, 0.2 + 2 * abs(step.pose.position)
        )

    def searched(self, rough: Fix, view: Array) -> Fix:
        """The best fix near one that may be well off."""
        guess = rough.estimate.placed(rough.estimate.pose, *SEARCH)
        return self._fixed(rough._replace(estimate=guess), view, SEARCH_WINDOW, thorough=True)

    def guessed(self, pair: int, offset: Pose2D) -> Fix:
        """A rough fix for a robot that stands so far from where a pair's scan was taken."""
        pose = Pose2D(*self.atlas.pairs.poses[pair].tolist()).then(offset)
        return Fix(*self.atlas.station_of(pair), Estimate.near(pose, *SEARCH))

    def carried_over(self, fix: Fix, leg: Leg, station: int) -> Fix | None:
        """The same pose in the frame of another leg, if the two share a stretch near these stations."""
        ours, theirs = (fix.station + AROUND).clip(0, fix.leg.last), (station + AROUND).clip(0, leg.last)
        gaps = np.abs(fix.leg.progress[ours, None] - leg.progress[theirs])
        here, there = divmod(int((gaps + SPACING / 4 * np.abs(AROUND)[:, None]).argmin()), len(AROUND))
        if gaps[here, there] > SHARED:
            return None
        progress, station = fix.leg.progress.item(ours[here]), int(theirs[there])
        seen = self.atlas.anchor(fix.leg, int(ours[here]), progress).step_to(fix.estimate.pose)
        estimate = fix.estimate.placed(
            self.atlas.anchor(leg, station, progress).then(seen), SEARCH[0] / 2, SEARCH[1] / 2
        )
        return _projected(fix._replace(leg=leg, station=station, estimate=estimate), AROUND[-1] * SPACING)

    def _fixed(self, guess: Fix, view: Array, window: float, thorough: bool = False) -> Fix:
        points, local = points_of(view), self.atlas.local_map(guess.leg, guess.station)
        estimate, on_the_map = (
            searched(guess.estimate, points, local) if thorough else matched(guess.estimate, points, local)
        )
        fix = _projected(guess._replace(estimate=estimate), window)
        stood, contour = self.atlas.key_scan(fix.leg, fix.station)
        here = stood.step_to(estimate.pose)
        return fix._replace(
            support=support(here.outward(points), on_the_map, contour),
            mismatch=mismatch(view, here.inward(returns_of(contour)), self._reach),
        )


def _projected(fix: Fix, window: float) -> Fix:
    """At the nearest station within so many metres of its own."""
    first = max(fix.station - round(window / SPACING), 0)
    gaps = np.abs(
        fix.leg.points[first : fix.station + 1 + round(window / SPACING)] - fix.estimate.pose.position
    )
    return fix._replace(station=first + int(gaps.argmin()))
