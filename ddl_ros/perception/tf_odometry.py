"""The base's pose from `tf`, for a robot that publishes no Odometry."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

from ddl_ros.perception.lidar_mount import is_base_frame
from ddl_ros.robot.odometry import yaw_of
from ddl_ros.robot.se2 import Pose2D


class TfOdometry:
    """Follows the link from an odometry frame to the base of the robot in `namespace`.

    Robots that share a `tf` put their namespace before their frames' names.
    """

    def __init__(self, namespace: str) -> None:
        self._namespace = namespace.strip("/")
        self._ranks: dict[tuple[str, str], tuple[int, bool]] = {}
        self.link: tuple[str, str] | None = None
        """The parent and child frame in use."""

    def poses(self, transforms: Iterable[Any]) -> Iterator[tuple[Pose2D, float]]:
        """The base's poses among the `transforms` of a `tf2_msgs/TFMessage`, each with its stamp."""
        links = [((t.header.frame_id.strip("/"), t.child_frame_id.strip("/")), t) for t in transforms]
        for link, _ in links:
            if link not in self._ranks and (rank := self._rank(*link)):
                self._ranks[link] = rank
                best = [each for each, its in self._ranks.items() if its == min(self._ranks.values())]
                self.link = best[0] if len(best) == 1 else None
        for link, transform in links:
            if link == self.link:
                shift, turn = transform.transform.translation, transform.transform.rotation
                stamp = transform.header.stamp
                pose = Pose2D(shift.x, shift.y, yaw_of(turn.x, turn.y, turn.z, turn.w))
                yield pose, stamp.sec + stamp.nanosec / 1e9

    def _rank(self, parent: str, child: str) -> tuple[int, bool] | None:
        """Less is more surely this robot's odometry; None if it is not."""
        origin, (prefix, _, body) = parent.rpartition("/")[2], child.rpartition("/")
        if not ("odom" in origin or origin == "world") or not ("base" in body or body == "chassis"):
            return None
        if prefix and f"/{prefix}/" in f"/{self._namespace}/":
            return 0, not is_base_frame(child)
        if prefix and self._namespace:
            return None
        return 2 if prefix else 1, not is_base_frame(child)
