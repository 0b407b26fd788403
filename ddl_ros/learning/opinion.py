"""What each teacher has said about each pair, and the adjustments that follow from their reputations."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.learning.pairs import CONFIDENCE, PACE, SHIFT
from ddl_ros.learning.reach import Reach
from ddl_ros.learning.record import Run

VOTE, WANTED, FIRMNESS, GIVEN = 0, slice(1, 3), slice(3, 5), slice(5, 7)
"""The columns of an opinion. The last three each hold pace and shift: what the teacher wanted, how firmly
from 0 to 1, and the number of the run in which they said so. `WANTED` and `GIVEN` are times `FIRMNESS`."""
FADE = 0.7  # share of a vote that is left when its teacher votes on the pair again
STALE = 0.3  # share of its say that advice keeps, however much newer others' advice on the pair is
SLOWEST = np.log(1 / 4)  # pace


@dataclass
class Opinion:
    """Advice is kept as the pace or shift that the teacher wanted, not as a change. Five teachers who all
    say "faster" then make one step, and taking one teacher's say away leaves what the others wanted.
    """

    table: Array = field(default_factory=lambda: np.zeros((0, 7), np.float32))

    def grow(self, count: int) -> None:
        if count > len(self.table):
            self.table = np.pad(self.table, ((0, count - len(self.table)), (0, 0)))

    def absorb(self, ballot: Array, run: Run, number: int, reach: Reach) -> tuple[Array, Array]:
        """Add a ballot. Gives the IDs that it touched and their earlier rows, with which it can be undone."""
        marked = ballot[reach.ticks].any(axis=1)
        ids, ticks, likeness = reach.ids[marked], reach.ticks[marked], reach.likeness[marked]
        scores, advice = ballot[ticks, CONFIDENCE], ballot[ticks][:, [PACE, SHIFT]]
        before = self.table[ids]
        vote = before[:, VOTE] + likeness * (scores - (1 - FADE) * before[:, VOTE] * (scores != 0))

        # Advice on speed is about the place, so it also binds unlike pairs that do not yet meet it.
        wanted, firmness = run.advised[ticks] + advice, likeness[:, None] * (advice != 0)
        wanted[:, 0] = np.maximum(wanted[:, 0] - reach.faster[marked], SLOWEST)
        unmet = (wanted - before[:, WANTED])[:, 0] * advice[:, 0] > 0
        firmness[unmet, 0] = reach.nearness[marked][unmet]

        self.table[ids, VOTE] = vote
        for columns, new in ((WANTED, wanted), (FIRMNESS, 1), (GIVEN, number)):
            self.table[ids, columns] = firmness * new + (1 - firmness) * before[:, columns]
        return ids, before


def merge(opinions: Mapping[str, Opinion], weights: Mapping[str, float], ids: Array) -> Array:
    """The adjustments of some pairs: votes add up, as in the paper's rule 3, and advice is averaged."""
    names = sorted(name for name in opinions if weights[name])
    adjustments = np.zeros((len(ids), 3), np.float32)
    if names:
        tables = np.array([opinions[name].table[ids] for name in names])
        given = tables[..., GIVEN] / np.maximum(tables[..., FIRMNESS], 1e-6)
        say = np.maximum(FADE ** (given.max(axis=0) - given), STALE)
        tables *= np.array([weights[name] for name in names], np.float32)[:, None, None]
        firmness = tables[..., FIRMNESS]
        wanted = (say * tables[..., WANTED]).sum(axis=0) / np.maximum((say * firmness).sum(axis=0), 1e-6)
        adjustments[:, CONFIDENCE] = tables[..., VOTE].sum(axis=0)
        adjustments[:, [PACE, SHIFT]] = wanted * firmness.sum(axis=0).clip(max=1)
    return adjustments
