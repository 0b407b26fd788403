"""The robot's sensors: the lidar with its mounting, odometry, and contacts."""

from __future__ import annotations

import functools
import importlib
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from nav_msgs.msg import Odometry
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

from ddl_ros.errors import Refusal
from ddl_ros.perception.lidar_mount import Frames
from ddl_ros.perception.scan_merging import Joiner, ScanSource
from ddl_ros.perception.view import Scan
from ddl_ros.robot.kinematics import Twist2D
from ddl_ros.robot.model import Mount
from ddl_ros.robot.odometry import NO_TWIST, yaw_of
from ddl_ros.robot.se2 import Pose2D
from ddl_ros.robot.topic_roles import SCAN, listed
from ddl_ros.ros.clock import age_of, instant, seconds, wall_timer
from ddl_ros.ros.graph import GRAPH_PERIOD, published_topics, publishers
from ddl_ros.ros.qos import STATIC, sensor_qos
from ddl_ros.ros.topics.backlog import Backlog
from ddl_ros.ros.topics.bumper_types import TOUCHING, USUAL_NAMES, Touch
from ddl_ros.ros.topics.tf_odometry import TfTopic
from ddl_ros.runtime.settings.topic_settings import Topics
from ddl_ros.runtime.timeouts import Instant, ScanRhythm
from ddl_ros.runtime.topic_matching import silence_of

SAME_CLOCK = 30.0  # s; under simulated time, a stamp this near /clock is from the simulator
LONGEST_SWEEP = 0.5  # s; a longer one is a driver's mistake
PARTS = 64  # messages that one sweep can come in, all at once


class SensorTopic(ReentrantCallbackGroup):
    """Read only while `wanted`. The subscription stays matched, and does not wake an idle node."""

    def __init__(self, node: Node, kind: Any, names: Sequence[str], depth: int, wanted: bool) -> None:
        super().__init__()
        self._wanted, self._is_skipping = wanted, False
        self._backlog = Backlog(node, depth)
        self._gathered: list[tuple[str, Any]] | None = None
        for name in names:
            on_message = functools.partial(self._on_message, name)
            node.create_subscription(kind, name, on_message, sensor_qos(depth), callback_group=self)

    @property
    def wanted(self) -> bool:
        return self._wanted

    @wanted.setter
    def wanted(self, wanted: bool) -> None:
        if wanted != self._wanted:
            self._wanted = wanted
            self._start_afresh()

    def can_execute(self, entity: Any) -> bool:
        return self._wanted

    def catch_up(self, then: Callable[[], None]) -> None:
        """Hear the messages that are waiting their turn, and call back.

        They are gathered first, or a listener that is slower than the sensor would never come to their end.
        """

        def hear_them() -> None:
            gathered, self._gathered = self._gathered or [], None
            for message in gathered:
                if self._wanted:
                    self._hear(*message)
            then()

        self._gathered = self._gathered or []
        self._backlog.when_cleared(hear_them)

    def _start_afresh(self) -> None:
        self._gathered = None
        if self._wanted:  # what has queued up meanwhile may be of any age
            self._is_skipping = True
            self._backlog.when_cleared(self._stop_skipping)

    def _stop_skipping(self) -> None:
        self._is_skipping = False

    def _on_message(self, name: str, message: Any) -> None:
        self._backlog.heard()
        if self._is_skipping:
            return
        if self._gathered is None:
            self._hear(name, message)
        else:
            self._gathered.append((name, message))

    def _hear(self, name: str, message: Any) -> None:
        raise NotImplementedError


class Arrival(NamedTuple):
    """A whole scan, or what is wrong with it."""

    scan: Scan | Refusal
    stamp: float
    frame: str
    time: Instant
    sweep: float = 0.0


