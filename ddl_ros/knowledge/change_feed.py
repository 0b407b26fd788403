"""The knowledge base's side of a replica: it numbers the changes, and hands them out in bounded updates."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import new_id
from ddl_ros.knowledge.replica import Cursor, Update
from ddl_ros.learning.history import History
from ddl_ros.policy.pairs import Pairs

SOURCES = 30  # demonstrations that are described in one update, about 55 kB
CHUNK = 900  # pairs in one update, about 240 kB
CHANGES = 12_000  # changed pairs in one update, about as much


class Feed:
    def __init__(self, demonstrations: int) -> None:
        self._epoch, self._changes = new_id(), 0
        self._layout = list(range(demonstrations))
        self._changed_at = np.zeros(0, np.int64)

    def note_source(self, position: int) -> None:
        """The demonstration at this position in the history is new, or was set aside or restored."""
        self._layout.append(position)

    def note(self, ids: Array) -> None:
        """These pairs' adjustments have changed."""
        if (missing := ids.max(initial=-1) + 1 - len(self._changed_at)) > 0:
            self._changed_at = np.pad(self._changed_at, (0, missing))
        self._changed_at[ids] = self._changes + 1 + np.arange(len(ids))
        self._changes += len(ids)

    def cursor(self, pair_count: int) -> Cursor:
        return Cursor(self._epoch, len(self._layout), pair_count, self._changes)

    def update(self, since: Cursor, history: History, pairs: Pairs, adjustments: Array) -> Update:
        """News of demonstrations comes first, then the pairs that the replica lacks, and then changes."""
        since = since if since.epoch == self._epoch else Cursor(self._epoch)
        positions = self._layout[since.layout :][:SOURCES]
        sources = tuple((position, history.demonstrations[position]) for position in positions)
        cursor, chunk, ids = replace(since, layout=since.layout + len(sources)), pairs[:0], np.zeros(0, int)
        if cursor.layout == len(self._layout):
            if since.pairs < len(pairs):
                chunk = pairs[since.pairs : since.pairs + CHUNK]
                ids = since.pairs + np.arange(len(chunk))
                change = since.change if since.pairs else self._changes  # they come as they are now
            else:
                ids, change = self._changed_since(since.change)
            cursor = replace(cursor, pairs=since.pairs + len(chunk), change=change)
        more = cursor != self.cursor(len(pairs))
        return Update(cursor, more, sources, chunk, ids, adjustments[ids], len(history.runs))

    def _changed_since(self, change: int) -> tuple[Array, int]:
        """The pairs that changed next, and the number of the last change among them."""
        ids = np.flatnonzero(self._changed_at > change)
        if len(ids) <= CHANGES:
            return ids, self._changes
        last = int(np.partition(self._changed_at[ids], CHANGES - 1)[CHANGES - 1])
        return ids[self._changed_at[ids] <= last], last
