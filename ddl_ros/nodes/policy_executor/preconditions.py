"""What must be in place before a run may begin."""

from __future__ import annotations

import functools
import math
import time
from collections.abc import Callable

from rclpy.node import Node

from ddl_ros.msg import Presence, RecorderState
from ddl_ros.nodes.policy_executor.policy_sync import PolicySync
from ddl_ros.ros.base_host import Whereabouts
from ddl_ros.ros.heartbeat import watchdog_topic
from ddl_ros.ros.qos import LATCHED, sensor_qos
from ddl_ros.ros.topics.cmd_vel import CommandTopics
from ddl_ros.ros.topics.sensors import LidarTopic
from ddl_ros.runtime.settings.node_settings import NodeSettings
from ddl_ros.runtime.takeover import IDLE_ZERO_GAP, IdleZeros

READINESS_TIMEOUT = 6.5  # s that a run waits for the rest of the graph, which announces itself every 3
RECORDING_NEWS_TIMEOUT = 0.5  # s that a run waits for the news that a recording has ended
ON_DUTY = 0.75  # s for which a watchdog's word stands
STOP_BY_THEMSELVES = ("turtlebot4",)


class Readiness:
    def __init__(
        self,
        node: Node,
        settings: NodeSettings,
        policy_sync: PolicySync,
        commands: CommandTopics,
        lidar: LidarTopic,
        on_watchdog: Callable[[str], None],
    ) -> None:
        """`on_watchdog` is told which run is being watched, by a watchdog that could stop it."""
        self._node, self._settings = node, settings
        self._policy_sync, self._commands, self._lidar = policy_sync, commands, lidar
        self.idle_zeros = IdleZeros()
        self._on_watchdog, self._whereabouts = on_watchdog, Whereabouts(node, settings.topics)
        self._watched = self._guarded = -math.inf
        """When any watchdog was last heard, and when one that will do."""
        for beside_base in (True, False):
            hear = functools.partial(self._hear_watchdog, beside_base)
            node.create_subscription(Presence, watchdog_topic(beside_base), hear, sensor_qos(10))
        self._recording: RecorderState | None = None
        if settings.learn:
            node.create_subscription(RecorderState, "ddl/recording", self._on_recording, LATCHED)

    def unmet_precondition(self, waited: float) -> tuple[str, float]:
        """Why a run cannot begin yet, and how many seconds that is given to pass. Nothing, if it can."""
        node, settings, recording, policy_sync = (
            self._node,
            self._settings,
            self._recording,
            self._policy_sync,
        )
        if recording and recording.recording and not recording.corrects:
            return (
                f"{recording.teacher} is recording a demonstration; stop that first",
                RECORDING_NEWS_TIMEOUT,
            )
        if not policy_sync.policy:
            return policy_sync.problem, RECORDING_NEWS_TIMEOUT if policy_sync.current else READINESS_TIMEOUT
        if not self._commands.has_base:
            return f"nothing listens to {node.resolve_topic_name(settings.topics.cmd_vel)}", READINESS_TIMEOUT
        if settings.timeouts.executor and (reason := self._unguarded()):
            return reason, READINESS_TIMEOUT
        if reason := self._teleop_in_the_way():
            return reason, 2 * IDLE_ZERO_GAP
        supervised = recording and node.count_publishers("ddl/presence")
        if settings.learn and settings.timeouts.link and not supervised:
            reason = "a teaching run needs demo_recorder, on the machine from which it can be stopped"
            return reason, READINESS_TIMEOUT
        if waited < READINESS_TIMEOUT / 2 and (not policy_sync.current or self._lidar.awaits_transforms()):
            return "waiting for the latest critiques and for tf_static", READINESS_TIMEOUT
        return "", READINESS_TIMEOUT

    def _unguarded(self) -> str:
        if time.monotonic() - self._guarded < ON_DUTY:
            return ""
        if time.monotonic() - self._watched < ON_DUTY and (remote := self._whereabouts.remote_bases()):
            return (
                f"no watchdog is known to share a machine with {' and '.join(remote)}, so losing the network "
                "could leave the robot driving. Run `ddl teach nodes:=watchdog` on the robot too, or set "
                "timeouts.base to stops_by_itself or accept_risk"
            )
        return "the watchdog is not running, and no run begins without it"

    def _teleop_in_the_way(self) -> str:
        commands, now = self._commands, time.monotonic()
        if not self.idle_zeros.are_recent(now) or (
            self.idle_zeros.are_streaming(now) and not commands.shared
        ):
            return ""
        return (
            f"{' or '.join(commands.teleops()) or 'a teleop'} keeps sending zeros on {commands.teleop_name}, "
            "which would cancel the run's commands; close it, or give it its own topic with teleop:=TOPIC"
        )

    def _hear_watchdog(self, beside_base: bool, presence: Presence) -> None:
        self._watched = time.monotonic()
        if beside_base or self._may_be_remote():
            self._guarded = self._watched
            self._on_watchdog(presence.run)

    def _may_be_remote(self) -> bool:
        settings = self._settings
        simulated = settings.environment != "real" or self._node.get_clock().ros_time_is_active
        return simulated or settings.timeouts.base != "unknown" or settings.robot.model in STOP_BY_THEMSELVES

    def _on_recording(self, state: RecorderState) -> None:
        self._recording = state
