"""A recording that is also written to disk as it goes, so that a fault costs at most its last second. No ROS.

A journal is a file of length-prefixed rows: a heading, then the messages as they came. It is deleted once
the recording has ended. One that is found later is replayed, and gives a demonstration with the same ID.
"""

from __future__ import annotations

import contextlib
import dataclasses
import fcntl
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from ddl_ros.errors import Refusal
from ddl_ros.learning.record import Demonstration, new_id
from ddl_ros.learning.recording import Recording
from ddl_ros.learning.summary import Summary
from ddl_ros.paths import sync_folder
from ddl_ros.perception.robot import Mount, Robot
from ddl_ros.perception.view import Scan
from ddl_ros.schema import flatten, parse
from ddl_ros.store.codec import decode, encode


class Journal:
    """One teacher's recording. Trouble with the disk is told in `flaw`, and recording goes on in memory."""

    def __init__(self, path: Path, robot: Robot, teacher: str, details: dict[str, Any]) -> None:
        self.path, self.teacher, self.details = path, teacher, details
        self.recording = Recording(robot)
        self.flaw = ""
        self._file: BinaryIO | None = None
        self._syncing = threading.Thread()

    @classmethod
    def begin(cls, folder: Path, robot: Robot, teacher: str, **details: Any) -> Journal:
        """`details` are further fields of the demonstration."""
        details = {"id": new_id(), "ends_at_goal": False, **details}
        journal = cls(folder / f"{details['id']}.journal", robot, teacher, details)
        with journal._noting_flaws():
            folder.mkdir(parents=True, exist_ok=True)
            journal._file = _locked(journal.path, "xb")
            sync_folder(folder)
        journal._write((flatten(robot), teacher, details))
        return journal

    @classmethod
    def left_in(cls, folder: Path) -> Iterator[Journal]:
        """The journals that no living recorder holds, oldest first, each as far as it is whole."""
        for path in sorted(folder.glob("*.journal"), key=os.path.getmtime):
            with contextlib.suppress(OSError, Refusal, StopIteration):
                file = _locked(path, "rb")
                rows = _rows(file)
                robot, teacher, details = next(rows)
                journal = cls(path, parse(Robot, robot), teacher, details)
                for row in rows:
                    journal._apply(*row)
                journal._file = file
                yield journal

    def add_scan(self, arrival: float, scan: Scan | Refusal, mount: Mount, stamp: float) -> None:
        if isinstance(scan, Refusal):
            self._add("flaw", str(scan))
            return
        if mount != self.recording.mount:
            self._add("mount", dataclasses.astuple(mount))
        self._add("scan", arrival, tuple(vars(scan).values()), stamp)

    def add_command(self, *message: Any) -> None:
        self._add("command", *message)

    def add_odometry(self, *message: Any) -> None:
        self._add("odometry", *message)

    def sync(self) -> None:
        """Start writing to the disk. A memory card can take a second, for which no message must wait."""
        with self._noting_flaws():
            if self._file:
                self._file.flush()
                if not self._syncing.is_alive():
                    self._syncing = threading.Thread(target=self._sync, args=[os.dup(self._file.fileno())])
                    self._syncing.start()

    def finish(self) -> tuple[Demonstration, Summary]:
        return self.recording.finish(self.teacher, **self.details)

    def delete(self) -> None:
        with self._noting_flaws():
            self.path.unlink(missing_ok=True)
            if self._file:
                self._file.close()

    def _sync(self, descriptor: int) -> None:
        with self._noting_flaws(), open(descriptor, "wb") as file:
            os.fsync(file)

    def _add(self, *row: Any) -> None:
        self._apply(*row)
        self._write(row)

    def _apply(self, kind: str, *message: Any) -> None:
        if kind == "scan":
            self.recording.add_scan(message[0], Scan(*message[1]), message[2])
        elif kind == "flaw":
            self.recording.add_malformed_scan(*message)
        elif kind == "command":
            self.recording.add_command(*message)
        elif kind == "odometry":
            self.recording.add_odometry(*message)
        else:
            self.recording.mount = Mount(*message[0])

    def _write(self, row: tuple[Any, ...]) -> None:
        if self._file and not self.flaw:
            data = encode(row)
            with self._noting_flaws():
                self._file.write(len(data).to_bytes(4, "little") + data)

    @contextlib.contextmanager
    def _noting_flaws(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.flaw = f"cannot write {self.path}: {error.strerror}"


def _locked(path: Path, mode: str) -> Any:
    file = path.open(mode)
    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    return file


def _rows(file: BinaryIO) -> Iterator[tuple[Any, ...]]:
    with contextlib.suppress(Refusal):  # a torn last row
        while size := int.from_bytes(file.read(4), "little"):
            yield decode(file.read(size), tuple)
