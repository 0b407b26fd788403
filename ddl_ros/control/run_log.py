"""A run's ticks, and the outcomes that follow from them."""

from __future__ import annotations

import bisect
import math
from typing import Any, NamedTuple

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.settings import Settings
from ddl_ros.perception.contacts import EPISODE, grazing, onsets
from ddl_ros.perception.footprint import Footprint
from ddl_ros.perception.view import BINS
from ddl_ros.robot.kinematics import Twist2D

MARK_GAP = 1.5  # s; an observer's marks that follow each other sooner are of one contact


class TickRow(NamedTuple):
    time: float
    view: Array
    command: Twist2D
    pair: int
    distance: float
    advised: tuple[float, float]
    progress: float
    bumped: bool
    braked: bool
    detour: bool
    against: bool


class RunLog:
    def __init__(self, settings: Settings, own: Array) -> None:
        self.rows: list[TickRow] = []
        self._marks: list[float] = []
        self._marked_at = -math.inf
        self._footprint, self._own, self._grazing = (
            Footprint(settings.robot),
            own,
            settings.run.contact_clearance,
        )

    def mark(self, time: float) -> None:
        """An observer saw a contact at the tick of this time."""
        if time - self._marked_at > MARK_GAP:
            self._marks.append(time)
        self._marked_at = time

    def columns(self, first: int) -> dict[str, Any]:
        """Those of a `Run`, from tick `first` on. Outcomes are measured here, where no command waits."""
        # The ticks just before `first` tell whether a contact or a braking was already under way.
        since = self.rows[first - 1].time - EPISODE if first else 0.0
        start = bisect.bisect_left(self.rows, since, key=lambda row: row.time)

        def column(name: str, dtype: type = float) -> Array:
            return np.array([getattr(row, name) for row in self.rows[start:]], dtype)

        times, views, detours = (
            column("time"),
            column("view", np.float16).reshape(-1, BINS),
            column("detour", bool),
        )
        grazed, clearances = grazing(views, self._footprint, self._own, self._grazing)
        touching = grazed | column("bumped", bool) | np.isin(times, self._marks)
        columns = {
            "times": times,
            "views": views,
            "commands": column("command"),
            "pairs": column("pair", int),
            "distances": column("distance"),
            "advised": column("advised"),
            "progress": column("progress"),
            "clearances": clearances,
            "contacts": onsets(times, touching),
            "interventions": onsets(times, column("braked", bool) & ~detours),
            "detours": detours,
            "against": column("against", bool),
        }
        return {name: values[first - start :] for name, values in columns.items()}
