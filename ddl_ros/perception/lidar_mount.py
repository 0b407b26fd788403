"""Where the lidar sits on the base, from a tree of transforms."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.errors import Refusal
from ddl_ros.robot.model import Mount

BASE_FRAMES = ("base_footprint", "base_link")
MAX_TILT = math.radians(45)


class Frames:
    """Collects transforms. Frame names may have a leading slash and a namespace."""

    def __init__(self) -> None:
        self._links: dict[str, tuple[str, Array]] = {}

    def add(self, transforms: Iterable[Any]) -> None:
        """Take the `transforms` of a `tf2_msgs/TFMessage`. Those that are no rigid motion are ignored."""
        for link in transforms:
            shift, turn = link.transform.translation, link.transform.rotation
            position, quaternion = (shift.x, shift.y, shift.z), (turn.x, turn.y, turn.z, turn.w)
            if math.isfinite(sum(position) + sum(quaternion)) and any(quaternion):
                parent, child = link.header.frame_id.strip("/"), link.child_frame_id.strip("/")
                self._links[child] = (parent, _matrix(position, quaternion))

    def mount(self, lidar_frame: str) -> Mount | None:
        """The lidar's mounting, or None where the transforms do not tell.

        The base is base_footprint, or else base_link.
        Refuses a lidar that does not scan the horizontal plane.
        """
        lidar = self._known_as(lidar_frame.strip("/"))
        if is_base_frame(lidar):  # a scan that is merely labelled so says nothing about the mounting
            return None
        above = self._ancestors(lidar)
        bases = [name for base in BASE_FRAMES for name in above if _last_part(name) == base]
        bases += [name for base in BASE_FRAMES for name in self._links if _last_part(name) == base]
        for base in bases:
            for shared, base_pose in self._ancestors(base).items():
                if shared in above:
                    return _mount(np.linalg.inv(base_pose) @ above[shared], lidar)
        return None

    def _known_as(self, frame: str) -> str:
        """Drivers and robot descriptions often disagree on whether a frame has the robot's prefix."""
        alike = [name for name in self._links if _last_part(name) == _last_part(frame)]
        one_lacks_prefix = len(alike) == 1 and _last_part(frame) in (frame, alike[0])
        return alike[0] if one_lacks_prefix else frame

    def _ancestors(self, frame: str) -> dict[str, Array]:
        """The frame's pose in itself and in each frame above it, nearest first."""
        poses = {frame: np.eye(4)}
        while frame in self._links and self._links[frame][0] not in poses:
            parent, link = self._links[frame]
            poses[parent], frame = link @ poses[frame], parent
        return poses


def is_base_frame(frame: str) -> bool:
    """Whether a frame has one of the conventional names of the base's own."""
    return _last_part(frame) in BASE_FRAMES


def _last_part(frame: str) -> str:
    return frame.rpartition("/")[2]


def _matrix(position: tuple[float, ...], quaternion: tuple[float, ...]) -> Array:
    x, y, z, w = np.array(quaternion) / math.hypot(*quaternion)
    cross = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    matrix = np.eye(4)
    matrix[:3, :3] += 2 * w * cross + 2 * cross @ cross
    matrix[:3, 3] = position
    return matrix


def _mount(pose: Array, lidar: str) -> Mount:
    if abs(pose[2, 2]) < math.cos(MAX_TILT):
        tilt = math.degrees(math.acos(abs(pose[2, 2])))
        raise Refusal(f"the lidar's frame '{lidar}' is tilted {tilt:.0f} degrees; it must scan level")
    x, y, yaw = (round(float(v), 6) for v in (pose[0, 3], pose[1, 3], math.atan2(pose[1, 0], pose[0, 0])))
    try:
        return Mount(x=x, y=y, yaw=yaw, upside_down=bool(pose[2, 2] < 0))
    except Refusal as refusal:
        raise Refusal(f"TF puts the lidar's frame '{lidar}' off the robot: {refusal}") from None
