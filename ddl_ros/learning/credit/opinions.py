"""What each teacher has said about each pair, and the adjustments that follow from their reputations."""

from __future__ import annotations

import bisect
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Run
from ddl_ros.learning.credit.generalisation import Kernel
from ddl_ros.policy.pairs import CONFIDENCE, PACE

VOTE, WANTED, FIRMNESS = 0, slice(1, 3), slice(3, 5)
"""The columns of an opinion. The last two each hold pace and shift: what the teacher wanted, times how
firmly, and that firmness, from 0 to 1."""
FADE = 0.7  # share of a vote that is left when its teacher votes on the pair again
SLOWEST = np.log(1 / 4)  # pace
UNDOABLE, UNDOABLE_ROWS = 6, 200_000  # the latest credits, which are quick to take back, and their most rows


@dataclass
class Opinion:
    """Advice is kept as the pace or shift that the teacher wanted, not as a change. Five teachers who all
    say "faster" then make one step, and taking one teacher's say away leaves what the others wanted.
    """

    table: Array = field(default_factory=lambda: np.zeros((0, 5), np.float32))
    runs: list[int] = field(default_factory=list)
    """The numbers of the runs whose credits are in it, in order."""
    overwritten: list[tuple[Array, Array]] = field(default_factory=list)
    """For each of the latest credits, the IDs that it touched and their earlier rows."""

    def grow(self, count: int) -> None:
        if count > len(self.table):
            self.table = np.pad(self.table, ((0, count - len(self.table)), (0, 0)))

    def absorb(self, credit: Array, number: int, run: Run, kernel: Kernel) -> Array:
        """Add the credit on a run later than any so far. Gives the IDs that it touched."""
        marked = np.flatnonzero(np.take(credit.any(axis=1), kernel.ticks))
        ids, ticks, likeness = kernel.ids[marked], kernel.ticks[marked], kernel.likeness[marked]
        marks, before = credit.take(ticks, axis=0), self.table.take(ids, axis=0)
        scores, advice = marks[:, CONFIDENCE], marks[:, PACE:]
        after = np.empty_like(before)
        after[:, VOTE] = before[:, VOTE] + likeness * (scores - (1 - FADE) * before[:, VOTE] * (scores != 0))

        # Advice on speed is about the place, so it also binds unlike pairs that do not yet meet it.
        wanted, firmness = run.advised.take(ticks, axis=0) + advice, likeness[:, None] * (advice != 0)
        wanted[:, 0] = np.maximum(wanted[:, 0] - kernel.faster[marked], SLOWEST)
        unmet = (wanted[:, 0] - before[:, WANTED.start]) * advice[:, 0] > 0
        np.copyto(firmness[:, 0], kernel.nearness[marked], where=unmet)
        after[:, WANTED] = firmness * wanted + (1 - firmness) * before[:, WANTED]
        after[:, FIRMNESS] = firmness + (1 - firmness) * before[:, FIRMNESS]

        self.table[ids] = after
        self.runs.append(number)
        self.overwritten.append((ids.astype(np.int32), before))
        del self.overwritten[:-UNDOABLE]
        while sum(len(each) for each, _ in self.overwritten) > UNDOABLE_ROWS and len(self.overwritten) > 1:
            del self.overwritten[0]
        return ids

    def take_back(self, since: int, touched: Array) -> list[int]:
        """Take out the credits from this run on, or else all. Marks the pairs touched, and gives the runs."""
        first = bisect.bisect_left(self.runs, since)
        if len(self.runs) - first > len(self.overwritten):
            touched |= self.table.any(axis=1)
            first, self.table[:], self.overwritten = 0, 0, []
        taken, self.runs = self.runs[first:], self.runs[:first]
        for _ in taken[: len(self.overwritten)]:
            ids, before = self.overwritten.pop()
            self.table[ids], touched[ids] = before, True
        return taken


def merge(opinions: Mapping[str, Opinion], weights: Mapping[str, float], ids: Array) -> Array:
    """The adjustments of some pairs: votes add up, as in the paper's rule 3, and advice is averaged."""
    total = np.zeros((len(ids), 5), np.float32)
    for teacher in sorted(opinions):
        total += np.float32(weights[teacher]) * opinions[teacher].table.take(ids, axis=0)
    return np.column_stack([total[:, VOTE], total[:, WANTED] / np.maximum(total[:, FIRMNESS], 1)])
