"""The path and speed that a teacher meant, without their jitter, their pauses and what they backed out of.

A path is made of legs. A leg is driven in one gear, and ends where the gear changes or the recording breaks.
"""

from __future__ import annotations

import cmath
import itertools
import math
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d, uniform_filter1d

from ddl_ros.arrays import Array
from ddl_ros.localisation.scan_odometry import Trace
from ddl_ros.policy.network.smoothing import (
    SPACING,
    distances_along,
    even_marks,
    smoothed,
    tangents_of,
    turning_of,
)
from ddl_ros.robot.kinematics import rates
from ddl_ros.robot.se2 import Pose2D

NO_LEG = -1
STRIDE = 0.03  # m; less is standing, or turning on the spot
SHORTEST_LEG = 0.12  # m; a shorter one is a twitch
SHORTEST_PIECE = 0.6  # m between two breaks; less is the robot being carried
BREAK = 1.0  # m of progress that a break counts as
LONGEST_MISTAKE = 2.0  # m of backing up; more is taken to be meant
RETRACED = (
    0.25,
    0.1,
)  # m from the way in at which backing up must end, to be a mistake: on the way, at the goal
TURNED_ROUND = 0.9  # rad turned while backing up that make it a manoeuvre
FAITHFUL = (0.015, 0.12)  # m aside and stiffness for a teacher who drives smoothly,
FIRM = (0.16, 0.9)  # and for one who does not
JERKY = 0.55  # firm smoothing is used if it leaves less than this share of the turning
ROOM = 0.18  # m of clearance that smoothing never eats into
SCRAPE = 0.1  # m of clearance that the path is given, where the teacher had less and there is room
STEADY = 1.0  # m over which the speed is averaged


@dataclass(frozen=True)
class TaughtPath:
    """A row for each scan."""

    legs: Array
    """The number of its leg, or `NO_LEG`."""
    waypoints: Array
    """Its place on the path."""
    speeds: Array
    """0 for a scan that takes no part in the driving."""
    along: Array
    """Metres of path before it."""


@dataclass
class _Leg:
    backward: bool
    rows: list[int]


def path_of(trace: Trace, commands: Array, clearances: Array, run_out: Pose2D) -> TaughtPath:
    """`clearances` are those to the left and right at each scan. The robot made `run_out` after the last."""
    count, points = len(commands), trace.poses[:, 0] + 1j * trace.poses[:, 1]
    points[-1] = Pose2D(*trace.poses[-1].tolist()).then(run_out).position
    path = TaughtPath(np.full(count, NO_LEG, np.int32), points.copy(), np.zeros(count), np.zeros(count))
    speeds, number, start = np.hypot(commands[:, 0], commands[:, 1]), 0, 0.0
    for first, end in itertools.pairwise((0, *trace.breaks, count)):
        legs = _without_mistakes(
            _legs(range(first, end), points, trace.poses[:, 2]), points, trace.poses[:, 2]
        )
        if trace.breaks and sum(_length(leg, points) for leg in legs) < SHORTEST_PIECE:
            continue
        for leg in legs:
            start = _lay(path, leg, number, start, points, speeds, clearances)
            number += 1
        start += BREAK
    if not path.speeds.any():  # the robot only turned on the spot
        path.legs[:], path.waypoints[:], path.speeds[:] = 0, points[0], rates(commands)
    np.maximum.accumulate(path.along, out=path.along)
    return path


def _legs(rows: range, points: Array, yaws: Array) -> list[_Leg]:
    legs: list[_Leg] = []
    last, places = rows[0], points.tolist()
    for row in rows:
        step = (places[row] - places[last]) * cmath.rect(1, -yaws[row])
        if abs(step) >= STRIDE:
            backward = step.real < -abs(step.imag)
            if not legs or legs[-1].backward != backward:
                legs.append(_Leg(backward, [last]))
            legs[-1].rows.append(last := row)
    if legs and last != rows[-1]:
        legs[-1].rows[-1] = rows[-1]
    return _joined([leg for leg in legs if _length(leg, points) >= SHORTEST_LEG])


