"""After each run, the critiques that still wait for a verdict are tried against the evidence so far."""

from __future__ import annotations

import bisect
import functools
import itertools
from collections.abc import Container, Iterator
from dataclasses import dataclass, field

import numpy as np

from ddl_ros.data.entries import Critique, Run
from ddl_ros.learning.methods.context import Context
from ddl_ros.learning.reputation.claims import Claim
from ddl_ros.learning.reputation.comparison import Comparison, weigh
from ddl_ros.learning.reputation.ledger import Ledger, Verdict
from ddl_ros.learning.reputation.run_profile import side_by_side

PATIENCE = 8  # runs for which a critique waits
SLIPS = 2  # calls for the same harm, within that many runs, that are forgiven
MEMORY = 30  # earlier runs that serve as evidence
UNITS = {"length": " m", "clearance": " m", "jerk": " m/s^3"}
NAMES = {"length": "the way", "interventions": "brakings"}
STAKE = (-2, 1)
"""The most verdicts that one teacher can lose and win on one run, however much they say about it."""


@dataclass
class VerdictLedger(Ledger):
    tallies: dict[str, int] = field(default_factory=dict)
    """The sum of the results for each teacher's critiques of each run."""

    def give_verdicts(self, context: Context, run: Run) -> None:
        now = context.history.numbers[run.id]
        recent = itertools.takewhile(lambda verdict: verdict.run > now - PATIENCE, reversed(self.verdicts))
        undecided = set(_waiting(context, now)) - {verdict.critique for verdict in recent}
        for verdict in _verdicts(context, run, undecided):
            self._count(context, verdict)

    def retry(self, context: Context, critiques: set[int]) -> None:
        """Judge these critiques again. The other verdicts stand, but what each is worth is counted anew."""
        history, undecided = context.history, critiques | _echoes(context, critiques)
        verdicts = [verdict for verdict in self.verdicts if verdict.critique not in undecided]
        firsts = {bisect.bisect_left(history.critiques_at, number) for number in undecided}
        runs = sorted({index for first in firsts for index in range(first, first + PATIENCE)})
        for run in filter(context.is_evidence, (history.runs[at] for at in runs if at < len(history.runs))):
            for verdict in _verdicts(context, run, undecided):
                undecided.remove(verdict.critique)
                verdicts.append(verdict)
        self.reputations, self.verdicts, self.tallies = {}, [], {}
        for verdict in sorted(verdicts, key=lambda verdict: (verdict.run, verdict.critique)):
            self._count(context, verdict)

    def _count(self, context: Context, verdict: Verdict) -> None:
        key = f"{context.history.critiques[verdict.critique - 1].run} {verdict.teacher}"
        tally = self.tallies.get(key, 0)
        self.tallies[key] = tally + verdict.result
        old, new = (max(STAKE[0], min(each, STAKE[1])) for each in (tally, self.tallies[key]))
        self.enter(verdict, new - old, context.settings.reputation.step, context.settings.reputation.ceiling)


def resting_on(context: Context, run: Run) -> range:
    """The numbers of the critiques for which a run can have been evidence."""
    history, number = context.history, context.history.numbers[run.id]
    later = context.comparable(run, history.runs[number:])
    last = [run, *itertools.islice(later, MEMORY)][-1]
    return range(_waiting(context, number).start, _waiting(context, history.numbers[last.id]).stop)


def _waiting(context: Context, run: int) -> range:
    """The numbers of the critiques that may get their verdict after this run."""
    counts = context.history.critiques_at
    return range(1 + (counts[run - 1 - PATIENCE] if run > PATIENCE else 0), 1 + counts[run - 1])


