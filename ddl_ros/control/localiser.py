"""Finds the robot on a demonstration, and keeps track of it there."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.localisation.estimate import Estimate, Step
from ddl_ros.localisation.local_map import SIGHT, LocalMap, returns_of
from ddl_ros.localisation.scan_matching import BENEFIT, matched, mismatch, points_of, searched, support
from ddl_ros.perception.features import sector_ranges
from ddl_ros.policy.legs import Leg
from ddl_ros.policy.policy import Policy
from ddl_ros.policy.smoothing import SPACING
from ddl_ros.robot.se2 import Pose2D, wrapped

MISMATCH = 0.6  # share of what the teacher saw that must be contradicted for the robot to be lost
SUSPECT = 0.6  # the `Fix.score` below which it looks for a pose that fits better,
BETTER = 0.2  # by this much
SEARCH = (0.4, 0.2)  # m and rad of doubt in a fresh guess
PLACED = (0.15, 0.1)  # and in one on a start from which nothing can be seen
LOOKALIKES = 10  # places that are tried when the robot does not know where it is
GOOD = 0.25  # the least `Fix.score` that is believed
CONVINCING = (0.85, 0.5)  # and the least with no idea beforehand: anywhere, and at a start
AT_A_START = 0.12  # is added to it within a metre of a start, since runs tend to begin there,
TURNED = 0.03  # and this is taken off for each radian between the robot's heading and the teacher's
DISTINCT = (0.06, 1.5)  # by which the best score must beat that of any place so many metres away
FURTHEST = 1.5  # m from a path

Matcher = Callable[[Estimate, Array, LocalMap], tuple[Estimate, Array]]


class Fix(NamedTuple):
    """Where the robot is, in the frame of a leg's demonstration."""

    leg: Leg
    station: int
    estimate: Estimate
    support: float
    """The share of the scan that lies on the map."""
    mismatch: float

    @property
    def score(self) -> float:
        return self.support - self.mismatch

    @property
    def offset(self) -> Pose2D:
        """From where a robot on the leg would stand."""
        return self.leg.frame(self.station).step_to(self.estimate.pose)

    @property
    def progress(self) -> float:
        ahead = (self.estimate.pose.position - self.leg.points.item(self.station)) / self.leg.tangents.item(
            self.station
        )
        return self.leg.progress.item(self.station) + max(-SPACING, min(ahead.real, SPACING))


