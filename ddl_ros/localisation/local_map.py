"""The surfaces that a few metres of one demonstration saw, in that demonstration's own frame.

The frame drifts along a long drive. That does no harm, since only what is nearby is ever used.
"""

from __future__ import annotations

import functools
import math

import numpy as np
from scipy.ndimage import grey_dilation
from scipy.spatial import cKDTree

from ddl_ros.arrays import Array
from ddl_ros.perception.view import BINS, DIRECTIONS

STRIDE = 4  # bins between the ranges that are kept of a scan
POINTS = BINS // STRIDE
SIGHT = 10.0  # m; further off, the smear of a turning lidar outweighs what a return tells
CELL = 0.08  # m; the returns in one cell are averaged
NEIGHBOURS, NEIGHBOURHOOD = 5, 0.45  # the cells that give a surface its direction, and how near they must be
STRAIGHT = 0.8  # from 0 for a blob of cells to 1 for a line
GRAIN = 0.1  # m; of the grid on which poses are searched for
BLUR = -np.array([[3, 2, 3], [2, 0, 2], [3, 2, 3]], np.int8)  # taken off a cell's 5 points, beside it
BORDER = 24  # empty cells around that grid, more than twice as many as any search shifts by
_DIRECTIONS = DIRECTIONS[::STRIDE].copy()


def contour_of(views: Array) -> Array:
    """The ranges that are kept with each pair, shape (..., POINTS); NaN for no return."""
    ranges = views[..., ::STRIDE].copy()
    ranges[ranges == math.inf] = math.nan
    return ranges


def returns_of(contours: Array, poses: Array | None = None) -> Array:
    """Their points: in the base frame, or placed by rows of (x, y, yaw)."""
    points = contours * _DIRECTIONS
    if poses is not None:
        points = points * np.exp(1j * poses[:, 2:]) + (poses[:, :1] + 1j * poses[:, 1:2])
    seen: Array = points[contours < SIGHT]
    return seen


def planar(points: Array) -> Array:
    """Complex points as rows of (x, y)."""
    return np.ascontiguousarray(points, complex).view(float).reshape(-1, 2)


class LocalMap:
    def __init__(self, returns: Array) -> None:
        cells = np.rint(planar(returns) / CELL).astype(np.int64) @ (1 << 32, 1)
        _, cell_of, counts = np.unique(cells, return_inverse=True, return_counts=True)
        points = (np.bincount(cell_of, returns.real) + 1j * np.bincount(cell_of, returns.imag)) / counts
        self._tree = cKDTree(planar(points), balanced_tree=False, compact_nodes=False)

        # The square of an offset has twice its angle, so those on one line add up either way round.
        _, around = self._tree.query(self._tree.data, NEIGHBOURS, distance_upper_bound=NEIGHBOURHOOD)
        found, self._points = around < len(points), np.append(points, 0)
        members = found.sum(axis=1)
        offsets = self._points[around] - (self._points[around].sum(axis=1) / members)[:, None]
        squares = np.square(offsets * found)
        spread, extent = squares.sum(axis=1), np.abs(squares).sum(axis=1)
        is_line = (members > 2) & (np.abs(spread) > STRAIGHT * extent)
        self._normals = np.append(is_line * 1j * np.exp(0.5j * np.angle(spread)), 0)
        self._is_blob = np.append(~is_line & (counts > 1) & (members < NEIGHBOURS), False)

    def nearest(self, points: Array, reach: float) -> tuple[Array, Array, Array]:
        """For each point: the nearest of the map's, the surface's normal there, and their distance.

        The normal is 0 where there is no surface. That of a leg or a post points at the point.
        """
        distances, nearest = self._tree.query(planar(points), distance_upper_bound=reach)
        anchors = self._points[nearest]
        normals = np.where(
            self._is_blob[nearest],
            (points - anchors) / (distances.clip(max=reach) + CELL / 2),
            self._normals[nearest],
        )
        return anchors, normals, distances

    def hits(self, points: Array, shifts: Array) -> Array:
        """How well rows of points fit, from 0 to 1, for each of some shifts by whole cells of `GRAIN`."""
        grid, corner = self._grid
        cells = np.rint((planar(points.ravel()) - corner) / GRAIN).astype(int)
        cells = cells.clip(BORDER // 2, np.array(grid.shape) - BORDER // 2 - 1) @ (grid.shape[1], 1)
        found = grid.take(cells.reshape(points.shape)[..., None] + shifts @ (grid.shape[1], 1))
        fits: Array = found.sum(axis=-2) / (5 * points.shape[-1])
        return fits

    @functools.cached_property
    def _grid(self) -> tuple[Array, Array]:
        corner = self._tree.mins - BORDER * GRAIN
        cells = np.rint((self._tree.data - corner) / GRAIN).astype(int)
        grid = np.zeros(cells.max(axis=0, initial=BORDER) + BORDER + 1, np.int8)
        grid[cells[:, 0], cells[:, 1]] = 5
        return grey_dilation(grid, structure=BLUR), corner
