"""Where the robot stands relative to where a teacher stood, from the two views alone."""

from __future__ import annotations

import cmath
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv

from ddl_ros.arrays import Array
from ddl_ros.perception.view import BIN, BINS, DIRECTIONS

STRIDE = 4
POINTS = BINS // STRIDE
FINE = (0.15,)
COARSE_TO_FINE = (1.0, 0.7, 0.5, 0.3, 0.2, 0.15)
"""For each step, the metres from the teacher's contour at which a point has a quarter of its say."""
_DIRECTIONS = DIRECTIONS[::STRIDE].copy()
_AFTER, _BEFORE = np.roll(np.arange(POINTS), -1), np.roll(np.arange(POINTS), 1)
_DAMPING = np.eye(3)  # the guess counts as much as one point


class Offset(NamedTuple):
    """The robot's pose in the teacher's base frame."""

    position: complex = 0j
    heading: float = 0.0
    fit: float = 1.0
    """The share of comparable points that lie on the teacher's contour."""


def contour_of(views: Array) -> Array:
    """The ranges that are kept with each pair for this purpose, shape (..., POINTS); NaN for no return."""
    ranges = views[..., ::STRIDE]
    return np.where(ranges < np.inf, ranges, np.float32("nan"))


def refine(guess: Offset, contour: Array, taught: Array, steps: Sequence[float] = FINE) -> Offset:
    """Improve a guess by Gauss-Newton steps of point-to-line scan matching.

    Each point is matched with the teacher's point in the same direction. What the views leave open, such
    as the position along a bare corridor, stays as guessed.
    """
    points, anchors = (contour * _DIRECTIONS)[contour > 0], taught * _DIRECTIONS
    tangents = anchors[_AFTER] - anchors[_BEFORE]
    lengths = np.abs(tangents) + 1e-9
    usable = lengths < 0.6 * taught  # false across the edge of an object, and wherever a return is missing
    normals = np.where(usable, tangents.conj() * 1j * (1 / lengths), 0)  # conjugated, for dot products
    levels = np.where(usable, (anchors * normals).real, np.inf)

    position, heading, _ = guess
    slopes = np.empty((3, len(points)))
    for inlier in steps:
        turned = points * cmath.exp(1j * heading)
        moved = turned + position
        match = (np.arctan2(moved.imag, moved.real) / (STRIDE * BIN) + (POINTS / 2 + 0.5)).astype(
            int
        ) % POINTS
        normal, known = normals[match], usable[match]
        errors = np.where(known, (moved * normal).real - levels[match], 0)
        weights = known / (1 + (errors / inlier) ** 2) ** 2
        slopes[0], slopes[1], slopes[2] = -normal.real, normal.imag, (turned * normal).imag
        weighted = slopes * weights
        ahead, left, turn = dposv(weighted @ slopes.T + _DAMPING, weighted @ errors)[1].tolist()
        position, heading = position + complex(ahead, left), heading + turn
    comparable = max(int(np.count_nonzero(known)), len(points) / 2, int(np.count_nonzero(usable)) / 2)
    return Offset(position, heading, (float(weights.sum()) + 1) / (comparable + 1))
