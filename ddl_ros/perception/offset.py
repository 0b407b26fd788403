"""Where the robot stands relative to where a teacher stood, from the two views alone."""

from __future__ import annotations

import cmath
from typing import NamedTuple

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.perception.view import BIN, BINS, DIRECTIONS

STRIDE = 4
POINTS = BINS // STRIDE
_DIRECTIONS = DIRECTIONS[::STRIDE].copy()
_AFTER, _BEFORE = np.roll(np.arange(POINTS), -1), np.roll(np.arange(POINTS), 1)
_DAMPING = np.diag([1.0, 1.0, 1.0])  # in points' worth of evidence that the guess is right
INLIER = 0.15  # m; a point this far from the teacher's contour has a quarter of the say


class Offset(NamedTuple):
    """The robot's pose in the teacher's base frame."""

    position: complex = 0j
    heading: float = 0.0


def contour_of(views: Array) -> Array:
    """The ranges that are kept with each pair for this purpose, shape (..., POINTS); NaN for no return."""
    ranges = views[..., ::STRIDE]
    return np.where(ranges < np.inf, ranges, np.float32("nan"))


def refine(offset: Offset, contour: Array, taught: Array, steps: int = 1) -> Offset:
    """Improve a guess by Gauss-Newton steps of point-to-line scan matching.

    Each point is matched with the teacher's point in the same direction. What the views leave open, such
    as the position along a bare corridor, stays as guessed.
    """
    points, anchors = contour * _DIRECTIONS, taught * _DIRECTIONS
    points = points[contour > 0]
    tangents = anchors[_AFTER] - anchors[_BEFORE]
    lengths = np.abs(tangents) + 1e-9
    usable = lengths < 0.6 * taught  # false across the edge of an object, and wherever a return is missing
    normals = np.where(usable, tangents.conj() * (1j / lengths), 0)  # conjugated, for dot products
    levels = np.where(usable, (anchors * normals).real, 0)

    position, heading = offset
    slopes = np.empty((3, len(points)))
    for _ in range(steps):
        turned = points * cmath.exp(1j * heading)
        moved = turned + position
        match = (np.arctan2(moved.imag, moved.real) / (STRIDE * BIN) + (POINTS / 2 + 0.5)).astype(
            int
        ) % POINTS
        normal = normals[match]
        errors = (moved * normal).real - levels[match]
        slopes[0], slopes[1], slopes[2] = -normal.real, normal.imag, (turned * normal).imag
        weighted = slopes / (1 + (errors / INLIER) ** 2) ** 2
        ahead, left, turn = np.linalg.solve(weighted @ slopes.T + _DAMPING, weighted @ errors).tolist()
        position, heading = position + complex(ahead, left), heading + turn
    return Offset(position, heading)
