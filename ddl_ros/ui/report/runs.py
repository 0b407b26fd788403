"""The outcomes of comparable runs, side by side."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Run
from ddl_ros.data.outcomes import ASPECTS, outcomes_of
from ddl_ros.learning.history import History

SAMPLE = 5  # runs that stand for the beginning, and for the present


@dataclass(frozen=True)
class RunSeries:
    """The runs of one robot in one environment, on one route. No others are ever compared with them."""

    robot: str
    environment: str
    route: int
    """Counted from 1; 0 if none of its demonstrations is in use any more."""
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


def series_of(history: History, among: Sequence[Run], route: int = 1) -> list[RunSeries]:
    """The most recently driven first. Runs that were set aside, or that a fault ended, are left out."""
    groups: dict[tuple[str, str], list[int]] = {}
    for run in among:
        number = history.numbers[run.id]
        if len(run) and run.ending != "fault" and not history.is_aside("run", number):
            groups.setdefault((run.robot, run.environment), []).append(number)
    series = []
    for (robot, environment), numbers in groups.items():
        runs = [history.runs[number - 1] for number in numbers]
        outcomes = [outcomes_of(run) for run in runs]
        values = {aspect: np.array([getattr(each, aspect) for each in outcomes]) for aspect in ASPECTS}
        reached = np.array([each.reached_goal for each in outcomes])
        series.append(RunSeries(robot, environment, route, runs, np.array(numbers), reached, values))
    return sorted(series, key=lambda each: -each.numbers[-1])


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
