"""Odometry from `tf`, which is listened to only while no Odometry comes."""

from __future__ import annotations

from collections.abc import Callable

from rclpy.node import Node
from rclpy.subscription import Subscription
from tf2_msgs.msg import TFMessage

from ddl_ros.perception.tf_odometry import TfOdometry
from ddl_ros.robot.se2 import Pose2D
from ddl_ros.ros.qos import sensor_qos

# Deep, since the one link that matters comes among those of wheels and joints.
MOVING = sensor_qos(30)


class TfTopic:
    """Tells `on_pose` each pose of the base, with its stamp, for as long as it is told to `listen`."""

    def __init__(self, node: Node, on_pose: Callable[[Pose2D, float], None]) -> None:
        self._node, self._on_pose = node, on_pose
        self._odometry = TfOdometry(node.get_namespace())
        self._subscription: Subscription | None = None

    @property
    def name(self) -> str:
        """The namespace's own `tf` if it has one, since the global one may be another robot's."""
        own: str = self._node.resolve_topic_name("tf")
        return own if self._node.count_publishers(own) else "/tf"

    @property
    def link(self) -> tuple[str, str] | None:
        """The odometry's frame and the base's."""
        return self._odometry.link

    def listen(self, wanted: bool) -> None:
        name = self.name if wanted and self._node.count_publishers(self.name) else ""
        if self._subscription and self._subscription.topic_name != name:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None
        if name and not self._subscription:
            self._odometry = TfOdometry(self._node.get_namespace())
            self._subscription = self._node.create_subscription(TFMessage, name, self._hear, MOVING)

    def _hear(self, message: TFMessage) -> None:
        for pose, stamp in self._odometry.poses(message.transforms):
            self._on_pose(pose, stamp)
