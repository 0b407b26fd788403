"""Any lidar's scan becomes a view: one range for each degree around the base.

Bin `i` of a view is centred on `BEARINGS[i]`, from straight behind through straight ahead (bin 180). It
holds the distance from the base's origin to the nearest return in that direction, `inf` where the lidar
saw nothing within its reach, and NaN where it is blind: outside its span, or with no valid reading.
"""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.errors import Refusal
from ddl_ros.perception.robot import Mount

BINS = 360
BIN = 2 * math.pi / BINS
BEARINGS = (np.arange(BINS) - BINS // 2) * BIN
DIRECTIONS = np.exp(1j * BEARINGS)  # points in the plane are complex numbers, x + iy
MAX_BEAMS = 20_000
NEAREST_RANGE = 0.02  # m; drivers that declare range_min = 0 still send error codes below this


@dataclass(frozen=True)
class Scan:
    """The fields of a `sensor_msgs/LaserScan` that matter. `angle_max` is implied by the others."""

    ranges: Array
    angle_min: float
    angle_increment: float
    range_min: float
    range_max: float

    def __post_init__(self) -> None:
        if not 2 <= len(self.ranges) <= MAX_BEAMS:
            raise Refusal(f"a scan needs 2 to {MAX_BEAMS} beams, not {len(self.ranges)}")
        if not (abs(self.angle_min) < 13 and 0 < abs(self.angle_increment) * (len(self.ranges) - 1) < 13):
            raise Refusal(
                f"a scan cannot have angle_min {self.angle_min} and angle_increment {self.angle_increment}"
            )
        if not self.range_max > max(self.range_min, NEAREST_RANGE):
            raise Refusal(f"a scan cannot have range_min {self.range_min} and range_max {self.range_max}")


@dataclass(frozen=True)
class Coverage:
    """What a lidar can see: `count` bins anticlockwise from bin `first`, out to `reach` metres."""

    first: int = 0
    count: int = BINS
    reach: float = 100.0

    @property
    def bins(self) -> Array:
        """Whether each bin of a view is covered, shape (BINS,)."""
        return (np.arange(BINS) - self.first) % BINS < self.count

    def __str__(self) -> str:
        start = self.first - BINS // 2
        angles = "all round" if self.count == BINS else f"{start} to {start + self.count - 1} degrees"
        return f"{angles}, out to {self.reach:.3g} m"


def coverage_of(scan: Scan, mount: Mount) -> Coverage:
    """The directions and distance that this scan's lidar covers, in the base frame."""
    covered = ~_layout(len(scan.ranges), scan.angle_min, scan.angle_increment, mount)[1]
    reach = min(float(scan.range_max), Coverage.reach)
    if covered.sum() >= BINS - 20:  # spinning lidars start and end each turn a few beams early or late
        return Coverage(reach=reach)
    return Coverage(int(np.argmax(covered & ~np.roll(covered, 1))), int(covered.sum()), reach)


def view_of(scan: Scan, mount: Mount) -> Array:
    """The scan as a float32 view, shape (BINS,), with its readings taken as REP 117 defines them."""
    beams, uncovered = _layout(len(scan.ranges), scan.angle_min, scan.angle_increment, mount)
    nearest = max(scan.range_min, NEAREST_RANGE)
    ranges = np.array(scan.ranges, np.float32)
    ranges[ranges == -np.inf] = nearest  # something is too close to measure
    ranges[ranges < np.float32(nearest)] = np.nan  # zero, or an error code
    view: Array = np.fmin.reduce(ranges[beams])
    view[view >= np.float32(scan.range_max)] = np.inf
    view[uncovered] = np.nan
    return _seen_from_base(view, complex(mount.x, mount.y)) if mount.x or mount.y else view


@functools.lru_cache(maxsize=64)
def _layout(count: int, angle_min: float, increment: float, mount: Mount) -> tuple[Array, Array]:
    """Which beams fall in each bin, shape (beams a bin, BINS), and which bins no beam comes near."""
    sense = -1 if mount.upside_down else 1
    first, step = (mount.yaw + sense * angle_min) / BIN, sense * increment / BIN
    bins = (first + step * np.arange(count) + BINS // 2 + 0.5) % BINS - 0.5
    order = np.argsort(bins, kind="stable")
    bins, centres = bins[order], np.arange(BINS)
    starts, ends = np.searchsorted(bins, centres - 0.5), np.searchsorted(bins, centres + 0.5)

    # A lidar coarser than the bins leaves some empty; they take the nearest beam.
    beside = np.stack([starts - 1, starts]) % count
    gaps = np.abs((bins[beside] - centres + BINS / 2) % BINS - BINS / 2)
    empty = starts == ends
    starts = np.where(empty, beside[gaps.argmin(axis=0), centres], starts)
    ends = np.where(empty, starts + 1, ends)

    members = np.minimum(starts + np.arange((ends - starts).max())[:, None], ends - 1)
    return order[members], empty & (gaps.min(axis=0) > abs(step) / 2 + 0.5)


def _seen_from_base(view: Array, lidar: complex) -> Array:
    """Move a view's origin from the lidar to the base. Readings without a return keep their direction."""
    returns = np.isfinite(view)
    points = view[returns] * DIRECTIONS[returns] + lidar
    bins = (np.rint(np.angle(points) / BIN).astype(np.intp) + BINS // 2) % BINS
    moved = np.full(BINS, np.inf, np.float32)
    np.minimum.at(moved, bins, np.abs(points).astype(np.float32))

    # Returns spread apart on the lidar's side. A bin that they skipped takes its nearer neighbour.
    padded = np.concatenate([moved[-1:], moved, moved[:1]])
    beside = np.minimum(padded[:-2], padded[2:])
    skipped = np.where(returns, np.where(beside < np.inf, beside, np.nan), view)
    return np.where(moved < np.inf, moved, skipped)
