"""Writes to a knowledge file: directly, or through its knowledge_base while that runs."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Protocol

from ddl_ros.data.entries import FORGOTTEN, Entry, SetAside
from ddl_ros.data.settings import Settings
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.knowledge import Receipt
from ddl_ros.learning.history import History
from ddl_ros.policy.pairs import Source
from ddl_ros.runtime.delivery.writer_address import read_address
from ddl_ros.store.database import InUse, connect
from ddl_ros.store.knowledge_file import KnowledgeFile


class Writer(Protocol):
    settings: Settings
    """Those that the file is being written with."""

    def append(self, entry: Entry) -> Receipt:
        """When this returns, the entry is on disk."""


@contextlib.contextmanager
def open_writer(path: Path) -> Iterator[Writer]:
    """A writer to the file at `path`, which is created if it is missing."""
    writer: contextlib.AbstractContextManager[Writer]
    try:
        writer = KnowledgeFile(path, write=True)
    except InUse:
        if (address := read_address(path.resolve())) is None:
            raise
        from ddl_ros.ros.remote_writer import remote_writer  # only now is ROS needed

        writer = remote_writer(path.resolve(), address)
    with writer as opened:
        yield opened


def amend(path: Path, entries: Iterable[Entry]) -> None:
    """Append entries to a file that must exist already, and print what each did."""
    connect(path, create=False).close()
    with open_writer(path) as writer:
        for entry in entries:
            print(writer.append(entry).text)


def source_called(which: str, history: History) -> Source:
    """The demonstration that a user means by its number or ID, for amending it."""
    key = history.key(SetAside(subject="demonstration", name=which))
    source = history.demonstrations[int(key.split()[1]) - 1]
    if source.teacher == FORGOTTEN:
        raise Refusal(f"{key} has been forgotten")
    return source
