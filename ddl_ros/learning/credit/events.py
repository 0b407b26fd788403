"""What a run's own measurements say went wrong, tick by tick."""

from __future__ import annotations

import numpy as np
from scipy.ndimage import minimum_filter1d

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Run
from ddl_ros.data.outcomes import FAILURES
from ddl_ros.data.settings import Settings
from ddl_ros.learning.route_grid import leeway_between
from ddl_ros.robot.kinematics import travelled

AFTERMATH = 0.3  # m past trouble that still belongs to it
NEARBY = 0.4  # m to either side of a place over which the path moves with it
STEP = 0.1  # m


def on_path(run: Run) -> Array:
    """The ticks for which teachers answer: not those of a detour, or of waiting for the way to clear."""
    return np.ones(len(run), bool) if run.detours is None else ~run.detours


class Events:
    def __init__(self, run: Run, sources: Array, settings: Settings) -> None:
        """`sources` numbers the demonstration that drove each tick."""
        self.run, self.settings, self.on_path = run, settings, on_path(run)
        credit = settings.credit
        self.along = travelled(run.times, run.commands)
        self.stints: Array = np.cumsum(np.diff(sources, prepend=sources[:1]) != 0)
        self.harm: Array = run.contacts | run.interventions
        self.harm[-1:] |= run.ending in (*FAILURES, "stopped")
        self.harm &= self.on_path
        self.trouble: Array = self.harm | (run.clearances.min(axis=1) < credit.near_miss) & self.on_path
        self.cramped = self.around(self.trouble, credit.lead, AFTERMATH)

        sides = np.where(run.commands[:, :1] < 0, run.clearances[:, ::-1], run.clearances)
        steps = (self.along / STEP).astype(int)
        least = np.full((steps.max(initial=0) + 1, 2), np.inf)
        np.minimum.at(least, steps, sides)
        self.sides: Array = minimum_filter1d(least, 2 * round(NEARBY / STEP) + 1, axis=0)[steps]
        """The least clearance nearby, to the left and to the right of the direction of travel."""
        left, right = self.sides.T
        self.leeway = leeway_between(left, right, credit.room)
        lacking = (credit.room - right).clip(min=0) - (credit.room - left).clip(min=0)
        self.to_room: Array = np.clip(lacking, *self.leeway)
        """How far the path has to move left for the room that it needs, or else to the middle of the gap."""

    def until(self, events: Array) -> Array:
        """For each tick, the metres to the next of these events."""
        return np.minimum.accumulate(np.where(events, self.along, np.inf)[::-1])[::-1] - self.along

    def around(self, events: Array, before: float, after: float) -> Array:
        """The ticks within so many metres of any of these events."""
        since = self.along - np.maximum.accumulate(np.where(events, self.along, -np.inf))
        return (self.until(events) <= before) | (since <= after)
