"""A plan of one drive, from its own scans alone. Points in the plane are complex numbers."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Demonstration
from ddl_ros.localisation.scan_odometry import traced
from ddl_ros.perception.view import DIRECTIONS

SIGHT = 6.0  # m; a small error of heading smears walls that are further away
SAMPLE, LINE = 3000, 0.15  # points by which walls are squared, and the metres within which they line up


@dataclass(frozen=True)
class Path:
    """Where a demonstration went, at some of its scans."""

    progress: Array
    positions: Array
    headings: Array
    views: Array

    def at(self, progress: Array) -> Array:
        positions: Array = np.interp(progress, self.progress, self.positions)
        return positions

    def walls(self) -> Array:
        """Everything that was seen nearby."""
        near = self.views < SIGHT
        rays = DIRECTIONS * np.exp(1j * self.headings)[:, None]
        points: Array = (self.positions[:, None] + np.where(near, self.views, 0) * rays)[near]
        return points


def path_of(demo: Demonstration, progress: Array) -> Path:
    """It starts at 0, and is turned so that walls lie square."""
    assert demo.views is not None
    trace = traced(demo, demo.views)
    (x, y, headings), views = trace.poses[trace.keys].T, demo.views[trace.keys].astype(np.float32)
    path = Path(progress[trace.keys], x + 1j * y, headings, views)
    turn = squaring_turn(path.walls())
    return replace(path, positions=path.positions * np.exp(1j * turn), headings=headings + turn)


def squaring_turn(walls: Array) -> float:
    """The least angle by which to turn some points, for the most of them to line up along the axes."""
    sample = walls[:: 1 + len(walls) // SAMPLE]

    def sharpness(turn: float) -> int:
        turned = sample * np.exp(1j * turn)
        lines = (np.unique(side // LINE, return_counts=True)[1] for side in (turned.real, turned.imag))
        return sum(int(counts @ counts) for counts in lines)

    return float(max(np.radians(sorted(range(-45, 45), key=abs)), key=sharpness))
