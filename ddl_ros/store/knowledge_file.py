"""The knowledge file: the record on disk, and its replay in memory."""

from __future__ import annotations

import contextlib
import dataclasses
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ddl_ros.data.entries import Demonstration, Drive, Entry
from ddl_ros.data.settings import Settings
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.knowledge import Knowledge, Receipt
from ddl_ros.perception.view import BINS
from ddl_ros.schema import flatten, parse
from ddl_ros.store.cache import read_cache, write_cache
from ddl_ros.store.codec import decode, encode
from ddl_ros.store.database import (
    become_writer,
    connect,
    explained,
    read_note,
    require_room,
    require_sound,
    sealed,
    unsealed,
    write_note,
)
from ddl_ros.store.identity import settle_identity


class KnowledgeFile:
    """Use it as a context manager. Any number of readers may share the file with its one writer."""

    knowledge: Knowledge
    identity: str
    """What entries for this file are addressed to. Only a writer has it."""

    def __init__(self, path: Path, settings: Settings | None = None, *, write: bool = False) -> None:
        """Without `settings`, those of the file's last writer hold. A writer creates a missing file."""
        self.path, self._write = path.expanduser().resolve(), write
        with contextlib.ExitStack() as opened:
            if write:
                opened.enter_context(become_writer(self.path))
            self._database = opened.enter_context(contextlib.closing(connect(self.path, create=write)))
            with explained(self.path):
                if write:
                    require_sound(self._database)
                self.settings = settings or self._stored_settings()
                self.erasures: list[str] = read_note(self._database, "erasures") or []
                self._replay()
                if write:
                    with self._database:
                        self.identity = settle_identity(self._database, self.path)
                        write_notes(self._database, self.knowledge)
                    self._save_cache()
            self._opened = opened.pop_all()

    def __enter__(self) -> KnowledgeFile:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._opened:
            if self._write:
                self._save_cache()

    def append(self, entry: Entry) -> Receipt:
        """Record an entry. When this returns it is on disk; when it raises, nothing has changed."""
        assert self._write
        if entry.id in self.knowledge.state.receipts:
            return self.knowledge.apply(entry)
        self.knowledge.check(entry)
        applied = False
        try:
            with explained(self.path), self._database as database:
                if isinstance(entry, Drive) and entry.views is not None:
                    require_room(database, self.path, entry.views.nbytes)
                if insert(database, entry) != self._sequence + 1:
                    raise sqlite3.OperationalError("another process has written to it; start this one again")
                applied, receipt = True, self._apply(entry)
                write_note(database, "summary", self.knowledge.summary())
        except BaseException:
            if applied:  # memory is ahead of the disk
                with explained(self.path):
                    self._replay()
            raise
        self._sequence += 1
        return receipt

    def entries(self, with_views: type[Entry] | tuple[type[Entry], ...] = Drive) -> Iterator[Entry]:
        """The record in order, as far as `knowledge` has replayed it. Scans are read for the given kinds."""
        for sequence in self._sequences("sequence <= ?", self._sequence):
            yield self._entry(sequence, with_views)

    def entry(self, id: str) -> Entry:
        """The entry with this ID, which the record must hold, with its scans."""
        with explained(self.path):
            [(sequence,)] = self._database.execute("SELECT sequence FROM record WHERE id = ?", (id,))
        return self._entry(sequence, Drive)

    def _sequences(self, condition: str, value: int) -> list[int]:
        with explained(self.path):
            query = f"SELECT sequence FROM record WHERE {condition} ORDER BY sequence"
            return [sequence for (sequence,) in self._database.execute(query, (value,))]

    def _entry(self, sequence: int, with_views: type[Entry] | tuple[type[Entry], ...]) -> Entry:
        """Each entry is read on its own, so that a slow reader never holds the writer up."""
        with explained(self.path):
            try:
                [(data,)] = self._database.execute("SELECT entry FROM record WHERE sequence = ?", (sequence,))
                entry = decode(unsealed(data), Entry)
                if isinstance(entry, Drive) and isinstance(entry, with_views):
                    query = "SELECT views FROM views WHERE sequence = ?"
                    for (data,) in self._database.execute(query, (sequence,)).fetchall():
                        views = np.frombuffer(unsealed(data), "<f2").reshape(-1, BINS)
                        entry = dataclasses.replace(entry, views=views)
            except (ValueError, TypeError) as error:
                raise sqlite3.DatabaseError(f"entry {sequence} cannot be read: {error}") from error
        return entry

    def _stored_settings(self) -> Settings:
        stored, known = read_note(self._database, "settings") or {}, flatten(Settings())
        return parse(Settings, {name: value for name, value in stored.items() if name in known})

    def _replay(self) -> None:
        began = time.perf_counter()
        self.knowledge, self._sequence = read_cache(self._database, self.settings)
        self._cache_cost, self._unsaved = (time.perf_counter() - began) * bool(self._sequence), 0.0
        for self._sequence in self._sequences("sequence > ?", self._sequence):  # noqa: B020
            self._apply(self._entry(self._sequence, Demonstration))

    def _apply(self, entry: Entry) -> Receipt:
        began = time.perf_counter()
        receipt = self.knowledge.apply(entry)
        self._unsaved += time.perf_counter() - began
        return receipt

    def _save_cache(self) -> None:
        """Only if replaying what it lacks is slower than reading it. A disk too full for it is no error."""
        if self._unsaved > self._cache_cost:
            with contextlib.suppress(Refusal), explained(self.path), self._database as database:
                write_cache(database, self.knowledge, self._sequence)
                self._unsaved = 0.0


def insert(database: sqlite3.Connection, entry: Entry) -> int:
    """Put an entry at the end of the record, with its scans in a table apart, and give its place there."""
    light = dataclasses.replace(entry, views=None) if isinstance(entry, Drive) else entry
    row = (entry.id, type(entry).__name__, sealed(encode(light)))
    sequence = database.execute("INSERT INTO record (id, kind, entry) VALUES (?, ?, ?)", row).lastrowid
    if isinstance(entry, Drive) and entry.views is not None:
        views = sealed(np.ascontiguousarray(entry.views, "<f2").data)
        database.execute("INSERT INTO views VALUES (?, ?)", (sequence, views))
    return sequence or 0


def write_notes(database: sqlite3.Connection, knowledge: Knowledge) -> None:
    """What can be read without replaying the record."""
    write_note(database, "settings", flatten(knowledge.settings))
    write_note(database, "summary", knowledge.summary())
