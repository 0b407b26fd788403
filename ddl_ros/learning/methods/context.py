"""What a method learns from: the history and the pairs, with what follows from them worked out once."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Run
from ddl_ros.data.settings import Settings
from ddl_ros.learning.credit.assignment import Events, credit_of, stretch_of, votes_of
from ddl_ros.learning.credit.generalisation import Kernel, kernel_of
from ddl_ros.learning.history import History
from ddl_ros.learning.reputation.comparison import Claim, claim_of
from ddl_ros.learning.reputation.run_profile import RunProfile, profile_of
from ddl_ros.policy.pairs import Pairs

RECENT_RUNS = 10


class Context:
    def __init__(self, settings: Settings, history: History, parts: list[Pairs]) -> None:
        self.settings, self.history, self._parts = settings, history, parts
        self.top_speed = functools.cache(self._top_speed)
        self.events = functools.lru_cache(RECENT_RUNS)(self._events)
        self.kernel = functools.lru_cache(3)(self._kernel)  # each can be as large as the pairs
        self.profile = functools.lru_cache(16 * RECENT_RUNS)(self._profile)
        self.claims = functools.lru_cache(64 * RECENT_RUNS)(self._claims)

    @property
    def pairs(self) -> Pairs:
        """Demonstrations arrive one by one, and are joined only when the whole is needed."""
        self._parts[:] = [Pairs.joined(self._parts)]
        return self._parts[0]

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

    def credit(self, teacher: str, run: Run, up_to: int) -> Array:
        """A teacher's credit on a run, from their critiques up to a given number."""
        return credit_of(self._votes(run, self.said_by(teacher, run, up_to)).values(), len(run))

    def is_evidence(self, run: Run) -> bool:
        """Evaluation runs teach nothing; nor do those that a fault ended, or that were set aside."""
        spoiled = run.ending == "fault" or self.history.is_aside("run", self.history.numbers[run.id])
        return len(run) > 0 and not run.evaluation and not spoiled

    def comparable(self, run: Run, others: Iterable[Run]) -> Iterator[Run]:
        """Those of the others with which a run may be compared: same robot, same kind of world."""
        for other in others:
            if (other.robot, other.environment) == (run.robot, run.environment) and self.is_evidence(other):
                yield other

    def _votes(self, run: Run, numbers: Sequence[int]) -> dict[int, Array]:
        votes = votes_of([self.history.critiques[number - 1] for number in numbers], self.events(run))
        return {numbers[position]: marks for position, marks in votes.items()}

    def _claims(self, run: Run, numbers: tuple[int, ...]) -> dict[int, Claim | None]:
        """What each of one teacher's critiques of a run claims."""
        return {n: claim_of(marks, self.profile(run)) for n, marks in self._votes(run, numbers).items()}

    def _profile(self, run: Run) -> RunProfile:
        return profile_of(run, self.pairs, self.history.teachers_of(run.pairs))

    def _pairs_at(self, run: Run) -> int:
        return self.history.pairs_at[self.history.numbers[run.id] - 1]

    def _top_speed(self, pairs: int) -> float:
        return float(np.hypot(*self.pairs.commands[:pairs, :2].T).max(initial=0))

    def _events(self, run: Run) -> Events:
        return Events(run, self.top_speed(self._pairs_at(run)), self.settings)

    def _kernel(self, run: Run) -> Kernel:
        return kernel_of(run, self.pairs[: self._pairs_at(run)], self.settings)
