"""The default method: each teacher's opinion is kept apart, and counts by their reputation as it is now."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Run
from ddl_ros.learning.credit.opinions import Opinion, merge
from ddl_ros.learning.methods.context import Context
from ddl_ros.learning.methods.verdicts import VerdictLedger, resting_on
from ddl_ros.learning.reputation.ledger import weights_of


@dataclass
class DefaultMethod(VerdictLedger):
    opinions: dict[str, Opinion] = field(default_factory=dict)
    """Of the teachers who have critiqued."""

    def weights(self, context: Context) -> dict[str, float]:
        history = context.history
        demonstrators = {source.teacher for source in history.demonstrations if not source.aside}
        reputations = {teacher: self.reputation(teacher) for teacher in history.teachers}
        return weights_of(reputations, self.opinions.keys() - demonstrators)

    def apply_critique(self, context: Context, number: int) -> Array:
        """Take a critique into its author's opinion. Gives the IDs of the pairs that may have changed."""
        weights = self.weights(context)
        touched = self._recast(context, [number], number)
        return np.flatnonzero(touched | (self.weights(context) != weights))

    def apply_run(self, context: Context, run: Run) -> Array:
        """Give the verdicts that this run allows. A change of weight bears on all that was ever said."""
        weights = self.weights(context)
        self.give_verdicts(context, run)
        return np.arange(len(context.pairs) * (self.weights(context) != weights))

    def recompute(self, context: Context, critiques: list[int], run: Run | None) -> None:
        """These critiques, and this run, were set aside or brought back. Redo just what rests on them."""
        history = context.history
        self._recast(context, critiques, len(history.critiques))
        affected = {*critiques, *(resting_on(context, run) if run else ())}
        for teacher, critiqued in set(map(context.subject, critiques)):  # they may have replaced others
            affected.update(context.said_by(teacher, critiqued, len(history.critiques)))
        self.retry(context, affected)

    def adjustments(self, context: Context, ids: Array) -> Array:
        for opinion in self.opinions.values():
            opinion.grow(len(context.pairs))
        return merge(self.opinions, self.weights(context), ids)

    def _recast(self, context: Context, critiques: Iterable[int], up_to: int) -> Array:
        """Cast anew the credits that these critiques belong to. Gives whether each pair was touched.

        Their authors' later credits are cast again too, since later advice must stay on top.
        """
        history, touched = context.history, np.zeros(len(context.pairs), bool)
        credits = {(history.numbers[run.id], teacher) for teacher, run in map(context.subject, critiques)}
        for number, teacher in sorted(credits):
            opinion = self.opinions.setdefault(teacher, Opinion())
            opinion.grow(len(touched))
            credits.update((later, teacher) for later in opinion.take_back(number, touched))
        for number, teacher in sorted(credits):
            run = history.runs[number - 1]
            if any(context.teaches(each, number) for each in context.said_by(teacher, run, up_to)):
                credit = context.credit(teacher, run, up_to)
                touched[self.opinions[teacher].absorb(credit, number, run, context.kernel(run))] = True
        self.opinions = {teacher: opinion for teacher, opinion in self.opinions.items() if opinion.runs}
        return touched
