"""How much of what a teacher did next, after a pair, would fit into what the robot sees now."""

from __future__ import annotations

import math

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.dead_reckoning import reckon
from ddl_ros.perception.footprint import Footprint
from ddl_ros.policy.pairs import SHIFT
from ddl_ros.policy.policy import Policy
from ddl_ros.robot.kinematics import rates

AHEAD = 1.0  # m of the demonstration that are checked,
MARKS = np.append(0.04, np.linspace(0.1, AHEAD, 10))  # at these distances
SLACK = 0.02  # m of room beyond the guard's margin, so that the guard seldom has to brake
CELL = 0.01  # m; the grain of the table of clearances
SPACING = 0.04  # m; returns nearer together than this count as one


def bend(shift: Array) -> Array:
    """The added curvature that takes a path so far to the left by the end of what is checked."""
    return 2 * shift / AHEAD**2


class SweptFootprint:
    """Moves the footprint along demonstrated paths, as if each began where the robot stands."""

    def __init__(self, policy: Policy) -> None:
        self._policy = policy
        commands, steps = policy.pairs.commands[:-1], np.diff(policy.pairs.progress).clip(min=0)
        self._along = np.append(0, steps.cumsum(dtype=float))
        self._positions, self._headings = reckon(commands * (steps / rates(commands).clip(1e-6))[:, None])
        self._ends = self._along[[source.rows.stop - 1 for source in policy.sources]]
        self._stops = np.array([source.ends_at_goal for source in policy.sources])

        footprint, self._margin = Footprint(policy.settings.robot), policy.settings.guard.margin + SLACK
        self._reach = footprint.radius + self._margin
        self._half = math.ceil(self._reach / CELL) + 1
        axis = CELL * np.arange(-self._half, self._half + 1)
        self._table = footprint.clearance(axis[:, None] + 1j * axis)

    def obstacles(self, points: Array) -> Array:
        """Those of some points that a path could meet, thinned out."""
        points = points[np.abs(points) < AHEAD + self._reach]
        thinned: Array = points[np.unique((points / SPACING).round(), return_index=True)[1]]
        return thinned

    def blocked(self, pairs: Array, obstacles: Array, goal_distance: float) -> Array:
        """For each pair, the share of its path from the first obstacle on; 0 where all of it is free.

        What lies beyond the goal is not in the way. A path on which the teacher stopped sooner is of no
        use from there on, so that the robot does not copy their braking while its own goal is far.
        """
        sources = self._policy.source_of[pairs, None]
        wanted = self._along[pairs, None] + np.minimum(MARKS, goal_distance)
        too_short = self._stops[sources] & (wanted > self._ends[sources])
        positions, headings = self._poses(pairs, np.minimum(wanted, self._ends[sources]))
        gaps = self._clearance((obstacles - positions[..., None]) * np.exp(-1j * headings[..., None]))
        # A robot that is already within the margin only must not get any closer.
        too_close = gaps < min(self._margin, float(self._clearance(obstacles)) - CELL / 2)
        shares: Array = np.maximum.accumulate(too_close | too_short, axis=1).mean(axis=1)
        return shares

    def _poses(self, pairs: Array, marks: Array) -> tuple[Array, Array]:
        """Positions and headings at each pair's marks, in its own frame, bent as advice has it."""
        along, start = self._along, pairs[:, None]
        positions = np.interp(marks, along, self._positions) - self._positions[start]
        headings = np.interp(marks, along, self._headings) - self._headings[start]
        advised = bend(self._policy.adjustments[start, SHIFT]) * (marks - along[start])
        return positions * np.exp(1j * (advised / 2 - self._headings[start])), headings + advised

    def _clearance(self, points: Array) -> Array:
        """The least clearance along the last axis, by table. It is exact enough only up to the margin."""
        cells = (points.view(float) / CELL + (self._half + 0.5)).clip(0, 2 * self._half).astype(np.intp)
        least: Array = self._table[cells[..., ::2], cells[..., 1::2]].min(axis=-1, initial=np.inf)
        return least
