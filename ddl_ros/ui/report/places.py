"""A route cut into equal cells by progress, and what was demonstrated, driven and said in each."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Critique, Run
from ddl_ros.data.outcomes import FAILURES
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.learning.credit.assignment import is_whole, stretch_of
from ddl_ros.policy.pairs import CONFIDENCE, Source
from ddl_ros.policy.route_alignment import ROUTE_GAP

CELL = 0.5  # m
MOST_CELLS = 200
NOT_DRIVEN = -1
OPPOSITES = (("good", "bad"), ("faster", "slower"), ("left", "right"))


@dataclass(frozen=True)
class Clash:
    """Teachers who said opposite things about the same cells of the same run."""

    run: int
    words: tuple[str, str]
    sides: tuple[dict[str, Array], dict[str, Array]]
    """For each word: who said it, and of which cells."""
    cells: Array


class Places:
    def __init__(self, knowledge: Knowledge, sources: Sequence[Source]) -> None:
        """`sources` are the route's demonstrations that are in use."""
        self._knowledge, self._progress, self.sources = knowledge, knowledge.pairs.progress, sources
        self.start = min(float(self._progress[source.first]) for source in sources)
        self.length = max(float(self._progress[source.rows.stop - 1]) for source in sources) - self.start
        self.count = int(np.clip(round(self.length / CELL), 1, MOST_CELLS))
        self.width = max(self.length, CELL) / self.count
        self.middles = self.start + self.width * (np.arange(self.count) + 0.5)

    def cells_of(self, pairs: Array | slice) -> Array:
        """The cell of each pair; NOT_DRIVEN for those of another route."""
        along = self._progress[pairs] - self.start
        here = np.abs(along - self.length / 2) < (self.length + ROUTE_GAP) / 2
        return np.where(here, (along // self.width).clip(0, self.count - 1), NOT_DRIVEN).astype(int)

    def drivers(self, runs: Sequence[Run]) -> Array:
        """For each run and cell, who mostly drove: a number as in `History.teachers_of`, or NOT_DRIVEN."""
        drivers = np.full((len(runs), self.count), NOT_DRIVEN)
        for row, run in zip(drivers, runs, strict=True):
            cells, teachers = self.cells_of(run.pairs), self._knowledge.history.teachers_of(run.pairs)
            ticks = np.zeros((self.count + 1, teachers.max() + 1), int)
            np.add.at(ticks, (cells, teachers), 1)
            if len(driven := np.flatnonzero(ticks[:-1].any(axis=1))):
                between = np.arange(driven[0], driven[-1] + 1)  # a fast robot skips cells
                row[between] = ticks[driven[np.searchsorted(driven, between)]].argmax(axis=1)
        return drivers

    def demonstrated(self) -> Array:
        """Whether each demonstration passes each cell."""
        ends = np.array([self.cells_of(source.rows)[[0, -1]] for source in self.sources])
        passes: Array = (ends[:, :1] <= np.arange(self.count)) & (np.arange(self.count) <= ends[:, 1:])
        return passes

    def speeds(self) -> dict[str, Array]:
        """Each teacher's mean speed in each cell, in m/s; NaN where they did not drive."""
        speeds = {}
        for teacher in dict.fromkeys(source.teacher for source in self.sources):
            ids = np.r_[tuple(source.rows for source in self.sources if source.teacher == teacher)]
            moving = ids[self._knowledge.pairs.speeds[ids] > 0]
            speeds[teacher] = self._means(moving, self._knowledge.pairs.speeds[moving])
        return speeds

    def best_confidence(self) -> Array:
        """In each cell, the mean confidence of the most trusted demonstration."""
        confidence = self._knowledge.adjustments[:, CONFIDENCE]
        best: Array = np.fmax.reduce([self._means(s.rows, confidence[s.rows]) for s in self.sources])
        return best

    def mishaps(self, runs: Sequence[Run]) -> dict[str, Array]:
        """In how many of the runs each cell saw a failure, a contact, and an intervention."""
        seen = np.zeros((3, len(runs), self.count + 1), bool)
        for row, run in enumerate(runs):
            cells = self.cells_of(run.pairs)
            seen[0, row, cells[-1]] = run.ending in FAILURES
            seen[1, row, cells[run.contacts]] = seen[2, row, cells[run.interventions]] = True
        return dict(zip(("failures", "contacts", "interventions"), seen[..., :-1].sum(axis=1), strict=True))

    def clashes(self, runs: Sequence[Run], teachers: Collection[str]) -> list[Clash]:
        """Among the standing critiques of these teachers."""
        history, clashes = self._knowledge.history, []
        for run in runs:
            said = self._said(run, teachers)
            for words in OPPOSITES:
                sides = said.get(words[0], {}), said.get(words[1], {})
                if all(sides):
                    cells = np.any([*sides[0].values()], axis=0) & np.any([*sides[1].values()], axis=0)
                    clashes += [Clash(history.numbers[run.id], words, sides, cells)] * bool(cells.any())
        return clashes

    def _said(self, run: Run, teachers: Collection[str]) -> dict[str, dict[str, Array]]:
        """For each word, the cells of which each teacher said it. A teacher has one vote on a cell."""
        history, cells = self._knowledge.history, self.cells_of(run.pairs)
        critiques = [
            history.critiques[n - 1] for n in history.critiques_of.get(run.id, ()) if history.counts(n)
        ]
        votes: dict[str, Array] = {}
        for critique in sorted(critiques, key=lambda critique: not is_whole(critique)):
            if critique.teacher in teachers:
                vote = votes.setdefault(critique.teacher, np.full(self.count + 1, "", object))
                vote[cells[stretch_of(critique, run, self._knowledge.settings)]] = _gist(critique)
        said: dict[str, dict[str, Array]] = {}
        for teacher, vote in votes.items():
            for gist in set(vote[:-1]):
                for word in gist.split():
                    where = said.setdefault(word, {}).setdefault(teacher, np.zeros(self.count, bool))
                    where |= vote[:-1] == gist
        return said

    def _means(self, pairs: Array | slice, values: Array) -> Array:
        cells = self.cells_of(pairs)
        counts = np.bincount(cells, minlength=self.count)
        return np.where(counts, np.bincount(cells, values, self.count) / counts.clip(min=1), np.nan)


def shares_of(drivers: Array, teachers: int) -> Array:
    """For each teacher and cell, the share of these runs in which they drove it."""
    shares: Array = (drivers == np.arange(teachers)[:, None, None]).mean(axis=1)
    return shares


def _gist(critique: Critique) -> str:
    verdict = "good" if critique.score > 0 else "bad" if critique.score < 0 else ""
    return f"{verdict} {critique.advice}"
