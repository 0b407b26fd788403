"""The smoothest line that stays within given bounds of another."""

from __future__ import annotations

import numpy as np
from scipy.linalg import solveh_banded

from ddl_ros.arrays import Array

SPACING = 0.05  # m between the points of every path
ROUNDS = 8
FIXED = 1e6  # the weight of a point that must not move


def distances_along(points: Array) -> Array:
    return np.append(0, np.abs(np.diff(points)).cumsum())


def even_marks(along: Array) -> Array:
    """Distances about `SPACING` apart, from the first to the last."""
    return np.linspace(along[0], along[-1], 1 + max(round((along[-1] - along[0]) / SPACING), 1))


def tangents_of(points: Array) -> Array:
    """Unit vectors."""
    tangents: Array = np.exp(1j * np.angle(np.gradient(points)))
    return tangents


def turning_of(points: Array) -> float:
    """Radians, left and right together."""
    steps = np.diff(points)
    return float(np.abs(np.angle(steps[1:] * steps[:-1].conj())).sum())


def smoothed(points: Array, left: Array | float, right: Array | float, stiffness: float) -> Array:
    """A Whittaker smoother, whose weights grow wherever it strays further to the left or right than allowed.

    It irons out what is much shorter than six times `stiffness` metres. Both ends stay.
    """
    count = len(points)
    if count < 5:
        return points
    bands = np.zeros((3, count))
    bands[0], bands[1], bands[2] = 1, -4, 6
    bands[1, [1, -1]], bands[2, [0, 1, -2, -1]] = -2, (1, 5, 5, 1)
    bands *= (stiffness / SPACING) ** 4
    weights = np.ones(count)
    weights[[0, -1]] = FIXED
    offsets = points - points[0]
    for _ in range(ROUNDS):
        line: Array = solveh_banded(bands + np.outer((0, 0, 1), weights), weights * offsets)
        aside = ((line - offsets) * tangents_of(line).conj()).imag
        excess = np.abs(aside) / np.where(aside > 0, left, right)
        if excess.max() < 1.1:
            break
        weights = np.minimum(weights * np.maximum(excess, 1) ** 3, FIXED)
    return line + points[0]
