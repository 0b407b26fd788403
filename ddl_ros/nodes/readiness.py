"""What must be in place before a run may begin."""

from __future__ import annotations

from rclpy.node import Node

from ddl_ros.msg import RecorderState
from ddl_ros.nodes.client import LATCHED
from ddl_ros.nodes.command_topics import CommandTopics
from ddl_ros.nodes.follower import Follower
from ddl_ros.nodes.sensor_topics import LidarTopic
from ddl_ros.nodes.settings import NodeSettings

DISCOVERY = 6.5  # s that a run waits for the rest of the graph, which announces itself every 3
SETTLING = 0.5  # s that a run waits for the news that a recording has ended


class Readiness:
    def __init__(
        self,
        node: Node,
        settings: NodeSettings,
        follower: Follower,
        commands: CommandTopics,
        lidar: LidarTopic,
    ) -> None:
        self._node, self._settings = node, settings
        self._follower, self._commands, self._lidar = follower, commands, lidar
        self.watched = False
        """Whether the watchdog has said that it is on duty."""
        self._recording: RecorderState | None = None
        if settings.learn:
            node.create_subscription(RecorderState, "ddl/recording", self._on_recording, LATCHED)

    def hindrance(self, waited: float) -> tuple[str, float]:
        """Why a run cannot begin yet, and how many seconds that is given to pass. Nothing, if it can."""
        node, settings, recording, follower = self._node, self._settings, self._recording, self._follower
        if recording and recording.recording and not recording.corrects:
            return f"{recording.teacher} is recording a demonstration; stop that first", SETTLING
        if not follower.policy:
            return follower.problem, SETTLING if follower.current else DISCOVERY
        if not self._commands.has_base:
            return f"nothing listens to {node.resolve_topic_name(settings.topics.cmd_vel)}", DISCOVERY
        if settings.timeouts.executor and not (self.watched and node.count_publishers("ddl/watchdog")):
            return "the watchdog is not running, and no run begins without it", DISCOVERY
        supervised = recording and node.count_publishers("ddl/presence")
        if settings.learn and settings.timeouts.link and not supervised:
            reason = "a teaching run needs demo_recorder, on the machine from which it can be stopped"
            return reason, DISCOVERY
        if waited < DISCOVERY / 2 and (not follower.current or self._lidar.awaits_transforms()):
            return "waiting for the latest critiques and for tf_static", DISCOVERY
        return "", DISCOVERY

    def _on_recording(self, state: RecorderState) -> None:
        self._recording = state
