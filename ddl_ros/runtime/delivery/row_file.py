"""A file of length-prefixed rows that grows as things happen, and is read as far as it is whole. No ROS."""

from __future__ import annotations

import contextlib
import fcntl
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from ddl_ros.errors import Refusal
from ddl_ros.paths import sync_folder
from ddl_ros.runtime.delivery.spool import addressed
from ddl_ros.store.codec import decode, encode


class RowFile:
    """It is locked while its writer lives. Rows that the disk does not take wait for the next `flush`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.error = ""
        """Why the disk lacks some of the rows."""
        self._file: BinaryIO | None = None
        self._unwritten = bytearray()

    @classmethod
    def abandoned(cls, paths: list[Path]) -> Iterator[RowFile]:
        """Those that nobody holds, oldest first. They are held from then on."""
        held = []
        for path in paths:
            with contextlib.suppress(OSError):
                (rows := cls(path))._open("rb")
                held.append((path.stat().st_mtime, rows))
        return (rows for _, rows in sorted(held, key=lambda pair: pair[0]))

    def add(self, row: tuple[Any, ...]) -> None:
        data = encode(row)
        self._unwritten += len(data).to_bytes(4, "little") + data

    def flush(self) -> None:
        """Hand the rows to the operating system, where they outlive this process."""
        with self._noting_errors():
            if not self._file:
                self.path.parent.mkdir(parents=True, exist_ok=True)
                self._open("xb")
                sync_folder(self.path.parent)
            while self._file and self._unwritten:
                del self._unwritten[: self._file.write(self._unwritten)]
            self.error = ""

    def sync(self) -> None:
        """Wait until what was flushed would outlast a power cut. Another thread may do this."""
        with self._noting_errors(), contextlib.suppress(ValueError):  # deleted meanwhile
            if self._file:
                os.fsync(self._file)

    def readdress(self, target_file: str) -> None:
        with self._noting_errors():
            path = addressed(self.path, target_file)
            self.path = self.path.rename(path) if self._file else path

    def delete(self) -> None:
        with self._noting_errors():
            self.path.unlink(missing_ok=True)
            if self._file:
                self._file.close()

    def _open(self, mode: str) -> None:
        file: Any = self.path.open(mode, buffering=0)
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            file.close()
            raise
        self._file = file

    @contextlib.contextmanager
    def _noting_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.error = f"cannot write {self.path}: {error.strerror}"


def rows_in(path: Path) -> Iterator[tuple[Any, ...]]:
    with path.open("rb") as file, contextlib.suppress(Refusal):  # a torn last row
        while size := int.from_bytes(file.read(4), "little"):
            yield decode(file.read(size), tuple)
