"""A new knowledge file from the entries of another. It appears under its name whole, or not at all."""

from __future__ import annotations

import contextlib
import os
import shutil
import sqlite3
from collections.abc import Iterable
from pathlib import Path

from ddl_ros.learning.record import Entry
from ddl_ros.learning.settings import Settings
from ddl_ros.store.database import connect, explained
from ddl_ros.store.knowledge_file import KnowledgeFile, insert


def rewrite(source: Path, entries: Iterable[Entry], target: Path, settings: Settings) -> None:
    """Put a file of these entries at `target`, whose writer's lock the caller holds. It may be `source`.

    Entries come without their scans. Those that `source` has get their scans and time of arrival from it.
    """
    folder = target.with_name(f".{target.name}.unfinished")
    draft = folder / target.name
    with explained(target), contextlib.ExitStack() as stack:
        shutil.rmtree(folder, ignore_errors=True)  # a crash may have left one
        folder.mkdir(mode=0o700)
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        with (
            contextlib.closing(connect(source, create=False)) as old,
            contextlib.closing(connect(draft, create=True)) as new,
            new,
        ):
            for entry in entries:
                _copy(entry, old, new)
        KnowledgeFile(draft, settings, write=True).close()  # shows that it folds, and saves the result
        draft.chmod(source.stat().st_mode & 0o777 | 0o200)
        draft.replace(target)
        stack.callback(os.close, directory := os.open(target.parent, os.O_RDONLY))
        os.fsync(directory)


def _copy(entry: Entry, old: sqlite3.Connection, new: sqlite3.Connection) -> None:
    """One short read for each entry, so that a writer of the old file is never held up."""
    sequence = insert(new, entry)
    query = "SELECT received, views FROM record LEFT JOIN views USING (sequence) WHERE id = ?"
    for received, views in old.execute(query, (entry.id,)).fetchall():
        new.execute("UPDATE record SET received = ? WHERE sequence = ?", (received, sequence))
        if views is not None:
            new.execute("INSERT INTO views VALUES (?, ?)", (sequence, views))
