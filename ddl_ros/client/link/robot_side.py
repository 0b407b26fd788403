"""The robot's own topics: its scans and odometry, and the teleop on which a panel drives it."""

from __future__ import annotations

import math
import time
from collections.abc import Callable

from rclpy.node import Node
from std_msgs.msg import Bool

from ddl_ros.arrays import Array
from ddl_ros.client.model.scene import PosedScans
from ddl_ros.errors import Refusal
from ddl_ros.perception.view import Scan, view_of
from ddl_ros.robot.kinematics import Twist2D
from ddl_ros.robot.se2 import Pose2D
from ddl_ros.ros.clock import wall_timer
from ddl_ros.ros.graph import subscribers
from ddl_ros.ros.topics.cmd_vel import CommandTopics
from ddl_ros.ros.topics.sensors import LidarTopic, OdometryTopic
from ddl_ros.runtime.settings.node_settings import NodeSettings
from ddl_ros.runtime.topic_matching import mismatch

LAPSE = 0.5  # s after which a command that the window has not repeated gives way to zero
FRAME = 0.06  # s, at least, between the scans that are shown
ODOMETRY_TIMEOUT = 2.0  # s without odometry after which there is taken to be none


class RobotSide:
    def __init__(
        self, node: Node, settings: NodeSettings, on_scan: Callable[[Array, Pose2D | None], None]
    ) -> None:
        self.node, self.settings, self._on_scan = node, settings, on_scan
        self.began = time.monotonic()
        topics = settings.topics
        self._lidar = LidarTopic(node, topics, self._hear_scan, depth=1)
        OdometryTopic(node, topics, self._hear_odometry, depth=5).wanted = True
        self._teleop = CommandTopics(node, topics.for_teleop(), sends=True, marked=False)
        self._keys = node.create_publisher(Bool, "ddl/keys", 10)  # the watchdog stops what this cannot
        self._lapse = wall_timer(node, LAPSE, self.halt, running=False)
        self._scans = PosedScans()
        self._shown = self._odometry_heard = -math.inf
        self._error = ""

    @property
    def has_odometry(self) -> bool:
        return time.monotonic() - self._odometry_heard < ODOMETRY_TIMEOUT

    def lidar_trouble(self) -> str:
        return self._lidar.silence() if self._lidar.is_silent() else self._error

    def base_trouble(self) -> str:
        topic = self.settings.topics.cmd_vel
        return mismatch(self.node.resolve_topic_name(topic), subscribers(self.node, topic), ())

    def refresh_graph(self) -> None:
        self._teleop.refresh_graph()
        if not self.has_odometry:
            self._scans.forget_poses()

    def drive(self, command: Twist2D) -> None:
        if any(command):
            self._keys.publish(Bool(data=True))
            self._teleop.send(command)
            self._lapse.reset()
        else:
            self.let_go()

    def let_go(self) -> None:
        """Stop the robot if it is this panel that is driving it."""
        if not self._lapse.is_canceled():
            self.halt()

    def halt(self) -> None:
        self._teleop.stop()
        if not self._lapse.is_canceled():  # another panel's key may be down
            self._lapse.cancel()
            self._keys.publish(Bool(data=False))

    def _hear_scan(self, scan: Scan | Refusal) -> None:
        if time.monotonic() - self._shown < FRAME:
            return
        self._shown = time.monotonic()
        try:
            if isinstance(scan, Refusal):
                raise scan
            mount = self._lidar.mount() or self.settings.robot.mount
            view, self._error = view_of(scan, mount), ""
        except Refusal as error:
            self._error = str(error)
            return
        for ready in self._scans.add_scan(self._lidar.stamp, view):
            self._on_scan(*ready)

    def _hear_odometry(self, _: Twist2D, pose: Pose2D, stamp: float) -> None:
        self._odometry_heard = time.monotonic()
        for ready in self._scans.add_pose(stamp, pose):
            self._on_scan(*ready)
