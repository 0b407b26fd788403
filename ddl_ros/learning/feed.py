"""The knowledge base's side of a replica: it numbers the changes, and hands them out in bounded updates."""

from __future__ import annotations

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.learning.history import History
from ddl_ros.learning.pairs import Pairs
from ddl_ros.learning.record import new_id
from ddl_ros.learning.replica import Cursor, Update

CHUNK = 900  # pairs in one update, about 240 kB
CHANGES = 12_000  # changed pairs in one update, about as much


class Feed:
    def __init__(self) -> None:
        self.layout = 0
        """Count it up whenever the list of demonstrations changes."""
        self._epoch, self._changes = new_id(), 0
        self._changed_at = np.zeros(0, np.int64)

    def note(self, ids: Array) -> None:
        """These pairs' adjustments have changed."""
        if (missing := ids.max(initial=-1) + 1 - len(self._changed_at)) > 0:
            self._changed_at = np.pad(self._changed_at, (0, missing))
        self._changed_at[ids] = self._changes + 1 + np.arange(len(ids))
        self._changes += len(ids)

    def cursor(self, pair_count: int) -> Cursor:
        return Cursor(self._epoch, self.layout, pair_count, self._changes)

    def update(self, since: Cursor, history: History, pairs: Pairs, adjustments: Array) -> Update:
        """The pairs that the replica lacks come first, with their adjustments as they are now."""
        since = since if since.epoch == self._epoch else Cursor(self._epoch)
        ids, change = np.zeros(0, int), since.change if since.pairs else self._changes
        if since.pairs >= len(pairs):
            ids, change = np.flatnonzero(self._changed_at > change), self._changes
            if len(ids) > CHANGES:
                change = int(np.partition(self._changed_at[ids], CHANGES - 1)[CHANGES - 1])
                ids = ids[self._changed_at[ids] <= change]
        chunk = pairs[since.pairs : since.pairs + CHUNK]
        cursor = Cursor(self._epoch, self.layout, since.pairs + len(chunk), change)
        sources = tuple(history.demonstrations) if since.layout != self.layout else None
        ids = np.concatenate([ids, np.arange(since.pairs, cursor.pairs)])
        more = cursor != self.cursor(len(pairs))
        return Update(cursor, more, sources, chunk, ids, adjustments[ids], len(history.runs))
