"""From ballots to the adjustments of pairs."""

from __future__ import annotations

import math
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
    """From 0 to 1."""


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
        likeness = np.exp(-((apart / settings.credit.spread) ** 4) - (speeds / LIKE_SPEED) ** 4)
        near = (likeness > 0.05) & (np.abs(pairs.progress[ids] - pairs.progress[used]) < PLACE)
        return Reach(ids[near], ticks[near], likeness[near].astype(np.float32))
    ids, ticks = np.unique(run.pairs, return_index=True)
    return Reach(ids, ticks, np.ones(len(ids), np.float32))


@dataclass
class Opinion:
    """All that one teacher has said about each pair, before their reputation is applied.

    Advice is kept as the pace or shift that the teacher wanted, not as a change. Five teachers who all say
    "faster" then make one step, and taking one teacher's say away leaves what the others wanted.
    """

    table: Array = field(default_factory=lambda: np.zeros((0, 5), np.float32))
    """For each pair: the vote; pace and shift, each times its firmness; and those firmnesses, 0 to 1."""

    def grow(self, count: int) -> None:
        if count > len(self.table):
            self.table = np.pad(self.table, ((0, count - len(self.table)), (0, 0)))

    def absorb(self, ballot: Array, run: Run, reach: Reach, settings: Settings) -> tuple[Array, Array]:
        """Add a ballot. Gives the IDs that it touched and their earlier rows, with which it can be undone."""
        marked = ballot.any(axis=1)[reach.ticks]
        ids, ticks, likeness = reach.ids[marked], reach.ticks[marked], reach.likeness[marked]
        marks, before = ballot[ticks], self.table[ids]
        steps = math.log(settings.credit.pace_step), settings.credit.shift_step
        advice = marks[:, [PACE, SHIFT]]
        wanted = run.advised[ticks] + advice * steps
        firmness = likeness[:, None] * (advice != 0)
        self.table[ids] = np.column_stack(
            [
                (before[:, 0] + likeness * marks[:, CONFIDENCE]).clip(*VOTES),
                firmness * wanted + (1 - firmness) * before[:, 1:3],
                firmness + (1 - firmness) * before[:, 3:],
            ]
        )
        return ids, before


def merge(opinions: Mapping[str, Opinion], weights: Mapping[str, float], ids: Array) -> Array:
    """The adjustments of some pairs: votes add up and advice is averaged, both by reputation."""
    total = np.zeros((len(ids), 5), np.float32)
    for teacher in sorted(opinions):
        total += np.float32(weights[teacher]) * opinions[teacher].table[ids]
    total[:, 1:3] /= np.maximum(total[:, 3:], 1)
    return total[:, :3]
