"""The robot's outline, and how far things are from it."""

from __future__ import annotations

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.errors import Refusal
from ddl_ros.perception.view import BINS, DIRECTIONS
from ddl_ros.robot.model import Robot

FAR = 100.0  # m; the range where nothing is in sight
BESIDE = 4  # bins


class Footprint:
    """A circle or a polygon around the base's origin. Points are complex numbers in the base frame."""

    def __init__(self, robot: Robot) -> None:
        self.corners: Array = np.array(robot.footprint[::2]) + 1j * np.array(robot.footprint[1::2])
        self._edges = np.roll(self.corners, -1) - self.corners
        self.corners, self._edges = self.corners[self._edges != 0], self._edges[self._edges != 0]
        self.is_round = not robot.footprint
        self.outline: Array = np.full(len(DIRECTIONS), robot.radius) if self.is_round else self._trace()
        """Distance from the origin to the edge in each bin of a view."""
        self.radius = robot.radius if self.is_round else float(np.abs(self.corners).max())
        """Of the circle that holds the whole footprint."""

    def clearance(self, points: Array) -> Array:
        """Distance from the edge to each point, in an array of any shape; negative inside."""
        if self.is_round:
            return np.abs(points) - self.radius
        # In each edge's own frame the edge runs from 0 to 1 along the real axis.
        local = (points[..., None] - self.corners) / self._edges
        distances = np.abs((local - local.real.clip(0, 1)) * self._edges).min(axis=-1)
        winding = np.angle((local - 1) * local.conj()).sum(axis=-1)
        return np.where(np.abs(winding) > np.pi, -distances, distances)

    def clearances(self, views: Array) -> Array:
        """For each view, the clearance on the left and on the right, shape (n, 2).

        The least of many noisy ranges is too small, so the nearest is averaged with those beside it.
        """
        ranges = np.fmin(views, FAR)
        gaps = (ranges - self.outline.astype(np.float32)).reshape(-1, 2, BINS // 2)
        bins = (gaps.argmin(axis=2) + np.array([0, BINS // 2]))[:, ::-1]
        around = (bins[..., None] + np.arange(-BESIDE, BESIDE + 1)) % BINS
        clearance = self.clearance(ranges[np.arange(len(views))[:, None, None], around] * DIRECTIONS[around])
        same_thing = np.abs(clearance - clearance[..., BESIDE, None]) < 0.05
        return (clearance * same_thing).sum(axis=2) / same_thing.sum(axis=2)

    def _trace(self) -> Array:
        start, edge = self.corners / DIRECTIONS[:, None], self._edges / DIRECTIONS[:, None]
        with np.errstate(divide="ignore", invalid="ignore"):
            along = -start.imag / edge.imag
            crossings = np.where(np.abs(along - 0.5) < 0.5 + 1e-9, start.real + along * edge.real, 0)
        outline: Array = crossings.max(axis=1, initial=0)
        if not (outline > 0).all():
            raise Refusal("'robot.footprint' must surround the base's origin")
        return outline
