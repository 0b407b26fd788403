"""Moves bytes of any length in bounded chunks, any of which may be lost or repeated. No ROS."""

from __future__ import annotations

import array

from ddl_ros.errors import Refusal

CHUNK = 256 * 1024  # bytes
LARGEST = 512 * 1024**2  # bytes; above what the longest demonstration takes
MOST_TRANSFERS = 64


def chunk(data: bytes, offset: int) -> array.array[int]:
    """The chunk that starts at `offset`, in the form that rclpy copies fastest."""
    return array.array("B", data[offset : offset + CHUNK])


class Inbox:
    """Puts chunks together again. A sender whose transfer was dropped is told to start from 0."""

    def __init__(self) -> None:
        self._parts: dict[str, bytearray] = {}

    def add(self, transfer: str, size: int, offset: int, data: bytes) -> tuple[int, bytes | None]:
        """Returns where the next chunk must start, and the whole once it is complete."""
        if size > LARGEST:
            raise Refusal(f"an entry has at most {LARGEST} bytes, not {size}")
        if len(data) > CHUNK or offset + len(data) > size:
            raise Refusal(f"{len(data)} bytes from {offset} on are no chunk of an entry of {size} bytes")
        part = self._parts.pop(transfer, bytearray())
        if offset == len(part):
            part += data
        if len(part) >= size:
            return size, bytes(part)
        self._parts[transfer] = part
        while len(self._parts) > MOST_TRANSFERS or sum(map(len, self._parts.values())) > LARGEST:
            del self._parts[next(iter(self._parts))]  # the one that has been silent longest
        return len(part), None
