"""What a method learns from: the history and the pairs, with what follows from them worked out once."""

from __future__ import annotations

import functools

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.learning.ballot import Events, ballot_of
from ddl_ros.learning.credit import Reach, reach_of
from ddl_ros.learning.history import History
from ddl_ros.learning.pairs import Pairs
from ddl_ros.learning.record import Run
from ddl_ros.learning.settings import Settings

RECENT_RUNS = 8


class Lesson:
    def __init__(self, settings: Settings, history: History, parts: list[Pairs]) -> None:
        self.settings, self.history, self._parts = settings, history, parts
        self.events = functools.lru_cache(RECENT_RUNS)(self._events)
        self.reach = functools.lru_cache(RECENT_RUNS)(self._reach)

    @property
    def pairs(self) -> Pairs:
        """Demonstrations arrive one by one, and are joined only when the whole is needed."""
        self._parts[:] = [Pairs.joined(self._parts)]
        return self._parts[0]

    def subject(self, number: int) -> tuple[str, Run]:
        """The author and the run of a critique whose run has been reported."""
        critique = self.history.critiques[number - 1]
        return critique.teacher, self.history.runs[self.history.numbers[critique.run] - 1]

    def standing(self, run: Run, up_to: int) -> list[int]:
        """The numbers, up to a given one, of the critiques of a run that count."""
        return [n for n in self.history.critiques_of.get(run.id, ()) if n <= up_to and self.history.counts(n)]

    def ballot(self, teacher: str, run: Run, up_to: int) -> tuple[Array, Array]:
        """A teacher's ballot on a run, and the number of the critique that holds each tick, or 0."""
        critiques = self.history.critiques
        numbers = [n for n in self.standing(run, up_to) if critiques[n - 1].teacher == teacher]
        ballot, holders = ballot_of([critiques[n - 1] for n in numbers], self.events(run))
        return ballot, np.array([*numbers, 0])[holders]

    def is_evidence(self, run: Run) -> bool:
        """Evaluation runs teach nothing; nor do those that a fault ended, or that were set aside."""
        spoiled = run.ending == "fault" or self.history.is_aside("run", self.history.numbers[run.id])
        return len(run) > 0 and not run.evaluation and not spoiled

    def comparable(self, run: Run) -> list[Run]:
        """The earlier runs with which this one may be compared: same robot, same kind of world."""
        return [
            other
            for other in self.history.runs[: self.history.numbers[run.id] - 1]
            if (other.robot, other.environment) == (run.robot, run.environment) and self.is_evidence(other)
        ]

    def _pairs_at(self, run: Run) -> Pairs:
        return self.pairs[: self.history.pairs_at[self.history.numbers[run.id] - 1]]

    def _events(self, run: Run) -> Events:
        commands = self._pairs_at(run).commands
        return Events(run, float(np.hypot(commands[:, 0], commands[:, 1]).max(initial=0)), self.settings)

    def _reach(self, run: Run) -> Reach:
        return reach_of(run, self._pairs_at(run), self.settings)
