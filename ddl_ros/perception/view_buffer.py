"""Many scans, kept as half-precision views."""

from __future__ import annotations

from collections import Counter

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.perception.view import BIN, BINS, SLIGHT, Coverage, Scan, coverage_of, views_of
from ddl_ros.robot.model import Mount

BATCH = 48  # scans converted at once: enough to share NumPy's overhead, few enough to stay in the cache


class ScanLog:
    """Turns scans into views and holds them, at 720 bytes each."""

    def __init__(self) -> None:
        self._views, self._blind = bytearray(), bytearray()
        self._coverages: list[Coverage] = []
        self._distinct: dict[Coverage, Coverage] = {}
        self._waiting: list[Scan] = []
        self._mount = Mount()

    def add(self, scan: Scan, mount: Mount) -> None:
        """Take a scan, whose ranges must not change later."""
        other_span = self._waiting and abs(_span(scan) - _span(self._waiting[0])) > SLIGHT
        if len(self._waiting) == BATCH or mount is not self._mount or other_span:
            self._convert()
            self._mount = mount
        self._waiting.append(scan)

    def views(self, rows: Array) -> Array:
        """The views of the scans with these indices."""
        self._convert()
        return np.frombuffer(self._views, np.float16).reshape(-1, BINS).take(rows, axis=0)

    def blind(self) -> Array:
        """Whether each scan lacks any valid reading."""
        self._convert()
        return np.array(self._blind, bool)

    def coverage(self) -> Coverage:
        """What most of the scans cover."""
        self._convert()
        return Counter(self._coverages).most_common(1)[0][0]

    def partial(self) -> Array:
        """Whether each scan lacks a lidar or segment that most have."""
        least = self.coverage().bins.sum() - 2 * SLIGHT
        lacking = {each for each in self._distinct if each.bins.sum() < least}
        return np.array([each in lacking for each in self._coverages], bool)

    def _convert(self) -> None:
        scans, self._waiting = self._waiting, []
        if scans:
            views = views_of(scans, self._mount)
            self._views += views.astype(np.float16).tobytes()
            self._blind += np.isnan(views).all(axis=1).tobytes()
            coverage = coverage_of(scans[len(scans) // 2], self._mount)
            self._coverages += [self._distinct.setdefault(coverage, coverage)] * len(scans)


def _span(scan: Scan) -> float:
    """In bins."""
    return len(scan.ranges) * abs(scan.angle_increment) / BIN if scan.covered is None else scan.covered.sum()
