"""A run laid out along the route, so that the same stretch of different runs can be compared."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Run
from ddl_ros.data.outcomes import FAILURES, jerks
from ddl_ros.policy.pairs import Pairs

CELL = 0.25  # m of progress
WALLS = 1.0  # m; things further to the side than this do not show where the robot was
COLUMNS = np.dtype(
    [
        ("driven", bool),
        ("teacher", int),  # whose pairs drove
        ("speed", float),  # the logarithm of what the policy wanted
        ("pace", float),  # how much of that came from advice
        ("left", float),  # of the middle between the things on either side, in metres
        ("failures", float),
        ("contacts", float),
        ("duration", float),
        ("interventions", float),
        ("clearance", float),
        ("jerk", float),
    ]
)


@dataclass(frozen=True)
class RunProfile:
    cells: Array
    """The number of each cell that the run went through, in rising order."""
    ticks: Array
    """The tick at which it reached each."""
    table: Array
    """How it drove there, and what came of it, in `COLUMNS`."""


def profile_of(run: Run, pairs: Pairs, teachers: Array) -> RunProfile:
    """`teachers` numbers the teacher of each tick's pair."""
    places = np.maximum.accumulate(pairs.progress[run.pairs] / CELL)
    reached = places.astype(int)
    cells = np.unique(np.concatenate([reached, reached[1:] - (np.diff(reached) > 1)]))
    ticks, cell_of = np.searchsorted(reached, cells), np.searchsorted(cells, reached)
    sides = run.clearances.clip(max=WALLS)

    table = np.zeros(len(cells), COLUMNS)
    table["driven"], table["teacher"] = True, teachers[ticks]
    table["speed"] = (np.log(pairs.speeds[run.pairs] + 1e-3) + run.advised[:, 0])[ticks]
    table["pace"] = run.advised[ticks, 0]
    table["left"] = (sides[ticks, 1] - sides[ticks, 0]) / 2
    table["failures"][-1] = run.ending in FAILURES
    table["contacts"] = np.bincount(cell_of, run.contacts)
    table["interventions"] = np.bincount(cell_of, run.interventions)
    table["duration"] = np.interp(cells + 1, places, run.times) - np.interp(cells, places, run.times)
    table["clearance"] = np.minimum.reduceat(run.clearances.min(axis=1), ticks)
    table["jerk"] = np.maximum.reduceat(jerks(run), ticks)
    return RunProfile(cells, ticks, table)


def side_by_side(profiles: Sequence[RunProfile]) -> tuple[Array, Array]:
    """The cells that any of them went through, and a table of shape (profiles, cells)."""
    cells = np.unique(np.concatenate([profile.cells for profile in profiles]))
    table = np.zeros((len(profiles), len(cells)), COLUMNS)
    for row, profile in zip(table, profiles, strict=True):
        row[np.searchsorted(cells, profile.cells)] = profile.table
    return cells, table
