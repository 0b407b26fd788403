"""Dust, glare and crosstalk give lone returns where there is nothing. They never come twice in one place."""

from __future__ import annotations

import cmath
from collections import deque

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from ddl_ros.arrays import Array
from ddl_ros.perception.view import BIN, DIRECTIONS

WIDEST = 3  # bins that one beam can fill, with a coarse lidar or one that is off the base's centre
APART = 0.1  # m by which a lone return is nearer than all around it
REACH = 4.0  # m; further off, a lone return stops nothing, and a thin thing is hit only now and then
SAME_THING = 0.06  # m between two scans' returns, beyond what the robot's motion leaves in doubt
REMEMBERED = 2  # scans, since a thin leg can slip between two beams


class GhostFilter:
    """Holds a lone return back until a second scan bears it out."""

    def __init__(self) -> None:
        self._earlier: deque[Array] = deque(maxlen=REMEMBERED)

    def filtered(self, view: Array, moved: complex = 0j, turned: float = 0.0) -> Array:
        """The view with its ghosts blind. The robot has moved and turned so far since the last scan."""
        ranges = np.fmin(view, 2 * REACH)
        wide = maximum_filter1d(ranges, WIDEST + 1, mode="wrap")
        behind = minimum_filter1d(wide, WIDEST + 1, mode="wrap", origin=-1)
        lone = np.flatnonzero((ranges < behind - APART) & (ranges < REACH))

        back = cmath.rect(1, -turned)
        self._earlier = deque(((points - moved) * back for points in self._earlier), REMEMBERED)
        if len(lone):
            gaps = np.abs((ranges[lone] * DIRECTIONS[lone])[:, None] - np.concatenate([[], *self._earlier]))
            doubt = SAME_THING + abs(moved) / 2 + ranges[lone] * (2 * BIN + abs(turned) / 2)
            view = view.copy()
            view[lone[gaps.min(axis=1, initial=np.inf) > doubt]] = np.nan
        self._earlier.append((ranges * DIRECTIONS)[ranges < REACH + 1])
        return view
