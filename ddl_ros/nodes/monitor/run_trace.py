"""Where the latest run went, whose demonstration drove there, and where it touched something. No ROS."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

SPACING = 0.05  # m between two points, to begin with
MOST_POINTS = 1000  # beyond these, every other one is dropped


class TracePoint(NamedTuple):
    x: float
    y: float
    teacher: str


class RunTrace:
    def __init__(self, run: str = "") -> None:
        self.run = run
        self.steps: list[TracePoint] = []
        self.contacts: list[TracePoint] = []
        self._spacing, self._touching = SPACING, False

    def follow(self, state: Any, touching: bool) -> None:
        """Take the next `RunState` of this run. Without odometry it has no pose, and leaves no trail."""
        began, self._touching = touching and not self._touching, touching
        if len(state.pose) < 2:
            return
        step = TracePoint(state.pose[0], state.pose[1], state.driven_by)
        if began and len(self.contacts) < MOST_POINTS:
            self.contacts.append(step)
        if not self.steps or math.dist(step[:2], self.steps[-1][:2]) >= self._spacing:
            self.steps.append(step)
        if len(self.steps) > MOST_POINTS:
            self.steps, self._spacing = self.steps[::2], 2 * self._spacing
