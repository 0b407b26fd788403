"""Dead reckoning: where a demonstration went, and so where its goal lay at each scan."""

from __future__ import annotations

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Demonstration
from ddl_ros.errors import Refusal
from ddl_ros.robot.kinematics import LONGEST_STEP

LEAST_ODOMETRY = 0.9  # share of a demonstration's scans; its commands stand in for the rest


def reckon(steps: Array) -> tuple[Array, Array]:
    """The n + 1 complex positions, and headings, that n steps (forward, left, turn) lead through."""
    forward, left, turn = steps.astype(float).T
    headings = np.append(0, turn.cumsum())
    moves = (forward + 1j * left) * np.exp(1j * (headings[:-1] + turn / 2))
    return np.append(0, moves.cumsum()), headings


def goal_bearings(demo: Demonstration) -> Array:
    """The goal's direction at each scan. Unless the demonstration says otherwise, it is where that ended.

    Nothing is known of the way across a gap in the recording, so each piece has its own end as its goal.
    """
    if demo.goal_bearings is not None:
        return demo.goal_bearings
    if demo.velocities is None or np.isfinite(demo.velocities[:, 0]).mean() < LEAST_ODOMETRY:
        raise Refusal(
            "with perception.goal_weight above 0, a demonstration needs odometry to locate its goal; "
            f"this one by {demo.teacher} has {'none' if demo.velocities is None else 'too little'}"
        )
    velocities, periods = demo.motion, np.diff(demo.times)
    positions, headings = reckon(periods[:, None] * (velocities[:-1] + velocities[1:]) / 2)
    ends = np.append(np.flatnonzero(periods > LONGEST_STEP), len(periods))
    to_goal = positions[ends[ends.searchsorted(np.arange(len(demo)))]] - positions
    bearings: Array = np.where(to_goal == 0, 0, np.angle(to_goal * np.exp(-1j * headings)))
    return bearings.astype(np.float32)
