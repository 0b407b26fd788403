"""Feeds a bag's messages to a recording, as if they were arriving now."""

from __future__ import annotations

import functools
import hashlib
import math
import struct
from collections.abc import Callable, Iterable, Sequence

from rosbags.interfaces import Connection

from ddl_ros.bags.bag import Bag
from ddl_ros.bags.before_clock import retimed
from ddl_ros.bags.raw_messages import UNREADABLE, wire_of
from ddl_ros.bags.readers import Message
from ddl_ros.bags.run_states import RUN_STATE, is_running
from ddl_ros.bags.transforms import TF_TYPES, mount_in, transforms_of
from ddl_ros.errors import Refusal
from ddl_ros.perception.scan_merging import Joiner, ScanSource
from ddl_ros.perception.tf_odometry import TfOdometry
from ddl_ros.recording.demonstration_builder import CLOCK_JUMP, Recording
from ddl_ros.robot.kinematics import Twist2D
from ddl_ros.robot.model import Mount
from ddl_ros.robot.odometry import NO_TWIST
from ddl_ros.robot.topic_roles import COMMAND, ODOMETRY, SCAN, absolute, namespace_of

(LASER_SCAN,), (TWIST, TWIST_STAMPED), (ODOM,) = SCAN.types, COMMAND.types, ODOMETRY.types
SPLICE = 10.0  # s of gap that stand in for a jump back of the clock
PROGRESS_STEP = 500  # scans
FINGERPRINT_STEP = 32  # scans; noise makes any one of them unique, and hashing all would be slow
_packed = struct.Struct("<3d").pack
_absolute = functools.lru_cache(absolute)


class BagPlayer:
    """One pass through a bag, for the lidars on `scan_topics`."""

    def __init__(self, bag: Bag, scan_topics: Sequence[str], recording: Recording) -> None:
        self.recording, self._bag = recording, bag
        self.mounts: dict[ScanSource, Mount | Refusal | None] = {}
        """What TF says of each lidar."""
        self.joiner = Joiner(scan_topics, self._placed)
        self._tf = TfOdometry(namespace_of(scan_topics[0]))
        self._marked = False
        self._scan_hash, self._command_hash = hashlib.sha256(), hashlib.sha256()
        self._scans = self._unreadable = self._jumps = self._scan_jumps = 0

    @property
    def in_order(self) -> bool:
        """Whether time went back only where the clock did, and not because topics were written in turn."""
        return self._jumps == self._scan_jumps

    def play(self, messages: Iterable[Message], progress: Callable[[int], object]) -> None:
        """`progress` is told the number of scans so far. Where the clock jumps back, a gap is left."""
        start = self._bag.parts[0].start
        latest, last_scan, shift = -math.inf, -math.inf, 0.0
        takers = {
            LASER_SCAN: self._add_scan,
            TWIST: self._add_command,
            TWIST_STAMPED: self._add_command,
            ODOM: self._add_odometry,
            RUN_STATE: self._add_run_state,
            **dict.fromkeys(TF_TYPES, self._add_transforms),
        }
        for connection, nanoseconds, data in retimed(messages, self._bag.is_ros1):
            time, kind = (nanoseconds - start) / 1e9, connection.msgtype
            if time > latest:
                latest = time
            elif time < latest - CLOCK_JUMP:
                shift, latest = shift + latest - time + SPLICE, time
                self._jumps += 1
            if kind == LASER_SCAN:
                self._scan_jumps += time < last_scan - CLOCK_JUMP
                self._scans, last_scan = self._scans + 1, time
                if self._scans % PROGRESS_STEP == 0:
                    progress(self._scans)
            try:
                if take := takers.get(kind):
                    take(time + shift, connection, data)
            except UNREADABLE as error:
                self._add_unreadable(kind, time + shift, error)

    def fingerprint(self) -> str:
        """The same for the same scans and commands, in whatever file."""
        content = b"%d" % self._scans + self._scan_hash.digest() + self._command_hash.digest()
        return hashlib.sha256(content).hexdigest()[:32]

    def notes(self) -> list[str]:
        counts = {
            "commands or odometry messages that could not be read": self._unreadable,
            "jumps back of the recorder's clock, each now a gap": self._jumps,
        }
        return [f"{what}: {count}" for what, count in counts.items() if count]

    def _placed(self, source: ScanSource) -> Mount | None:
        if source not in self.mounts:
            try:
                self.mounts[source] = mount_in(self._bag, *source)
            except Refusal as refusal:
                self.mounts[source] = refusal
        if isinstance(mount := self.mounts[source], Refusal):
            raise Refusal(str(mount))
        return mount

    def _add_scan(self, arrival: float, connection: Connection, data: bytes) -> None:
        scan, stamp, frame = wire_of(data, self._bag.is_ros1).scan(data)
        if self._scans % FINGERPRINT_STEP == 1:
            self._scan_hash.update(scan.ranges.astype("<f4").data)
        if due := self.joiner.add(ScanSource(_absolute(connection.topic), frame), scan, arrival):
            self.recording.mount = self.joiner.mount() or self.recording.robot.mount
            self.recording.add_scan(arrival, due, stamp)

    def _add_command(self, arrival: float, connection: Connection, data: bytes) -> None:
        wire, stamped = wire_of(data, self._bag.is_ros1), connection.msgtype == TWIST_STAMPED
        command, stamp = wire.twist_stamped(data) if stamped else (wire.twist(data), 0.0)
        self.recording.add_command(arrival, command, stamp)
        self._command_hash.update(_packed(*command))
        # In a bag without the executor's heartbeat, its marked commands stand in for it.
        was_marked, self._marked = self._marked, wire.is_marked(data, stamped)
        if self._marked or was_marked:
            self.recording.add_run_state(arrival, self._marked)

    def _add_odometry(self, arrival: float, _: Connection, data: bytes) -> None:
        self.recording.add_odometry(arrival, *wire_of(data, self._bag.is_ros1).odometry(data))

    def _add_transforms(self, arrival: float, _: Connection, data: bytes) -> None:
        for pose, stamp in self._tf.poses(transforms_of(data, self._bag.is_ros1)):
            self.recording.add_odometry(arrival, NO_TWIST, pose, stamp)

    def _add_run_state(self, arrival: float, connection: Connection, data: bytes) -> None:
        self.recording.add_run_state(arrival, is_running(connection, data))

    def _add_unreadable(self, kind: str, arrival: float, error: Exception) -> None:
        if kind == LASER_SCAN:
            self.recording.add_malformed_scan(str(error) if isinstance(error, Refusal) else "cut short")
            return
        self._unreadable += 1
        if kind in (TWIST, TWIST_STAMPED):  # the command before it cannot be assumed to hold
            self.recording.add_command(arrival, Twist2D(math.nan, math.nan, math.nan))
