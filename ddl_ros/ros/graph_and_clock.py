"""What a node can learn about its surroundings: the time, and who else is on a topic."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy

from ddl_ros.runtime.timeouts import Instant
from ddl_ros.runtime.topic_matching import OUR_NODES, Endpoint, Graph

SURVEY_PERIOD = 1.0  # s between looks at the graph


def instant(node: Node) -> Instant:
    """Now. On a real robot both clocks are monotonic, so that setting the date disturbs nothing."""
    wall, clock = time.monotonic(), node.get_clock()
    return Instant(wall, clock.now().nanoseconds / 1e9 if clock.ros_time_is_active else wall)


def seconds(stamp: Any) -> float:
    return float(stamp.sec + stamp.nanosec / 1e9)


def age_of(stamp: float, node: Node) -> float:
    """Seconds since a header's stamp, by the node's clock."""
    clock = node.get_clock()
    return float((clock.now().nanoseconds / 1e9 if clock.ros_time_is_active else time.time()) - stamp)


def wall_timer(node: Node, period: float, callback: Callable[[], None], running: bool = True) -> Any:
    """A timer that goes on when simulated time does not. `reset()` starts it and `cancel()` stops it."""
    group = ReentrantCallbackGroup()  # a shared one would keep a trace of every timer that it ever had
    timer = node.create_timer(period, callback, group, Clock(clock_type=ClockType.STEADY_TIME))
    if not running:
        timer.cancel()
    return timer


def spin_for(node: Node, seconds: float, until: Callable[[], object] = lambda: False) -> None:
    """For a client or a last act, never for a callback."""
    deadline = time.monotonic() + seconds
    while not until() and (left := deadline - time.monotonic()) > 0:
        node.executor.spin_once(timeout_sec=min(left, 0.05))


def publishers(node: Node, topic: str) -> list[Endpoint]:
    return _others(node, node.get_publishers_info_by_topic(topic))


def subscribers(node: Node, topic: str) -> list[Endpoint]:
    return _others(node, node.get_subscriptions_info_by_topic(topic))


def published_topics(node: Node) -> Graph:
    topics = {name: publishers(node, name) for name, _ in node.get_topic_names_and_types()}
    return {name: sorted({end.type for end in ends}) for name, ends in topics.items() if ends}


def _others(node: Node, infos: Iterable[Any]) -> list[Endpoint]:
    return [
        Endpoint(
            info.node_name,
            info.topic_type,
            info.qos_profile.reliability == ReliabilityPolicy.RELIABLE,
            info.node_namespace,
            bytes(info.endpoint_gid),
        )
        for info in infos
        if info.node_name not in (*OUR_NODES, node.get_name())
    ]
