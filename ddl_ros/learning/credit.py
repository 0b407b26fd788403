"""From ballots to the adjustments of pairs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.learning.motion import rates
from ddl_ros.learning.pairs import CONFIDENCE, PACE, SHIFT, Pairs, scenery
from ddl_ros.learning.record import Run
from ddl_ros.learning.settings import PaperSettings, Settings

PLACE = 0.3  # m of progress within which two pairs are of the same place
LIKE_SPEED = 0.35  # log ratio of speeds at which two pairs stop driving alike
VOTES = (-3.0, 1.0)  # the most that one teacher can say about a pair, however often they say it


def feedback(score: Array, distance: Array, settings: PaperSettings) -> Array:
    """The paper's f: it falls with the distance between pair and perception, and is bounded at zero."""
    result: Array = settings.gain * score / (1 + distance / settings.falloff)
    return result


def paper_credit(run: Run, scores: Array, reputation: float, settings: PaperSettings) -> tuple[Array, Array]:
    """The paper's rule 3: each pair that was used gains `reputation * f`, once. Gives IDs and gains."""
    ticks = np.flatnonzero(scores)
    ids, which, uses = np.unique(run.pairs[ticks], return_inverse=True, return_counts=True)
    return ids, reputation * np.bincount(
        which, feedback(scores[ticks], run.distances[ticks], settings)
    ) / uses


@dataclass(frozen=True)
class Reach:
    """The pairs that a run's critiques bear on: those used, and their like at the same places.

    Were only the used pair blamed, its twin from the next scan or the next demonstration would take over.
    """

    ids: Array
    ticks: Array
    """The tick whose critique each pair shares."""
    likeness: Array
    """From 0 to 1: how alike the pair is to the one used, in where it stood and how it drove."""
    nearness: Array
    """The same, whatever its speed."""
    faster: Array
    """The log ratio of its speed to that of the pair used."""


def reach_of(run: Run, pairs: Pairs, settings: Settings) -> Reach:
    if settings.credit.spread and settings.perception.progress_weight and len(run):
        order = np.argsort(pairs.progress[run.pairs], kind="stable")
        places = pairs.progress[run.pairs[order]]
        ids = np.flatnonzero((pairs.progress > places[0] - PLACE) & (pairs.progress < places[-1] + PLACE))
        ticks = order[np.searchsorted((places[1:] + places[:-1]) / 2, pairs.progress[ids])]
        used = run.pairs[ticks]
        apart = np.linalg.norm(
            scenery(pairs.ranges[ids], settings) - scenery(pairs.ranges[used], settings), axis=1
        )
        speeds = np.log((rates(pairs.commands[ids]) + 0.02) / (rates(pairs.commands[used]) + 0.02))
        alongside = np.abs(pairs.progress[ids] - pairs.progress[used]) < PLACE
        nearness = _smoothed(
            alongside * np.exp(-((apart / settings.credit.spread) ** 4)), pairs.progress[ids]
        )
        faster = _smoothed(speeds, pairs.progress[ids])
        likeness = nearness * np.exp(-((faster / LIKE_SPEED) ** 4))
        near = nearness > 0.05
        return Reach(ids[near], ticks[near], likeness[near], nearness[near], faster[near])
    ids, ticks = np.unique(run.pairs, return_index=True)
    return Reach(ids, ticks, np.ones(len(ids)), np.ones(len(ids)), np.zeros(len(ids)))


def _smoothed(values: Array, progress: Array) -> Array:
    """Averaged along each demonstration, so that its pace does not flutter from one pair to the next."""
    steps = np.diff(progress, prepend=progress[:1])
    along = np.cumsum(np.where(steps < 0, 2 * PLACE, steps), dtype=float)
    first, end = np.searchsorted(along, along - PLACE), np.searchsorted(along, along + PLACE, side="right")
    sums = np.concatenate([[0], np.cumsum(values, dtype=float)])
    smoothed: Array = (sums[end] - sums[first]) / (end - first)
    return smoothed


VOTE, WANTED, FIRMNESS, GIVEN = 0, slice(1, 3), slice(3, 5), slice(5, 7)


@dataclass
class Opinion:
    """All that one teacher has said about each pair, before their reputation is applied.

    Advice is kept as the pace or shift that the teacher wanted, not as a change. Five teachers who all say
    "faster" then make one step, and taking one teacher's say away leaves what the others wanted.
    """

    table: Array = field(default_factory=lambda: np.zeros((0, 7), np.float32))
    """For each pair: the vote; pace and shift, each times its firmness; and those firmnesses, 0 to 1."""

    def grow(self, count: int) -> None:
        if count > len(self.table):
            self.table = np.pad(self.table, ((0, count - len(self.table)), (0, 0)))

    def absorb(
        self, ballot: Array, run: Run, number: int, reach: Reach, settings: Settings
    ) -> tuple[Array, Array]:
        """Add a ballot. Gives the IDs that it touched and their earlier rows, with which it can be undone."""
        marked = ballot.any(axis=1)[reach.ticks]
        ids, ticks, likeness = reach.ids[marked], reach.ticks[marked], reach.likeness[marked, None]
        marks, before = ballot[ticks], self.table[ids]
        advice = marks[:, [PACE, SHIFT]]
        firmness = likeness * (advice != 0)
        wanted = run.advised[ticks] + advice
        if settings.credit.by_place:
            # Advice on speed is about the place: it also binds other teachers' pairs that do not yet meet it.
            wanted[:, 0] -= reach.faster[marked]
            unmet = (wanted[:, 0] - before[:, 1]) * advice[:, 0] > 0
            firmness[unmet, 0] = reach.nearness[marked][unmet]
        vote = before[:, VOTE]
        self.table[ids] = np.column_stack(
            [
                vote
                + likeness[:, 0]
                * (marks[:, CONFIDENCE] - (1 - settings.credit.fade) * vote * (marks[:, CONFIDENCE] != 0)),
                firmness * wanted + (1 - firmness) * before[:, WANTED],
                firmness + (1 - firmness) * before[:, FIRMNESS],
                firmness * number + (1 - firmness) * before[:, GIVEN],
            ]
        )
        return ids, before


def merge(
    opinions: Mapping[str, Opinion], weights: Mapping[str, float], ids: Array, settings: Settings
) -> Array:
    """The adjustments of some pairs: votes add up and advice is averaged, both by reputation."""
    names = sorted(name for name in opinions if weights[name])
    adjustments = np.zeros((len(ids), 3), np.float32)
    if names:
        tables = np.array([opinions[name].table[ids] for name in names])
        given = tables[..., GIVEN] / np.maximum(tables[..., FIRMNESS], 1e-6)
        tables *= np.array([weights[name] for name in names], np.float32)[:, None, None]
        say = np.maximum(0.7 ** (given.max(axis=0) - given), settings.credit.stale)
        wanted = (say * tables[..., WANTED]).sum(axis=0) / np.maximum(
            (say * tables[..., FIRMNESS]).sum(axis=0), 1e-6
        )
        adjustments[:, CONFIDENCE] = tables[..., VOTE].sum(axis=0)
        adjustments[:, [PACE, SHIFT]] = wanted * tables[..., FIRMNESS].sum(axis=0).clip(max=1)
    return adjustments
