"""What a teacher's critiques of one run say about each of its ticks: of its speed, its offset and its way.

Where a critique gives only a score, the run's own events say where it belongs and what was probably meant.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Critique, Run
from ddl_ros.data.settings import Settings
from ddl_ros.learning.credit.events import AFTERMATH, NEARBY, Events

SLOWER, NO_FASTER, NO_SLOWER, FASTER = range(4)
"""The columns of `Marks.speed`. Praise says the middle two."""
SIDEWAYS = ("left", "right", "room")
LED_THERE = 0.5  # share of the blame for harm that goes back to where its demonstration took over
MENDABLE = 0.25  # share of the blame that sticks to a way which did no harm, and which advice can mend
GUESSED = 0.5  # how firmly a remark on speed is taken that was not made in so many words
TIGHT = 0.35  # m of clearance below which bare blame is taken to mean "slower"
LATE = 1.5  # s before `credit.reaction_time` that a slow reaction may be about


class Marks(NamedTuple):
    """A row for each tick."""

    scores: Array
    """Praise or blame for the way."""
    speed: Array
    """Shape (n, 4), each from 0 to 1."""
    steps: Array
    """Metres further to the left of the direction of travel that the path should be."""


def stretch_of(critique: Critique, run: Run, settings: Settings) -> slice:
    """The ticks that a critique is about."""
    start, end = critique.start or 0.0, np.inf if critique.end is None else critique.end
    if critique.moment is not None:
        end = min(critique.moment, run.duration)
        start = end - settings.credit.reaction_time
    return slice(int(np.searchsorted(run.times, start)), int(np.searchsorted(run.times, end, side="right")))


def is_whole(critique: Critique) -> bool:
    return not critique.start and critique.end is None and critique.moment is None


def holders_of(critiques: Sequence[Critique], run: Run, settings: Settings) -> Array:
    """For each tick, the position of the one of a teacher's critiques that is their vote on it, or -1.

    A teacher has one vote on a stretch: a later critique replaces an earlier one where they overlap,
    except that a vote on the whole run leaves votes on its parts standing.
    """
    holders = np.full(len(run), -1)
    for position in _in_order(critiques):
        holders[stretch_of(critiques[position], run, settings)] = position
    return holders


def ticks_of(critique: Critique, events: Events) -> Array:
    """Whether each tick is one that a critique is about, and one for which teachers answer."""
    within = np.zeros(len(events.run), bool)
    within[stretch_of(critique, events.run, events.settings)] = True
    return within & events.on_path


def marks_of(critiques: Sequence[Critique], events: Events) -> Marks:
    """Of one teacher's critiques. Advice on speed and advice on the offset do not replace each other."""
    count, holders = len(events.run), holders_of(critiques, events.run, events.settings)
    marks = Marks(np.zeros(count), np.zeros((count, 4)), np.zeros(count))
    for position in _in_order(critiques):
        critique = critiques[position]
        if (within := ticks_of(critique, events)).any():
            _mark_speed(marks.speed, critique, within, events)
            _mark_steps(marks.steps, critique, within, events)
            _mark_scores(marks.scores, critique, within & (holders == position), events)
    return marks


def _in_order(critiques: Sequence[Critique]) -> list[int]:
    return sorted(range(len(critiques)), key=lambda position: not is_whole(critiques[position]))


def _mark_speed(speed: Array, critique: Critique, within: Array, events: Events) -> None:
    """`slower` only ever adds to the upper bounds and takes from the lower ones, and `faster` the reverse."""
    firmness, times = within.astype(float), events.run.times
    if critique.moment is not None:
        start = times[stretch_of(critique, events.run, events.settings).start]
        firmness[(times < start) & (times >= start - LATE) & events.on_path] = GUESSED

    def say(columns: list[int], firmly: Array, against: list[int]) -> None:
        speed[:, columns] = np.maximum(speed[:, columns], firmly[:, None])
        speed[:, against] = np.minimum(speed[:, against], 1 - firmly[:, None])

    if critique.advice == "slower":
        say([SLOWER], firmness, [NO_SLOWER, FASTER])
    elif critique.advice == "faster":
        say([], firmness, [SLOWER, NO_FASTER])
        say([FASTER], firmness * ~events.cramped, [])
    elif critique.advice:
        return
    elif critique.score > 0:
        say([NO_FASTER, NO_SLOWER], firmness * (GUESSED if is_whole(critique) else 1), [])
        say([], firmness, [SLOWER, FASTER])
    elif critique.score == 0:
        speed[within] = 0
    elif (harm := events.harm & within).any():
        lead_up = events.around(harm, events.settings.credit.lead, AFTERMATH) & events.on_path
        say([SLOWER], lead_up.astype(float), [NO_SLOWER, FASTER])
    else:
        # In the open it may mean either, and only speaks against the speed as it was.
        say([], firmness, [NO_FASTER, NO_SLOWER])
        say([SLOWER], GUESSED * firmness, [])
        say([FASTER], GUESSED * firmness * ((events.sides.min(axis=1) > TIGHT) & ~events.cramped), [])


def _mark_steps(steps: Array, critique: Critique, within: Array, events: Events) -> None:
    """No advice is followed into a wall."""
    wanted: Array | float
    if critique.advice in ("left", "right"):
        wanted = events.settings.credit.shift_step * (1 if critique.advice == "left" else -1)
    elif critique.advice == "room":
        wanted = events.to_room
    elif not critique.advice and critique.score < 0:
        wanted, within = events.to_room, within & events.trouble
    else:
        return
    ticks = events.around(within, NEARBY, NEARBY) & events.on_path
    steps[ticks] = np.clip(wanted, *events.leeway)[ticks]


def _mark_scores(scores: Array, critique: Critique, within: Array, events: Events) -> None:
    """Blame reaches beyond its stretch, to its causes. Where it meets praise, it prevails."""
    own, score, harm = np.zeros(len(scores)), critique.score, events.harm & within
    if score > 0:
        own[within & ~events.cramped if is_whole(critique) else within] = score
    elif harm.any():
        own[np.isin(events.stints, events.stints[harm]) & (events.until(harm) < np.inf)] = score * LED_THERE
        own[events.around(harm, events.settings.credit.lead, AFTERMATH)] = score
    elif not critique.advice:
        own[within] = score * (MENDABLE if (events.trouble & within).any() else 1)
    scores[:] = np.where(np.minimum(scores, own) < 0, np.minimum(scores, own), np.maximum(scores, own))
