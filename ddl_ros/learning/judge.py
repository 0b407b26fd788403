"""After each run, the critiques that still wait for a verdict are tried against the evidence so far."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ddl_ros.learning.evidence import Finding, weigh
from ddl_ros.learning.lesson import Lesson
from ddl_ros.learning.passage import side_by_side
from ddl_ros.learning.record import Critique, Run
from ddl_ros.learning.reputation import START, Verdict, updated

PATIENCE = 8  # runs for which a critique waits
MEMORY = 30  # runs that serve as evidence
UNITS = {"duration": " s", "clearance": " m", "jerk": " m/s^3"}
STAKE = (-2, 1)
"""The most verdicts that one teacher can lose and win on one run, however much they say about it."""


@dataclass
class Judge:
    reputations: dict[str, float] = field(default_factory=dict)
    verdicts: list[Verdict] = field(default_factory=list)
    tallies: dict[str, int] = field(default_factory=dict)
    """The sum of the results for each teacher's critiques of each run."""

    def sit(self, lesson: Lesson, run: Run) -> None:
        history, settings = lesson.history, lesson.settings.reputation
        for number, finding, runs in self._findings(lesson, run):
            teacher, critiqued = lesson.subject(number)
            key = f"{critiqued.id} {teacher}"
            tally = self.tallies.get(key, 0)
            self.tallies[key] = tally + finding.result
            counted = int(np.clip(self.tallies[key], *STAKE) - np.clip(tally, *STAKE))
            old = self.reputations.get(teacher, START)
            new = self.reputations[teacher] = updated(old, counted, settings.step, settings.ceiling)
            before, after = (
                tuple(np.array(runs)[group].tolist()) for group in (finding.alike, finding.otherwise)
            )
            said = f"{_gist(history.critiques[number - 1])} on run {history.numbers[critiqued.id]}"
            reasons = _reasons(finding, before, after)
            explanation = f"Critique {number} ({said}) {reasons}, so {teacher} {_move(old, new)}."
            self.verdicts.append(
                Verdict(teacher, number, before, after, finding.result, new - old, new, explanation)
            )

    def _findings(self, lesson: Lesson, run: Run) -> Iterator[tuple[int, Finding, list[int]]]:
        history = lesson.history
        now = history.numbers[run.id]
        first = history.critiques_at[now - 1 - PATIENCE] if now > PATIENCE else 0
        last = history.critiques_at[now - 1]
        decided = {verdict.critique for verdict in self.verdicts if verdict.critique > first}
        comparable = {other.id: other for other in lesson.comparable(run)}
        waiting = [
            number
            for number in range(first + 1, last + 1)
            if number not in decided
            and history.counts(number)
            and history.critiques[number - 1].run in comparable
        ]
        if not waiting or not lesson.settings.perception.progress_weight:
            return
        ids = {
            *list(comparable)[-MEMORY:],
            *(history.critiques[number - 1].run for number in waiting),
            run.id,
        }
        runs = sorted(history.numbers[run_id] for run_id in ids)
        cells, table = side_by_side([lesson.passage(history.runs[number - 1]) for number in runs])
        for number in waiting:
            teacher, critiqued = lesson.subject(number)
            if claim := lesson.claims(critiqued, tuple(lesson.said_by(teacher, critiqued, last))).get(number):
                passes, row = (
                    table.take(np.searchsorted(cells, claim.cells), 1),
                    runs.index(history.numbers[critiqued.id]),
                )
                if finding := weigh(claim, passes, row, lesson.settings.aspects):
                    yield number, finding, runs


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


def _move(old: float, new: float) -> str:
    return f"stays at {new:.2f}" if new == old else f"goes from {old:.2f} to {new:.2f}"
