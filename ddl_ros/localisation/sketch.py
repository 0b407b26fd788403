"""A plan of a route, from demonstrations alone. Points in the plane are complex numbers."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Demonstration
from ddl_ros.localisation.estimate import Estimate
from ddl_ros.localisation.local_map import STRIDE, LocalMap, contour_of, returns_of
from ddl_ros.localisation.scan_matching import points_of, searched
from ddl_ros.localisation.scan_odometry import traced
from ddl_ros.perception.view import DIRECTIONS
from ddl_ros.robot.se2 import Pose2D

ANCHORS = 5  # scans from one that is matched with the reference to the next
AROUND = 12  # scans of the reference, to either side, that it is matched with
DOUBT = (0.4, 0.15)  # m and rad
GOOD_FIT = 0.5  # share of a scan's points that must lie on the reference's for a match to be believed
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
    """It starts at 0, and is turned so that walls lie square."""
    assert demo.views is not None
    trace = traced(demo, demo.views)
    (x, y, headings), views = trace.poses[trace.keys].T, demo.views[trace.keys].astype(np.float32)
    contours = contour_of(views)
    walls = contours * DIRECTIONS[::STRIDE] * np.exp(1j * headings[:, None])
    along = np.nan_to_num(np.diff(np.where(contours < SIGHT, walls, np.nan)))
    turn = -np.angle((np.abs(along).clip(max=0.3) * np.exp(4j * np.angle(along))).sum()) / 4
    return Path(progress[trace.keys], (x + 1j * y) * np.exp(1j * turn), headings + turn, views)


def path_beside(demo: Demonstration, progress: Array, reference: Path) -> Path | None:
    """The path in the reference's frame, so that the two drift alike; None if the scans do not match."""
    own, taught = path_of(demo, progress), contour_of(reference.views)
    stood = np.column_stack([reference.positions.real, reference.positions.imag, reference.headings])
    places = np.searchsorted(reference.progress, own.progress).clip(max=len(taught) - 1)
    steps, poses, fits = list(map(Pose2D.at, own.positions.tolist(), own.headings.tolist())), [], []
    pose = Pose2D(*stood[places[0]].tolist())
    for number, place in enumerate(places):
        pose = pose.then(steps[max(number - 1, 0)].step_to(steps[number]))
        if not number % ANCHORS:
            near = slice(max(place - AROUND, 0), place + AROUND)
            local = LocalMap(returns_of(taught[near], stood[near]))
            estimate, on_the_map = searched(Estimate.near(pose, *DOUBT), points_of(own.views[number]), local)
            fits.append(on_the_map.sum() > GOOD_FIT * len(on_the_map))
            pose = estimate.pose if fits[-1] else pose
        poses.append(pose)
    x, y, headings = np.array(poses).T
    return Path(own.progress, x + 1j * y, headings, own.views) if np.mean(fits) > 0.5 else None
