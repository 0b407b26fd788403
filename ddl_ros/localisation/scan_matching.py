"""Point-to-line ICP with robust weights, as the update of the filter in `estimate`."""

from __future__ import annotations

import cmath
import math

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.localisation.estimate import Calibration, Estimate
from ddl_ros.localisation.local_map import BORDER, GRAIN, POINTS, SIGHT, STRIDE, LocalMap
from ddl_ros.perception.view import DIRECTIONS, beside, bins_of
from ddl_ros.robot.se2 import Pose2D

MOST_POINTS = 150
INLIER = 0.06  # m from its surface at which a point has a quarter of its say, when the guess is exact
NOISE = 0.05  # m; more than a lidar's, since neighbouring points err together
FAR_NOISE = 0.01  # rad
ON_THE_MAP = 0.15  # m
FAINT = (0.5, 0.006)  # points, and share of the points, that must face a direction to fix the position in it
SETTLED = 0.01  # m by which a round moves the points when no further one is needed
SEARCH_STEP, SEARCH_POINTS = (
    0.05,
    60,
)  # rad between the headings that a search tries, and with how many points
UNLIKELY = 0.01  # share of them by which a pose must fit better, for each variance from the guess
SEEN_THROUGH = 0.2  # m by which a beam must pass a remembered surface to show that it is gone
HIDDEN = 0.3  # how much a surface that something hides counts as gone
BENEFIT = 6  # points that are taken to fit, so that a nearly empty scan proves nothing


def points_of(view: Array) -> Array:
    """The returns that are matched."""
    bins = (view < SIGHT).nonzero()[0]
    bins = bins[:: 1 + len(bins) // MOST_POINTS]
    points: Array = view[bins] * DIRECTIONS[bins]
    return points


def matched(
    guess: Estimate, points: Array, local: LocalMap, rounds: int = 3, slack: float = 2.0
) -> tuple[Estimate, Array]:
    """The guess, corrected by a scan, and which of its points lie on the map.

    What the scan leaves open, such as the position along a bare corridor, keeps its guess and its doubt.
    A point has its say at first if it is within `slack` standard deviations of the guess from a surface.
    """
    if not len(points):
        return guess, np.zeros(0, bool)
    prior, ranges = guess.covariance[:3, :3], np.abs(points)
    certainty = np.linalg.inv(prior)
    trust = 1 / (NOISE**2 + np.square(FAR_NOISE * ranges))
    leeway = guess.doubt + 3 * math.sqrt(prior[2, 2])
    position, yaw, change = guess.pose.position, guess.pose.yaw, np.zeros(3)
    slopes = np.empty((3, len(points)))
    for _ in range(rounds):
        turned = points * cmath.rect(1, yaw)
        anchors, normals, distances = local.nearest(turned + position, 2 * ON_THE_MAP + slack * leeway)
        errors = ((turned + position - anchors) * normals.conj()).real
        slopes[0], slopes[1], slopes[2] = normals.real, normals.imag, (normals * turned.conj()).imag
        scales = INLIER**2 + slack**2 * (prior @ slopes * slopes).sum(axis=0)
        weights = np.square(scales / (scales + errors * errors))
        _drop_faint_direction(slopes, normals, weights)
        weighted = slopes * (weights * trust)
        information = weighted @ slopes.T
        posterior = np.linalg.inv(certainty + information)
        update = -posterior @ (weighted @ errors + certainty @ change)
        change += update
        x, y, turn = update.tolist()
        position, yaw = position + complex(x, y), yaw + turn
        if math.hypot(x, y) + 3 * abs(turn) < SETTLED and slack * leeway < 2 * ON_THE_MAP:
            break
        slack *= 0.6

    gain = guess.covariance[:, :3] @ certainty
    covariance = guess.covariance - gain @ (prior - posterior) @ gain.T
    calibration = Calibration(*(gain[3:] @ change + guess.calibration).tolist())
    return Estimate(
        Pose2D.at(position, yaw), (covariance + covariance.T) / 2, calibration
    ), distances < ON_THE_MAP


def searched(guess: Estimate, points: Array, local: LocalMap) -> tuple[Estimate, Array]:
    """As `matched`, for a rough guess: every pose within two standard deviations of it is tried first."""
    if not len(points):
        return matched(guess, points, local)
    metres, radians = np.sqrt(guess.covariance.diagonal()[1:3]).tolist()
    cells, count = min(round(2 * metres / GRAIN), BORDER // 2 - 2), round(2 * radians / SEARCH_STEP)
    shifts = np.mgrid[-cells : cells + 1, -cells : cells + 1].reshape(2, -1).T
    turns, moves = SEARCH_STEP * np.arange(-count, count + 1), GRAIN * shifts @ (1, 1j)
    few = points[:: 1 + len(points) // SEARCH_POINTS]
    fits = local.hits(few * np.exp(1j * (guess.pose.yaw + turns))[:, None] + guess.pose.position, shifts)
    fits -= UNLIKELY * (np.square(turns / radians)[:, None] + np.square(np.abs(moves) / metres))
    turn, move = np.unravel_index(fits.argmax(), fits.shape)
    best = Pose2D.at(guess.pose.position + complex(moves[move]), guess.pose.yaw + float(turns[turn]))
    return matched(guess._replace(pose=best), points, local, 5, GRAIN / 2 / metres)


def support(points: Array, on_the_map: Array, contour: Array) -> float:
    """The share of a scan that lies on the map. Its points are in the base frame of a teacher's `contour`.

    Those where the teacher's lidar could not look count for much less than those where it saw nothing.
    """
    strays = points[~on_the_map]
    in_the_open = int((np.abs(strays) < contour[(bins_of(strays) + STRIDE // 2) // STRIDE % POINTS]).sum())
    fitting = len(points) - len(strays) + BENEFIT
    return fitting / (fitting + in_the_open + HIDDEN * (len(strays) - in_the_open))


def mismatch(view: Array, expected: Array, reach: float) -> float:
    """The share of the expected returns, in the base frame, that a view shows not to be there.

    People and new things only hide what is behind them, and so count for much less than a wrong pose.
    """
    expected = expected[np.abs(expected) < reach - SEEN_THROUGH]
    bins, ranges = bins_of(expected), np.abs(expected)
    around = view[beside(2)[:, bins]]
    gone = int((np.fmin.reduce(around) > ranges + SEEN_THROUGH).sum())
    there = int((np.abs(around - ranges) < SEEN_THROUGH).any(axis=0).sum())
    hidden = max(int((view[bins] < ranges).sum()) - there, 0)
    return (gone + HIDDEN * hidden) / (gone + HIDDEN * hidden + there + BENEFIT)


def _drop_faint_direction(slopes: Array, normals: Array, weights: Array) -> None:
    """Noise in the normals of two parallel walls would pass for knowledge of the position along them."""
    squares = weights * normals * normals
    total, lean = float(np.abs(squares).sum()), complex(squares.sum())
    weakest, least = (total - abs(lean)) / 2, FAINT[0] + FAINT[1] * total
    if weakest < 2 * least:
        direction = 1j * cmath.rect(1, cmath.phase(lean) / 2)
        dropped = (normals * direction.conjugate()).real * min(2 - weakest / least, 1)
        slopes[0] -= dropped * direction.real
        slopes[1] -= dropped * direction.imag
