"""Where the robot stands relative to where a teacher stood, from the two views alone."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.perception.view import BIN, BINS, DIRECTIONS

STRIDE = 4
POINTS = BINS // STRIDE
FINE = (0.15,)
COARSE_TO_FINE = (1.0, 0.7, 0.5, 0.3, 0.2, 0.15)
"""For each step, the metres from the teacher's contour at which a point has a quarter of its say."""
NO_LINE = 1e9  # m; a level so far off that no point has any say there
_DIRECTIONS = DIRECTIONS[::STRIDE].copy()
_AFTER, _BEFORE = np.roll(np.arange(POINTS), -1), np.roll(np.arange(POINTS), 1)


class Offset(NamedTuple):
    """The robot's pose in the teacher's base frame."""

    position: complex = 0j
    heading: float = 0.0
    fit: float = 1.0
    """The share of comparable points that lie on the teacher's contour."""


def contour_of(views: Array) -> Array:
    """The ranges that are kept with each pair for this purpose, shape (..., POINTS); NaN for no return."""
    ranges = views[..., ::STRIDE].copy()
    ranges[ranges == math.inf] = math.nan
    return ranges


def lines_of(contours: Array) -> Array:
    """The line through each point of a teacher's contours, shape (..., 2, POINTS).

    Its points p have `(p * normal).real == level`. The rows hold the normals and the levels.
    """
    anchors = contours.astype(np.float32) * _DIRECTIONS
    tangents = anchors.take(_AFTER, -1) - anchors.take(_BEFORE, -1)
    lengths = np.abs(tangents) + 1e-9
    usable = lengths < 0.6 * contours  # false across the edge of an object, and wherever a return is missing
    normals = np.where(usable, tangents.conj() * 1j * (1 / lengths), 0)
    return np.stack([normals, np.where(usable, (anchors * normals).real, NO_LINE)], axis=-2)


def refine(guess: Offset, contour: Array, lines: Array, steps: Sequence[float] = FINE) -> Offset:
    """Improve a guess by Gauss-Newton steps of point-to-line scan matching.

    Each point is matched with the teacher's line in the same direction. What the views leave open, such
    as the position along a bare corridor, stays as guessed.
    """
    points = (contour.astype(complex) * _DIRECTIONS)[contour > 0]
    position, heading, _ = guess
    terms = np.empty((4, len(points)))  # the slopes of the errors, and the errors
    for inlier in steps:
        turned = points * cmath.exp(1j * heading)
        moved = turned + position
        bins = np.arctan2(moved.imag, moved.real) / (STRIDE * BIN) + (POINTS / 2 + 0.5)
        matched = lines.take(bins.astype(int), axis=1, mode="wrap")
        normals = matched[0]
        errors = (moved * normals - matched[1]).real
        terms[0], terms[1], terms[2], terms[3] = normals.real, normals.imag, (turned * normals).imag, errors
        roots = inlier**2 / (inlier**2 + errors * errors)  # of the weights
        weighted = terms * roots
        back, left, turn = _solved((weighted @ weighted.T).tolist())
        position, heading = position + complex(-back, left), heading + turn
    comparable = max(len(normals.nonzero()[0]), len(points) / 2, len(lines[0].nonzero()[0]) / 2)
    return Offset(position, heading, (float(roots @ roots) + 1) / (comparable + 1))


def _solved(sums: list[list[float]]) -> tuple[float, float, float]:
    """The normal equations, in which the guess counts as much as one point. So few are quickest by hand."""
    (a, b, c, u), (_, d, e, v), (_, _, f, w), _ = sums
    a, d, f = a + 1, d + 1, f + 1
    d, e, f, v, w = d - b * b / a, e - b * c / a, f - c * c / a, v - b * u / a, w - c * u / a
    z = (w - e * v / d) / (f - e * e / d)
    y = (v - e * z) / d
    return (u - b * y - c * z) / a, y, z
