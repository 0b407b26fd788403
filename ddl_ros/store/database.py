"""The SQLite side of the knowledge file. It needs only the standard library, so `ddl status` is quick."""

from __future__ import annotations

import contextlib
import errno
import fcntl
import json
import os
import sqlite3
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from ddl_ros.errors import Refusal

APPLICATION_ID = 0x44444C31  # "DDL1"
FORMAT = 1
MAX_BYTES = 20 * 10**9
_TABLES = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE record (sequence INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL,
                     received TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ')), entry BLOB NOT NULL);
CREATE TABLE views (sequence INTEGER PRIMARY KEY REFERENCES record, views BLOB NOT NULL);
CREATE TABLE notes (name TEXT PRIMARY KEY, json TEXT NOT NULL);
CREATE TABLE cache (made_by TEXT NOT NULL, sequence INTEGER NOT NULL, state BLOB NOT NULL);
COMMIT;
"""


class InUse(Refusal):
    """Another process is the file's writer."""


@contextlib.contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turn what SQLite and the file system report into a refusal that names the file."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        problem = (
            "cannot be used"
            if isinstance(error, sqlite3.OperationalError)
            else "is damaged or no knowledge file"
        )
        raise Refusal(f"{path} {problem}: {error}") from error
    except OSError as error:
        raise Refusal(f"{path} cannot be used: {error.strerror}") from error


def become_writer(path: Path) -> IO[str]:
    """Take the file's one writer's lock. It is held until the result is closed or the process ends."""
    with explained(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        for what, place in (("it", path), ("its folder", path.parent)):  # the journal goes beside the file
            if place.exists() and not os.access(place, os.W_OK):
                raise PermissionError(errno.EACCES, f"{what} is read-only")
        # Read access is enough for a lock, also for one that another user has left.
        lock = os.fdopen(os.open(path.with_name(f".{path.name}.lock"), os.O_RDONLY | os.O_CREAT, 0o666))
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        lock.close()
        raise InUse(f"{path} is being written by another process, such as a running knowledge_base") from None
    return lock


def connect(path: Path, *, create: bool) -> sqlite3.Connection:
    """Open a knowledge file, refusing any other file without touching it.

    The rollback journal keeps all that was committed in the one file, so that copying it loses nothing.
    """
    with explained(path), contextlib.ExitStack() as on_error:
        if path.is_dir():
            raise Refusal(f"{path} is a folder, not a knowledge file")
        if not create and not path.exists():
            raise Refusal(f"there is no knowledge file at {path}")
        database = sqlite3.connect(path, timeout=30)
        on_error.callback(database.close)
        if create and not database.execute("PRAGMA page_count").fetchone()[0]:
            database.executescript(_TABLES)
        if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise Refusal(f"{path} is not a knowledge file")
        if (version := database.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
            raise Refusal(
                f"{path} has format {version}, and this ddl_ros reads up to {FORMAT}: upgrade ddl_ros"
            )
        database.execute("PRAGMA synchronous = EXTRA")
        on_error.pop_all()
    return database


def require_sound(database: sqlite3.Connection) -> None:
    """Check all pages. SQLite notices damage only where it reads, and writing on would make it worse."""
    [(finding,)] = database.execute("PRAGMA quick_check(1)")
    if finding != "ok":
        raise sqlite3.DatabaseError(finding.splitlines()[-1])


def require_room(database: sqlite3.Connection, path: Path, size: int) -> None:
    """Refuse so many more bytes if they would take the file past its limit, or clearly overfill its disk."""
    [(used,)] = database.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
    if used + size > MAX_BYTES:
        advice = "carry on in a `ddl fork --demonstrations-only`"
        raise OSError(errno.EFBIG, f"it has reached its limit of {MAX_BYTES / 1e9:g} GB; {advice}")
    [(spare,)] = database.execute(
        "SELECT freelist_count * page_size FROM pragma_freelist_count, pragma_page_size"
    )
    disk = os.statvfs(path.parent)
    if disk.f_blocks and size > spare + disk.f_bfree * disk.f_frsize:
        raise OSError(errno.ENOSPC, "its disk is full")


def sealed(data: bytes | memoryview) -> bytes:
    """Bytes, followed by their CRC-32. SQLite itself does not check what it stores."""
    return b"".join([data, zlib.crc32(data).to_bytes(4, "little")])


def unsealed(blob: bytes) -> memoryview:
    """The bytes that were `sealed`."""
    data = memoryview(blob)[:-4]
    if blob[-4:] != zlib.crc32(data).to_bytes(4, "little"):
        raise sqlite3.DatabaseError("a checksum is wrong")
    return data


def read_note(database: sqlite3.Connection, name: str) -> Any:
    row = database.execute("SELECT json FROM notes WHERE name = ?", (name,)).fetchone()
    try:
        return json.loads(row[0]) if row else None
    except ValueError:
        raise sqlite3.DatabaseError(f"its {name} cannot be read") from None


def write_note(database: sqlite3.Connection, name: str, value: Any) -> None:
    if read_note(database, name) != json.loads(text := json.dumps(value)):
        database.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, text))


def read_summary(path: Path) -> dict[str, Any]:
    """`Knowledge.summary` as of the last entry, without replaying the record."""
    with contextlib.closing(connect(path, create=False)) as database, explained(path):
        summary: dict[str, Any] | None = read_note(database, "summary")
    if summary is None:
        raise Refusal(f"{path} holds nothing yet")
    return summary
