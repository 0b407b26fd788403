"""An executor beside knowledge_base takes its pairs from the file, which is far quicker than DDS. No ROS."""

from __future__ import annotations

import contextlib
from pathlib import Path

import numpy as np

from ddl_ros.data.settings import Settings
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.replica import Cursor, Update
from ddl_ros.runtime.delivery.writer_address import read_address
from ddl_ros.store.cache import read_cache
from ddl_ros.store.database import connect


def warm_start(path: Path, epoch: str, settings: Settings) -> Update | None:
    """What knowledge_base held as its life `epoch` began, if it is the one that writes this very file.

    All that has happened since is then fetched as changes. `settings` are knowledge_base's.
    """
    address = read_address(path)
    if not address or address.epoch != epoch:
        return None
    try:
        with contextlib.closing(connect(path, create=False)) as database:
            knowledge = read_cache(database, settings)[0]
    except Refusal:
        return None
    if len(knowledge.state.receipts) != address.entries:  # there was no room for a new cache
        return None
    count, history = knowledge.pair_count, knowledge.history
    sources, ids = tuple(enumerate(history.demonstrations)), np.arange(count)
    cursor = Cursor(epoch, len(sources), count)
    return Update(cursor, True, sources, knowledge.pairs, ids, knowledge.adjustments, len(history.runs))
