"""Reads the few fields that pairing needs straight from serialized messages.

These types have had one layout in every ROS release, so bags need no definitions, and building only the
wanted fields takes a fraction of the time of a whole message. A message cut short raises one of `UNREADABLE`.
"""

from __future__ import annotations

import struct

import numpy as np

from ddl_ros.perception.view import Scan
from ddl_ros.robot.command_mark import is_mark
from ddl_ros.robot.kinematics import Twist2D
from ddl_ros.robot.odometry import yaw_of
from ddl_ros.robot.se2 import Pose2D

POSE_WITH_COVARIANCE = 8 * (7 + 36)  # bytes
UNREADABLE = (ValueError, IndexError, struct.error)


class Wire:
    """One serialization: ROS 1's packed one, or ROS 2's aligned CDR in either byte order."""

    def __init__(self, order: str, aligned: bool) -> None:
        self._aligned = aligned
        self._float32 = np.dtype(f"{order}f4")
        # Both begin with four bytes that are of no use here: a sequence number, or CDR's own header.
        self._header = struct.Struct(f"{order}4xiII").unpack_from
        self._length = struct.Struct(f"{order}I").unpack_from
        self._scan = struct.Struct(f"{order}f4xf8xffI").unpack_from
        self._twist = struct.Struct(f"{order}dd24xd").unpack_from
        self._unused = struct.Struct(f"{order}16x3d").unpack_from
        self._pose = struct.Struct(f"{order}dd8x4d").unpack_from

    def scan(self, data: bytes) -> tuple[Scan, float, str]:
        """A `LaserScan`, its stamp and its frame."""
        seconds, nanoseconds, length = self._header(data)
        start = 16 + length + (-length % 4 if self._aligned else 0)
        angle_min, increment, range_min, range_max, count = self._scan(data, start)
        ranges = np.frombuffer(data, self._float32, count, start + 32)
        frame = data[16 : 16 + length].rstrip(b"\0").decode()
        return Scan(ranges, angle_min, increment, range_min, range_max), seconds + nanoseconds / 1e9, frame

    def twist(self, data: bytes) -> Twist2D:
        """A `Twist`."""
        return Twist2D(*self._twist(data, 4 * self._aligned))

    def twist_stamped(self, data: bytes) -> tuple[Twist2D, float]:
        """A `TwistStamped` and its stamp."""
        seconds, nanoseconds, length = self._header(data)
        return Twist2D(*self._twist(data, self._doubles_after(16 + length))), seconds + nanoseconds / 1e9

    def is_marked(self, data: bytes, stamped: bool) -> bool:
        """Whether a `Twist`, or a `TwistStamped`, is marked as the policy's."""
        start = self._doubles_after(16 + self._header(data)[2]) if stamped else 4 * self._aligned
        return is_mark(*self._unused(data, start))

    def odometry(self, data: bytes) -> tuple[Twist2D, Pose2D, float]:
        """The twist of an `Odometry`, its pose and its stamp."""
        seconds, nanoseconds, length = self._header(data)
        child = 16 + length + (-length % 4 if self._aligned else 0)
        start = self._doubles_after(child + 4 + self._length(data, child)[0])
        twist = Twist2D(*self._twist(data, start + POSE_WITH_COVARIANCE))
        x, y, *orientation = self._pose(data, start)
        return twist, Pose2D(x, y, yaw_of(*orientation)), seconds + nanoseconds / 1e9

    def _doubles_after(self, end: int) -> int:
        return end + (4 - end) % 8 if self._aligned else end


ROS1 = Wire("<", aligned=False)
CDR = (Wire(">", aligned=True), Wire("<", aligned=True))


def wire_of(data: bytes, ros1: bool = False) -> Wire:
    """A ROS 2 message gives its byte order in its header."""
    return ROS1 if ros1 else CDR[data[1] & 1]