def _verdicts(context: Context, run: Run, undecided: Container[int]) -> Iterator[Verdict]:
    history, now = context.history, context.history.numbers[run.id]
    waiting = _waiting(context, now)
    numbers = [number for number in waiting if number in undecided and context.teaches(number, now - 1)]
    if not numbers or not context.settings.perception.progress_weight:
        return
    earlier = itertools.islice(context.comparable(run, reversed(history.runs[: now - 1])), MEMORY)
    evidence = {now, *(history.numbers[each.id] for each in earlier)}
    laid_out = functools.cache(
        lambda runs: side_by_side([context.profile(history.runs[n - 1]) for n in runs])
    )
    for number in numbers:
        teacher, critiqued = context.subject(number)
        claim = context.claims(critiqued, context.said_by(teacher, critiqued, waiting[-1])).get(number)
        if not claim or not any(context.comparable(run, [critiqued])):
            continue
        then = history.numbers[critiqued.id]
        said = f"Critique {number} ({_gist(history.critiques[number - 1])} on run {then})"
        if (
            claim.hazard
            and len(repeats := _repeats(context, claim, teacher, critiqued, waiting[-1])) >= SLIPS
        ):
            yield Verdict(
                now, number, teacher, repeats, (then,), -1, f"{said} {claim.hazard}, as on {_runs(repeats)}"
            )
            continue
        runs = tuple(sorted({*evidence, then}))
        cells, table = laid_out(runs)
        passes = table.take(np.searchsorted(cells, claim.cells), 1)
        if comparison := weigh(claim, passes, runs.index(then), context.settings.aspects):
            before, after = (tuple(itertools.compress(runs, group)) for group in comparison[1:3])
            grounds = f"{said} {_reasons(comparison, before, after)}"
            yield Verdict(now, number, teacher, before, after, comparison.result, grounds)


def _repeats(context: Context, claim: Claim, teacher: str, run: Run, up_to: int) -> tuple[int, ...]:
    """The numbers of the recent runs before this one of which the teacher called for the same harm."""
    history, then = context.history, context.history.numbers[run.id]
    return tuple(
        history.numbers[earlier.id]
        for earlier in context.comparable(run, history.runs[max(then - 1 - PATIENCE, 0) : then - 1])
        if (said := context.said_by(teacher, earlier, up_to))
        and any(map(claim.repeats, context.claims(earlier, said).values()))
    )


def _echoes(context: Context, critiques: set[int]) -> set[int]:
    """The later critiques that call for harm, and so may have been judged as repeating one of these."""
    history = context.history
    later: set[tuple[str, Run]] = set()
    echoes: set[int] = set()
    for critique in (history.critiques[number - 1] for number in critiques):
        if history.run(critique.run):
            runs = history.runs[history.numbers[critique.run] :][:PATIENCE]
            later.update((critique.teacher, run) for run in runs if context.is_evidence(run))
    for teacher, run in later:
        said = context.said_by(teacher, run, len(history.critiques))
        if any(history.critiques[number - 1].advice not in ("slower", "room") for number in said):
            echoes.update(number for number, claim in context.claims(run, said).items() if claim.hazard)
    return echoes


def _gist(critique: Critique) -> str:
    return f"'{critique.advice}'" if critique.advice else f"score {critique.score:+g}"


def _reasons(comparison: Comparison, before: tuple[int, ...], after: tuple[int, ...]) -> str:
    outcome = {1: "proved right", 0: "made a trade-off", -1: "proved wrong"}[comparison.result]
    figures = " and ".join(
        f"{NAMES.get(aspect, aspect)} came to {new:.2f} against {old:.2f}{UNITS.get(aspect, ' a run')}"
        for aspect, (old, new) in comparison.figures.items()
    )
    return (
        f"{outcome}: once the driving there had changed ({_runs(after)}, against {_runs(before)}), "
        f"{figures}, and nothing else differed"
    )


def _runs(numbers: tuple[int, ...]) -> str:
    """Such as "runs 2, 5-9"."""
    groups = np.split(np.array(numbers), np.flatnonzero(np.diff(numbers) > 1) + 1)
    spans = [f"{group[0]}-{group[-1]}" if len(group) > 1 else str(group[0]) for group in groups]
    return f"run{'s' * (len(numbers) > 1)} {', '.join(spans)}"
