"""Where each scan of a demonstration was taken: odometry predicts, and the scans before it correct."""

from __future__ import annotations

import itertools
import math
from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.dead_reckoning import reckon
from ddl_ros.data.entries import Demonstration
from ddl_ros.localisation.estimate import Estimate, Step
from ddl_ros.localisation.local_map import SIGHT, LocalMap, contour_of, returns_of
from ddl_ros.localisation.scan_matching import BENEFIT, matched, mismatch, points_of, searched
from ddl_ros.robot.kinematics import LONGEST_STEP, Twist2D
from ddl_ros.robot.se2 import Pose2D

KEY_SPACING = (0.15, 0.25)  # m and rad between the scans that are matched, and that maps are made of
KEY_PAUSE = 1.0  # s after which one is due anyway, if the view has changed
CHANGED = (0.15, 0.3)  # m by which a range has then changed, and the share of them that has
WINDOW, REBUILD = 18, 3  # key scans in a map, and after how many it is made anew
COMMANDS_ONLY = 3.0  # the `Step.roughness` of commands, where there is no odometry
ADRIFT = 0.4  # the mismatch with the key scan before at which the two cannot have been placed rightly
STANDING = 0.1  # m
SMEAR = 2.0  # by which that rises for each radian that the teacher turns in a sweep
TELLING = 30  # returns; a scan with fewer proves nothing against the wheels
FITS = 0.6  # share of a scan on the map below which it gets another try,
SEARCH = (0.2, 0.2)  # with so many m and rad of doubt
UNEXPLAINED = (0.35, 0.5)  # m and rad that the robot may then have moved beyond what its wheels say
LONGEST_UNSEEN = 1.0  # m that it may have driven during a gap in the recording
OLDEST_SCAN = 0.5  # s


@dataclass(frozen=True)
class Trace:
    poses: Array
    """Rows of (x, y, yaw), one for each scan. The yaw is not wrapped."""
    keys: Array
    """Whether each scan was matched."""
    breaks: tuple[int, ...]
    """The scans that do not follow on the one before, as when the robot was carried."""
    scan_age: float | None
    """Seconds by which the scans trail the odometry, if the drive shows that."""


def traced(demo: Demonstration, views: Array) -> Trace:
    """`views` are the demonstration's, without the robot's own parts."""
    times, commands, velocities, reach = demo.times, demo.commands, demo.motion, demo.coverage.reach
    periods, measured = np.diff(times), velocities is not commands
    period = float(np.median(periods)) if len(periods) else 0.0
    positions, headings = reckon(
        periods.clip(max=LONGEST_STEP)[:, None] * (velocities[:-1] + velocities[1:]) / 2
    )
    reckoned = list(map(Pose2D.at, positions.tolist(), headings.tolist()))
    keys, contours = _keys(times, views, positions, headings), contour_of(views)
    estimate = Estimate.near(Pose2D(), 0.01, 0.005)
    poses, blind, breaks, piece, anchor = [estimate.pose], [False], [], 0, 0
    for number, (last, row) in enumerate(itertools.pairwise(keys), 1):
        if number - piece <= REBUILD or not number % REBUILD or blind[-1]:
            first = max(number - WINDOW, piece)
            local = LocalMap(returns_of(contours[keys[first:number]], np.array(poses[first:])))
        jolt = Twist2D(*np.ptp(velocities[last : row + 1], axis=0).tolist())
        step = Step(reckoned[last].step_to(reckoned[row]), jolt, 1.0 if measured else COMMANDS_ONLY)
        guess, view = estimate.moved(step), views[row].astype(np.float32)
        # A robot that is carried stays in one place by its wheels, while what it sees changes bit by bit.
        anchor = (
            number - 1
            if anchor < piece or abs(positions[last] - positions[keys[anchor]]) > STANDING
            else anchor
        )
        before = returns_of(contours[keys[anchor], None], np.array([poses[anchor]]))
        unseen = float(
            np.abs(velocities[last : row + 1]).max() * max(periods[last:row].max() - LONGEST_STEP, 0)
        )
        adrift = ADRIFT + SMEAR * float(
            np.abs(commands[times.searchsorted(times[keys[anchor]] - 1) : row + 1, 2]).max() * period
        )
        if (placed := _placed(guess, view, local, before, min(reach, SIGHT), unseen, adrift)) is None:
            breaks.append(row)
            placed, piece = guess.placed(guess.pose, 0.01, 0.005), number
        estimate = placed
        poses.append(estimate.pose)
        blind.append(int((view < SIGHT).sum()) < BENEFIT)

    # Where there was nothing to see, what the whole drive has shown of the odometry is the best guide.
    steps = [
        estimate.calibration.applied(reckoned[last].step_to(reckoned[row])) if unaided else old.step_to(new)
        for last, row, old, new, unaided in zip(keys, keys[1:], poses, poses[1:], blind[1:], strict=False)
    ]
    for number, taken in enumerate(steps):
        poses[number + 1] = poses[number].then(taken)
    table = np.array(poses)
    age = _scan_age(table[:, 2] - headings[keys], velocities[keys, 2]) if measured else None
    return Trace(
        _between(keys, table, positions, headings, breaks),
        np.isin(np.arange(len(times)), keys),
        tuple(breaks),
        age,
    )


