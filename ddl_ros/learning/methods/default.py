"""The default method: taste is settled by a fair rule, and votes on the ways add up as in the paper.

Each teacher's opinion is kept apart, and counts by their reputation as it is now.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Run
from ddl_ros.learning.credit.assignment import marks_of
from ddl_ros.learning.credit.generalisation import generalise
from ddl_ros.learning.methods.context import Context
from ddl_ros.learning.methods.verdicts import VerdictLedger, resting_on
from ddl_ros.learning.opinion import Opinion
from ddl_ros.learning.reputation.ledger import PROVEN, SILENCED, weights_of
from ddl_ros.learning.wishes.answers import Learned, answer_to
from ddl_ros.learning.wishes.compromise import Compromise, Wishes
from ddl_ros.learning.wishes.demonstrated import Demonstrated

DECIMALS = 5  # of an adjustment; what is finer is noise of rounding, which replicas need not hear of


@dataclass
class DefaultMethod(VerdictLedger):
    opinions: dict[str, Opinion] = field(default_factory=dict)
    """Of the teachers who have critiqued."""

    def __post_init__(self) -> None:
        self._merger: _Merger | None = None

    def weights(self, context: Context) -> dict[str, float]:
        reputations = {teacher: self.reputation(teacher) for teacher in context.history.teachers}
        return weights_of(reputations, self.opinions.keys() - context.demonstrators)

    def compromise(self, context: Context) -> Compromise | None:
        return self._learned(context).compromise if context.demonstrators else None

    def apply_critique(self, context: Context, number: int, where: str) -> tuple[Array, str]:
        before, (_, run) = self._learned(context), context.subject(number)
        self._hear(context, [number], number)
        after, critique = self._learned(context), context.history.critiques[number - 1]
        changed = (after.adjustments != before.adjustments).any(axis=1)
        answer = answer_to(critique, context.events(run), context.profile(run), before, after, where)
        return np.flatnonzero(np.repeat(changed, context.grid.counts)), answer

    def apply_run(self, context: Context, run: Run) -> Array:
        """A change of reputation bears on all that was ever said."""
        before = dict(self.reputations)
        self.give_verdicts(context, run)
        return np.arange(len(context.pairs) * (self.reputations != before))

    def recompute(self, context: Context, critiques: list[int], run: Run | None) -> None:
        """Redo just what rests on them."""
        history = context.history
        self._hear(context, critiques, len(history.critiques))
        affected = {*critiques, *(resting_on(context, run) if run else ())}
        for number in critiques:  # they may have replaced others
            affected.update(context.overlapping(number))
        self.retry(context, affected)

    def adjustments(self, context: Context, ids: Array) -> Array:
        if not len(ids):
            return np.zeros((0, 3), np.float32)
        return self._learned(context).adjustments.take(context.grid.segments_of(ids), axis=0)

    def _hear(self, context: Context, critiques: Iterable[int], up_to: int) -> None:
        """Take anew all that these critiques' authors said about their runs, up to a given critique."""
        history = context.history
        for number, teacher in sorted(
            {(history.numbers[run.id], name) for name, run in map(context.subject, critiques)}
        ):
            run, opinion = history.runs[number - 1], self.opinions.pop(teacher, Opinion())
            said = [n for n in context.said_by(teacher, run, up_to) if context.teaches(n, number)]
            if len(run):
                marks = marks_of([history.critiques[n - 1] for n in said], context.events(run))
                opinion.replace(number, marks, context.profile(run), context.settings)
            if opinion:
                self.opinions[teacher] = opinion
            if self._merger:
                self._merger.forget(teacher)

    def _learned(self, context: Context) -> Learned:
        if not self._merger or self._merger.shown is not context.demonstrated:
            self._merger = _Merger(context.demonstrated)
        return self._merger.merged(self, context)


class _Merger:
    """Merges opinions on one set of demonstrations, and keeps what need not be worked out again."""

    def __init__(self, shown: Demonstrated) -> None:
        self.shown = shown
        self._wishes: dict[str, Wishes] = {}
        self._votes: dict[str, tuple[Array, Array]] = {}
        self._totals, self._confidences = np.zeros((2, len(shown.grid.starts)))
        self._reputations: dict[str, float] = {}
        self._learned: Learned | None = None

    def forget(self, teacher: str) -> None:
        """Their opinion has changed."""
        self._wishes.pop(teacher, None)
        self._votes.pop(teacher, None)
        self._learned = None

    def merged(self, method: DefaultMethod, context: Context) -> Learned:
        reputations = {name: method.reputation(name) for name in context.history.teachers}
        if self._learned and reputations == self._reputations:
            return self._learned
        for name in (self.shown.speeds.keys() | method.opinions.keys()) - self._wishes.keys():
            opinion = method.opinions.get(name, Opinion())
            self._wishes[name], self._votes[name] = (
                opinion.wishes(name, self.shown, context.settings),
                opinion.votes(),
            )
        heard = {name: reputation * (reputation >= SILENCED) for name, reputation in reputations.items()}
        newcomers = {
            name for name in method.opinions.keys() - context.demonstrators if reputations[name] < PROVEN
        }
        compromise, grid = Compromise(self.shown, self._wishes, heard, newcomers), self.shown.grid
        self._add_up_votes(method.weights(context), context)
        paces = np.nan_to_num(compromise.speeds[grid.rows] - grid.speeds) * grid.drives
        shifts = np.clip(compromise.offsets[grid.rows] * grid.headings, *grid.leeway)
        table = np.column_stack([self._confidences, paces, shifts]).round(DECIMALS).astype(np.float32)
        self._reputations, self._learned = reputations, Learned(compromise, table)
        return self._learned

    def _add_up_votes(self, weights: dict[str, float], context: Context) -> None:
        """The paper's rule 3."""
        totals, grid = np.zeros(len(self._totals)), self.shown.grid
        for name, (segments, votes) in sorted(self._votes.items()):
            totals[segments] += weights[name] * votes
        generalise(totals, grid.rows[totals != self._totals], grid, context.settings, self._confidences)
        self._totals = totals
