"""A line through given points, and the way along it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ddl_ros.arrays import Array

SPACING = 0.025  # m


class Polyline:
    """Points are complex numbers; a place on the route is its distance from the beginning."""

    def __init__(self, corners: Sequence[complex] | Array) -> None:
        along = np.concatenate([[0], np.abs(np.diff(corners)).cumsum()])
        self.length = float(along[-1])
        places = np.arange(0, self.length + SPACING, SPACING)
        self.points: Array = np.asarray(np.interp(places, along, corners))

    def at(self, along: float) -> complex:
        return complex(self.points[min(max(round(along / SPACING), 0), len(self.points) - 1)])

    def follow(self, point: complex, along: float, window: float) -> float:
        """The place nearest to `point` between `along` and `window` metres further."""
        first = min(max(round(along / SPACING), 0), len(self.points) - 1)
        ahead = self.points[first : first + int(window / SPACING) + 2]
        return (first + int(np.abs(ahead - point).argmin())) * SPACING
