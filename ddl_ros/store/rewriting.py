"""A new knowledge file from the entries of another. It appears under its name whole, or not at all."""

from __future__ import annotations

import contextlib
import shutil
import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path

from ddl_ros.data.entries import Entry
from ddl_ros.data.settings import Settings
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.paths import sync_folder
from ddl_ros.store.cache import write_cache
from ddl_ros.store.database import connect, explained, unsealed, write_note
from ddl_ros.store.identity import new_name, note_name, own_name
from ddl_ros.store.knowledge_file import KnowledgeFile, insert, write_notes


def rewrite(
    source: Path,
    entries: Iterable[Entry],
    target: Path,
    settings: Settings,
    replayed: Knowledge | None = None,
    erasures: Sequence[str] = (),
) -> None:
    """Put a file of these entries at `target`, whose writer's lock the caller holds. It may be `source`.

    Entries come without their scans. Those that `source` has get their scans and time of arrival from it.
    `replayed` is what follows from just these entries and settings, if that is known already.
    A file that replaces its source keeps its identity; any other gets a new one.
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
            name, sequence = own_name(old, source) if target == source else new_name(), 0
            for entry in entries:
                sequence = insert(new, entry)
                with explained(source):
                    arrived = _arrival(entry, old)
                for received, views in arrived:
                    new.execute("UPDATE record SET received = ? WHERE sequence = ?", (received, sequence))
                    if views is not None:
                        new.execute("INSERT INTO views VALUES (?, ?)", (sequence, views))
            if replayed:
                write_notes(new, replayed)
                write_cache(new, replayed, sequence)
        if not replayed:
            KnowledgeFile(draft, settings, write=True).close()  # shows that it replays, and saves the result
        with contextlib.closing(connect(draft, create=False)) as new, new:
            note_name(new, target, name)
            write_note(new, "erasures", erasures)
        draft.chmod(source.stat().st_mode & 0o777 | 0o200)
        draft.replace(target)
        sync_folder(target.parent)


def _arrival(entry: Entry, old: sqlite3.Connection) -> list[tuple[str, bytes | None]]:
    """One short read for each entry, so that a writer of the old file is never held up."""
    query = "SELECT received, views FROM record LEFT JOIN views USING (sequence) WHERE id = ?"
    rows = old.execute(query, (entry.id,)).fetchall()
    for _, views in rows:
        if views is not None:
            unsealed(views)
    return rows
