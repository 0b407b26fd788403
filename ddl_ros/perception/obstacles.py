"""What the robot must not run into: what it sees, what it can no longer see, and what is moving."""

from __future__ import annotations

from collections import deque
from typing import NamedTuple

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.perception.view import BINS, DIRECTIONS, Coverage, beside, bins_of, nearest_around
from ddl_ros.robot.se2 import Pose2D

REACH = 4.5  # m
SAME_SURFACE = 0.05  # m within which neighbouring ranges are averaged; the least of noisy ones is too small
REMEMBERED = 1.5  # m within which something that has gone out of sight is still taken to be there,
BLIND_ZONE = 0.2  # m: for good if it is this near, since many lidars read nothing there;
OUT_OF_VIEW, NO_READING = 20.0, 0.5  # else for so many seconds, beside the lidar's span and within it
LOOK_BACK = 0.35  # s to the scan that shows where there was nothing
STEP_IN = 0.15  # m by which a return must lie within what was empty then
EDGE = 3  # bins by which the edge of a thing can seem to shift
LEAST_MOVER = 4  # returns


class Obstacles(NamedTuple):
    """Points in the base frame."""

    points: Array
    moving: Array
    """Whether each has just stepped into empty space."""


class ObstacleMemory:
    def __init__(self, lidar: Coverage) -> None:
        self._lifetimes = np.where(lidar.bins, NO_READING, OUT_OF_VIEW)
        self._points, self._seen_at = np.zeros(0, complex), np.zeros(0)
        self._pose = Pose2D()
        self._earlier: deque[tuple[float, Pose2D, Array]] = deque()

    def update(self, time: float, view: Array, step: Pose2D) -> Obstacles:
        """Take a view without ghosts and own parts. The robot has made `step` since the last."""
        self._pose = self._pose.then(step)
        bins = (view < REACH).nonzero()[0]
        around = view[beside(2)[:, bins]]
        alike = np.abs(around - view[bins]) < SAME_SURFACE
        seen = np.where(alike, around, 0).sum(axis=0) / alike.sum(axis=0) * DIRECTIONS[bins]
        hidden, seen_at = self._out_of_sight(time, view, step)
        self._points, self._seen_at = np.append(seen, hidden), np.append(np.full(len(seen), time), seen_at)
        return Obstacles(self._points, np.append(self._moving(time, view, seen), np.zeros(len(hidden), bool)))

    def _out_of_sight(self, time: float, view: Array, step: Pose2D) -> tuple[Array, Array]:
        points = step.inward(self._points)
        bins, ranges = bins_of(points), np.abs(points)
        recent = (ranges < REMEMBERED) & (time - self._seen_at < self._lifetimes[bins])
        kept = np.where(
            ranges < BLIND_ZONE, ~np.isfinite(view[bins]), recent & np.isnan(view[bins])
        ).nonzero()[0]
        if len(kept) > BINS // 4:  # the nearest in each direction is enough
            kept = kept[ranges[kept].argsort()]
            kept = kept[np.unique(bins[kept], return_index=True)[1]]
        return points[kept], self._seen_at[kept]

    def _moving(self, time: float, view: Array, seen: Array) -> Array:
        self._earlier.append((time, self._pose, view))
        while len(self._earlier) > 1 and self._earlier[1][0] <= time - LOOK_BACK:
            self._earlier.popleft()
        _, pose, old = self._earlier[0]
        then = pose.step_to(self._pose).outward(seen)
        bins = bins_of(then)
        moving: Array = ~(nearest_around(old, EDGE)[bins] < np.abs(then) + STEP_IN)
        moving &= self._lifetimes[bins] == NO_READING
        return moving & (moving.sum() >= LEAST_MOVER)
