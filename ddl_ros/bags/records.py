"""A bag file's messages in the order of writing, by the published format of each kind of file.

`rosbags` gives them only in the order of time, which mixes what came before and after a clock was set back.
"""

from __future__ import annotations

import bz2
import sqlite3
import struct
import sys
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import lz4.frame  # type: ignore[import-untyped]

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Row = tuple[int, int, bytes]
"""A connection's ID, nanoseconds on the recorder's clock, and the message."""

ROS1_MAGIC = b"#ROSBAG V2.0\n"
ROS1_MESSAGE, ROS1_CHUNK = b"\x02", b"\x05"
MCAP_MAGIC = b"\x89MCAP0\r\n"
HEADER, FOOTER, SCHEMA, CHANNEL, MESSAGE, CHUNK, MESSAGE_INDEX, DATA_END = 1, 2, 3, 4, 5, 6, 7, 15
RECORD = struct.Struct("<BQ")
UNPACK: dict[bytes, Callable[[bytes], bytes]] = {
    b"": bytes,
    b"none": bytes,
    b"bz2": bz2.decompress,
    b"lz4": lz4.frame.decompress,
    b"zstd": zstd.decompress,
}


def sqlite_rows(path: Path, wanted: Collection[int]) -> Iterator[Row]:
    marks = ", ".join("?" * len(wanted))
    query = f"SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN ({marks}) ORDER BY id"
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as database:
        yield from database.execute(query, tuple(wanted))


def mcap_rows(path: Path, wanted: Collection[int]) -> Iterator[Row]:
    for kind, body in mcap_records(path):
        if kind == MESSAGE:
            channel, time = struct.unpack_from("<H4xQ", body)
            if channel in wanted:
                yield channel, time, body[22:]


def ros1_rows(path: Path, wanted: Collection[int]) -> Iterator[Row]:
    with path.open("rb") as file:
        file.seek(len(ROS1_MAGIC))
        for chunk, packed in _ros1_records(file):
            if chunk[b"op"] == ROS1_CHUNK:
                for fields, data in _ros1_records(BytesIO(UNPACK[chunk[b"compression"]](packed))):
                    connection = int.from_bytes(fields[b"conn"], "little")
                    if fields[b"op"] == ROS1_MESSAGE and connection in wanted:
                        seconds, nanoseconds = struct.unpack("<II", fields[b"time"])
                        yield connection, seconds * 10**9 + nanoseconds, data


def mcap_records(path: Path) -> Iterator[tuple[int, bytes]]:
    """The kind and body of each record of the data, with chunks unpacked, as far as the file is whole."""
    with path.open("rb") as file:
        file.seek(len(MCAP_MAGIC))
        for kind, body in _mcap_records(file, path.stat().st_size):
            if kind != CHUNK:
                yield kind, body
                continue
            checksum, length = struct.unpack_from("<24xII", body)
            (size,) = struct.unpack_from("<Q", body, 32 + length)
            inner = UNPACK[body[32 : 32 + length]](body[40 + length : 40 + length + size])
            if checksum and zlib.crc32(inner) != checksum:
                raise ValueError("a chunk does not match its checksum")
            yield from _mcap_records(BytesIO(inner), len(inner))


def has_message_indexes(path: Path) -> bool:
    """Whether an MCAP's messages can be looked up by their times."""
    with path.open("rb") as file:
        file.seek(len(MCAP_MAGIC))
        kinds = (kind for kind, _ in _mcap_records(file, path.stat().st_size))
        first = next((kind for kind in kinds if kind in (CHUNK, MESSAGE)), None)
        indexed = first == CHUNK and next(kinds, None) == MESSAGE_INDEX
        file.seek(-len(MCAP_MAGIC) - 20, 2)
        return indexed and any(file.read(8))  # where the summary starts


def _mcap_records(file: BinaryIO, size: int) -> Iterator[tuple[int, bytes]]:
    while file.tell() + RECORD.size <= size:
        kind, length = RECORD.unpack(file.read(RECORD.size))
        if kind in (0, FOOTER, DATA_END) or file.tell() + length > size:
            return
        yield kind, file.read(length)


def _ros1_records(file: BinaryIO) -> Iterator[tuple[dict[bytes, bytes], bytes]]:
    while header := _sized(file):
        fields, rest = {}, BytesIO(header)
        while field := _sized(rest):
            name, _, value = field.partition(b"=")
            fields[name] = value
        yield fields, _sized(file)


def _sized(file: BinaryIO) -> bytes:
    return file.read(int.from_bytes(file.read(4), "little"))