class Localiser:
    def __init__(self, policy: Policy) -> None:
        self._policy, self._atlas = policy, policy.atlas
        self._reach = min(SIGHT, *(source.coverage.reach for source in policy.sources if not source.aside))

    def tracked(self, fix: Fix, step: Step, view: Array) -> Fix:
        """The fix after one more scan."""
        window = 0.2 + 2 * abs(step.pose.position)
        return self._matched(fix.leg, fix.station, fix.estimate.moved(step), view, matched, window)

    def recovered(self, fix: Fix, view: Array, anywhere: bool, usual: float) -> Fix:
        """A fix that fits clearly better, as after a slip of the wheels; or else the same.

        It must fit about as well as is `usual`, or a robot that was carried off would settle for a lookalike.
        """
        other = self._searched(fix.leg, fix.station, fix.offset, fix.estimate, view)
        if (
            anywhere
            and isinstance(found := self.found(view), Fix)
            and found.score > other.score + DISTINCT[0]
        ):
            other = found
        return other if other.score > max(fix.score + BETTER, usual - BETTER, CONVINCING[True]) else fix

    def handed_over(self, fix: Fix, pair: int, view: Array) -> Fix | None:
        """The same place in the frame of another pair's demonstration, if the scan bears that out."""
        leg, station = self._atlas.leg_of(int(self._policy.source_of[pair]), pair)
        offset = fix.offset
        if self._policy.sources[leg.source].corrects:  # it begins as a run stood, and at once turns away
            offset = leg.frame(station).step_to(Pose2D(fix.progress - leg.progress.item(0)).then(offset))
        other = self._searched(leg, station, offset, fix.estimate, view)
        return (
            other
            if other.score > max(fix.score - BETTER, GOOD) and len(points_of(view)) > 2 * BENEFIT
            else None
        )

    def rejoined(self, correction: Fix, fix: Fix) -> Fix | None:
        """Where on a fix's leg a correction ends, if that is further on and heading the same way.

        Both fixes are of the same moment, and so tell how the two frames lie to each other.
        """
        last = self._atlas.legs(correction.leg.source)[-1]
        end = fix.estimate.pose.then(correction.estimate.pose.step_to(last.frame(-1)))
        station = fix.station + int(np.abs(fix.leg.points[fix.station :] - end.position).argmin())
        there = fix._replace(station=station, estimate=fix.estimate.placed(end, *SEARCH))
        return (
            there
            if station > fix.station
            and abs(there.offset.position) < FURTHEST
            and abs(there.offset.yaw) < math.pi / 2
            else None
        )

    def refreshed(self, guess: Fix, ahead: Pose2D, view: Array) -> Fix:
        """The fix for a robot that is about so far `ahead` of another."""
        return self._matched(
            guess.leg,
            guess.station,
            guess.estimate._replace(pose=guess.estimate.pose.then(ahead)),
            view,
            searched,
            1.0,
        )

    def found(self, view: Array, beyond: float = -math.inf) -> Fix | str:
        """Where the robot is, knowing only that it is `beyond` some progress; or why that is unclear."""
        scored = [(score, fix) for score, fix in self._candidates(view, beyond) if fix.progress > beyond]
        if not scored:
            return "the surroundings are unlike anything demonstrated"
        score, best = max(scored, key=lambda candidate: candidate[0])
        if any(other > score - DISTINCT[0] and self._is_elsewhere(fix, best) for other, fix in scored):
            return "several places along the route look like this one"
        return best

    def _is_elsewhere(self, one: Fix, other: Fix) -> bool:
        """Two routes can share a place, and so can the two sides of a break."""
        sources = [self._policy.sources[fix.leg.source] for fix in (one, other)]
        if sources[0].route != sources[1].route or (
            sources[0] is sources[1] and one.leg.piece != other.leg.piece
        ):
            return False
        return abs(one.progress - other.progress) > DISTINCT[1]

    def _candidates(self, view: Array, beyond: float) -> Iterator[tuple[float, Fix]]:
        policy, is_blind = self._policy, len(points_of(view)) < BENEFIT
        ranges = sector_ranges(view, policy.perception.settings.sectors)
        starts = policy.starts(ranges)
        for pair, yaw in [*((pair, 0.0) for pair in starts), *policy.lookalikes(ranges, LOOKALIKES, beyond)]:
            leg, station = self._atlas.leg_of(int(policy.source_of[pair]), pair)
            x, y, taught = policy.pairs.poses[pair].tolist()
            guess = Estimate.near(Pose2D(x, y, taught + yaw), *(PLACED if is_blind else SEARCH))
            fix = self._matched(leg, station, guess, view, searched, FURTHEST)
            at_a_start = bool(np.abs(policy.pairs.progress[starts] - fix.progress).min() < 1)
            if fix.score > CONVINCING[at_a_start] and abs(fix.offset.position) < FURTHEST:
                turned = abs(wrapped(fix.estimate.pose.yaw - taught))
                yield fix.score + AT_A_START * at_a_start - TURNED * turned - policy.penalty_of(pair), fix

    def _searched(self, leg: Leg, station: int, offset: Pose2D, old: Estimate, view: Array) -> Fix:
        return self._matched(
            leg, station, old.placed(leg.frame(station).then(offset), *SEARCH), view, searched, 1.0
        )

    def _matched(
        self, leg: Leg, station: int, guess: Estimate, view: Array, match: Matcher, window: float
    ) -> Fix:
        points = points_of(view)
        estimate, on_the_map = match(guess, points, self._atlas.local_map(leg, station))
        first = max(station - round(window / SPACING), 0)
        gaps = np.abs(leg.points[first : station + 1 + round(window / SPACING)] - estimate.pose.position)
        station = first + int(gaps.argmin())
        stood, contour = self._atlas.key_scan(leg, station)
        here = stood.step_to(estimate.pose)
        shown = support(here.outward(points), on_the_map, contour)
        return Fix(
            leg, station, estimate, shown, mismatch(view, here.inward(returns_of(contour)), self._reach)
        )
