"""A plan of a route, from demonstrations alone: the knowledge file holds no map and no poses.

Dead reckoning gives each step, and matching the scans corrects it. Points in the plane are complex numbers.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.dead_reckoning import reckon
from ddl_ros.data.entries import Demonstration
from ddl_ros.perception.scan_matching import COARSE_TO_FINE, STRIDE, Offset, contour_of, lines_of, refine
from ddl_ros.perception.view import DIRECTIONS
from ddl_ros.robot.kinematics import LONGEST_STEP, travelled

SPACING = 0.25  # m between the scans that are used
TURN = 2.0  # m that a radian counts as, so that those scans also overlap in a bend
MOST_SCANS = 1200
GOOD_FIT = 0.5  # share of a scan's points that must lie on the other's for a match to be believed
SIGHT = 6.0  # m; a small error of heading smears walls that are further away


@dataclass(frozen=True)
class Path:
    """Where a demonstration went, at some of its scans."""

    progress: Array
    positions: Array
    headings: Array
    views: Array

    def at(self, progress: Array) -> Array:
        positions: Array = np.interp(progress, self.progress, self.positions)
        return positions

    def walls(self) -> Array:
        """Everything that was seen nearby."""
        near = self.views < SIGHT
        rays = DIRECTIONS * np.exp(1j * self.headings)[:, None]
        points: Array = (self.positions[:, None] + np.where(near, self.views, 0) * rays)[near]
        return points


def path_of(demo: Demonstration, progress: Array) -> Path:
    """Each scan is matched with the one before. The path starts at 0, turned so that walls lie square."""
    ticks, views, steps = _steps(demo)
    contours = contour_of(views)
    poses = [Offset()]
    for step, before, now in zip(steps, contours, contours[1:], strict=False):
        matched = refine(step, now, lines_of(before), COARSE_TO_FINE[2:])
        poses.append(_moved(poses[-1], matched if matched.fit > GOOD_FIT else step))
    walls = contours * DIRECTIONS[::STRIDE] * np.exp(1j * np.array([[pose.heading] for pose in poses]))
    along = np.nan_to_num(np.diff(np.where(contours < SIGHT, walls, np.nan)))
    upright = Offset(0j, -np.angle((np.abs(along).clip(max=0.3) * np.exp(4j * np.angle(along))).sum()) / 4)
    return _path(progress[ticks], [_moved(upright, pose) for pose in poses], views)


def path_beside(demo: Demonstration, progress: Array, reference: Path) -> Path | None:
    """The path in the reference's frame, so that the two drift alike; None if the scans do not match."""
    ticks, views, steps = _steps(demo)
    taught = contour_of(reference.views)
    places = np.searchsorted(reference.progress, progress[ticks]).clip(max=len(taught) - 1)
    anchors = list(map(Offset, reference.positions[places], reference.headings[places]))
    poses, matches = [anchors[0]], 0
    for step, contour, place, anchor in zip(
        [Offset(), *steps], contour_of(views), places, anchors, strict=True
    ):
        guess = _moved(poses[-1], step)
        matched = refine(_seen_from(anchor, guess), contour, lines_of(taught[place]), COARSE_TO_FINE)
        matches += matched.fit > GOOD_FIT
        poses.append(_moved(anchor, matched) if matched.fit > GOOD_FIT else guess)
    return _path(progress[ticks], poses[1:], views) if matches > len(ticks) / 2 else None


def _steps(demo: Demonstration) -> tuple[Array, Array, list[Offset]]:
    """The ticks and views of the scans that are used, and the reckoned step from each to the next."""
    assert demo.views is not None
    velocities, periods = demo.motion, np.diff(demo.times).clip(max=LONGEST_STEP)
    positions, headings = reckon(periods[:, None] * (velocities[:-1] + velocities[1:]) / 2)
    along = travelled(demo.times, velocities) + TURN * np.abs(np.diff(headings, prepend=0)).cumsum()
    firsts = np.unique(along // max(SPACING, along[-1] / MOST_SCANS), return_index=True)[1]
    ticks = np.union1d(firsts, [len(demo) - 1])
    poses = [Offset(positions[tick], headings[tick]) for tick in ticks]
    return ticks, demo.views[ticks].astype(np.float32), list(map(_seen_from, poses, poses[1:]))


def _moved(pose: Offset, step: Offset) -> Offset:
    return Offset(pose.position + step.position * np.exp(1j * pose.heading), pose.heading + step.heading)


def _seen_from(origin: Offset, pose: Offset) -> Offset:
    return Offset(
        (pose.position - origin.position) * np.exp(-1j * origin.heading), pose.heading - origin.heading
    )


def _path(progress: Array, poses: list[Offset], views: Array) -> Path:
    return Path(
        progress,
        np.array([pose.position for pose in poses]),
        np.array([pose.heading for pose in poses]),
        views,
    )
