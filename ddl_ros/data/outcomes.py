"""What came of a run, and the Pareto comparison of two outcomes."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Run

ASPECTS = {"contacts": -1, "duration": -1, "interventions": -1, "clearance": +1, "jerk": -1}
"""Each aspect, and whether more of it is better (+1) or worse (-1)."""
FAILURES = ("stuck", "lost", "takeover")
"""The endings that the driving is to blame for, at the place where they came."""


@dataclass(frozen=True)
class Outcomes:
    reached_goal: bool
    contacts: int
    duration: float
    """Seconds."""
    interventions: int = 0
    """How often the guard had to brake."""
    clearance: float = 0.0
    """Least distance from the footprint to anything seen, in metres."""
    jerk: float = 0.0
    """Root-mean-square jerk of the commands, in m/s^3. Less is smoother."""

    def __str__(self) -> str:
        goal = "reached the goal" if self.reached_goal else "did not reach the goal"
        return f"{goal}; {self.duration:.1f} s, contacts {self.contacts}, interventions {self.interventions}"


def outcomes_of(run: Run) -> Outcomes:
    return Outcomes(
        reached_goal=run.ending == "goal",
        contacts=int(run.contacts.sum()),
        duration=run.duration,
        interventions=int(run.interventions.sum()),
        clearance=max(0.0, float(run.clearances.min())) if len(run) else 0.0,
        jerk=float(np.linalg.norm(jerks(run))) / max(len(run), 1) ** 0.5,
    )


def pareto(gains: Iterable[float]) -> int:
    """+1 if no aspect got worse and one got better, -1 in the mirror case, otherwise 0."""
    gains = list(gains)
    return any(gain > 0 for gain in gains) - any(gain < 0 for gain in gains)


def compare(before: Outcomes, after: Outcomes, aspects: Iterable[str]) -> int:
    """The paper's rule 4. Standing still has no contacts, so reaching the goal comes first."""
    if not (before.reached_goal and after.reached_goal):
        return after.reached_goal - before.reached_goal
    return pareto(ASPECTS[name] * (getattr(after, name) - getattr(before, name)) for name in aspects)


def jerks(run: Run) -> Array:
    """The jerk of the commands at each tick, in m/s^3, turning included."""
    if len(run) < 3 or run.times[-1] == run.times[0]:
        return np.zeros(len(run))
    period = (run.times[-1] - run.times[0]) / (len(run) - 1)
    velocity = run.commands[:, 0] + 1j * run.commands[:, 1]
    acceleration = np.diff(velocity) / period + 1j * run.commands[1:, 2] * velocity[1:]
    return np.pad(np.abs(np.diff(acceleration) / period), 1)
