"""The knowledge file: the record on disk, and the fold over it in memory."""

from __future__ import annotations

import contextlib
import dataclasses
import sqlite3
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ddl_ros.errors import Refusal
from ddl_ros.learning.knowledge import Knowledge, Receipt, State
from ddl_ros.learning.record import Demonstration, Drive, Entry
from ddl_ros.learning.settings import Settings
from ddl_ros.perception.view import BINS
from ddl_ros.schema import flatten, parse
from ddl_ros.store.codec import decode, encode
from ddl_ros.store.database import become_writer, connect, explained, read_note, write_note
from ddl_ros.store.fingerprint import fingerprint


class KnowledgeFile:
    """Use it as a context manager. Any number of readers may share the file with its one writer."""

    knowledge: Knowledge

    def __init__(self, path: Path, settings: Settings | None = None, *, write: bool = False) -> None:
        """Without `settings`, those of the file's last writer hold. A writer creates a missing file."""
        self.path, self._write = path.expanduser().resolve(), write
        with contextlib.ExitStack() as opened:
            if write:
                opened.enter_context(become_writer(self.path))
            self._database = opened.enter_context(contextlib.closing(connect(self.path, create=write)))
            with explained(self.path):
                self.settings = settings or self._stored_settings()
                self._fold()
                if write:
                    with self._database:
                        write_note(self._database, "settings", flatten(self.settings))
                        write_note(self._database, "summary", self.knowledge.summary())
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
        try:
            with explained(self.path), self._database as database:
                sequence = insert(database, entry)
                receipt = self.knowledge.apply(entry)
                write_note(database, "summary", self.knowledge.summary())
        except BaseException:
            self._fold()  # memory may be ahead of the disk
            raise
        self._sequence = sequence
        return receipt

    def entries(self, with_views: type[Entry] | tuple[type[Entry], ...] = Drive) -> Iterator[Entry]:
        """The record in order, as far as `knowledge` has folded it. Scans are read for the given kinds."""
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
            [(data,)] = self._database.execute("SELECT entry FROM record WHERE sequence = ?", (sequence,))
            try:
                entry = decode(data, Entry)
                if isinstance(entry, Drive) and isinstance(entry, with_views):
                    for (views,) in self._database.execute(
                        "SELECT views FROM views WHERE sequence = ?", (sequence,)
                    ):
                        entry = dataclasses.replace(
                            entry, views=np.frombuffer(views, "<f2").reshape(-1, BINS)
                        )
            except ValueError as error:
                raise Refusal(f"{self.path} is damaged at entry {sequence}: {error}") from error
        return entry

    def _stored_settings(self) -> Settings:
        stored, known = read_note(self._database, "settings") or {}, flatten(Settings())
        return parse(Settings, {name: value for name, value in stored.items() if name in known})

    def _fold(self) -> None:
        self._sequence, state = 0, None
        query = "SELECT sequence, state FROM cache WHERE made_by = ?"
        for sequence, data in self._database.execute(query, (_fingerprint(self.settings),)).fetchall():
            with contextlib.suppress(Refusal):  # a damaged cache is simply made again
                state, self._sequence = decode(data, State), sequence
        self._cached = self._sequence
        self.knowledge = Knowledge(self.settings, state)
        for self._sequence in self._sequences("sequence > ?", self._cached):  # noqa: B020
            self.knowledge.apply(self._entry(self._sequence, Demonstration))

    def _save_cache(self) -> None:
        """The cache only saves time, so a disk too full for it is no error."""
        if self._cached != self._sequence:
            with contextlib.suppress(Refusal), explained(self.path), self._database as database:
                database.execute("DELETE FROM cache")
                row = (_fingerprint(self.settings), self._sequence, encode(self.knowledge.state))
                database.execute("INSERT INTO cache VALUES (?, ?, ?)", row)
                self._cached = self._sequence


def insert(database: sqlite3.Connection, entry: Entry) -> int:
    """Put an entry at the end of the record, with its scans in a table apart, and give its place there."""
    light = dataclasses.replace(entry, views=None) if isinstance(entry, Drive) else entry
    row = (entry.id, type(entry).__name__, encode(light))
    sequence = database.execute("INSERT INTO record (id, kind, entry) VALUES (?, ?, ?)", row).lastrowid
    if isinstance(entry, Drive) and entry.views is not None:
        database.execute("INSERT INTO views VALUES (?, ?)", (sequence, entry.views.astype("<f2").tobytes()))
    return sequence or 0


def _fingerprint(settings: Settings) -> str:
    return fingerprint(repr(settings).encode(), "learning", "perception")
