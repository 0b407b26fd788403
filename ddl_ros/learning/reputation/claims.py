"""What a critique claims, and whether the run that it is about already shows it to be a call for harm."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Critique
from ddl_ros.learning.credit.assignment import (
    SIDEWAYS,
    holders_of,
    is_whole,
    marks_of,
    ticks_of,
)
from ddl_ros.learning.credit.events import Events
from ddl_ros.learning.reputation.run_profile import RunProfile

Topic = Literal["speed", "offset", "way"]
FAINT = 0.1  # a score below this is too faint to change the driving, and claims nothing
LEAST_STEP = 0.02  # m; likewise
CLOSER, CONTACT = "asked to steer closer where there was no room to spare", "cheered on a contact"


@dataclass(frozen=True)
class Claim:
    topic: Topic
    cells: Array
    directions: Array
    """For each cell, +1 for faster, left or praise, and -1 for the opposite."""
    hazard: str = ""
    """The harm that it calls for, if any: `CLOSER` or `CONTACT`."""

    def repeats(self, earlier: Claim) -> bool:
        """Whether both call for the same harm."""
        is_same = bool(self.hazard) and self.hazard == earlier.hazard
        return is_same and (self.hazard == CONTACT or bool(np.isin(self.cells, earlier.cells).any()))


def claims_of(critiques: Sequence[Critique], events: Events, profile: RunProfile) -> dict[int, Claim]:
    """Of those of one teacher's critiques of a run that no later one has replaced, by position."""
    claims = {}
    for sideways in (False, True):
        positions = [at for at, each in enumerate(critiques) if (each.advice in SIDEWAYS) == sideways]
        holders = holders_of([critiques[at] for at in positions], events.run, events.settings)
        for held, at in enumerate(positions):
            within = ticks_of(critiques[at], events) & (holders == held)
            if within.any() and (claim := _claim(critiques[at], within, events, profile)):
                claims[at] = claim
    return claims


def _claim(critique: Critique, within: Array, events: Events, profile: RunProfile) -> Claim | None:
    topic: Topic
    sign = 1.0 if critique.advice in ("faster", "left") else -1.0
    if critique.advice in ("slower", "faster"):
        topic, wanted = "speed", sign * within
    elif critique.advice in ("left", "right"):
        topic, wanted = "offset", sign * within * profile.headings
    else:
        marks = marks_of([critique], events)
        topic, wanted = "offset", marks.steps * profile.headings * (np.abs(marks.steps) > LEAST_STEP)
        if not (critique.advice or wanted.any()):
            topic, wanted = "way", marks.scores * (np.abs(marks.scores) > FAINT)
    directions = np.sign(profile.cells.mean(wanted))
    if not (claimed := directions != 0).any():
        return None
    return Claim(
        topic, profile.cells.numbers[claimed], directions[claimed], _hazard(critique, within, events)
    )


def _hazard(critique: Critique, within: Array, events: Events) -> str:
    credit = events.settings.credit
    if critique.advice in ("left", "right"):
        toward, away = events.sides[within].T[:: 1 if critique.advice == "left" else -1]
        if ((toward - credit.shift_step < credit.room) & (toward <= away)).mean() > 0.5:
            return CLOSER
    cheers = critique.advice == "faster" or (critique.score > 0 and not critique.advice)
    return CONTACT if cheers and not is_whole(critique) and events.run.contacts[within].any() else ""
