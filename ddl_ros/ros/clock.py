"""A node's time: by the wall, by the robot, and in timers."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from ddl_ros.runtime.timeouts import Instant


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
    """For a client or `on_shutdown`, never for a callback."""
    deadline = time.monotonic() + seconds
    while not until() and (left := deadline - time.monotonic()) > 0:
        node.executor.spin_once(timeout_sec=min(left, 0.05))