class LidarTopic(SensorTopic):
    """Scans, when they came, and where TF says that the lidar is. `depth` scans may wait their turn.

    `on_scan` is told each scan, or what is wrong with it. Several lidars, echoes or segments come as one.
    """

    def __init__(
        self, node: Node, topics: Topics, on_scan: Callable[[Scan | Refusal], None], depth: int
    ) -> None:
        self._node, self._on_scan, self._newest_only = node, on_scan, depth == 1
        self.names: list[str] = [node.resolve_topic_name(name) for name in listed(topics.scan)]
        self.name = " and ".join(self.names)
        self.rhythm, self.joiner = ScanRhythm(), Joiner(self.names, self.placed)
        self.arrival, self.age, self.stamp, self.frame = instant(node), 0.0, 0.0, ""
        self.sweep = 0.0
        """Seconds from the latest scan's first beam, which its stamp is for, to its last."""
        self._newest: Arrival | None = None
        self._mounts: dict[str, Mount | None] = {}
        # The namespace's own tree comes first: the global one may be another robot's.
        self._trees: dict[str, Frames | None] = dict.fromkeys(
            map(node.resolve_topic_name, ("tf_static", "/tf_static"))
        )
        for name in self._trees:
            node.create_subscription(TFMessage, name, functools.partial(self._on_transforms, name), STATIC)
        super().__init__(node, LaserScan, self.names, depth + PARTS, wanted=True)

    def time(self) -> float:
        """Now, for pairing and driving. In a fast simulation /clock strays from the scan in hand."""
        if not self._node.get_clock().ros_time_is_active:
            return time.monotonic()
        return self.stamp if self.stamp and abs(self.age) < SAME_CLOCK else instant(self._node).robot

    def mount(self) -> Mount | None:
        """The mounting that goes with the latest scan, if TF knows it."""
        return self.joiner.mount()

    def placed(self, source: ScanSource) -> Mount | None:
        """One lidar's own mounting, if TF knows it."""
        if source.frame not in self._mounts:
            found = (tree.mount(source.frame) for tree in self._trees.values() if tree)
            if len(self._mounts) > PARTS:
                self._mounts.clear()
            self._mounts[source.frame] = next(filter(None, found), None)
        return self._mounts[source.frame]

    def awaits_transforms(self) -> bool:
        """Whether someone publishes static transforms, or a further lidar's scans, that have not come yet."""
        count = self._node.count_publishers
        unheard = sum(map(count, self.names)) > len(self.joiner.sources) > 0
        return unheard or any(tree is None and count(name) for name, tree in self._trees.items())

    def is_silent(self) -> bool:
        silence = time.monotonic() - self.arrival.wall
        return not self.rhythm.last or silence > self.rhythm.silence_limit

    def silence(self) -> str:
        """Why no scan may be coming, and where else there are some."""
        name = (self.joiner.unheard or self.names)[0]
        return silence_of(name, SCAN.types, "scan", published_topics(self._node))

    def _start_afresh(self) -> None:
        super()._start_afresh()
        self._newest = None
        self.rhythm, self.stamp, self.joiner = ScanRhythm(), 0.0, Joiner(self.names, self.placed)

    def _hear(self, name: str, message: LaserScan) -> None:
        # No part of a sweep may be lost, so the queue is deep, and scans are passed over only once joined.
        if not (arrival := self._join(name, message)):
            return
        was_waiting, self._newest = self._newest, arrival
        if not self._newest_only:
            self._deliver()
        elif not was_waiting:
            self._backlog.when_cleared(self._deliver)

    def _deliver(self) -> None:
        newest, self._newest = self._newest, None
        if newest:
            self.stamp, self.frame, self.arrival = newest.stamp, newest.frame, newest.time
            self.sweep = newest.sweep if 0 < newest.sweep < LONGEST_SWEEP else 0.0
            self.age = self.age if isinstance(newest.scan, Refusal) else age_of(self.stamp, self._node)
            self.rhythm.scanned(self.arrival, self.age)
            self._on_scan(newest.scan)

    def _join(self, name: str, message: LaserScan) -> Arrival | None:
        """None while further parts of the sweep are to come."""
        now, header = instant(self._node), message.header
        try:
            ranges = np.asarray(message.ranges, np.float32)
            part = Scan(
                ranges, message.angle_min, message.angle_increment, message.range_min, message.range_max
            )
            scan = self.joiner.add(ScanSource(name, header.frame_id), part, now.robot)
        except Refusal as error:
            return Arrival(error, 0.0, self.frame, now)
        sweep = message.time_increment * (len(ranges) - 1)
        return Arrival(scan, seconds(header.stamp), header.frame_id, now, sweep) if scan else None

    def _on_transforms(self, name: str, message: TFMessage) -> None:
        tree = self._trees[name] = self._trees[name] or Frames()
        tree.add(message.transforms)
        self._mounts = {}


