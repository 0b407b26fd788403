"""What a teacher's critiques of one run say about each of its ticks.

A ballot has a row for each tick and the columns of `pairs.CONFIDENCE`, `PACE` and `SHIFT`, each from -1 to
1: blame or praise, slower or faster, right or left. Where a critique gives only a score, the run's own
events say where it belongs and what was probably meant.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.learning.motion import rates
from ddl_ros.learning.pairs import CONFIDENCE, PACE, SHIFT
from ddl_ros.learning.record import Critique, Run
from ddl_ros.learning.settings import Settings

AFTERMATH = 0.3  # m past trouble that still belongs to it
CRAWL = 0.8  # share of the top demonstrated speed below which the robot could go faster
OPEN = 0.3  # m of clearance that count as being in the open
FAILURES = ("stuck", "lost", "takeover")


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
        clearance, bearing = run.obstacles.T
        self.along: Array = np.cumsum(np.abs(np.diff(run.progress, prepend=run.progress[:1])).clip(max=0.5))
        self.away: Array = -np.sign(np.sin(bearing)) * np.where(run.commands[:, 0] < 0, -1, 1)
        """The side on which there is more room."""
        self.harm: Array = run.contacts | run.interventions
        self.harm[-1:] |= run.ending in FAILURES
        self.trouble: Array = self.harm | (clearance < settings.credit.near_miss)
        cramped = self.leading_to(self.trouble) >= 0
        self.crawling: Array = (rates(run.commands) < CRAWL * top_speed) & (clearance > OPEN) & ~cramped

    def leading_to(self, events: Array) -> Array:
        """For each tick, the tick of the event that it leads up to or has just left; else -1."""
        ticks = np.flatnonzero(events)
        if not len(ticks):
            return np.full(len(events), -1)
        ahead = np.searchsorted(ticks, np.arange(len(events)))
        coming, past = ticks[ahead.clip(max=len(ticks) - 1)], ticks[(ahead - 1).clip(min=0)]
        leads = (ahead < len(ticks)) & (self.along[coming] - self.along <= self.settings.credit.lead)
        follows = (ahead > 0) & (self.along - self.along[past] <= AFTERMATH)
        return np.where(follows, past, np.where(leads, coming, -1))


def ballot_of(critiques: Iterable[Critique], events: Events) -> tuple[Array, Array]:
    """One teacher's ballot, and for each tick the position of the critique that holds it, or -1.

    A teacher has one vote on a stretch: a later critique replaces an earlier one where they overlap,
    except that a vote on the whole run leaves votes on its parts standing.
    """
    ballot, holders = np.zeros((len(events.run), 3), np.float32), np.full(len(events.run), -1)
    for position, critique in sorted(enumerate(critiques), key=lambda item: not is_whole(item[1])):
        within = np.zeros(len(ballot), bool)
        within[stretch_of(critique, events.run, events.settings)] = True
        marks = _marks(critique, within, events)
        held = within | marks.any(axis=1)
        ballot[held], holders[held] = marks[held], position
    return ballot, holders


def _marks(critique: Critique, within: Array, events: Events) -> Array:
    marks = np.zeros((len(within), 3), np.float32)
    score = critique.score
    if events.settings.method == "paper" or not within.any():
        marks[within, CONFIDENCE] = score
        return marks

    trouble = events.leading_to(events.trouble & within)
    if critique.advice:
        _advise(marks, critique.advice, within, events)
        marks[trouble >= 0 if score < 0 and trouble.max() >= 0 else within, CONFIDENCE] = score
    elif score >= 0:
        marks[within & (trouble < 0) if is_whole(critique) else within, CONFIDENCE] = score
    else:
        crawling, troubled = events.crawling & within, trouble >= 0
        if troubled.any() and not is_whole(critique):
            crawling[:] = False
        marks[crawling | troubled if (crawling | troubled).any() else within, CONFIDENCE] = score
        marks[crawling, PACE] = -score
        marks[events.leading_to(events.harm & within) >= 0, PACE] = score
        marks[troubled, SHIFT] = -score * events.away[trouble[troubled]]
    return marks


def _advise(marks: Array, advice: str, within: Array, events: Events) -> None:
    """Advice other than "faster" has to take hold before the stretch, to be of use in it."""
    if advice == "faster":
        marks[within, PACE] = 1
    elif advice == "room":
        clearance = events.run.obstacles[:, 0]
        tightest = within & (
            clearance < max(clearance[within].min() + 0.03, events.settings.credit.near_miss)
        )
        cause = events.leading_to(tightest)
        marks[cause >= 0, SHIFT] = events.away[cause[cause >= 0]]
    else:
        column, sign = {"slower": (PACE, -1), "left": (SHIFT, 1), "right": (SHIFT, -1)}[advice]
        marks[events.leading_to(within) >= 0, column] = sign
