"""Several lidars, echoes or segments of a sweep become one scan around the base.

The latest reading in each direction is kept for each lidar. A joined scan goes out whenever the fastest lidar
passes the direction after which the longest pause follows, which is when the readings are youngest.
An ordinary lidar's scans pass through untouched.
"""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.errors import Refusal
from ddl_ros.perception.lidar_mount import is_base_frame
from ddl_ros.perception.view import BEARINGS, BIN, BINS, SLIGHT, Scan, coverage_of, seen_from_base, view_of
from ddl_ros.robot.model import Mount

STALE_PERIODS = 2.5  # for which a reading stands,
LEAST_LIFE = 0.3  # s, and at least this long
FIRST_LIFE = 0.5  # s, likewise, until its lidar's period is known
FORGOTTEN = 5.0  # s after which a direction that has fallen silent is no longer missed
ESTABLISHED = 3  # readings of a direction before it can be missed
MEMORY = 8  # sweeps over which periods and pauses are averaged
SAME_RATE = 1.25  # ratio of periods within which lidars are equally fast
SAME_THING = 0.1  # m between two lidars' readings of one thing
IN_PLACE = Mount()


class ScanSource(NamedTuple):
    """One lidar, or one echo of it."""

    topic: str
    frame: str


class Joiner:
    """Give it every scan of the `topics`. `placed` tells a source's mounting, where TF knows it.

    A source that TF does not know must be another echo or segment of one lidar. If TF knows none, what is
    joined is an ordinary scan from that lidar's place.
    """

    def __init__(self, topics: Collection[str], placed: Callable[[ScanSource], Mount | None]) -> None:
        self._topics, self._placed = set(topics), placed
        self.sources: list[ScanSource] = []
        """In the order in which they were first heard."""
        self.is_joining = len(self._topics) > 1
        self._alone: tuple[ScanSource, Scan, float] | None = None
        self._lidars: dict[ScanSource, _Lidar] = {}
        self._unusable: set[ScanSource] = set()
        self._latest: _Lidar | None = None
        self._pacer: tuple[_Lidar, int] | None = None

    @property
    def unheard(self) -> list[str]:
        """The topics from which nothing has come. Nothing is handed on until there are none."""
        return sorted(self._topics - {source.topic for source in self.sources})

    def mount(self) -> Mount | None:
        """The mounting of what was last handed on, if TF knows it."""
        if not self.is_joining:
            return self._placed(self.sources[0]) if self.sources else None
        return IN_PLACE if any(lidar.is_placed for lidar in self._lidars.values()) else None

    def add(self, source: ScanSource, scan: Scan, arrival: float) -> Scan | None:
        """The scan that is now due, if any. Refuses a sweep that lacks a part, or cannot be put together."""
        if source not in self.sources:
            self.sources.append(source)
        if not self.is_joining:
            earlier, self._alone = self._alone, (source, scan, arrival)
            if not earlier or (earlier[0] == source and not _lie_apart(earlier[1], scan)):
                return scan
            self.is_joining = True
            self._take(*earlier)
        if not (lidar := self._take(source, scan, arrival)):
            return None
        self._choose_pacer(arrival)
        if self.unheard or not self._pacer or self._pacer[0] is not lidar or not lidar.passed[self._pacer[1]]:
            return None
        return self._joined(arrival)

    def _take(self, source: ScanSource, scan: Scan, arrival: float) -> _Lidar | None:
        try:
            placed = self._placed(source)
        except Refusal:
            repeated = source in self._unusable
            self._unusable.add(source)  # such as one that looks at the floor, beside others
            if repeated and len(self._unusable) == len(self.sources):
                raise
            return None
        if self._latest and arrival < self._latest.arrival:
            self._lidars, self._latest, self._pacer = {}, None, None
        if not placed and is_base_frame(source.frame) and len(self.sources) > 1:
            placed = IN_PLACE
        known = (lidar.mount for lidar in self._lidars.values() if lidar.is_placed)
        mount = placed or next(known, IN_PLACE)
        lidar = self._lidars.get(source)
        if not lidar or (lidar.mount, lidar.is_placed) != (mount, bool(placed)):
            lidar = self._lidars[source] = _Lidar(source, mount, is_placed=bool(placed))
            self._pacer = None
        if self._latest:
            self._latest.note_pause(arrival)
        lidar.add(scan, arrival)
        self._latest = lidar
        return lidar

    def _choose_pacer(self, now: float) -> None:
        periods = {lidar: lidar.period for lidar in self._lidars.values() if lidar.fresh(now).any()}
        fastest = min(periods.values(), default=math.inf)
        if fastest == math.inf:
            return  # the first sweep is not over yet
        pauses = {
            lidar: np.where(lidar.fresh(now), lidar.pauses, -1)
            for lidar, period in periods.items()
            if period <= SAME_RATE * fastest or (period == math.inf and not self._has_gone_round())
        }
        best = max(pauses, key=lambda lidar: pauses[lidar].max())
        longest = pauses[best].max()
        pacer = self._pacer
        if not pacer or pacer[0] not in pauses or 1.5 * pauses[pacer[0]][pacer[1]] < longest:
            bins = np.flatnonzero(pauses[best] == longest)
            self._pacer = best, int(bins[len(bins) // 2])

    def _has_gone_round(self) -> bool:
        return any(lidar.counts.max() >= ESTABLISHED for lidar in self._lidars.values())

    def _joined(self, now: float) -> Scan:
        lidars = [lidar for lidar in self._lidars.values() if lidar.fresh(now).any()]
        covered = np.any([lidar.fresh(now) for lidar in lidars], axis=0)
        for lidar in self._lidars.values():
            if (lidar.missed(now) & ~covered).sum() > SLIGHT:
                raise Refusal(f"a part of the sweep has stopped coming, in frame '{lidar.source.frame}'")
        views = {lidar: lidar.view(now) for lidar in lidars}
        for one, other in itertools.permutations(lidars, 2):
            if not one.is_placed and (one.contradicts is other or _contradict(views[one], views[other])):
                one.contradicts = other
                frame = one.source.frame
                raise Refusal(f"there are several lidars, and TF does not link '{frame}' to base_link")
        reach = min(lidar.reach for lidar in lidars)
        joined = Scan(np.fmin.reduce(list(views.values())), -math.pi, BIN, 0.0, reach, covered)
        if self.mount():
            return joined
        span = coverage_of(joined, IN_PLACE)
        ranges = np.roll(joined.ranges, -span.first)[: span.count]
        return Scan(ranges, float(BEARINGS[span.first]), BIN, 0.0, reach)


class _Lidar:
    """One source's latest readings, in the base's directions but still from the lidar's own place."""

    def __init__(self, source: ScanSource, mount: Mount, is_placed: bool) -> None:
        self.source, self.mount, self.is_placed = source, mount, is_placed
        self.contradicts: _Lidar | None = None
        self._turned = dataclasses.replace(mount, x=0.0, y=0.0)
        self.arrival, self.reach, self.period = -math.inf, 0.0, math.inf
        self.passed = np.zeros(BINS, bool)
        """The bins that the latest scan was the first of its sweep to cover."""
        self.counts = np.zeros(BINS, int)
        self.pauses = np.zeros(BINS)
        """The usual seconds from each bin's reading to the next scan of any source."""
        self._ranges = np.full(BINS, np.nan, np.float32)
        self._heard = np.full(BINS, -math.inf)
        self._periods = np.zeros(BINS)
        self._previous: Scan | None = None

    def add(self, scan: Scan, arrival: float) -> None:
        view, bins = view_of(scan, self._turned), coverage_of(scan, self._turned).bins
        if self._previous and _lie_apart(self._previous, scan):
            seam = bins & self.passed
            self._ranges[seam] = np.fmin(self._ranges[seam], view[seam])
            bins &= ~seam
        again = bins & (self.counts > 0)
        intervals = np.minimum(arrival - self._heard[again], FORGOTTEN)
        self._periods[again] += (intervals - self._periods[again]) / np.minimum(self.counts[again], MEMORY)
        self.counts[bins] += 1
        if again.sum() > bins.sum() / 2:
            self.period = float(self._periods[again].mean())
        self._ranges[bins], self._heard[bins] = view[bins], arrival
        self.arrival, self.reach, self.passed, self._previous = arrival, scan.range_max, bins, scan

    def note_pause(self, now: float) -> None:
        bins = self.passed
        self.pauses[bins] += (now - self.arrival - self.pauses[bins]) / np.minimum(self.counts[bins], MEMORY)

    def fresh(self, now: float) -> Array:
        life = FIRST_LIFE if self.period == math.inf else max(LEAST_LIFE, STALE_PERIODS * self.period)
        return now - self._heard <= life

    def missed(self, now: float) -> Array:
        missed: Array = (self.counts >= ESTABLISHED) & (now - self._heard < FORGOTTEN) & ~self.fresh(now)
        return missed

    def view(self, now: float) -> Array:
        view = np.where(self.fresh(now), self._ranges, np.float32(np.nan))
        return seen_from_base(view[None], self.mount)[0] if self.mount.x or self.mount.y else view


def _lie_apart(one: Scan, other: Scan) -> bool:
    """Whether two scans in one frame are different segments of a sweep."""
    spans = [scan.angle_increment * len(scan.ranges) for scan in (one, other)]
    between = math.remainder(one.angle_min - other.angle_min + (spans[0] - spans[1]) / 2, math.tau)
    return abs(between) > 0.75 * (abs(spans[0]) + abs(spans[1])) / 2


def _contradict(one: Array, other: Array) -> bool:
    """Whether two views show different things in the same directions. A later echo is only ever further."""
    returns = np.isfinite(one), np.isfinite(other)
    both = returns[0] & returns[1]
    if both.sum() <= max(SLIGHT, returns[0].sum() / 2, returns[1].sum() / 2):
        return False
    nearer, further = np.percentile(one[both] - other[both], [10, 90])
    return bool(nearer < -SAME_THING and further > SAME_THING)