class OdometryTopic(SensorTopic):
    """The base's Odometry, or else its pose on `tf`, with a twist of zero."""

    def __init__(
        self, node: Node, topics: Topics, on_reading: Callable[[Twist2D, Pose2D, float], None], depth: int
    ) -> None:
        super().__init__(node, Odometry, [topics.odom], depth, wanted=False)
        self._node, self._name, self._on_reading = node, topics.odom, on_reading
        self.tf = TfTopic(node, self._on_pose)
        self.has_messages = False
        """Whether an Odometry has come since it was wanted."""
        self._graph_checks = wall_timer(node, GRAPH_PERIOD / 2, self._refresh_graph, running=False)

    def _start_afresh(self) -> None:
        super()._start_afresh()
        self.has_messages = False
        self.tf.listen(self._wanted and not self._node.count_publishers(self._name))
        (self._graph_checks.reset if self._wanted else self._graph_checks.cancel)()

    def _refresh_graph(self) -> None:
        self.tf.listen(not self.has_messages)
        if self.has_messages:
            self._graph_checks.cancel()

    def _hear(self, name: str, message: Odometry) -> None:
        self.has_messages = True
        twist, place, turn = message.twist.twist, message.pose.pose.position, message.pose.pose.orientation
        self._on_reading(
            Twist2D(twist.linear.x, twist.linear.y, twist.angular.z),
            Pose2D(place.x, place.y, yaw_of(turn.x, turn.y, turn.z, turn.w)),
            seconds(message.header.stamp),
        )

    def _on_pose(self, pose: Pose2D, stamp: float) -> None:
        if not self.has_messages:
            self._on_reading(NO_TWIST, pose, stamp)


class BumperTopic:
    """A bumper or contact topic of any of the usual types. Call `refresh_graph` until one has been found."""

    def __init__(self, node: Node, topics: Topics, now: Callable[[], float]) -> None:
        self._node, self._now = node, now
        self._names = (topics.bumper,) if topics.bumper else USUAL_NAMES
        self._touch: Touch | None = None
        self.found = ""
        """The topic in use, if any."""
        self.error = ""
        """Why a topic that exists cannot be used."""

    def touching(self) -> bool | None:
        """Whether there has been a contact since the last call; None without a bumper."""
        return self._touch.take(self._now()) if self._touch else None

    def refresh_graph(self) -> None:
        for name in self._names:
            if not self.found and self._node.count_publishers(name):
                for end in publishers(self._node, name)[:1]:
                    self._subscribe(name, end.type)

    def _subscribe(self, name: str, kind: str) -> None:
        package, _, title = kind.split("/") if kind in TOUCHING else ("", "", "")
        if not package:
            self.error = f"{name} carries {kind}, which is not one of {', '.join(TOUCHING)}"
            return
        try:
            message = getattr(importlib.import_module(f"{package}.msg"), title)
        except ImportError:
            self.error = f"{name} carries {kind}, but the package {package} is not installed here"
            return
        touch = self._touch = Touch()
        self._node.create_subscription(
            message, name, lambda heard: touch.heard(kind, heard, self._now()), sensor_qos(10)
        )
        self.found, self.error = self._node.resolve_topic_name(name), ""
