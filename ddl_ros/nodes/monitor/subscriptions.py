"""What the monitor hears of the robot and of the other nodes, for as long as someone is looking."""

from __future__ import annotations

import functools
import time
from collections.abc import Sequence
from pathlib import Path

from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Empty

from ddl_ros.colours import teacher_colours
from ddl_ros.errors import Refusal
from ddl_ros.msg import Reputations, RunState, Status
from ddl_ros.nodes.monitor import diagnostics
from ddl_ros.nodes.monitor.diagnostics import Health, Level, is_awaited, monitor_since
from ddl_ros.nodes.monitor.plan_source import PlanSource
from ddl_ros.nodes.monitor.run_trace import RunTrace
from ddl_ros.paths import knowledge_path
from ddl_ros.robot.topic_roles import ODOMETRY, SCAN, listed
from ddl_ros.ros.graph import published_topics
from ddl_ros.ros.qos import LATCHED, sensor_qos
from ddl_ros.ros.topics.sensors import BumperTopic
from ddl_ros.ros.topics.tf_odometry import TfTopic
from ddl_ros.runtime.rate_monitor import RateMonitor
from ddl_ros.runtime.settings.node_settings import NodeSettings
from ddl_ros.runtime.status_text import STATUS_FIELDS
from ddl_ros.runtime.topic_matching import silence_of
from ddl_ros.store.database import read_summary


class Watch:
    def __init__(self, node: Node, settings: NodeSettings, plans: PlanSource) -> None:
        self._plans = plans
        self._node, self._settings, topics = node, settings, settings.topics
        self.run, self.trail = RunState(), RunTrace()
        self.colours: dict[str, str] = {}
        self.frames = ("odom", "base_link")
        self.bumper = BumperTopic(node, topics, time.monotonic)
        self._odometry, self._heartbeat, self._statuses = (monitor_since(time.monotonic()) for _ in range(3))
        self._scans = {name: monitor_since(time.monotonic()) for name in listed(topics.scan)}
        self._tf, self._has_odometry = TfTopic(node, self._on_pose), False
        self._contents = diagnostics.AWAITED
        self._marked = False

        for name in self._scans:
            on_scan = functools.partial(self._on_scan, name)
            node.create_subscription(LaserScan, name, on_scan, sensor_qos(10))
        node.create_subscription(Odometry, topics.odom, self._on_odometry, sensor_qos(10))
        node.create_subscription(RunState, "ddl/run", self._on_run, LATCHED)
        node.create_subscription(Empty, "ddl/contact", self._on_contact, 10)
        if settings.learn:
            named = settings.knowledge_name
            node.create_subscription(Status, named("ddl/status"), self._on_status, LATCHED)
            node.create_subscription(Reputations, named("ddl/reputations"), self._on_reputations, LATCHED)
        else:
            self._read(knowledge_path(settings.knowledge, settings.environment))

    def refresh_graph(self) -> None:
        self.bumper.refresh_graph()
        self._tf.listen(not self._has_odometry)

    def health(self) -> dict[str, Health]:
        now, topics = time.monotonic(), self._settings.topics
        lidars = [
            self._sensor(stream, name, SCAN.types, "scan", Level.ERROR)
            for name, stream in self._scans.items()
        ]
        odom = self._tf.name if self._tf.link and not self._has_odometry else topics.odom
        return {
            "lidar": next((lidar for lidar in lidars if lidar.level == Level.ERROR), lidars[0]),
            "odometry": self._sensor(self._odometry, odom, ODOMETRY.types, "odom", Level.WARN),
            "bumper": diagnostics.bumper_health(self.bumper.found, self.bumper.error),
            "knowledge": self._knowledge(now),
            "run": self._run(now),
        }

    def _read(self, file: Path) -> None:
        try:
            summary = read_summary(file)
        except Refusal as refusal:  # the executor has its own copy, and drives on
            self._contents = Health(Level.WARN, str(refusal))
            return
        self._contents = diagnostics.knowledge_health(
            {"file": file, **{key: summary[key] for key in STATUS_FIELDS}}
        )
        self.colours = teacher_colours(teacher["name"] for teacher in summary["teachers"])

    def _sensor(
        self, stream: RateMonitor, topic: str, types: Sequence[str], argument: str, level: Level
    ) -> Health:
        name = self._node.resolve_topic_name(topic)

        def why() -> str:
            return silence_of(name, types, argument, published_topics(self._node))

        return diagnostics.sensor_health(stream, time.monotonic(), name, level, why)

    def _knowledge(self, now: float) -> Health:
        expected = self._settings.learn and not is_awaited(self._statuses, now)
        if expected and not self._node.count_publishers(self._settings.knowledge_name("ddl/status")):
            return Health(Level.ERROR, "knowledge_base is not running")
        return self._contents

    def _run(self, now: float) -> Health:
        if is_awaited(self._heartbeat, now):
            return diagnostics.AWAITED
        return diagnostics.run_health(
            self.run if self._node.count_publishers("ddl/run") else None, self._heartbeat, now
        )

    def _on_scan(self, name: str, _: LaserScan) -> None:
        self._scans[name].heard(time.monotonic())

    def _on_pose(self, *_: object) -> None:
        if not self._has_odometry:
            self._odometry.heard(time.monotonic())
            self.frames = self._tf.link or self.frames

    def _on_odometry(self, odometry: Odometry) -> None:
        self._has_odometry = True
        self._odometry.heard(time.monotonic())
        self.frames = (odometry.header.frame_id or self.frames[0], odometry.child_frame_id or self.frames[1])

    def _on_contact(self, _: Empty) -> None:
        self._marked = True

    def _on_run(self, state: RunState) -> None:
        self._heartbeat.heard(time.monotonic())
        touching, self._marked = bool(self.bumper.touching()) or self._marked, False
        if state.id != self.trail.run:
            self.trail, touching = RunTrace(state.id), False  # what was touched before the run does not count
        self.trail.follow(state, touching)
        self._plans.follow(state)
        self.run = state

    def _on_status(self, status: Status) -> None:
        self._statuses.heard(time.monotonic())
        self._plans.is_stale = True
        self._contents = diagnostics.knowledge_health(
            {key: getattr(status, key) for key in ("file", *STATUS_FIELDS)}
        )

    def _on_reputations(self, reputations: Reputations) -> None:
        self.colours = teacher_colours(each.teacher for each in reputations.teachers)
