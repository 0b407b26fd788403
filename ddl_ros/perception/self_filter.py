"""Returns from the robot itself, such as the posts around its lidar, are neither obstacles nor scenery."""

from __future__ import annotations

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.perception.footprint import Footprint
from ddl_ros.perception.view import BINS

SKIN = 0.03  # m; range noise puts a wall that the robot touches this far inside its footprint
OVERHANG = 0.25  # m; how far beyond the declared footprint a part of the robot is looked for
WIDEST_PART = 20  # bins; anything wider that stays beside the robot is a wall
LEAST_SCANS = 30


def fixed_returns(views: Array, footprint: Footprint) -> Array:
    """For each bin, the range within which a narrow return travelled with the robot; else 0."""
    if len(views) < LEAST_SCANS:
        return np.zeros(BINS, np.float32)
    sample = np.fmin(views[:: 1 + len(views) // 200].astype(np.float32), 100)
    near, far = np.sort(sample, axis=0)[[len(sample) // 10, len(sample) * 8 // 10]]
    close = far < footprint.outline + OVERHANG
    fixed = close & (far - near < SKIN)

    # A part stands alone: within WIDEST_PART bins to either side, the lidar looks well past it.
    around = near[(np.arange(BINS) + np.arange(-WIDEST_PART, WIDEST_PART + 1)[:, None]) % BINS]
    past = around > 1.5 * far
    fixed &= past[:WIDEST_PART].any(axis=0) & past[WIDEST_PART:].any(axis=0)
    ranges = np.where(fixed, far + SKIN, 0).astype(np.float32)
    return np.max([np.roll(ranges, shift) for shift in (-1, 0, 1)], axis=0)


def own_ranges(footprint: Footprint, fixed: Array) -> Array:
    """For each bin, the range below which a return is the robot's own."""
    return np.maximum(footprint.outline - SKIN, fixed).astype(np.float32)


def without_own_parts(views: Array, own: Array) -> Array:
    """The views with the robot's own parts turned into blind bins."""
    views = views.copy()
    views[views < own] = np.nan
    return views
