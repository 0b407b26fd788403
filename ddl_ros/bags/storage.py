"""Opens one file of a bag through `rosbags`, also where the recorder was cut off.

Each file describes itself, so `metadata.yaml`, which is often missing or stale, is never read.
"""

from __future__ import annotations

import copy
import shutil
import sqlite3
import struct
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from io import BytesIO
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from rosbags import rosbag1
from rosbags.interfaces import Connection
from rosbags.rosbag2.storage_mcap import McapReader, Schema
from rosbags.rosbag2.storage_sqlite3 import Sqlite3Reader

from ddl_ros.errors import Refusal

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Message = tuple[Connection, int, bytes]
"""With its time in nanoseconds on the recorder's clock."""

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
MCAP_MAGIC = b"\x89MCAP0\r\n"
MCAP_DATA_END = 0x0F
MCAP_EMPTY_FOOTER = struct.pack("<BQ20x", 0x02, 20) + MCAP_MAGIC


class Storage:
    """A `.bag`, `.db3` or `.mcap` file, perhaps compressed. It stays open until `stack` closes."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        self.path, self._stack = path, stack
        self.notes: list[str] = []
        with self._refusing_damage():
            self._reader = self._reader_for(path)
            self._reader.open()
        stack.callback(self._reader.close)
        self.is_ros1 = isinstance(self._reader, rosbag1.Reader)
        self.connections: list[Connection] = [c for c in self._reader.connections if c.msgcount]
        extent = self._reader if self.is_ros1 else self._reader.metadata
        self.start, self.end = extent.start_time, extent.end_time
        """Nanoseconds on the recorder's clock."""

    def messages(self, connections: Sequence[Connection], as_written: bool) -> Iterator[Message]:
        """The messages of these connections, in the order of their times or else as they were written."""
        if not connections:
            return
        # `rosbags` sorts an MCAP by its message indexes, and finds nothing in one that was recorded without.
        reader = self._reader
        as_written |= isinstance(reader, McapReader) and not any(each.channel_count for each in reader.chunks)
        with self._refusing_damage():
            for message in (self._as_written if as_written else reader.messages)(connections):
                if message[2].startswith(ZSTD_MAGIC) and not self.is_ros1:
                    message = (*message[:2], zstd.decompress(message[2]))
                yield message

    def _as_written(self, connections: Sequence[Connection]) -> Iterator[Message]:
        """`rosbags` sorts by time, which mixes what came before and after a clock was set back."""
        reader, by_id = self._reader, {connection.id: connection for connection in connections}
        if isinstance(reader, McapReader):
            return reader.messages_scan(connections)
        if isinstance(reader, Sqlite3Reader):
            assert reader.dbconn
            wanted = ", ".join("?" * len(by_id))
            query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({wanted}) ORDER BY id"
            rows: Any = reader.dbconn.execute(query, tuple(by_id))
            return ((by_id[topic], time, data) for topic, time, data in rows)
        # The ROS 1 reader follows a connection's index wherever it points.
        entries = sorted((entry for key in by_id for entry in reader.indexes[key]), key=itemgetter(1, 2))
        follower = copy.copy(reader)
        follower.indexes, follower.current_chunk = {connections[0].id: entries}, (-1, BytesIO())
        messages: Iterator[Message] = follower.messages(connections[:1])
        return messages

    def _reader_for(self, path: Path) -> Any:
        with path.open("rb") as file:
            magic = file.read(8)
        if magic.startswith(ZSTD_MAGIC):
            with zstd.open(path) as packed, (plain := self._scratch()).open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
            return self._reader_for(plain)
        if magic == b"#ROSBAG ":
            return rosbag1.Reader(path)
        if magic == b"SQLite f":
            return Sqlite3Reader(self._plain_database(path))
        if magic == MCAP_MAGIC:
            reader = McapReader(self._finished_mcap(path))
            reader.schemas = _NamesOnly()
            return reader
        if magic == b"version ":
            raise Refusal("it is a Git LFS pointer; `git lfs pull` fetches the bag itself")
        raise Refusal("it is not a ROS 1 bag, a sqlite3 bag or an MCAP file" if magic else "it is empty")

    def _plain_database(self, path: Path) -> Path:
        """`rosbags` overlooks a write-ahead log, and stumbles over odd paths and missing definitions."""
        path = path.resolve()
        log = Path(f"{path}-wal")
        has_log = log.exists() and log.stat().st_size > 0
        with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as database:
            if not has_log and not _has_unknown_definitions(database):
                return Path(quote(bytes(path)))  # it goes into a URI as it is
        shutil.copyfile(path, plain := self._scratch())
        if has_log:
            shutil.copyfile(log, f"{plain}-wal")
        with closing(sqlite3.connect(plain)) as database, database:
            if _has_unknown_definitions(database):
                database.execute("DELETE FROM message_definitions")
        return plain

    def _finished_mcap(self, path: Path) -> Path:
        """The file itself, or, if it lacks its end, a copy of its whole records with an end added."""
        size = path.stat().st_size
        with path.open("rb") as file:
            file.seek(-len(MCAP_MAGIC), 2)
            if file.read() == MCAP_MAGIC:
                return path
            whole = len(MCAP_MAGIC)
            while file.seek(whole) + 9 <= size:
                kind, length = struct.unpack("<BQ", file.read(9))
                if kind in (0, MCAP_DATA_END) or whole + 9 + length > size:
                    break
                whole += 9 + length
        with Path(shutil.copyfile(path, finished := self._scratch())).open("ab") as file:
            file.truncate(whole)
            file.write(MCAP_EMPTY_FOOTER)
        self.notes.append(f"{self.path.name} was cut off; it was read as far as it is whole")
        return finished

    def _scratch(self) -> Path:
        return Path(self._stack.enter_context(TemporaryDirectory(prefix="ddl_import_")), "bag")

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


class _NamesOnly(dict[int, Schema]):
    """Forgets the definitions, so that one in an encoding that `rosbags` rejects does not spoil the bag."""

    def __setitem__(self, key: int, schema: Schema) -> None:
        super().__setitem__(key, schema._replace(encoding="", data=""))


def _has_unknown_definitions(database: sqlite3.Connection) -> bool:
    table = "SELECT 1 FROM sqlite_master WHERE name = 'message_definitions'"
    unknown = "SELECT 1 FROM message_definitions WHERE encoding NOT IN ('ros2msg', 'ros2idl')"
    return bool(database.execute(table).fetchall() and database.execute(unknown).fetchall())
