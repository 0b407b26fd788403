"""What the demonstrations say before anyone critiques: each teacher's first wish, and the scale of speeds."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.learning.route_grid import CELL, FAR, RouteGrid
from ddl_ros.learning.wishes.belief import groups_of
from ddl_ros.policy.pairs import Source

CRAWL = (0.25, 0.25)  # m/s, or this share of the fastest if that is less, below which the scale never begins
LEAP = 3.0  # m of the axis that a way may skip, as on the inside of a bend, and still pass that place
NARROWEST = 1.5  # least ratio of the scale's ends, so that a share is worth something where all drove alike


def scale_of(slowest: Array, fastest: Array) -> tuple[Array, Array]:
    """The ends of the scale, from the speeds demonstrated at a place. All are logarithms of m/s."""
    floor = np.minimum(math.log(CRAWL[0]), fastest + math.log(CRAWL[1]))
    return np.clip(slowest, floor, fastest - math.log(NARROWEST)), fastest


class Demonstrated:
    """Arrays have a row for each of the grid's cells, with NaN where no demonstration drives."""

    def __init__(self, grid: RouteGrid, sources: Sequence[Source]) -> None:
        self.grid, self._size = grid, len(grid.cells)
        names, owners = np.unique([source.teacher for source in sources], return_inverse=True)
        kept = [(0, 0) if each.aside else (each.kept_rows.start, each.kept_rows.stop) for each in sources]
        firsts, ends = np.array(kept)[grid.sources].T
        segments = np.flatnonzero(grid.drives & (grid.starts + grid.counts > firsts) & (grid.starts < ends))
        self.typical = grid.mean(grid.speeds, segments)
        self.top = float(grid.speeds[segments].max(initial=-np.inf))
        self.rooms = grid.mean(grid.sides.min(axis=1), segments, FAR)
        self.groups = groups_of(self.rooms)
        self.sizes: Array = self.groups[np.isfinite(self.typical)].sum(axis=0)

        keys = owners[grid.sources[segments]] * self._size + grid.rows[segments]
        keys, which, counts = np.unique(keys, return_inverse=True, return_counts=True)
        speeds = np.bincount(which, grid.speeds[segments], len(keys)) / counts
        bounds = np.searchsorted(keys, self._size * np.arange(len(names) + 1))
        self.speeds: dict[str, tuple[Array, Array]] = {
            name: _bridged(keys[first:end] % self._size, speeds[first:end], grid.cells)
            for name, first, end in zip(names.tolist(), bounds[:-1], bounds[1:], strict=True)
            if end > first
        }
        """For each teacher, the rows that they drove, and their mean speed in each."""

    def range_of(self, teachers: Collection[str]) -> tuple[Array, Array]:
        """The slowest and the fastest of some teachers' speeds."""
        slowest, fastest = np.full((2, self._size), np.nan)
        for rows, speeds in (self.speeds[name] for name in teachers if name in self.speeds):
            slowest[rows], fastest[rows] = np.fmin(slowest[rows], speeds), np.fmax(fastest[rows], speeds)
        return slowest, fastest


def _bridged(rows: Array, speeds: Array, cells: Array) -> tuple[Array, Array]:
    """With the rows that a teacher's way leapt over. Else the others would have those to themselves."""
    every = np.arange(rows[0], rows[-1] + 1)
    before, after = rows[np.searchsorted(rows, every, side="right") - 1], rows[np.searchsorted(rows, every)]
    passed = every[cells[after] - cells[before] <= LEAP / CELL]
    return passed, np.interp(passed, rows, speeds)
