"""The pairs that a run's critiques bear on: those used, and others at the same places.

Were only the used pair blamed, its twin from the next scan or the next demonstration would take over.
"""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Run
from ddl_ros.data.settings import Settings
from ddl_ros.policy.pairs import Pairs, scenery

PLACE = 0.3  # m of progress within which two pairs are of the same place
LIKE_SPEED = 0.35  # log ratio of speeds at which two pairs stop driving alike


@dataclass(frozen=True)
class Kernel:
    ids: Array
    ticks: Array
    """The tick whose critique each pair shares."""
    nearness: Array
    """From 0 to 1: how much the pair's surroundings are like those of the pair used."""
    faster: Array
    """The log ratio of its speed to that of the pair used."""

    @functools.cached_property
    def likeness(self) -> Array:
        """From 0 to 1: near, and at a like speed too."""
        return self.nearness * _within(self.faster, LIKE_SPEED)


def kernel_of(run: Run, pairs: Pairs, settings: Settings) -> Kernel:
    if not (settings.credit.spread and settings.perception.progress_weight):
        ids, ticks = np.unique(run.pairs, return_index=True)
        return Kernel(ids, ticks, np.ones(len(ids)), np.zeros(len(ids)))
    order = np.argsort(pairs.progress[run.pairs], kind="stable")
    places = pairs.progress[run.pairs[order]]
    ids = np.flatnonzero((pairs.progress > places[0] - PLACE) & (pairs.progress < places[-1] + PLACE))
    progress = pairs.progress[ids]
    ticks = order[np.searchsorted((places[1:] + places[:-1]) / 2, progress)]
    used = np.searchsorted(ids, run.pairs)
    ticks[used] = np.arange(len(run))  # a pair that drove answers for its own last tick

    differences = scenery(pairs.ranges[ids], settings) - scenery(pairs.ranges[run.pairs], settings)[ticks]
    nearness = _within(np.linalg.norm(differences, axis=1), settings.credit.spread)
    nearness = _smoothed(nearness * (np.abs(progress - pairs.progress[run.pairs[ticks]]) < PLACE), progress)
    faster = np.log((pairs.speeds[ids] + 0.02) / (pairs.speeds[run.pairs] + 0.02)[ticks])
    nearness[used] = 1
    near = nearness > 0.05
    return Kernel(ids[near], ticks[near], nearness[near], _smoothed(faster, progress)[near])


def _within(values: Array, limit: float) -> Array:
    """Nearly 1 inside the limit and nearly 0 well outside it."""
    return np.exp(-np.square(np.square(values / limit)))


def _smoothed(values: Array, progress: Array) -> Array:
    """Averaged along each demonstration, so that its pace does not flutter from one pair to the next."""
    steps = np.diff(progress, prepend=progress[:1])
    along = np.cumsum(np.where(steps < 0, 2 * PLACE, steps), dtype=float)
    first, end = np.searchsorted(along, along - PLACE), np.searchsorted(along, along + PLACE, side="right")
    sums = np.concatenate([[0], np.cumsum(values, dtype=float)])
    return (sums[end] - sums[first]) / (end - first)
