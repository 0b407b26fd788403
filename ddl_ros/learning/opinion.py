"""What each teacher has said about each pair, and the adjustments that follow from their reputations."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.learning.pairs import CONFIDENCE, PACE, SHIFT
from ddl_ros.learning.reach import Reach
from ddl_ros.learning.record import Run

VOTE, WANTED, FIRMNESS = 0, slice(1, 3), slice(3, 5)
"""The columns of an opinion. The last two each hold pace and shift: what the teacher wanted, times how
firmly, and that firmness, from 0 to 1."""
FADE = 0.7  # share of a vote that is left when its teacher votes on the pair again
SLOWEST = np.log(1 / 4)  # pace


@dataclass
class Opinion:
    """Advice is kept as the pace or shift that the teacher wanted, not as a change. Five teachers who all
    say "faster" then make one step, and taking one teacher's say away leaves what the others wanted.
    """

    table: Array = field(default_factory=lambda: np.zeros((0, 5), np.float32))

    def grow(self, count: int) -> None:
        if count > len(self.table):
            self.table = np.pad(self.table, ((0, count - len(self.table)), (0, 0)))

    def absorb(self, ballot: Array, run: Run, reach: Reach) -> tuple[Array, Array]:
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
        self.table[ids, WANTED] = firmness * wanted + (1 - firmness) * before[:, WANTED]
        self.table[ids, FIRMNESS] = firmness + (1 - firmness) * before[:, FIRMNESS]
        return ids, before


def merge(opinions: Mapping[str, Opinion], weights: Mapping[str, float], ids: Array) -> Array:
    """The adjustments of some pairs: votes add up, as in the paper's rule 3, and advice is averaged."""
    total = np.zeros((len(ids), 5), np.float32)
    for teacher in sorted(opinions):
        total += np.float32(weights[teacher]) * opinions[teacher].table[ids]
    return np.column_stack([total[:, VOTE], total[:, WANTED] / np.maximum(total[:, FIRMNESS], 1)])
