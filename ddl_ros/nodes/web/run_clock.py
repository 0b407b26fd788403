"""Tells what the robot was doing at a past time, so that a tap that arrives late counts for its moment."""

from __future__ import annotations

import bisect
from typing import NamedTuple

SPACING = 0.2  # s between the readings that are kept
MOST_RUNS, MOST_READINGS = 20, 20_000


class ClockReading(NamedTuple):
    time: float
    """By the server's clock."""
    elapsed: float
    """By the run's, which in a simulation can go at any pace."""


class RunClock:
    def __init__(self) -> None:
        self._readings: dict[str, list[ClockReading]] = {}

    def note(self, run: str, reading: ClockReading) -> None:
        readings = self._readings.setdefault(run, [])
        while readings and readings[-1].time >= reading.time:  # the server's clock was set back
            readings.pop()
        if len(readings) > 1 and readings[-1].time - readings[-2].time < SPACING:
            readings.pop()
        readings.append(reading)
        if len(readings) > MOST_READINGS:
            del readings[1 : MOST_READINGS // 2 : 2]
        if len(self._readings) > MOST_RUNS:
            del self._readings[next(iter(self._readings))]

    def latest(self, run: str) -> ClockReading | None:
        return self._readings[run][-1] if run in self._readings else None

    def at(self, time: float, run: str = "", seen: ClockReading | None = None) -> tuple[str, float] | None:
        """The latest run to have begun by then, and the seconds since it did, though it may have been over.

        `seen` is a page's own reading of `run`, which can reach back before this process began.
        """
        known = dict(self._readings)
        if seen and (run not in known or seen.time < known[run][0].time):
            known[run] = [seen, *known.get(run, ())]
        starts = [(readings[0].time - readings[0].elapsed, id) for id, readings in known.items()]
        begun = [(start, id) for start, id in starts if start <= time]
        if not begun:
            return None
        _, id = max(begun)
        return id, _elapsed_at(known[id], time)


def _elapsed_at(readings: list[ClockReading], time: float) -> float:
    """Beyond the readings, the two clocks are taken to go alike."""
    place = bisect.bisect(readings, (time,))
    before, after = readings[max(place - 1, 0)], readings[min(place, len(readings) - 1)]
    pace = (after.elapsed - before.elapsed) / (after.time - before.time) if after is not before else 1.0
    return before.elapsed + pace * (time - before.time)
