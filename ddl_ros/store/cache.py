"""What follows from the record, saved for a quick start under the code and settings that made it."""

from __future__ import annotations

import contextlib
import sqlite3

from ddl_ros.data.settings import Settings
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.knowledge import Knowledge, State
from ddl_ros.store.codec import decode, encode
from ddl_ros.store.database import sealed, unsealed
from ddl_ros.store.fingerprint import CORE, fingerprint

PIECE = 2**22  # bytes a row; SQLite holds at most 1 GB in one
DRIVING = ("policy", "guard", "run")  # the groups of settings that the replay never reads


def read_cache(database: sqlite3.Connection, settings: Settings) -> tuple[Knowledge, int]:
    """The saved knowledge, and the sequence of its last entry. With no sound cache, that is none and 0."""
    data, query = bytearray(), "SELECT sequence, state FROM cache WHERE made_by = ? ORDER BY rowid"
    with (
        contextlib.suppress(Refusal, sqlite3.DatabaseError),
        contextlib.closing(database.execute(query, (_maker(settings),))) as rows,
    ):
        for sequence, piece in rows:  # noqa: B007
            data += unsealed(piece)
        if data:
            return Knowledge(settings, decode(data, State)), sequence
    return Knowledge(settings), 0


def write_cache(database: sqlite3.Connection, knowledge: Knowledge, sequence: int) -> None:
    """Save knowledge that has replayed the record up to `sequence`."""
    _ = knowledge.pairs  # joins them, so that no reader has to
    knowledge.settle()
    data, maker = encode(knowledge.state), _maker(knowledge.settings)
    database.execute("DELETE FROM cache")
    rows = ((maker, sequence, sealed(data[at : at + PIECE])) for at in range(0, len(data), PIECE))
    database.executemany("INSERT INTO cache VALUES (?, ?, ?)", rows)


def _maker(settings: Settings) -> str:
    learning = {name: value for name, value in vars(settings).items() if name not in DRIVING}
    return fingerprint(repr(learning).encode(), *CORE)
