"""Runs one node as a process, and shuts it down in order however the process is ended."""

from __future__ import annotations

import gc
import sys
import time
import traceback
from collections.abc import Callable

import rclpy
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.logging import get_logger
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from ddl_ros.errors import Refusal
from ddl_ros.ros.dds_profile import choose_transport
from ddl_ros.runtime.processes.launch_roster import Attendance, end_with_launcher, launch_folder
from ddl_ros.runtime.processes.node_command import CRASHED, REFUSED
from ddl_ros.runtime.processes.signals import Signals
from ddl_ros.runtime.timeouts import RESEND_TIME

TEARDOWN_TIME = 8  # s
BUILT_IN_CALLBACKS = ("rclpy.parameter_service", "rclpy.time_source", "rclpy.type_description_service")


def run_node(make_node: Callable[[], Node]) -> None:
    """Make the node and spin it until a signal or an exception, then exit the process.

    If the node has a method `on_shutdown()`, that runs while it can still publish and be spun.
    If it has `before_suspension()`, that runs before Ctrl-Z takes effect.
    """
    signals = Signals()
    end_with_launcher()
    node, status = None, 0
    choose_transport()
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = make_node()
        _spin(node, signals)
    except Exception as error:
        (node.get_logger() if node else get_logger("ddl_ros")).fatal(describe(error))
        status = CRASHED if node and not isinstance(error, Refusal) else REFUSED
    # `ros2 launch` may pass on a Ctrl-C that has reached us already, and DDS may hang as it shuts down.
    signals.finish(TEARDOWN_TIME)
    gc.unfreeze()  # so that the node is destroyed before the libraries that it lives in
    rclpy.try_shutdown()
    sys.exit(status)


def describe(error: Exception) -> str:
    """One line for the user: a refusal as it stands, anything else with the place that raised it."""
    if isinstance(error, Refusal):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})"


def _spin_once(node: Node) -> None:
    """rclpy's own callbacks, for parameters and /clock, raise on odd values. That must not end a node."""
    try:
        node.executor.spin_once()
    except Exception as error:
        frames = traceback.walk_tb(error.__traceback__)
        if not any(frame.f_globals.get("__name__") in BUILT_IN_CALLBACKS for frame, _ in frames):
            raise
        node.get_logger().warning(f"Ignored a malformed message: {error}", throttle_duration_sec=5)


def _spin(node: Node, signals: Signals) -> None:
    executor = SingleThreadedExecutor(context=node.context)
    executor.add_node(node)
    gc.freeze()  # a full collection would otherwise go through every module, for tens of milliseconds
    attendance = Attendance(launch_folder(), node.get_name())
    signals.wake = node.create_guard_condition(lambda: None, ReentrantCallbackGroup()).trigger
    try:
        while not signals.ending:
            _spin_once(node)
            if signals.suspending and not signals.ending:
                if hasattr(node, "before_suspension"):
                    node.before_suspension()
                    time.sleep(RESEND_TIME)
                signals.suspend()
    finally:
        attendance.leave()
        signals.wake = lambda: None
        try:
            if hasattr(node, "on_shutdown"):
                node.on_shutdown()
                time.sleep(RESEND_TIME)
        finally:
            # Left to the garbage collector, it and its guard condition would each destroy the same handle.
            executor.shutdown()