def _keys(times: Array, views: Array, positions: Array, headings: Array) -> list[int]:
    keys, seconds = [0], times.tolist()
    way = np.maximum(np.abs(np.diff(positions)) / KEY_SPACING[0], np.abs(np.diff(headings)) / KEY_SPACING[1])
    since, looked = 0.0, seconds[0]
    for row, part in enumerate(way.tolist(), 1):
        since += part
        due = since >= 1 or row == len(way) or seconds[row + 1] - seconds[row] > LONGEST_STEP
        if not due and seconds[row] - looked >= KEY_PAUSE:
            with np.errstate(invalid="ignore"):
                changes = np.abs(views[row] - views[keys[-1]])
            looked, due = seconds[row], (changes > CHANGED[0]).sum() > CHANGED[1] * np.isfinite(changes).sum()
        if due:
            keys.append(row)
            since, looked = 0.0, seconds[row]
    return keys


def _placed(
    guess: Estimate, view: Array, local: LocalMap, before: Array, reach: float, unseen: float, adrift: float
) -> Estimate | None:
    """None if the scan does not fit where the wheels can have taken it. They went `unseen` m in a gap."""
    points = points_of(view)
    estimate, on_the_map = matched(guess, points, local, 4)
    if len(points) < TELLING and unseen < LONGEST_UNSEEN:
        return estimate
    if unseen or on_the_map.sum() < FITS * len(points):
        other, also = searched(guess.placed(guess.pose, *SEARCH), points, local)
        if unseen or also.sum() > on_the_map.sum() + (1 - FITS) * len(points) / 2:
            estimate = other
    if unseen and (unseen > LONGEST_UNSEEN or also.sum() < FITS * len(points)):
        return None
    surplus = guess.pose.step_to(estimate.pose)
    explained = abs(surplus.position) < UNEXPLAINED[0] + unseen and abs(surplus.yaw) < UNEXPLAINED[1] + unseen
    return estimate if explained and mismatch(view, estimate.pose.inward(before), reach) < adrift else None


def _between(keys: list[int], poses: Array, positions: Array, headings: Array, breaks: list[int]) -> Array:
    """Every scan's pose: by odometry from the key scan before it, and drawn toward the one after."""
    rows, at = np.arange(len(positions)), np.array(keys)
    before = np.searchsorted(at, rows, side="right") - 1
    after = np.minimum(before + 1, len(at) - 1)
    after = np.where(np.isin(at[after], breaks), before, after)
    way = np.append(0, np.cumsum(np.abs(np.diff(positions)) + np.abs(np.diff(headings)) + 1e-6))
    share = (way - way[at[before]]) / np.maximum(way[at[after]] - way[at[before]], 1e-9) * (after > before)
    result = np.zeros((len(rows), 3))
    for key, weight in ((before, 1 - share), (after, share)):
        turn = poses[key, 2] - headings[at[key]]
        point = poses[key, 0] + 1j * poses[key, 1] + (positions - positions[at[key]]) * np.exp(1j * turn)
        result += weight[:, None] * np.column_stack([point.real, point.imag, headings + turn])
    return result


def _scan_age(leads: Array, rates: Array) -> float | None:
    """A scan that is late shows the robot less far round a turn than odometry does, in step with its rate."""
    changes = np.diff(rates)
    if changes @ changes < 1:
        return None
    age = -float(np.diff(leads) @ changes / (changes @ changes))
    return min(max(age, 0.0), OLDEST_SCAN) if math.isfinite(age) else None
