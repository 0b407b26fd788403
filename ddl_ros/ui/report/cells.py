"""A stretch cut into equal cells by progress, and what was demonstrated, driven and said in each."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Critique, Run
from ddl_ros.data.floor_plan import FloorPlan
from ddl_ros.data.outcomes import FAILURES
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.learning.credit.assignment import is_whole, stretch_of
from ddl_ros.policy.pairs import CONFIDENCE
from ddl_ros.policy.route_alignment import ROUTE_GAP
from ddl_ros.ui.report.trips import is_placed

CELL = 0.5  # m
MOST_CELLS = 200
SKIPPED = 4  # cells that a fast robot may pass between two scans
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


class Cells:
    def __init__(self, knowledge: Knowledge, passes: Mapping[int, Array]) -> None:
        """`passes` has the pairs on this stretch of each demonstration in use, by its position."""
        self._knowledge, self._progress = knowledge, knowledge.pairs.progress
        self._passes = [(knowledge.history.demonstrations[at].teacher, ids) for at, ids in passes.items()]
        self.teachers = list(dict.fromkeys(teacher for teacher, _ in self._passes))
        self.start = min(float(self._progress[ids].min()) for ids in passes.values())
        self.length = max(float(self._progress[ids].max()) for ids in passes.values()) - self.start
        self.count = int(np.clip(round(self.length / CELL), 1, MOST_CELLS))
        self.width = max(self.length, CELL) / self.count
        self.middles = self.start + self.width * (np.arange(self.count) + 0.5)

    def cells_of(self, pairs: Array | slice) -> Array:
        """The cell of each pair; NOT_DRIVEN for those of another stretch."""
        along = self._progress[pairs] - self.start
        here = np.abs(along - self.length / 2) < (self.length + ROUTE_GAP) / 2
        return np.where(here, (along // self.width).clip(0, self.count - 1), NOT_DRIVEN).astype(int)

    def cells_in(self, run: Run) -> Array:
        return np.where(is_placed(run), self.cells_of(run.pairs), NOT_DRIVEN)

    def drivers(self, runs: Sequence[Run]) -> Array:
        """For each run and cell, who mostly drove: a number as in `History.teachers_of`, or NOT_DRIVEN."""
        drivers = np.full((len(runs), self.count), NOT_DRIVEN)
        for row, run in zip(drivers, runs, strict=True):
            cells, teachers = self.cells_in(run), self._knowledge.history.teachers_of(run.pairs)
            ticks = np.zeros((self.count + 1, teachers.max() + 1), int)
            np.add.at(ticks, (cells, teachers), 1)
            if len(driven := np.flatnonzero(ticks[:-1].any(axis=1))):
                between = np.flatnonzero(self._passed(cells))
                row[between] = ticks[driven[np.searchsorted(driven, between)]].argmax(axis=1)
        return drivers

    def demonstrated(self) -> Array:
        """Whether each demonstration passes each cell."""
        return np.array([self._passed(self.cells_of(ids)) for _, ids in self._passes])

    def tracks(self, plan: FloorPlan) -> tuple[Array, dict[str, Array]]:
        """The stretch, and each teacher's longest demonstration of it, at each cell's edges and middle.

        A teacher's is NaN where it does not pass. They have none if it lies in another part of the plan.
        """
        marks = self.start + self.width * np.arange(2 * self.count + 1) / 2
        line, tracks = np.full(len(marks), np.nan, complex), dict[str, Array]()
        passes = sorted(self._passes, key=lambda each: -round(np.ptp(self._progress[each[1]]) / self.width))
        parts = plan.parts_of(np.array([ids[len(ids) // 2] for _, ids in passes]))
        for teacher, ids in (each for each, part in zip(passes, parts, strict=True) if part == parts[0]):
            along, passed = self._progress[ids], self._passed(self.cells_of(ids)).repeat(2)
            first_time = np.unique(along // (self.width / 2), return_index=True)[1]
            rows = np.concatenate([[along.argmin()], first_time, [along.argmax()]])
            track = np.interp(marks, along[rows], plan.positions_of(ids[rows]))
            track[~(np.append(passed, False) | np.roll(np.append(passed, False), 1))] = np.nan
            tracks.setdefault(teacher, track)
            line = np.where(np.isnan(line), track, line)
        return np.interp(marks, marks[~np.isnan(line)], line[~np.isnan(line)]), tracks

    def speeds(self) -> dict[str, Array]:
        """Each teacher's mean speed in each cell, in m/s; NaN where they did not drive."""
        speeds = {}
        for teacher in self.teachers:
            ids = np.concatenate([ids for name, ids in self._passes if name == teacher])
            speeds[teacher] = self._means(ids, self._knowledge.pairs.speeds[ids])
        return speeds

    def best_confidence(self) -> Array:
        """In each cell, the mean confidence of the most trusted demonstration."""
        confidence = self._knowledge.adjustments[:, CONFIDENCE]
        best: Array = np.fmax.reduce([self._means(ids, confidence[ids]) for _, ids in self._passes])
        return best

    def mishaps(self, runs: Sequence[Run]) -> dict[str, Array]:
        """In how many runs each cell saw a failure, a contact, and an intervention, outside detours."""
        seen = np.zeros((3, len(runs), self.count + 1), bool)
        for row, run in enumerate(runs):
            cells = np.where(
                run.detours if run.detours is not None else False, NOT_DRIVEN, self.cells_in(run)
            )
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
        history, cells = self._knowledge.history, self.cells_in(run)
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

    def _passed(self, cells: Array) -> Array:
        """Whether a drive through these cells, in this order, passed each."""
        passed = np.zeros(self.count + 1, bool)
        passed[cells] = True
        lows, highs = np.minimum(cells[:-1], cells[1:]), np.maximum(cells[:-1], cells[1:])
        for skipped in range(1, SKIPPED + 1):
            passed[
                lows[(lows != NOT_DRIVEN) & (lows + skipped < highs) & (highs - lows <= SKIPPED + 1)]
                + skipped
            ] = True
        return passed[:-1]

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
