"""A run laid out by cell, so that the same stretch of different runs can be compared."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Run
from ddl_ros.data.outcomes import FAILURES, jerks
from ddl_ros.learning.credit.events import Events
from ddl_ros.learning.route_grid import RouteGrid, Visits
from ddl_ros.robot.kinematics import rates

GLANCE = 1.0  # s to either side within which the highest speed is the one that an onlooker remembers
HELD_BACK = 0.5  # least share of the planned speed that they are taken to speak of
NEW_PASS = 2.0  # m driven before coming back to a cell is another pass of it
COLUMNS = np.dtype(
    [
        ("driven", bool),  # and with no detour
        ("teacher", int),  # whose pairs drove
        ("planned", float),  # the logarithm of the speed that the compromise had there
        ("seen", float),  # and of what bends and the guard left of it
        ("offset", float),  # metres to the left of the taught path, for one who drives up the axis
        ("failures", float),
        ("contacts", float),
        ("near misses", float),
        ("interventions", float),
        ("length", float),
        ("clearance", float),
        ("jerk", float),
    ]
)


@dataclass(frozen=True)
class RunProfile:
    cells: Visits
    segments: Visits
    headings: Array
    """For each tick, +1 if the robot drove up the axis, and -1 if down."""
    table: Array
    """For each of its cells, how it drove there and what came of it on one pass, in `COLUMNS`."""


def profile_of(events: Events, grid: RouteGrid, teachers: Array) -> RunProfile:
    """`teachers` numbers the teacher of each tick's pair."""
    run, segments = events.run, grid.segments_of(events.run.pairs)
    numbers, taught = grid.cells[grid.rows[segments]], grid.headings[segments]
    cells, headings = (
        Visits(numbers, events.on_path),
        taught if run.against is None else taught * (1 - 2 * run.against),
    )
    planned = grid.speeds[segments] + run.advised[:, 0]
    clearances = run.clearances.min(axis=1)
    passes = cells.total(_begins_a_pass(numbers, events.along)).clip(min=1)

    table = np.zeros(len(cells.numbers), COLUMNS)
    table["driven"] = ~np.isin(cells.numbers, numbers[~events.on_path])
    table["teacher"] = cells.first(teachers)
    table["planned"] = cells.mean(planned)
    table["seen"] = cells.mean(
        np.log(_remembered_speeds(run) + 1e-6).clip(planned + np.log(HELD_BACK), planned)
    )
    table["offset"] = cells.mean(run.advised[:, 1] * taught)
    table["failures"] = cells.total((np.arange(len(run)) == len(run) - 1) * (run.ending in FAILURES))
    table["contacts"] = cells.total(run.contacts) / passes
    near = events.around(clearances < events.settings.credit.near_miss, 0, NEW_PASS / 4)
    table["near misses"] = cells.total(np.diff(near.astype(int), prepend=0) > 0) / passes
    table["interventions"] = cells.total(run.interventions) / passes
    table["length"] = cells.total(np.diff(events.along, prepend=0)) / passes
    table["clearance"], table["jerk"] = cells.least(clearances), cells.most(jerks(run))
    return RunProfile(cells, Visits(segments, events.on_path), headings, table)


def side_by_side(profiles: Sequence[RunProfile]) -> tuple[Array, Array]:
    """The cells that any of them went through, and a table of shape (profiles, cells)."""
    cells = np.unique(np.concatenate([profile.cells.numbers for profile in profiles]))
    table = np.zeros((len(profiles), len(cells)), COLUMNS)
    for row, profile in zip(table, profiles, strict=True):
        row[np.searchsorted(cells, profile.cells.numbers)] = profile.table
    return cells, table


def _remembered_speeds(run: Run) -> Array:
    period = max(run.times[-1] - run.times[0], GLANCE) / len(run)
    speeds: Array = maximum_filter1d(rates(run.commands), 2 * round(GLANCE / period) + 1)
    return speeds


def _begins_a_pass(cells: Array, along: Array) -> Array:
    order, begins = np.argsort(cells, kind="stable"), np.ones(len(cells), bool)
    begins[order[1:]] = (np.diff(cells[order]) != 0) | (np.diff(along[order]) > NEW_PASS)
    return begins
