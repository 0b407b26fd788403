"""Times for the messages that a recorder on simulated time wrote before the first `/clock`, all at time 0."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress

import numpy as np

from ddl_ros.bags.raw_messages import UNREADABLE, wire_of
from ddl_ros.bags.readers import Message
from ddl_ros.recording.time_sync import LONGEST_GAP
from ddl_ros.robot.topic_roles import SCAN


def retimed(messages: Iterable[Message], ros1: bool) -> Iterator[Message]:
    """The messages, with the leading ones at time 0 placed by the stamps of the scans among them.

    Where those stamps do not tell, they all get the first real time, as if the clock had stood still.
    """
    rest, head = iter(messages), []
    for message in rest:
        head.append(message)
        if head[0][1] or (message[1] and message[0].msgtype in SCAN.types):
            break
    early = list(itertools.takewhile(lambda message: not message[1], head))
    times = _times(head, len(early), ros1) if early else []
    placed = [(connection, time, data) for (connection, _, data), time in zip(early, times, strict=True)]
    return itertools.chain(placed, head[len(early) :], rest)


def _times(head: list[Message], early: int, ros1: bool) -> list[int]:
    """Nanoseconds for the first `early` of `head`, which ends with the first scan that has a time, if any."""
    stamps = {}
    for index, (connection, _, data) in enumerate(head):
        if connection.msgtype in SCAN.types:
            with suppress(*UNREADABLE):
                stamps[index] = wire_of(data, ros1).scan(data)[1]
    clocked = head[early][1] if early < len(head) else None
    if not stamps or (clocked and head[max(stamps)][1] == 0):
        return [clocked or 0] * early
    last = max(stamps)
    # Stamps that are missing, or are another lidar's on another clock, are passed over.
    kept, latest = {last: 0.0}, stamps[last]
    for index in sorted(stamps, reverse=True):
        if stamps[index] > 0 and 0 <= latest - stamps[index] < LONGEST_GAP:
            kept[index], latest = stamps[index] - stamps[last], stamps[index]
    indexes = sorted(kept)
    seconds = np.interp(np.arange(early), indexes, [kept[index] for index in indexes])
    times = head[last][1] + np.rint(seconds * 1e9).astype(np.int64)
    placed: list[int] = np.minimum(times, clocked or 0).tolist()
    return placed
