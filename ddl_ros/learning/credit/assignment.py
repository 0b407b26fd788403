"""What a teacher's critiques of one run say about each of its ticks.

Marks have a row for each tick, and the columns of an array of adjustments: blame or praise, a change of
pace, and a change of shift. Credit is all of one teacher's marks on one run. Where a critique gives only a
score, the run's own events say where it belongs and what advice was probably meant.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence

import numpy as np
from scipy.ndimage import minimum_filter1d

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Critique, Run
from ddl_ros.data.outcomes import FAILURES
from ddl_ros.data.settings import Settings
from ddl_ros.policy.pairs import CONFIDENCE, PACE, SHIFT
from ddl_ros.robot.kinematics import rates

AFTERMATH = 0.3  # m past trouble that still belongs to it
LED_THERE = 0.5  # share of the blame for harm that goes back to where its demonstration took over
HANDOVER = 50  # a greater jump in pair IDs is one to another demonstration
MENDABLE = 0.25  # share of the blame that sticks to pairs which did no harm, and which advice can mend
MILD = 0.5  # least share of a step that "slower" takes; a score of -1 takes a whole one
BOLDEST = 2  # steps that "faster" takes where there is plenty of room
CRAWL = 0.8  # share of the top demonstrated speed below which the robot could go faster
OPEN = 0.3  # m of clearance that count as being in the open
BRAKING = 0.3  # m before a stretch at which "slower" sets in
BRISK = 80  # percentile of the speeds in a stretch that "slower" is taken to be about
NEARBY = 0.4  # m to either side of a place over which the path moves with it
CELL = 0.1  # m


def stretch_of(critique: Critique, run: Run, settings: Settings) -> slice:
    """The ticks that a critique is about."""
    start, end = critique.start or 0.0, np.inf if critique.end is None else critique.end
    if critique.moment is not None:
        end = min(critique.moment, run.duration)
        start = end - settings.credit.reaction_time
    return slice(int(np.searchsorted(run.times, start)), int(np.searchsorted(run.times, end, side="right")))


def is_whole(critique: Critique) -> bool:
    return not critique.start and critique.end is None and critique.moment is None


class Events:
    """What a run's own measurements say went wrong, tick by tick."""

    def __init__(self, run: Run, top_speed: float, settings: Settings) -> None:
        self.run, self.settings = run, settings
        credit, clearance = settings.credit, run.clearances.min(axis=1)
        self.along: Array = np.cumsum(
            np.diff(np.maximum.accumulate(run.progress), prepend=run.progress[:1]).clip(max=0.5)
        )
        self.stints: Array = np.cumsum(np.abs(np.diff(run.pairs, prepend=run.pairs[:1])) > HANDOVER)
        self.harm: Array = run.contacts | run.interventions
        self.harm[-1:] |= run.ending in (*FAILURES, "stopped")
        self.trouble: Array = self.harm | (clearance < credit.near_miss)
        self.cramped: Array = self.around(self.trouble, credit.lead, AFTERMATH)
        self.crawling: Array = (rates(run.commands) < CRAWL * top_speed) & (clearance > OPEN) & ~self.cramped

        # Left and right are those of the direction of travel. Each is the least within NEARBY metres.
        sides = np.where(run.commands[:, :1] < 0, run.clearances[:, ::-1], run.clearances)
        cells = (self.along / CELL).astype(int)
        least = np.full((cells.max(initial=0) + 1, 2), np.inf)
        np.minimum.at(least, cells, sides)
        left, right = minimum_filter1d(least, 2 * round(NEARBY / CELL) + 1, axis=0)[cells].T
        self.room: Array = np.minimum(left, right)
        self.leeway: tuple[Array, Array] = (
            -np.maximum(right - credit.room, (right - left) / 2).clip(min=0),
            np.maximum(left - credit.room, (left - right) / 2).clip(min=0),
        )
        """How far the path can move right (negative) and left without giving up room that it needs."""
        self.to_room: Array = np.clip(
            (credit.room - right).clip(min=0) - (credit.room - left).clip(min=0), *self.leeway
        )
        """How far it has to move left for the room that it needs, or else to the middle of the gap."""

    def until(self, events: Array) -> Array:
        """For each tick, the metres to the next of these events."""
        return np.minimum.accumulate(np.where(events, self.along, np.inf)[::-1])[::-1] - self.along

    def around(self, events: Array, before: float, after: float) -> Array:
        """The ticks within so many metres of any of these events."""
        since = self.along - np.maximum.accumulate(np.where(events, self.along, -np.inf))
        return (self.until(events) <= before) | (since <= after)


