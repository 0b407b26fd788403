"""The default method: each teacher's opinion is kept apart, and counts by their reputation as it is now."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Run
from ddl_ros.learning.credit.opinions import Opinion, merge
from ddl_ros.learning.methods.context import Lesson
from ddl_ros.learning.methods.verdicts import Judge, resting_on
from ddl_ros.learning.reputation.ledger import weights_of


@dataclass
class DefaultMethod(Judge):
    opinions: dict[str, Opinion] = field(default_factory=dict)
    """Of the teachers who have critiqued."""

    def weights(self, lesson: Lesson) -> dict[str, float]:
        history = lesson.history
        demonstrators = {source.teacher for source in history.demonstrations if not source.aside}
        reputations = {teacher: self.reputation(teacher) for teacher in history.teachers}
        return weights_of(reputations, self.opinions.keys() - demonstrators)

    def hear(self, lesson: Lesson, number: int) -> Array:
        """Take a critique into its author's opinion. Gives the IDs of the pairs that may have changed."""
        weights = self.weights(lesson)
        touched = self._recast(lesson, [number], number)
        return np.flatnonzero(touched | (self.weights(lesson) != weights))

    def judge(self, lesson: Lesson, run: Run) -> Array:
        """Give the verdicts that this run allows. A change of weight bears on all that was ever said."""
        weights = self.weights(lesson)
        self.sit(lesson, run)
        return np.arange(len(lesson.pairs) * (self.weights(lesson) != weights))

    def reconsider(self, lesson: Lesson, critiques: list[int], run: Run | None) -> None:
        """These critiques, and this run, were set aside or brought back. Redo just what rests on them."""
        history = lesson.history
        self._recast(lesson, critiques, len(history.critiques))
        affected = {*critiques, *(resting_on(lesson, run) if run else ())}
        for teacher, critiqued in set(map(lesson.subject, critiques)):  # they may have replaced others
            affected.update(lesson.said_by(teacher, critiqued, len(history.critiques)))
        self.retry(lesson, affected)

    def adjustments(self, lesson: Lesson, ids: Array) -> Array:
        for opinion in self.opinions.values():
            opinion.grow(len(lesson.pairs))
        return merge(self.opinions, self.weights(lesson), ids)

    def _recast(self, lesson: Lesson, critiques: Iterable[int], up_to: int) -> Array:
        """Cast anew the ballots that these critiques belong to. Gives whether each pair was touched.

        Their authors' later ballots are cast again too, since later advice must stay on top.
        """
        history, touched = lesson.history, np.zeros(len(lesson.pairs), bool)
        ballots = {(history.numbers[run.id], teacher) for teacher, run in map(lesson.subject, critiques)}
        for number, teacher in sorted(ballots):
            opinion = self.opinions.setdefault(teacher, Opinion())
            opinion.grow(len(touched))
            ballots.update((later, teacher) for later in opinion.take_back(number, touched))
        for number, teacher in sorted(ballots):
            run = history.runs[number - 1]
            if any(lesson.teaches(each, number) for each in lesson.said_by(teacher, run, up_to)):
                ballot = lesson.ballot(teacher, run, up_to)
                touched[self.opinions[teacher].absorb(ballot, number, run, lesson.reach(run))] = True
        self.opinions = {teacher: opinion for teacher, opinion in self.opinions.items() if opinion.runs}
        return touched
