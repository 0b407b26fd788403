"""Any lidar's scan becomes a view: one range for each degree around the base.

Bin `i` of a view is centred on `BEARINGS[i]`, from straight behind through straight ahead (bin 180). It
holds the distance from the base's origin to the nearest return in that direction, `inf` where the lidar
saw nothing within its reach, and NaN where it is blind: outside its span, or with no valid reading.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.errors import Refusal
from ddl_ros.robot.model import Mount

BINS = 360
BIN = 2 * math.pi / BINS
BEARINGS = (np.arange(BINS) - BINS // 2) * BIN
DIRECTIONS = np.exp(1j * BEARINGS)  # points in the plane are complex numbers, x + iy
MAX_BEAMS = 20_000
NEAREST_RANGE = 0.02  # m; drivers that declare range_min = 0 still send error codes below this
FARTHEST = 1000.0  # m; drivers that declare no range_max still mean no return by a huge one
FINEST_INCREMENT = 1e-4  # rad
SLIGHT = 10  # bins; a hole this narrow in what several lidars cover together is only a seam
_TIE = 0.003  # of a bin; a beam on the edge between two bins goes one way, however its angle was rounded
_COSINES, _SINES = DIRECTIONS.real.astype(np.float32), DIRECTIONS.imag.astype(np.float32)


@dataclass(frozen=True)
class Scan:
    """The fields of a `sensor_msgs/LaserScan` that matter. `angle_max` is implied by the others."""

    ranges: Array
    angle_min: float
    angle_increment: float
    range_min: float
    range_max: float
    covered: Array | None = None
    """Set in a scan joined from several: the bins that they cover. Its ranges are a view, under any mount."""

    def __post_init__(self) -> None:
        if not 2 <= len(self.ranges) <= MAX_BEAMS:
            raise Refusal(f"a scan needs 2 to {MAX_BEAMS} beams, not {len(self.ranges)}")
        increment = abs(self.angle_increment)
        if not (abs(self.angle_min) < 13 and FINEST_INCREMENT <= increment < 13 / (len(self.ranges) - 1)):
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
    holes: tuple[tuple[int, int], ...] = ()
    """The first bin and the count of each arc within those that lies between two lidars' spans."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "holes", tuple(map(tuple, self.holes)))  # JSON gives lists

    @property
    def bins(self) -> Array:
        """Whether each bin of a view is covered, shape (BINS,)."""
        bins = _arc(self.first, self.count)
        for hole in self.holes:
            bins &= ~_arc(*hole)
        return bins

    def __str__(self) -> str:
        angles = "all round" if self.count == BINS else _degrees(self.first, self.count)
        holes = "".join(f", not {_degrees(*hole)}" for hole in self.holes)
        return f"{angles}{holes}, out to {self.reach:.3g} m"


def _arc(first: int, count: int) -> Array:
    return (np.arange(BINS) - first) % BINS < count


def _degrees(first: int, count: int) -> str:
    return f"{first - BINS // 2} to {first - BINS // 2 + count - 1} degrees"


def coverage_of(scan: Scan, mount: Mount) -> Coverage:
    """The directions and distance that this scan's lidar covers, in the base frame."""
    reach = min(float(scan.range_max), Coverage.reach)
    if scan.covered is not None:
        return joint_coverage(scan.covered, reach)
    covered = _layout(len(scan.ranges), scan.angle_min, scan.angle_increment, mount)[0] < len(scan.ranges)
    if covered.sum() >= BINS - 20:  # spinning lidars start and end each turn a few beams early or late
        return Coverage(reach=reach)
    return Coverage(int(np.argmax(covered & ~np.roll(covered, 1))), int(covered.sum()), reach)


def joint_coverage(covered: Array, reach: float) -> Coverage:
    """The arc from the end of the widest hole round to its start, less the other holes."""
    start = int(covered.argmax())
    edges = np.flatnonzero(np.diff(~np.roll(covered, -start), prepend=False, append=False)).reshape(-1, 2)
    holes = [((start + a) % BINS, b - a) for a, b in edges.tolist() if b - a > SLIGHT]
    if not holes:
        return Coverage(reach=reach)
    first, count = widest = max(holes, key=lambda hole: hole[1])
    return Coverage((first + count) % BINS, BINS - count, reach, tuple(sorted(set(holes) - {widest})))


def view_of(scan: Scan, mount: Mount) -> Array:
    """The scan as a float32 view, shape (BINS,), with its readings taken as REP 117 defines them."""
    if scan.covered is not None:
        return scan.ranges.astype(np.float32)
    layout = _layout(len(scan.ranges), scan.angle_min, scan.angle_increment, mount)
    ranges = np.empty(len(scan.ranges) + 1, np.float32)
    ranges[:-1], ranges[-1] = scan.ranges, math.nan
    view = _binned(ranges, layout, *_limits(scan))
    return seen_from_base(view[None], mount)[0] if mount.x or mount.y else view


