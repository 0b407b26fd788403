"""When each entry reached the knowledge file. Nothing that is learnt depends on it."""

from __future__ import annotations

import contextlib
from pathlib import Path

from ddl_ros.store.database import connect, explained


def arrival_times(path: Path) -> dict[str, str]:
    """By the entry's ID, in UTC, as "2027-01-04T14:43:59.120Z"."""
    with contextlib.closing(connect(path, create=False)) as database, explained(path):
        return dict(database.execute("SELECT id, received FROM record"))
