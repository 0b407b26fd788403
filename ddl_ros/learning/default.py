"""The default method: each teacher's opinion is kept apart, and counts by their reputation as it is now."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.learning.judge import Judge
from ddl_ros.learning.lesson import Lesson
from ddl_ros.learning.opinion import Opinion, merge
from ddl_ros.learning.record import Run
from ddl_ros.learning.reputation import START, weights_of


@dataclass
class Critic:
    """A teacher who has critiqued."""

    opinion: Opinion = field(default_factory=Opinion)
    runs: list[int] = field(default_factory=list)
    """The numbers of the runs in the opinion, in order."""
    undo: tuple[Array, Array] | None = None
    """What the latest of those ballots overwrote."""


@dataclass
class DefaultMethod(Judge):
    critics: dict[str, Critic] = field(default_factory=dict)

    def weights(self, lesson: Lesson) -> dict[str, float]:
        history = lesson.history
        demonstrators = {source.teacher for source in history.demonstrations if not source.aside}
        reputations = {teacher: self.reputations.get(teacher, START) for teacher in history.teachers}
        return weights_of(reputations, self.critics.keys() - demonstrators)

    def hear(self, lesson: Lesson, number: int) -> Array:
        """Take a critique into its author's opinion. Gives the IDs of the pairs that may have changed."""
        teacher, run = lesson.subject(number)
        run_number, everything = lesson.history.numbers[run.id], np.arange(len(lesson.pairs))
        is_new = teacher not in self.critics
        critic = self.critics.setdefault(teacher, Critic())
        critic.opinion.grow(len(everything))
        todo, touched = [run_number], [everything] if is_new else []
        if critic.undo and run_number == critic.runs[-1]:
            critic.opinion.table[critic.undo[0]] = critic.undo[1]
            touched.append(critic.undo[0])
        elif critic.runs and run_number < critic.runs[-1]:  # advice on later runs must stay on top
            critic.opinion.table[:] = 0
            todo, touched = sorted({*critic.runs, run_number}), [everything]
        critic.runs = sorted({*critic.runs, run_number})
        for each in (lesson.history.runs[n - 1] for n in todo):
            ballot = lesson.ballot(teacher, each, number)
            critic.undo = critic.opinion.absorb(ballot, each, lesson.reach(each))
        assert critic.undo
        return np.unique(np.concatenate([*touched, critic.undo[0]]))

    def judge(self, lesson: Lesson, run: Run) -> Array:
        """Give the verdicts that this run allows. A change of weight bears on all that was ever said."""
        weights = self.weights(lesson)
        self.sit(lesson, run)
        return np.arange(len(lesson.pairs) * (self.weights(lesson) != weights))

    def adjustments(self, lesson: Lesson, ids: Array) -> Array:
        opinions = {teacher: critic.opinion for teacher, critic in self.critics.items()}
        for opinion in opinions.values():
            opinion.grow(len(lesson.pairs))
        return merge(opinions, self.weights(lesson), ids)
