"""Opens one file of a bag through `rosbags`, also where the recorder was cut off.

Each file describes itself, so `metadata.yaml`, which is often missing or stale, is never read.
"""

from __future__ import annotations

import importlib.metadata
import re
import shutil
import sqlite3
import struct
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import gettempdir

from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Connection

from ddl_ros.bags import records
from ddl_ros.bags.records import MCAP_MAGIC, RECORD
from ddl_ros.errors import Refusal
from ddl_ros.store.scratch import scratch_folder

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Message = tuple[Connection, int, bytes]
"""With its time in nanoseconds on the recorder's clock."""

OLDEST_ROSBAGS = (0, 11, 9)
ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
UNKNOWN_ENCODING = "encoding NOT IN ('ros2msg', 'ros2idl')"
ROWS = {".bag": records.ros1_rows, ".db3": records.sqlite_rows, ".mcap": records.mcap_rows}


class Storage:
    """A `.bag`, `.db3` or `.mcap` file, perhaps compressed. It stays open until `stack` closes."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        require_rosbags(importlib.metadata.version("rosbags"))
        self.path, self._stack = path, stack
        self.notes: list[str] = []
        with self._refusing_damage():
            self._file, self._reader = self._open(path.resolve())
            self._is_sortable = self._file.suffix != ".mcap" or records.has_message_indexes(self._file)
        self.is_ros1 = self._file.suffix == ".bag"
        self.connections: list[Connection] = [c for c in self._reader.connections if c.msgcount]
        self.start, self.end = self._reader.start_time, self._reader.end_time
        """Nanoseconds on the recorder's clock."""

    def messages(self, connections: Sequence[Connection], as_written: bool) -> Iterator[Message]:
        """The messages of these connections, in the order of their times or else as they were written."""
        if not connections:
            return
        read = self._as_written if as_written or not self._is_sortable else self._reader.messages
        with self._refusing_damage():
            for message in read(connections):
                if message[2].startswith(ZSTD_MAGIC) and not self.is_ros1:
                    message = (*message[:2], zstd.decompress(message[2]))
                yield message

    def _as_written(self, connections: Sequence[Connection]) -> Iterator[Message]:
        by_id = {connection.id: connection for connection in connections}
        return ((by_id[key], time, data) for key, time, data in ROWS[self._file.suffix](self._file, by_id))

    def _open(self, path: Path) -> tuple[Path, rosbag1.Reader | rosbag2.Reader]:
        with path.open("rb") as file:
            magic = file.read(8)
        if magic.startswith(ZSTD_MAGIC):
            with zstd.open(path) as packed, (plain := self._scratch("")).open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
            return self._open(plain)
        if magic == b"#ROSBAG ":
            return self._read(self._linked(path, ".bag"))
        if magic == b"SQLite f":
            return self._read(self._plain_database(path))
        if magic == MCAP_MAGIC:
            if _has_its_end(path):
                with suppress(KeyError):  # a definition in an encoding that `rosbags` does not know
                    return self._read(self._linked(path, ".mcap"))
            else:
                self.notes.append(f"{self.path.name} was cut off; it was read as far as it is whole")
            return self._read(self._mended_mcap(path))
        if magic == b"version ":
            raise Refusal("it is a Git LFS pointer; `git lfs pull` fetches the bag itself")
        raise Refusal("it is not a ROS 1 bag, a sqlite3 bag or an MCAP file" if magic else "it is empty")

    def _read(self, file: Path) -> tuple[Path, rosbag1.Reader | rosbag2.Reader]:
        reader = rosbag1.Reader(file) if file.suffix == ".bag" else rosbag2.Reader(file)
        reader.open()
        self._stack.callback(reader.close)
        return file, reader

    def _plain_database(self, path: Path) -> Path:
        """`rosbags` overlooks a write-ahead log, and stumbles over missing definitions."""
        log = Path(f"{path}-wal")
        has_log = log.exists() and log.stat().st_size > 0
        with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as database:
            if not has_log and not _has_unknown_definitions(database):
                return self._linked(path, ".db3")
        shutil.copyfile(path, plain := self._scratch(".db3"))
        if has_log:
            shutil.copyfile(log, f"{plain}-wal")
        with closing(sqlite3.connect(plain)) as database, database:
            if _has_unknown_definitions(database):
                database.execute("DELETE FROM message_definitions WHERE " + UNKNOWN_ENCODING)
        return plain

    def _mended_mcap(self, path: Path) -> Path:
        """A copy of the file's whole records, with an end, and without definitions that `rosbags` rejects."""
        with (mended := self._scratch(".mcap")).open("wb") as file:
            file.write(MCAP_MAGIC)
            for kind, body in records.mcap_records(path):
                if kind == records.SCHEMA:
                    named = 6 + struct.unpack_from("<I", body, 2)[0]
                    body = body if body.startswith(b"ros2msg", named + 4) else body[:named] + bytes(8)
                if kind in (records.HEADER, records.SCHEMA, records.CHANNEL, records.MESSAGE):
                    file.write(RECORD.pack(kind, len(body)) + body)
            file.write(RECORD.pack(records.FOOTER, 20) + bytes(20) + MCAP_MAGIC)
        return mended

    def _linked(self, path: Path, suffix: str) -> Path:
        """`rosbags` goes by a file's suffix, and stumbles over odd names."""
        (link := self._scratch(suffix)).symlink_to(path)
        return link

    def _scratch(self, suffix: str) -> Path:
        return self._stack.enter_context(scratch_folder(Path(gettempdir()))) / f"bag{suffix}"

    @contextmanager
    def _refusing_damage(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # damage surfaces as the errors of five different decoders
            cause = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
            advice = " (`rosbag reindex` repairs it)" if "index" in cause and "Bag " in cause else ""
            raise Refusal(
                f"cannot read {self.path.name}: {cause.rstrip('.') or 'it is damaged'}{advice}"
            ) from error


def require_rosbags(version: str) -> None:
    """rosdep installs it with pip, at whatever version, and leaves an old one as it is."""
    if tuple(map(int, re.findall(r"\d+", version)[:3])) < OLDEST_ROSBAGS:
        oldest = ".".join(map(str, OLDEST_ROSBAGS))
        raise Refusal(f"reading bags needs rosbags {oldest} or later, not {version}: pip install -U rosbags")


def _has_its_end(mcap: Path) -> bool:
    with mcap.open("rb") as file:
        file.seek(-len(MCAP_MAGIC), 2)
        return file.read() == MCAP_MAGIC


def _has_unknown_definitions(database: sqlite3.Connection) -> bool:
    table = "SELECT 1 FROM sqlite_master WHERE name = 'message_definitions'"
    unknown = "SELECT 1 FROM message_definitions WHERE " + UNKNOWN_ENCODING
    return bool(database.execute(table).fetchall() and database.execute(unknown).fetchall())
