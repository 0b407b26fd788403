"""Many scans, kept as half-precision views."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.perception.robot import Mount
from ddl_ros.perception.view import BINS, Coverage, Scan, coverage_of, view_of


class ScanLog:
    """Turns scans into views and holds them, at 720 bytes each."""

    def __init__(self) -> None:
        self._views = bytearray()
        self._coverages: Counter[Coverage] = Counter()

    def add(self, scan: Any, mount: Mount) -> None:
        """Take a `Scan`, or a message with the same fields. Refuses a malformed one."""
        scan = Scan(scan.ranges, scan.angle_min, scan.angle_increment, scan.range_min, scan.range_max)
        if len(self._views) % (16 * 2 * BINS) == 0:
            self._coverages[coverage_of(scan, mount)] += 1
        self._views += view_of(scan, mount).astype(np.float16).tobytes()

    def views(self, rows: Array) -> Array:
        """The views of the scans with these indices."""
        return np.frombuffer(self._views, np.float16).reshape(-1, BINS)[rows]

    def blind(self) -> Array:
        """Whether each scan lacks any valid reading."""
        return np.isnan(np.frombuffer(self._views, np.float16).reshape(-1, BINS)).all(axis=1)

    def coverage(self) -> Coverage:
        """What most of the scans cover."""
        return self._coverages.most_common(1)[0][0]