def _joined(legs: list[_Leg]) -> list[_Leg]:
    return [
        _Leg(backward, sorted({row for leg in alike for row in leg.rows}))
        for backward, alike in itertools.groupby(legs, lambda leg: leg.backward)
    ]


def _length(leg: _Leg, points: Array) -> float:
    return float(distances_along(points[leg.rows])[-1])


def _without_mistakes(legs: list[_Leg], points: Array, yaws: Array) -> list[_Leg]:
    """Backing up a short way, to about where the robot had just been, takes that part back."""
    kept: list[_Leg] = []
    for leg in legs:
        length, end = _length(leg, points), leg.rows[-1]
        if (
            leg.backward
            and kept
            and length < LONGEST_MISTAKE
            and abs(yaws[end] - yaws[leg.rows[0]]) < TURNED_ROUND
        ):
            way_in = points[kept[-1].rows]
            along = distances_along(way_in)
            gaps = np.where(along > along[-1] - 1.5 * length - STRIDE, np.abs(way_in - points[end]), np.inf)
            is_last = leg is legs[-1]
            if gaps.min() < RETRACED[is_last] and (gaps.argmin() or not is_last):
                kept[-1].rows[max(int(gaps.argmin()), 1) :] = [end]
                continue
        kept = _joined([*kept, leg])
    return kept


def _lay(
    path: TaughtPath, leg: _Leg, number: int, start: float, points: Array, speeds: Array, clearances: Array
) -> float:
    """Fill in a leg's rows of the path. Gives the metres of path at its end."""
    rows = np.array(leg.rows)
    along = distances_along(points[rows])
    marks = even_marks(along)
    driven = np.interp(marks, along, points[rows])
    sides = clearances[rows, ::-1] if leg.backward else clearances[rows]
    left, right = (minimum_filter1d(np.interp(marks, along, side), 9) for side in sides.T)
    shift = _away_from_scrapes(left, right)
    driven = driven + 1j * tangents_of(smoothed(driven, math.inf, math.inf, FAITHFUL[1])) * shift
    left, right = left - shift - ROOM, right + shift - ROOM
    faithful, firm = (
        smoothed(driven, left.clip(FAITHFUL[0], aside), right.clip(FAITHFUL[0], aside), stiffness)
        for aside, stiffness in (FAITHFUL, FIRM)
    )
    line = firm if turning_of(firm) < JERKY * turning_of(faithful) else faithful

    # Averaged over distance, in which a pause has no weight.
    moving = speeds[rows] > 0
    wanted = np.interp(marks, along[moving], speeds[rows][moving]) if moving.any() else np.zeros(len(marks))
    steady = uniform_filter1d(wanted, round(STEADY / SPACING), mode="reflect")

    # A scan between two strides belongs to the leg unless it was taken on a way that was backed out of.
    every = np.arange(rows[0], rows[-1] + 1)
    before = np.searchsorted(rows, every, side="right") - 1
    beyond = np.abs(points[every] - points[rows[before]])
    places = np.minimum(along[before] + beyond, along[np.minimum(before + 1, len(rows) - 1)])
    every, places = every[beyond < STRIDE], np.maximum.accumulate(places[beyond < STRIDE])
    path.legs[every], path.waypoints[every] = number, np.interp(places, marks, line)
    path.speeds[every] = np.interp(places, marks, steady) * (speeds[every] > 0)
    path.along[every] = start + np.interp(places, marks, distances_along(line))
    return float(path.along[every[-1]])


def _away_from_scrapes(left: Array, right: Array) -> Array:
    """How far to move each point to the left, given its clearances. Both ends stay."""
    half = np.abs(left - right) / 2
    shift = np.sign(left - right) * np.minimum((SCRAPE - np.minimum(left, right)).clip(min=0), half)
    wide = maximum_filter1d(shift.clip(min=0), 7) + minimum_filter1d(shift.clip(max=0), 7)
    to_an_end = np.minimum(np.arange(len(shift)), np.arange(len(shift))[::-1])
    eased: Array = uniform_filter1d(wide, 9) * np.minimum(to_an_end / 10, 1)
    return eased
