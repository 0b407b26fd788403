"""What tells one knowledge file from every other, wherever it is moved.

An identity is a random name that the file's first writer notes in it. A fork gets its own, and so does a copy
whose original is still in its place. After each `ddl forget` it ends in "+" and the number of those so far,
so that an entry's addressee also tells which erasures came after the entry was made.

Before files had identities, entries were addressed to `token_of` a path. A file from that time gets a name
that begins with the token of the path where it was found, and goes on answering to that.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import sqlite3
import uuid
from pathlib import Path

from ddl_ros.errors import Refusal
from ddl_ros.store.database import connect, explained, read_note, write_note


def token_of(path: Path | str) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()[:12]


def is_identity(text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f-]{12,45}(\+[0-9]{1,9})?", text))


def name_in(identity: str) -> str:
    return identity.partition("+")[0]


def erasures_in(identity: str) -> int:
    return int(identity.partition("+")[2] or 0) if is_identity(identity) else 0


def answers_to(identity: str, addressee: str) -> bool:
    """Whether the file with this identity takes an entry with this addressee. Any takes one with none."""
    name = name_in(identity)
    return name_in(addressee) in ("", name, name.partition("-")[0])


def read_identity(path: Path) -> str:
    """An addressee for the file at `path`. Empty if there is none, or it is yet to get its own identity."""
    with contextlib.suppress(Refusal), contextlib.closing(connect(path, create=False)) as db, explained(path):
        name = _name(db, path)
        return _with_erasures(name, db) if name else ""
    return ""


def settle_identity(database: sqlite3.Connection, path: Path) -> str:
    """For the file's writer: see that it has an identity and knows where it is, and give the identity."""
    name = own_name(database, path)
    note_name(database, path, name)
    return _with_erasures(name, database)


def own_name(database: sqlite3.Connection, path: Path) -> str:
    """The file's name, or a new one if it needs one."""
    name = _name(database, path)
    return f"{name}-{new_name()}" if name == token_of(path) else name or new_name()


def new_name() -> str:
    return uuid.uuid4().hex


def note_name(database: sqlite3.Connection, path: Path, name: str) -> None:
    write_note(database, "identity", {"name": name, "path": str(path)})


def _name(database: sqlite3.Connection, path: Path) -> str:
    if not (note := read_note(database, "identity")):
        return token_of(path) if database.execute("SELECT 1 FROM record LIMIT 1").fetchall() else ""
    return "" if _is_copy(path, note) else str(note["name"])


def _is_copy(path: Path, note: dict[str, str]) -> bool:
    original = Path(note["path"])
    with contextlib.suppress(Refusal, OSError, sqlite3.Error):
        if not original.samefile(path):
            with contextlib.closing(connect(original, create=False)) as database:
                return bool(read_note(database, "identity") == note)
    return False


def _with_erasures(name: str, database: sqlite3.Connection) -> str:
    count = len(read_note(database, "erasures") or ())
    return f"{name}+{count}" if count else name
