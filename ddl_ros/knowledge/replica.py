"""An executor's own copy of the pairs: pulled in chunks, then kept current by numbered changes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.settings import Settings
from ddl_ros.policy.pairs import Pairs, Source
from ddl_ros.policy.policy import Policy


@dataclass(frozen=True)
class Cursor:
    """How far a replica has come. The default is that of an empty one."""

    epoch: str = ""
    """Names one life of the knowledge base; numbers from another mean nothing."""
    layout: int = 0
    """Counts changes to the list of demonstrations."""
    pairs: int = 0
    change: int = 0


@dataclass(frozen=True)
class Update:
    cursor: Cursor
    more: bool
    """Whether to ask again at once."""
    sources: tuple[tuple[int, Source], ...]
    """Those that are new or have changed, each with its position."""
    pairs: Pairs
    """Those that follow the replica's last."""
    ids: Array
    adjustments: Array
    runs: int


class Replica:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.cursor = Cursor()
        self.runs = 0
        self._sources: dict[int, Source] = {}
        self._parts: list[Pairs] = []
        self._adjustments = np.zeros((0, 3), np.float32)
        self._policy: Policy | None = None

    def apply(self, update: Update) -> None:
        """Take the answer to `Knowledge.update(self.cursor)`. This is quick enough between two scans."""
        if update.cursor.epoch != self.cursor.epoch:
            self._sources, self._parts, self._policy = {}, [], None
        if update.sources:
            self._sources.update(update.sources)
            self._policy, missing = None, self._pair_count() - len(self._adjustments)
            self._adjustments = np.pad(self._adjustments, ((0, max(missing, 0)), (0, 0)))
        if len(update.pairs):
            self._keep(update.pairs, update.cursor.pairs - len(update.pairs))
        self._adjustments[update.ids] = update.adjustments
        if self._policy:
            self._policy.adjust(update.ids, update.adjustments)
        self.cursor, self.runs = update.cursor, update.runs

    def policy(self) -> Policy:
        """The policy, once `more` is false. After a change of demonstrations this builds the index anew,
        which takes a while: call it between runs. A run under way keeps the policy that it began with."""
        if self._policy is None:
            self._parts = [Pairs.joined(self._parts or [Pairs.none(self.settings.perception.sectors)])]
            sources, [pairs] = list(self._sources.values()), self._parts
            self._policy = Policy(self.settings, sources, pairs, self._adjustments[: len(pairs)])
            if self.settings.follows_paths:
                _ = self._policy.network  # now, rather than while a run waits
        return self._policy

    def _pair_count(self) -> int:
        return sum(source.count for source in self._sources.values())

    def _keep(self, chunk: Pairs, first: int) -> None:
        """The first load goes straight into place. Joining its chunks would take twice the memory."""
        count = self._pair_count()
        if not first and len(chunk) < count:
            self._parts = [chunk.blank(count)]
        room = max(len(self._parts[0]) - first, 0) if self._parts else 0
        if room:
            self._parts[0][first : first + len(chunk)] = chunk[:room]
        if len(chunk) > room:
            self._parts.append(chunk[room:])
