"""After each run, the critiques that still wait for a verdict are tried against the evidence so far."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Container, Iterator
from dataclasses import dataclass, field

import numpy as np

from ddl_ros.data.entries import Critique, Run
from ddl_ros.learning.methods.context import Lesson
from ddl_ros.learning.reputation.comparison import Finding, weigh
from ddl_ros.learning.reputation.ledger import Ledger, Verdict
from ddl_ros.learning.reputation.run_profile import side_by_side

PATIENCE = 8  # runs for which a critique waits
MEMORY = 30  # earlier runs that serve as evidence
UNITS = {"duration": " s", "clearance": " m", "jerk": " m/s^3"}
STAKE = (-2, 1)
"""The most verdicts that one teacher can lose and win on one run, however much they say about it."""


@dataclass
class Judge(Ledger):
    tallies: dict[str, int] = field(default_factory=dict)
    """The sum of the results for each teacher's critiques of each run."""

    def sit(self, lesson: Lesson, run: Run) -> None:
        now = lesson.history.numbers[run.id]
        recent = itertools.takewhile(lambda verdict: verdict.run > now - PATIENCE, reversed(self.verdicts))
        undecided = set(_waiting(lesson, now)) - {verdict.critique for verdict in recent}
        for verdict in _verdicts(lesson, run, undecided):
            self._count(lesson, verdict)

    def retry(self, lesson: Lesson, critiques: set[int]) -> None:
        """Judge these critiques again. The other verdicts stand, but what each is worth is counted anew."""
        verdicts = [verdict for verdict in self.verdicts if verdict.critique not in critiques]
        undecided = set(critiques)
        for run in filter(lesson.is_evidence, lesson.history.runs):
            for verdict in _verdicts(lesson, run, undecided):
                undecided.remove(verdict.critique)
                verdicts.append(verdict)
        self.reputations, self.verdicts, self.tallies = {}, [], {}
        for verdict in sorted(verdicts, key=lambda verdict: (verdict.run, verdict.critique)):
            self._count(lesson, verdict)

    def _count(self, lesson: Lesson, verdict: Verdict) -> None:
        key = f"{lesson.history.critiques[verdict.critique - 1].run} {verdict.teacher}"
        tally = self.tallies.get(key, 0)
        self.tallies[key] = tally + verdict.result
        old, new = (max(STAKE[0], min(each, STAKE[1])) for each in (tally, self.tallies[key]))
        self.enter(verdict, new - old, lesson.settings.reputation.step, lesson.settings.reputation.ceiling)


def resting_on(lesson: Lesson, run: Run) -> range:
    """The numbers of the critiques for which a run can have been evidence."""
    history, number = lesson.history, lesson.history.numbers[run.id]
    later = lesson.comparable(run, history.runs[number:])
    last = [run, *itertools.islice(later, MEMORY)][-1]
    return range(_waiting(lesson, number).start, _waiting(lesson, history.numbers[last.id]).stop)


def _waiting(lesson: Lesson, run: int) -> range:
    """The numbers of the critiques that may get their verdict after this run."""
    counts = lesson.history.critiques_at
    return range(1 + (counts[run - 1 - PATIENCE] if run > PATIENCE else 0), 1 + counts[run - 1])


def _verdicts(lesson: Lesson, run: Run, undecided: Container[int]) -> Iterator[Verdict]:
    history, now = lesson.history, lesson.history.numbers[run.id]
    waiting = _waiting(lesson, now)
    numbers = [number for number in waiting if number in undecided and lesson.teaches(number, now - 1)]
    if not numbers or not lesson.settings.perception.progress_weight:
        return
    earlier = itertools.islice(lesson.comparable(run, reversed(history.runs[: now - 1])), MEMORY)
    evidence = {now, *(history.numbers[each.id] for each in earlier)}
    laid_out = functools.cache(lambda runs: side_by_side([lesson.passage(history.runs[n - 1]) for n in runs]))
    for number in numbers:
        teacher, critiqued = lesson.subject(number)
        claim = lesson.claims(critiqued, lesson.said_by(teacher, critiqued, waiting[-1])).get(number)
        if not claim or not any(lesson.comparable(run, [critiqued])):
            continue
        then = history.numbers[critiqued.id]
        runs = tuple(sorted({*evidence, then}))
        cells, table = laid_out(runs)
        passes = table.take(np.searchsorted(cells, claim.cells), 1)
        if finding := weigh(claim, passes, runs.index(then), lesson.settings.aspects):
            before, after = (tuple(itertools.compress(runs, group)) for group in finding[1:3])
            said = f"Critique {number} ({_gist(history.critiques[number - 1])} on run {then})"
            grounds = f"{said} {_reasons(finding, before, after)}"
            yield Verdict(now, number, teacher, before, after, finding.result, grounds)


def _gist(critique: Critique) -> str:
    return f"'{critique.advice}'" if critique.advice else f"score {critique.score:+g}"


def _reasons(finding: Finding, before: tuple[int, ...], after: tuple[int, ...]) -> str:
    outcome = {1: "was borne out", 0: "made a trade-off", -1: "was refuted"}[finding.result]
    figures = " and ".join(
        f"{aspect} came to {new:.2f} against {old:.2f}{UNITS.get(aspect, ' a run')}"
        for aspect, (old, new) in finding.figures.items()
    )
    return (
        f"{outcome}: where its stretch was driven otherwise ({_runs(after)}) than as critiqued "
        f"({_runs(before)}), {figures}, and no other aspect differed"
    )


def _runs(numbers: tuple[int, ...]) -> str:
    """Such as "runs 2, 5-9"."""
    groups = np.split(np.array(numbers), np.flatnonzero(np.diff(numbers) > 1) + 1)
    spans = [f"{group[0]}-{group[-1]}" if len(group) > 1 else str(group[0]) for group in groups]
    return f"run{'s' * (len(numbers) > 1)} {', '.join(spans)}"
