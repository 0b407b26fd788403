"""What the top-down view shows. Points in the plane are complex numbers, in metres."""

from __future__ import annotations

import cmath
from collections import deque
from dataclasses import dataclass, field

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.perception.view import DIRECTIONS
from ddl_ros.robot.se2 import Pose2D

SIGHT = 6.0  # m; further off, a small error of heading smears the walls
GRAIN = 0.08  # m between the points that stand for a wall
STEP = 0.05  # m between the points of a path
GLANCE = 0.5  # m between the scans that are remembered
JUMP = 1.0  # m between two scans; the robot must have been put somewhere else
LONGEST_PATH, MOST_GLANCES = 4000, 200


def _nothing() -> Array:
    return np.zeros(0, complex)


@dataclass(frozen=True, eq=False)
class Ground:
    """The part of a scene that stays while the robot moves through it."""

    walls: Array = field(default_factory=_nothing)
    contacts: Array = field(default_factory=_nothing)


@dataclass(frozen=True, eq=False)
class Scene:
    ground: Ground = Ground()
    path: list[tuple[str, Array]] = field(default_factory=list)
    """Piece by piece, each with the teacher whose driving it is; an empty name is nobody's."""
    position: complex = 0j
    heading: float = 0.0
    scan: Array = field(default_factory=_nothing)
    stretch: Array = field(default_factory=_nothing)
    """The part of the path that is selected."""


def returns_of(view: Array, position: complex, heading: float, reach: float = np.inf) -> Array:
    near = view < reach
    points: Array = position + view[near] * DIRECTIONS[near] * cmath.exp(1j * heading)
    return points


def thinned(points: Array) -> Array:
    grains: Array = np.unique((points / GRAIN).round()) * GRAIN
    return grains


def pieces_of(points: Array, drivers: Array, teachers: list[str]) -> list[tuple[str, Array]]:
    """A path, cut where its teacher changes. Each piece ends where the next begins."""
    starts = np.flatnonzero(np.diff(drivers, prepend=-1)).tolist()
    return [
        (teachers[drivers[start]], points[start : end + 1])
        for start, end in zip(starts, [*starts[1:], len(points)], strict=False)
    ]


class Trail:
    """The live scene. Without odometry it is the scan alone, around a robot that stays in the middle."""

    def __init__(self) -> None:
        self.scene = Scene()
        self._path: deque[tuple[complex, str]] = deque(maxlen=LONGEST_PATH)
        self._glances: deque[Array] = deque(maxlen=MOST_GLANCES)
        self._glanced = 0j

    def clear(self) -> None:
        self._path.clear()
        self._glances.clear()

    def see(self, view: Array, pose: Pose2D | None, teacher: str) -> None:
        position, heading = (complex(*pose[:2]), pose[2]) if pose else (0j, 0.0)
        if not pose or abs(position - self.scene.position) > JUMP:
            self.clear()
        ground, path = self.scene.ground, self.scene.path
        if not self._glances or abs(position - self._glanced) > GLANCE:
            self._glances.append(thinned(returns_of(view, position, heading, SIGHT)))
            self._glanced, ground = position, Ground(thinned(np.concatenate(self._glances)))
        if not self._path or abs(position - self._path[-1][0]) > STEP:
            self._path.append((position, teacher))
            points, names = zip(*self._path, strict=True)
            teachers, drivers = np.unique(names, return_inverse=True)
            path = pieces_of(np.array(points), drivers, teachers.tolist()) if len(points) > 1 else []
        self.scene = Scene(ground, path, position, heading, returns_of(view, position, heading))


class PosedScans:
    """Gives each scan the pose at its stamp. A scan often comes before that odometry, and waits for it."""

    def __init__(self) -> None:
        self._poses: deque[tuple[float, Pose2D]] = deque(maxlen=100)
        self._waiting: tuple[float, Array] | None = None

    def add_pose(self, stamp: float, pose: Pose2D) -> list[tuple[Array, Pose2D | None]]:
        """Like `add_scan`, it returns the scans that are now ready."""
        if self._poses and stamp < self._poses[-1][0]:
            self._poses.clear()
        if cmath.isfinite(sum(pose)):
            self._poses.append((stamp, pose))
        return self._release() if self._is_ready() else []

    def add_scan(self, stamp: float, view: Array) -> list[tuple[Array, Pose2D | None]]:
        overdue = self._release()
        self._waiting = stamp, view
        return overdue + (self._release() if self._is_ready() else [])

    def forget_poses(self) -> None:
        self._poses.clear()

    def _is_ready(self) -> bool:
        return bool(self._waiting and (not self._poses or self._poses[-1][0] >= self._waiting[0]))

    def _release(self) -> list[tuple[Array, Pose2D | None]]:
        if not self._waiting:
            return []
        (stamp, view), self._waiting = self._waiting, None
        if not self._poses or stamp < self._poses[0][0] - 1:  # the lidar may be on a clock of its own
            return [(view, self._poses[-1][1] if self._poses else None)]
        return [(view, min(self._poses, key=lambda known: abs(known[0] - stamp))[1])]
