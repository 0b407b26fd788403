"""A run that is written to disk as it goes, so that its executor's death costs only its last moment. No ROS.

Each row is a `Run` of the ticks since the row before.
"""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np

from ddl_ros.control.run_loop import RunLoop
from ddl_ros.data.entries import Run
from ddl_ros.errors import Refusal
from ddl_ros.runtime.delivery.row_file import RowFile, rows_in
from ddl_ros.runtime.delivery.spool import addressed, left_behind

DIED = "the executor died during the run"


class RunWriteAheadLog:
    """The run is on disk once this is made. From then on a thread does the writing, and no command waits."""

    def __init__(self, folder: Path, loop: RunLoop, target_file: str) -> None:
        self._loop, first = loop, loop.report()
        self._ticks = len(first)
        self._rows = RowFile(addressed(folder / f"{loop.id}.run", target_file))
        self._rows.add((first,))
        self._rows.flush()
        self._writer = ThreadPoolExecutor(1)
        self._writer.submit(self._rows.sync)

    @property
    def error(self) -> str:
        return self._rows.error

    def extend(self) -> None:
        """Add the ticks since the last call."""
        if len(part := self._loop.report(self._ticks)):
            self._ticks += len(part)
            self._writer.submit(self._write, part)

    def delete(self) -> None:
        self._writer.submit(self._rows.delete)
        self._writer.shutdown(wait=False)

    def _write(self, part: Run) -> None:
        self._rows.add((dataclasses.replace(part, settings={}),))
        self._rows.flush()
        self._rows.sync()


def runs_left_in(folder: Path, identity: str = "") -> Iterator[tuple[Run, RowFile]]:
    """The runs that no living executor holds, oldest first, each as far as it is whole and with its file."""
    for rows in RowFile.abandoned(left_behind(folder, ".run", identity)):
        with contextlib.suppress(OSError, Refusal):
            if parts := [part for (part,) in rows_in(rows.path)]:
                yield _joined(parts), rows
            else:
                rows.delete()


def _joined(parts: Sequence[Run]) -> Run:
    last = parts[-1]
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(part, name) for part in parts if len(part) or part is last])
        for name, value in vars(last).items()
        if isinstance(value, np.ndarray)
    }
    return dataclasses.replace(last, **columns, ending="fault", reason=DIED, settings=parts[0].settings)
