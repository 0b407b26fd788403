"""The outcomes of comparable runs, side by side."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Run
from ddl_ros.data.outcomes import ASPECTS, outcomes_of
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.ui.report.trips import steps_of, trip_in_words, trips_of

SAMPLE = 5  # runs that stand for the beginning, and for the present
BLOCKED = ("stuck", "takeover", "timeout")  # the endings that are nobody's failure during a detour


@dataclass(frozen=True)
class RunSeries:
    """The runs of one robot in one environment, on one trip. No others are ever compared with them."""

    robot: str
    environment: str
    trip: str
    """In words; empty if the runs were not sorted by it."""
    runs: list[Run]
    numbers: Array
    reached: Array
    """Whether each reached the goal."""
    values: dict[str, Array]
    """Of every aspect."""

    def __getitem__(self, part: slice) -> RunSeries:
        values = {aspect: column[part] for aspect, column in self.values.items()}
        return replace(
            self, runs=self.runs[part], numbers=self.numbers[part], reached=self.reached[part], values=values
        )

    @property
    def ends(self) -> list[RunSeries]:
        """The first runs and as many of the latest, with none in both; or else the only run."""
        count = min(SAMPLE, len(self.runs) // 2)
        return [self[:count], self[-count:]] if count else [self]

    @property
    def clean(self) -> Array:
        clean: Array = self.reached & (self.values["contacts"] == 0)
        return clean

    def counts_for(self, aspect: str) -> Array:
        """A run that gave up early was not quick, so only those that reached the goal have a duration."""
        return self.reached if aspect == "duration" else np.ones(len(self.runs), bool)

    def mean(self, aspect: str) -> float | None:
        values = self.values[aspect][self.counts_for(aspect)]
        return float(values.mean()) if len(values) else None

    def front(self, aspects: Sequence[str]) -> Array:
        """Whether each run is on the Pareto front of those that reached the goal."""
        front = np.zeros(len(self.runs), bool)
        front[self.reached] = pareto_front({name: self.values[name][self.reached] for name in aspects})
        return front


def series_of(knowledge: Knowledge, among: Sequence[Run]) -> list[RunSeries]:
    """One for each robot and environment, the most recently driven first."""
    numbers, groups = knowledge.history.numbers, dict[tuple[str, str], list[Run]]()
    for run in sorted(among, key=lambda run: numbers[run.id]):
        groups.setdefault((run.robot, run.environment), []).append(run)
    series = []
    for (robot, environment), runs in groups.items():
        outcomes = [outcomes_of(run) for run in runs]
        values = {aspect: np.array([getattr(each, aspect) for each in outcomes]) for aspect in ASPECTS}
        values["duration"] = values["duration"] - [_held_up(knowledge, run) for run in runs]
        reached, order = np.array([each.reached_goal for each in outcomes]), [numbers[run.id] for run in runs]
        series.append(RunSeries(robot, environment, "", runs, np.array(order), reached, values))
    return sorted(series, key=lambda each: -each.numbers[-1])


def series_by_trip(knowledge: Knowledge) -> list[RunSeries]:
    """All the runs that count, the most recently driven first."""
    series = (
        replace(each, trip=trip_in_words(knowledge, trip))
        for trip in trips_of(knowledge, runs_that_count(knowledge))
        for each in series_of(knowledge, trip.runs)
    )
    return sorted(series, key=lambda each: -each.numbers[-1])


def runs_that_count(knowledge: Knowledge) -> list[Run]:
    """Not those that were set aside, or that a fault or a blocked way ended."""
    return [
        run
        for number, run in enumerate(knowledge.history.runs, 1)
        if len(run) and run.ending != "fault" and not knowledge.history.is_aside("run", number)
        if not (run.ending in BLOCKED and run.detours is not None and run.detours[-1])
    ]


def _held_up(knowledge: Knowledge, run: Run) -> float:
    """The seconds by which its detours took longer than those metres would have at its usual speed."""
    if run.detours is None:
        return 0.0
    metres, seconds, detours = (
        steps_of(knowledge.pairs.progress[run.pairs]),
        np.diff(run.times),
        run.detours[1:],
    )
    if not metres[~detours].any():
        return 0.0
    usual = metres[detours].sum() * seconds[~detours].sum() / metres[~detours].sum()
    return max(0.0, float(seconds[detours].sum() - usual))


def pareto_front(values: Mapping[str, Array]) -> Array:
    """Whether each item is unbeaten: no other is as good in every aspect and better in one."""
    merits = np.column_stack([ASPECTS[aspect] * column for aspect, column in values.items()])
    beaten = [((merits >= row).all(axis=1) & (merits > row).any(axis=1)).any() for row in merits]
    return ~np.array(beaten, bool)


def trend(values: Array) -> Array:
    """The mean of each value and its neighbours: five in all, or a tenth of a long series."""
    reach, positions = max(SAMPLE // 2, len(values) // 20), np.arange(len(values))
    first, end = (positions - reach).clip(min=0), (positions + reach + 1).clip(max=len(values))
    sums = np.append(0, np.cumsum(values, dtype=float))
    means: Array = (sums[end] - sums[first]) / (end - first)
    return means
