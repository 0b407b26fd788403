"""A recording that is also written to disk as it goes, so that a fault costs at most its last second. No ROS.

The log is a file of rows: a heading, then the messages as they came. It is deleted once the demonstration
is on a disk. One that is found later is replayed, and gives a demonstration with the same ID.
"""

from __future__ import annotations

import contextlib
import dataclasses
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ddl_ros.data.entries import Demonstration, new_id
from ddl_ros.errors import Refusal
from ddl_ros.perception.view import Scan
from ddl_ros.recording.demonstration_builder import Recording
from ddl_ros.recording.summary import Summary
from ddl_ros.robot.model import Mount, Robot
from ddl_ros.runtime.delivery.row_file import RowFile, rows_in
from ddl_ros.runtime.delivery.spool import addressed, left_behind, target_file_of
from ddl_ros.schema import flatten, parse


class RecordingLog:
    """One teacher's recording. Trouble with the disk is told in `error`, and recording goes on in memory."""

    def __init__(self, rows: RowFile, robot: Robot, teacher: str, details: dict[str, Any]) -> None:
        self.teacher, self.details = teacher, details
        self.recording = Recording(robot)
        self._rows, self._syncing = rows, threading.Thread()

    @classmethod
    def begin(
        cls, folder: Path, robot: Robot, teacher: str, target_file: str = "", **details: Any
    ) -> RecordingLog:
        """`details` are further fields of the demonstration."""
        details = {"id": new_id(), "ends_at_goal": False, **details}
        rows = RowFile(addressed(folder / f"{details['id']}.journal", target_file))
        rows.add((flatten(robot), teacher, details))
        rows.flush()
        return cls(rows, robot, teacher, details)

    @classmethod
    def left_in(cls, folder: Path, identity: str = "") -> Iterator[RecordingLog]:
        """The logs that no living recorder holds, oldest first, each as far as it is whole."""
        for file in RowFile.abandoned(left_behind(folder, ".journal", identity)):
            with contextlib.suppress(OSError, Refusal, StopIteration):
                rows = rows_in(file.path)
                robot, teacher, details = next(rows)
                log = cls(file, parse(Robot, robot), teacher, details)
                for row in rows:
                    log._apply(*row)
                yield log

    @property
    def path(self) -> Path:
        return self._rows.path

    @property
    def error(self) -> str:
        return self._rows.error

    @property
    def target_file(self) -> str:
        """The identity of the knowledge file that the recording is for."""
        return target_file_of(self.path)

    def readdress(self, target_file: str) -> None:
        self._rows.readdress(target_file)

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

    def add_details(self, **details: Any) -> None:
        """Further fields of the demonstration, which are written out at once."""
        self._add("details", details)
        self._rows.flush()

    def sync(self) -> None:
        """Start writing to the disk. A memory card can take a second, for which no message must wait."""
        self._rows.flush()
        if not self._syncing.is_alive():
            self._syncing = threading.Thread(target=self._rows.sync)
            self._syncing.start()

    def finish(self) -> tuple[Demonstration, Summary]:
        return self.recording.finish(self.teacher, **self.details)

    def delete(self) -> None:
        self._rows.delete()

    def _add(self, *row: Any) -> None:
        self._apply(*row)
        self._rows.add(row)

    def _apply(self, kind: str, *message: Any) -> None:
        if kind == "scan":
            self.recording.add_scan(message[0], Scan(*message[1]), message[2])
        elif kind == "flaw":
            self.recording.add_malformed_scan(*message)
        elif kind == "command":
            self.recording.add_command(*message)
        elif kind == "odometry":
            self.recording.add_odometry(*message)
        elif kind == "details":
            self.details.update(*message)
        else:
            self.recording.mount = Mount(*message[0])


def teacher_in(log: Path) -> str | None:
    """Whose recording it is; None if not even its heading is whole."""
    return next((heading[1] for heading in rows_in(log)), None)
