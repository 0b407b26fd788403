"""`cmd_vel` and the teleop topic, as Twist or TwistStamped, whichever the graph uses."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import LaserScan

from ddl_ros.robot.kinematics import STOP, Twist2D
from ddl_ros.robot.topic_roles import listed
from ddl_ros.ros.clock import seconds
from ddl_ros.ros.graph import published_topics, publishers, subscribers
from ddl_ros.ros.qos import sensor_qos
from ddl_ros.ros.topics.cmd_vel_echo_filter import MARK, OwnCommands, is_mark
from ddl_ros.runtime.base_clock import BaseClock, StampOffset
from ddl_ros.runtime.settings.topic_settings import Topics
from ddl_ros.runtime.topic_matching import STAMPED, TWIST, command_type, forced_types, mismatch, silence_of

MESSAGES = {TWIST: Twist, STAMPED: TwistStamped}
UNRELIABLE_ZEROS = 3  # a best-effort base may miss one


class CommandTopics:
    """Sends commands, hears a teacher's, or both. Call `refresh_graph` now and then, to follow the graph.

    `on_teleop` is told each command that is heard, and whether it bears our mark on a shared topic.
    What is sent without `marked` is a teacher's teleop like any other.
    """

    def __init__(
        self,
        node: Node,
        topics: Topics,
        sends: bool,
        on_teleop: Callable[[Twist2D, bool], None] | None = None,
        marked: bool = True,
    ) -> None:
        self._node, self._sends, self._on_teleop, self._marked = node, sends, on_teleop, marked
        self._cmd_vel, self._teleop = topics.cmd_vel, topics.teleop or topics.cmd_vel
        self.teleop_name: str = node.resolve_topic_name(self._teleop)
        self.shared: bool = self.teleop_name == node.resolve_topic_name(self._cmd_vel)
        self._forced = forced_types(topics, self.shared)
        self._topics = topics
        self._base_clock: BaseClock | None = None
        self.own = OwnCommands()
        self.has_base = False
        """Whether anything listens to cmd_vel."""
        self._publisher: Any = None
        self._subscription: Any = None
        self._sent_type, self._heard_type, self._reliable, self._zeros = TWIST, TWIST, True, 1
        self._stamped = TwistStamped()
        self._stamped.header.frame_id = "base_link"
        self._mark(marked)
        self.refresh_graph()

    def send(self, command: Twist2D) -> None:
        twist = self._stamped.twist
        twist.linear.x, twist.linear.y, twist.angular.z = command
        if self._sent_type == STAMPED:
            stamp, now = self._stamped.header.stamp, self._node.get_clock().now().nanoseconds
            stamp.sec, stamp.nanosec = divmod(max(now + round(1e9 * self._offset()), 0), 10**9)
        self._publisher.publish(self._stamped if self._sent_type == STAMPED else twist)
        self.own.sent(command)

    def stop(self) -> None:
        for _ in range(self._zeros):
            self.send(STOP)

    def stop_as_teleop(self) -> None:
        """A zero without our mark, which a recording takes for the teacher's own."""
        self._mark(False)
        self.stop()
        self._mark(self._marked)

    def audience(self) -> object:
        """Changes whenever a command that was missed so far might now be obeyed."""
        listeners = {end.gid for end in subscribers(self._node, self._cmd_vel)}
        return listeners, self._publisher.get_subscription_count(), self._sent_type, bool(self._offset())

    def teleops(self) -> list[str]:
        """The names of the nodes that publish on the teleop topic."""
        return sorted({end.node for end in publishers(self._node, self._teleop)})

    def silence(self) -> str:
        """Why no teleop command may be coming, and where else there are some."""
        return silence_of(self.teleop_name, (TWIST, STAMPED), "teleop", published_topics(self._node))

    def mismatch(self) -> str:
        """Why the base will not hear what is sent on cmd_vel, or nothing."""
        node, topic = self._node, self._cmd_vel
        return mismatch(node.resolve_topic_name(topic), subscribers(node, topic), publishers(node, topic))

    def refresh_graph(self) -> None:
        node = self._node
        bases, teleops = subscribers(node, self._cmd_vel), publishers(node, self._teleop)
        self.has_base = bool(bases)
        self._zeros = 1 if all(base.reliable for base in bases) else UNRELIABLE_ZEROS
        sent = self._forced[0] or command_type(bases, publishers(node, self._cmd_vel)) or self._sent_type
        heard = self._forced[1] or command_type(teleops, subscribers(node, self._teleop)) or self._heard_type
        if self.shared and self._sends:
            heard = sent  # one process cannot have two types on a topic, and the base hears only its own
        # Best effort would hear everyone, but could lose a keyboard's only message.
        reliable = all(teleop.reliable for teleop in teleops)

        if self._publisher and sent != self._sent_type:
            node.destroy_publisher(self._publisher)
            self._publisher = None
        if self._subscription and (heard, reliable) != (self._heard_type, self._reliable):
            node.destroy_subscription(self._subscription)
            self._subscription = None
        self._sent_type, self._heard_type, self._reliable = sent, heard, reliable
        if self._sends and not self._publisher:
            self._publisher = node.create_publisher(MESSAGES[sent], self._cmd_vel, 10)
        if self._on_teleop and not self._subscription:
            policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
            qos = QoSProfile(depth=10, reliability=policy)
            self._subscription = node.create_subscription(MESSAGES[heard], self._teleop, self._hear, qos)
        if self._sends and sent == STAMPED and not self._base_clock:
            self._base_clock = BaseClock()
            self._read_stamps(Odometry, self._topics.odom, self._base_clock.odometry)
            self._read_stamps(LaserScan, listed(self._topics.scan)[0], self._base_clock.scans)

    def _read_stamps(self, kind: Any, topic: str, offset: StampOffset) -> None:
        def hear(message: Any) -> None:
            offset.heard(seconds(message.header.stamp), self._node.get_clock().now().nanoseconds / 1e9)

        self._node.create_subscription(kind, topic, hear, sensor_qos(1))

    def _offset(self) -> float:
        """Under simulated time, /clock is the base's clock."""
        if self._base_clock and not self._node.get_clock().ros_time_is_active:
            return self._base_clock.offset()
        return 0.0

    def _mark(self, marked: bool) -> None:
        twist = self._stamped.twist
        twist.linear.z, twist.angular.x, twist.angular.y = MARK if marked else (0.0, 0.0, 0.0)

    def _hear(self, message: Any) -> None:
        twist = getattr(message, "twist", message)
        command = Twist2D(twist.linear.x, twist.linear.y, twist.angular.z)
        marked = self.shared and is_mark(twist.linear.z, twist.angular.x, twist.angular.y)
        if self._on_teleop:
            self._on_teleop(command if all(map(math.isfinite, command)) else STOP, marked)
