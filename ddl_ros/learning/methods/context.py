"""What a method learns from: the history and the pairs, with what follows from them worked out once."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator

import numpy as np

from ddl_ros.data.entries import Run
from ddl_ros.data.settings import Settings
from ddl_ros.learning.credit.assignment import stretch_of
from ddl_ros.learning.credit.events import Events
from ddl_ros.learning.history import History
from ddl_ros.learning.reputation.claims import Claim, claims_of
from ddl_ros.learning.reputation.run_profile import RunProfile, profile_of
from ddl_ros.learning.route_grid import RouteGrid
from ddl_ros.learning.wishes.demonstrated import Demonstrated
from ddl_ros.policy.pairs import Pairs

RECENT_RUNS = 20


class Context:
    def __init__(self, settings: Settings, history: History, parts: list[Pairs]) -> None:
        self.settings, self.history, self._parts = settings, history, parts
        self.events = functools.lru_cache(RECENT_RUNS)(self._events)
        self.profile = functools.lru_cache(4 * RECENT_RUNS)(self._profile)
        self.claims = functools.lru_cache(32 * RECENT_RUNS)(self._claims)
        self._grid: RouteGrid | None = None
        self._demonstrated: Demonstrated | None = None

    @property
    def pairs(self) -> Pairs:
        """Demonstrations arrive one by one, and are joined only when the whole is needed."""
        self._parts[:] = [Pairs.joined(self._parts)]
        return self._parts[0]

    @property
    def grid(self) -> RouteGrid:
        if not self._grid:
            firsts = np.array([source.first for source in self.history.demonstrations])
            self._grid = RouteGrid(self.pairs, firsts, self.settings)
        return self._grid

    @property
    def demonstrated(self) -> Demonstrated:
        self._demonstrated = self._demonstrated or Demonstrated(self.grid, self.history.demonstrations)
        return self._demonstrated

    @property
    def demonstrators(self) -> set[str]:
        return {source.teacher for source in self.history.demonstrations if not source.aside}

    def note_demonstrations(self) -> None:
        """One is new, or was set aside or restored."""
        self._grid = self._demonstrated = None

    def subject(self, number: int) -> tuple[str, Run]:
        """The author and the run of a critique whose run has been reported."""
        critique = self.history.critiques[number - 1]
        return critique.teacher, self.history.runs[self.history.numbers[critique.run] - 1]

    def teaches(self, number: int, runs: int) -> bool:
        """Whether a critique stands, and is about something in one of the first so many runs."""
        critique = self.history.critiques[number - 1]
        if not (self.history.numbers.get(critique.run, runs + 1) <= runs and self.history.counts(number)):
            return False
        run = self.subject(number)[1]
        ticks = stretch_of(critique, run, self.settings)
        return not run.evaluation and ticks.start < ticks.stop

    def standing(self, run: Run, up_to: int) -> list[int]:
        """The numbers, up to a given one, of the critiques of a run that count."""
        return [n for n in self.history.critiques_of.get(run.id, ()) if n <= up_to and self.history.counts(n)]

    def said_by(self, teacher: str, run: Run, up_to: int) -> tuple[int, ...]:
        """Those of them that one teacher gave."""
        history = self.history
        own = (n for n in history.critiques_of.get(run.id, ()) if history.critiques[n - 1].teacher == teacher)
        return tuple(n for n in own if n <= up_to and history.counts(n))

    def overlapping(self, number: int) -> Iterator[int]:
        """Those of its author's critiques that count, and share a tick with a critique."""
        (teacher, run), critiques = self.subject(number), self.history.critiques
        own = stretch_of(critiques[number - 1], run, self.settings)
        for other in self.said_by(teacher, run, len(critiques)):
            ticks = stretch_of(critiques[other - 1], run, self.settings)
            if ticks.start < own.stop and own.start < ticks.stop:
                yield other

    def is_evidence(self, run: Run) -> bool:
        """Evaluation runs teach nothing; nor do those that a fault ended, or that were set aside."""
        spoiled = run.ending == "fault" or self.history.is_aside("run", self.history.numbers[run.id])
        return len(run) > 0 and not run.evaluation and not spoiled

    def comparable(self, run: Run, others: Iterable[Run]) -> Iterator[Run]:
        """Those of the others with which a run may be compared: same robot, same kind of world."""
        for other in others:
            if (other.robot, other.environment) == (run.robot, run.environment) and self.is_evidence(other):
                yield other

    def _claims(self, run: Run, numbers: tuple[int, ...]) -> dict[int, Claim]:
        """What each of one teacher's critiques of a run claims."""
        critiques = [self.history.critiques[number - 1] for number in numbers]
        claims = claims_of(critiques, self.events(run), self.profile(run))
        return {numbers[position]: claim for position, claim in claims.items()}

    def _profile(self, run: Run) -> RunProfile:
        return profile_of(self.events(run), self.grid, self.history.teachers_of(run.pairs))

    def _events(self, run: Run) -> Events:
        return Events(run, self.grid.sources[self.grid.segments_of(run.pairs)], self.settings)