def views_of(scans: Sequence[Scan], mount: Mount) -> Array:
    """The views of several scans, shape (n, BINS). A few dozen at a time cost least."""
    if any(scan.covered is not None for scan in scans):
        return np.array([view_of(scan, mount) for scan in scans])
    shapes = [(len(scan.ranges), scan.angle_min, scan.angle_increment) for scan in scans]
    ranges = np.full((len(scans), max(shapes)[0] + 1), np.nan, np.float32)
    for row, scan in zip(ranges, scans, strict=True):
        row[: len(scan.ranges)] = scan.ranges
    if len(set(shapes)) == 1:
        members = _layout(*shapes[0], mount)[:, None]
    else:
        counts, angles, increments = np.array(shapes).T[..., None]
        members = _members(counts, angles, increments, mount)
    nearest, farthest = np.array(list(map(_limits, scans)), np.float32).T[..., None]
    views = _binned(ranges, members + ranges.shape[1] * np.arange(len(scans))[:, None], nearest, farthest)
    return seen_from_base(views, mount) if mount.x or mount.y else views


def bins_of(points: Array) -> Array:
    """The bin in which each point of the base frame lies."""
    return (np.arctan2(points.imag, points.real) / BIN + (BINS // 2 + 0.5)).astype(np.intp) % BINS


def nearest_around(view: Array, bins: int) -> Array:
    """For each bin, the least range within so many to either side; NaN where they are all blind."""
    nearest: Array = np.fmin.reduce(view[beside(bins)])
    return nearest


@functools.cache
def beside(bins: int) -> Array:
    """Each bin with so many to either side of it, shape (2 bins + 1, BINS)."""
    return (np.arange(BINS) + np.arange(-bins, bins + 1)[:, None]) % BINS


def _limits(scan: Scan) -> tuple[float, float]:
    return max(float(scan.range_min), NEAREST_RANGE), min(float(scan.range_max), FARTHEST)


def _binned(ranges: Array, members: Array, nearest: Array | float, farthest: Array | float) -> Array:
    """The least valid reading among each bin's members. A NaN after a scan's last beam stands for no beam."""
    ranges[(ranges < nearest) & (ranges > -math.inf)] = math.nan  # zero, or an error code
    views: Array = np.maximum(np.fmin.reduce(ranges.take(members)), nearest)  # -inf: too close to measure
    views[views >= farthest] = math.inf
    return views


@functools.lru_cache(maxsize=64)
def _layout(count: int, angle_min: float, increment: float, mount: Mount) -> Array:
    """One scan's `_members`, shape (beams a bin, BINS), without layers that name no beam."""
    counts, angles, increments = np.array([count, angle_min, increment])[:, None, None]
    members = np.sort(_members(counts, angles, increments, mount)[:, 0], 0)
    layout: Array = members[: max(1, (members < count).any(axis=1).sum())]
    return layout


def _members(counts: Array, angles: Array, increments: Array, mount: Mount) -> Array:
    """Which beams fall in each bin, shape (beams a bin, n, BINS), for scans described by columns (n, 1).

    A bin that no beam falls in takes the nearest one, as long as it lies within the lidar's span.
    Places left over hold the scan's count, which is no beam.
    """
    sense = -1 if mount.upside_down else 1
    first, steps = (mount.yaw + sense * angles) / BIN + _TIE, sense * increments / BIN
    pitch = np.abs(steps)
    margin = np.maximum(pitch, 1) / 2  # how far from its beam a bin's centre can be
    # Bins are placed by how far the lidar has swept when it meets their centres, in beams.
    start = ((margin - np.sign(steps) * (first + BINS // 2)) % BINS).astype(np.float32)
    swept = start + np.sign(steps).astype(np.float32) * np.arange(BINS, dtype=np.float32)
    swept -= BINS * np.floor(swept / BINS)
    swept = (swept - margin.astype(np.float32)) / pitch.astype(np.float32)
    half, turn, ends = (column.astype(np.float32) for column in (margin / pitch, BINS / pitch, counts))

    layers: list[Array] = []
    while not layers or (swept - half <= ends - 1).any():  # some lidars overlap their own start
        beams, stops = np.ceil(swept - half).clip(0), np.minimum(np.ceil(swept + half), ends)
        layers += [
            np.where(beams + i < stops, beams + i, ends) for i in range(max(1, int((stops - beams).max())))
        ]
        swept += turn
    return np.array(layers, np.intp)


def seen_from_base(views: Array, mount: Mount) -> Array:
    """Move views' origin from the lidar to the base. Readings without a return keep their direction."""
    returns = np.isfinite(views)
    cells = np.flatnonzero(returns)
    ranges, rows = views.take(cells), cells // BINS
    bins = cells - rows * BINS
    x, y = (
        ranges * _COSINES.take(bins) + np.float32(mount.x),
        ranges * _SINES.take(bins) + np.float32(mount.y),
    )
    bins = (np.arctan2(y, x) / np.float32(BIN) + np.float32(BINS // 2 + 0.5)).astype(np.intp)
    bins[bins == BINS] = 0
    padded = np.full((len(views), BINS + 2), np.inf, np.float32)
    np.minimum.at(padded.reshape(-1), rows * (BINS + 2) + bins + 1, np.sqrt(x * x + y * y))

    # Returns spread apart on the lidar's side. A bin that they skipped takes its nearer neighbour.
    padded[:, 0], padded[:, -1] = padded[:, -2], padded[:, 1]
    moved, beside = padded[:, 1:-1], np.minimum(padded[:, :-2], padded[:, 2:])
    skipped = np.where(returns, np.where(beside < np.inf, beside, np.float32(np.nan)), views)
    return np.where(moved < np.inf, moved, skipped)
