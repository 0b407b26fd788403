"""The method as published: critiques add to the confidence of the pairs used; the next run judges them."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Run
from ddl_ros.data.outcomes import compare, outcomes_of
from ddl_ros.data.settings import PaperSettings
from ddl_ros.learning.credit.assignment import holders_of
from ddl_ros.learning.credit.events import on_path
from ddl_ros.learning.methods.context import Context
from ddl_ros.learning.reputation.ledger import Ledger, Verdict
from ddl_ros.policy.pairs import CONFIDENCE
from ddl_ros.words import counted

RESULTS = {1: "an improvement", 0: "neither an improvement nor a decline", -1: "a decline"}


def feedback(score: Array, distance: Array, settings: PaperSettings) -> Array:
    """The paper's f: it falls with the distance between pair and perception, and is bounded at zero."""
    return settings.gain * score / (1 + distance / settings.falloff)


def gains_of(run: Run, scores: Array, reputation: float, settings: PaperSettings) -> tuple[Array, Array]:
    """The paper's rule 3: each pair that was used gains `reputation * f`, once. Gives IDs and gains."""
    ticks = np.flatnonzero(scores)
    ids, which, uses = np.unique(run.pairs[ticks], return_inverse=True, return_counts=True)
    f = feedback(scores[ticks], run.distances[ticks], settings)
    return ids, reputation * np.bincount(which, f) / uses


def _scores(context: Context, teacher: str, run: Run, up_to: int) -> Array:
    """The score that a teacher's critiques, up to a given number, give each tick of a run."""
    critiques = [context.history.critiques[number - 1] for number in context.said_by(teacher, run, up_to)]
    scores = np.array([*(critique.score for critique in critiques), 0.0])
    return scores[holders_of(critiques, run, context.settings)] * on_path(run)


def _in_words(changes: Array) -> str:
    counts = {"less": int((changes < 0).sum()), "more": int((changes > 0).sum())}
    words = [f"{counted(count, 'pair')} {way} trusted" for way, count in counts.items() if count]
    return ", ".join(words) or "no pair changed"


@dataclass
class PaperMethod(Ledger):
    confidence: Array = field(default_factory=lambda: np.zeros(0))
    cast_with: dict[str, float] = field(default_factory=dict)
    """The reputation with which each teacher critiqued each run, so that they can change their mind."""

    def weights(self, context: Context) -> dict[str, float]:
        return {teacher: self.reputation(teacher) for teacher in context.history.teachers}

    def compromise(self, context: Context) -> None:
        """The paper knows only confidences."""

    def apply_critique(self, context: Context, number: int, where: str) -> tuple[Array, str]:
        """Rule 3."""
        teacher, run = context.subject(number)
        self._grow(len(context.pairs))
        key, settings = f"{run.id} {teacher}", context.settings.paper
        earlier = _scores(context, teacher, run, number - 1)
        replaced, losses = gains_of(run, earlier, self.cast_with.get(key, 0.0), settings)
        self.cast_with[key] = self.reputation(teacher)
        scores = _scores(context, teacher, run, number)
        ids, gains = gains_of(run, scores, self.cast_with[key], settings)
        touched = np.union1d(replaced, ids)
        before = self.confidence[touched]
        self.confidence[replaced] -= losses
        self.confidence[ids] += gains
        return touched, _in_words((self.confidence[touched] - before).round(9))

    def apply_run(self, context: Context, run: Run) -> Array:
        """Rules 4 and 5: all who critiqued the run before this one share one verdict."""
        history, settings = context.history, context.settings
        now = history.numbers[run.id]
        for previous in itertools.islice(context.comparable(run, reversed(history.runs[: now - 1])), 1):
            if not (on_path(previous).all() and on_path(run).all()):
                continue  # what a detour cost is nobody's fault
            then, before, after = history.numbers[previous.id], outcomes_of(previous), outcomes_of(run)
            result = compare(before, after, settings.aspects)
            numbers = context.standing(previous, history.critiques_at[now - 1])
            for teacher, number in {history.critiques[n - 1].teacher: n for n in numbers}.items():
                grounds = (
                    f"After critique {number}, run {now} ({after}) against run {then} ({before}) was "
                    f"{RESULTS[result]} in {', '.join(settings.aspects)}"
                )
                verdict = Verdict(now, number, teacher, (then,), (now,), result, grounds)
                self.enter(verdict, result, settings.paper.step, settings.reputation.ceiling)
        return np.zeros(0, int)

    def recompute(self, context: Context, critiques: list[int], run: Run | None) -> None:
        """Each step here rests on all before it, so go through everything again as it took effect."""
        history = context.history
        self.reputations, self.verdicts, self.confidence, self.cast_with = {}, [], np.zeros(0), {}
        spans = itertools.pairwise([*history.critiques_at, len(history.critiques)])
        for count, (each, (start, end)) in enumerate(zip(history.runs, spans, strict=True), 1):
            if context.is_evidence(each):
                self.apply_run(context, each)
            for number in [*context.standing(each, start), *range(start + 1, end + 1)]:
                if context.teaches(number, count):
                    self.apply_critique(context, number, "")

    def adjustments(self, context: Context, ids: Array) -> Array:
        self._grow(len(context.pairs))
        adjustments = np.zeros((len(ids), 3), np.float32)
        adjustments[:, CONFIDENCE] = self.confidence[ids]
        return adjustments

    def _grow(self, count: int) -> None:
        if count > len(self.confidence):
            self.confidence = np.pad(self.confidence, (0, count - len(self.confidence)))
