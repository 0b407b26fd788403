"""Each wish and the result along the route, and whether teaching has settled, as plain data for people."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.learning.methods.context import Context
from ddl_ros.learning.route_grid import CELL
from ddl_ros.learning.wishes.compromise import LOWER, UPPER, Compromise

POINTS = 160  # most along the route
TEACHERS = 12  # most whose wishes are shown
STEADY_RUNS = 2  # that must have driven the present speeds
STEADY = (0.08, 0.9)  # log ratio within which they must have, and over what share of their way
SPAN = 2.0  # m of route that one more opinion is asked for


@dataclass(frozen=True)
class Overview:
    metres: list[float]
    """Along the taught ways, laid end to end."""
    speeds: list[float]
    """The result, in m/s."""
    wishes: dict[str, list[float | None]]
    """In m/s; None where a teacher has no wish."""
    rooms: list[float]
    """The clearance, in metres."""
    offsets: list[float]
    """Metres by which the path is moved to the left."""
    outlook: str


def overview_of(compromise: Compromise, context: Context) -> Overview:
    rows = np.flatnonzero(np.isfinite(compromise.speeds))
    stride = max(math.ceil(len(rows) / POINTS), 1)
    shown, wishes = rows[::stride], {}
    widest = sorted(compromise.wishes, key=lambda name: -len(compromise.wishes[name].rows))[:TEACHERS]
    for name in filter(widest.__contains__, context.history.teachers):
        if np.isfinite(speeds := compromise.wish_of(name)[shown]).any():
            wishes[name] = [None if math.isnan(speed) else speed for speed in _listed(np.exp(speeds))]
    return Overview(
        metres=_listed(CELL * stride * np.arange(len(shown))),
        speeds=_listed(np.exp(compromise.speeds[shown])),
        wishes=wishes,
        rooms=_listed(compromise.shown.rooms[shown]),
        offsets=_listed(compromise.offsets[shown]),
        outlook=_outlook(compromise, rows, context),
    )


def _listed(values: Array) -> list[float]:
    listed: list[float] = values.astype(float).round(3).tolist()
    return listed


def _outlook(compromise: Compromise, rows: Array, context: Context) -> str:
    history = context.history
    if not (len(rows) and any(map(history.counts, range(len(history.critiques), 0, -1)))):
        return "Nobody has critiqued yet, so the speed is the fair compromise between the demonstrations."
    if _is_steady(compromise, context):
        return f"Teaching has settled: the last {STEADY_RUNS} runs drove this speed, and it has held."
    doubt = (compromise.speeds_at(UPPER) - compromise.speeds_at(LOWER))[rows]
    width = min(round(SPAN / CELL), len(rows))
    first = int(np.convolve(doubt, np.ones(width), "valid").argmax())
    there = rows[first : first + width]
    gaps = {
        name: np.abs(compromise.wish_of(name) - compromise.speeds)[there].mean() for name in compromise.wishes
    }
    whose = min((name for name in gaps if np.isfinite(gaps[name])), key=gaps.__getitem__, default="anyone")
    return (
        f"Teaching has not settled yet. One more opinion would help most from {whose}, "
        f"{first * CELL:.0f} to {(first + width) * CELL:.0f} m along the route."
    )


def _is_steady(compromise: Compromise, context: Context) -> bool:
    shares = []
    for run in filter(context.is_evidence, reversed(context.history.runs)):
        profile = context.profile(run)
        now = compromise.speeds[context.grid.rows_of(profile.cells.numbers)]
        shares.append((np.abs(now - profile.table["planned"]) < STEADY[0]).sum() / max(len(now), 1))
        if len(shares) == STEADY_RUNS:
            return bool(min(shares) >= STEADY[1])
    return False
