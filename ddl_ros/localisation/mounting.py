"""Which way the lidar faces, from how the scans move when the base does. For recordings that lack TF."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.dead_reckoning import reckon
from ddl_ros.localisation.estimate import Estimate
from ddl_ros.localisation.local_map import SIGHT, LocalMap
from ddl_ros.localisation.scan_matching import points_of, searched
from ddl_ros.perception.view import BIN, BINS, DIRECTIONS, Coverage, joint_coverage
from ddl_ros.robot.kinematics import LONGEST_STEP
from ddl_ros.robot.se2 import Pose2D

BASELINE = (0.3, 0.3)  # m of driving, and rad of turning, between two scans that are compared
TRIALS, CONCLUSIVE = 9, 3  # such comparisons that are tried, and how many must agree
FITS = 0.7  # share of a scan that must lie on the other
ASKEW = math.radians(20)  # less than this is taken for noise
SQUARE = 10  # bins within which a turn is taken to be a right angle


class Misalignment(NamedTuple):
    """What must be done to views for them to face the way that the base does: first mirror, then turn."""

    bins: int = 0
    mirrored: bool = False

    def corrected(self, views: Array) -> Array:
        if not any(self):
            return views
        order = (np.arange(BINS) - self.bins) * (-1 if self.mirrored else 1)
        return views.take(order, axis=-1, mode="wrap")

    def coverage(self, stated: Coverage) -> Coverage:
        return joint_coverage(self.corrected(stated.bins), stated.reach) if any(self) else stated

    def __str__(self) -> str:
        return f"turned {self.bins} degrees" + " and upside down" * self.mirrored


def misalignment_in(times: Array, views: Array, velocities: Array) -> Misalignment:
    positions, headings = reckon(np.diff(times).clip(max=LONGEST_STEP)[:, None] * velocities[:-1])
    poses = list(map(Pose2D.at, positions.tolist(), headings.tolist()))
    votes = 0
    for first, last in _spans(np.abs(np.diff(headings)), BASELINE[1]):
        step = poses[first].step_to(poses[last])
        fits = [
            _compared(views, first, last, Pose2D(yaw=sign * step.yaw), abs(step.position)) for sign in (1, -1)
        ]
        seen, share = max(fits, key=lambda fit: fit[1])
        if share > FITS and abs(seen.yaw) > BASELINE[1] / 2:
            votes += 1 if seen.yaw * step.yaw < 0 else -1
        if abs(votes) >= CONCLUSIVE:
            break
    mirrored = votes >= CONCLUSIVE

    turns: list[complex] = []
    for first, last in _spans(np.abs(np.diff(positions)), BASELINE[0]):
        step = poses[first].step_to(poses[last])
        seen, share = _compared(
            views, first, last, Pose2D(yaw=-step.yaw if mirrored else step.yaw), BASELINE[0]
        )
        moved = seen.position.conjugate() if mirrored else seen.position
        if (
            share > FITS
            and abs(step.yaw) < BASELINE[1]
            and 0.7 * abs(moved) < abs(step.position) < 1.4 * abs(moved)
        ):
            turns.append(cmath.rect(1, cmath.phase(step.position / moved)))
        if len(turns) >= CONCLUSIVE and abs(cmath.phase(sum(turns))) < ASKEW:
            return Misalignment(0, mirrored)
    if len(turns) < CONCLUSIVE or abs(sum(turns)) < 0.9 * len(turns):
        return Misalignment()
    bins = round(cmath.phase(sum(turns)) / BIN)
    square = 90 * round(bins / 90)
    return Misalignment(square if abs(bins - square) <= SQUARE else bins, mirrored)


def _spans(steps: Array, length: float) -> Iterator[tuple[int, int]]:
    """Pairs of scans that are so far apart, from all over the drive."""
    along = np.append(0, steps.cumsum())
    for start in np.linspace(0, along[-1] - length, min(TRIALS, int(along[-1] / length))):
        first = int(np.searchsorted(along, start, side="right")) - 1
        yield first, min(int(np.searchsorted(along, along[first] + length)), len(along) - 1)


def _compared(views: Array, first: int, last: int, guess: Pose2D, metres: float) -> tuple[Pose2D, float]:
    """Where one scan was taken, seen from another, and how well they fit."""
    seen = views[first] < SIGHT
    local = LocalMap(views[first][seen] * DIRECTIONS[seen])
    estimate, on_the_map = searched(Estimate.near(guess, metres + 0.05, 0.1), points_of(views[last]), local)
    return estimate.pose, on_the_map.sum() / (len(on_the_map) + 1)