def holders_of(critiques: Sequence[Critique], run: Run, settings: Settings) -> Array:
    """For each tick, the position of the one of a teacher's critiques that is their vote on it, or -1.

    A teacher has one vote on a stretch: a later critique replaces an earlier one where they overlap,
    except that a vote on the whole run leaves votes on its parts standing.
    """
    holders = np.full(len(run), -1)
    for position in sorted(range(len(critiques)), key=lambda position: not is_whole(critiques[position])):
        holders[stretch_of(critiques[position], run, settings)] = position
    return holders


def votes_of(critiques: Sequence[Critique], events: Events) -> dict[int, Array]:
    """The marks of those of one teacher's critiques that still hold a tick, by position."""
    holders = holders_of(critiques, events.run, events.settings)
    holding = np.unique(holders[holders >= 0]).tolist()
    return {position: _marks(critiques[position], holders == position, events) for position in holding}


def credit_of(votes: Collection[Array], ticks: int) -> Array:
    """Marks reach beyond their stretch, to its causes. Where they meet, blame and "slower" prevail."""
    lowest, highest = (pick([np.zeros((ticks, 3)), *votes], axis=0) for pick in (np.min, np.max))
    credit = np.where(lowest < 0, lowest, highest)
    credit[:, SHIFT] = lowest[:, SHIFT] + highest[:, SHIFT]
    return credit


def _marks(critique: Critique, within: Array, events: Events) -> Array:
    """What one critique says, given the ticks on which it is its author's vote."""
    marks, score, credit = np.zeros((len(within), 3)), critique.score, events.settings.credit
    harm, trouble = events.harm & within, events.trouble & within
    advised: dict[str, Array] = {}
    if critique.advice:
        advised[critique.advice] = within
    elif score < 0:
        advised = {"slower": harm, "room": trouble}
        if is_whole(critique) or not trouble.any():
            advised["faster"] = events.crawling & within
    for advice, ticks in advised.items():
        if ticks.any():
            _advise(marks, advice, ticks, max(abs(score), MILD), events)

    if score > 0:
        marks[within & ~events.cramped if is_whole(critique) else within, CONFIDENCE] = score
    elif harm.any():
        led_there = np.isin(events.stints, events.stints[harm]) & (events.until(harm) < np.inf)
        marks[led_there, CONFIDENCE] = score * LED_THERE
        marks[events.around(harm, credit.lead, AFTERMATH), CONFIDENCE] = score
    elif not critique.advice:
        marks[within, CONFIDENCE] = score * (MENDABLE if marks.any() else 1)
    return marks


def _advise(marks: Array, advice: str, ticks: Array, strength: float, events: Events) -> None:
    """No advice is followed into what the robot saw: no faster where it was in trouble, not into a wall."""
    credit = events.settings.credit
    step = math.log(credit.pace_step)
    if advice == "faster":
        ticks = ticks & ~events.cramped
        marks[ticks, PACE] = step * (events.room[ticks] / OPEN).clip(1, BOLDEST)
    elif advice == "slower":
        # It caps the speed below the stretch's higher ones. What was slow already must not get slower still.
        ticks, step = events.around(ticks, BRAKING, 0), strength * step
        speeds = rates(events.run.commands[ticks]) + 1e-3
        brisk = np.percentile(speeds[speeds >= speeds.max() / 4], BRISK)
        marks[ticks, PACE] = (np.log(brisk / speeds) - step).clip(-step, 0)
    else:
        ticks = events.around(ticks, NEARBY, NEARBY)
        wanted = events.to_room if advice == "room" else credit.shift_step * (1 if advice == "left" else -1)
        marks[ticks, SHIFT] = np.clip(wanted, *events.leeway)[ticks]
