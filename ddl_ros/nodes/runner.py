"""Runs one node as a process, and gives it a last act however the process is ended."""

from __future__ import annotations

import signal
import socket
import sys
import threading
import time
import traceback
from collections.abc import Callable

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.logging import get_logger
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from ddl_ros.errors import Refusal
from ddl_ros.nodes.process import CRASHED, ENDING_SIGNALS, REFUSED

DELIVERY_TIME = 0.1  # s for DDS to resend what a last act published


def run_node(make_node: Callable[[], Node]) -> None:
    """Make the node and spin it until a signal or an exception, then exit the process.

    If the node has a method `last_act()`, that runs while it can still publish and be spun.
    """
    ending = threading.Event()
    for number in ENDING_SIGNALS:
        signal.signal(number, lambda *_: ending.set())
    node, status = None, 0
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        node = make_node()
        _spin(node, ending)
    except Exception as error:
        (node.get_logger() if node else get_logger("ddl_ros")).fatal(describe(error))
        status = CRASHED if node and not isinstance(error, Refusal) else REFUSED
    rclpy.try_shutdown()
    sys.exit(status)


def describe(error: Exception) -> str:
    """One line for the user: a refusal as it stands, anything else with the place that raised it."""
    if isinstance(error, Refusal):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({place.filename}, line {place.lineno})"


def _spin(node: Node, ending: threading.Event) -> None:
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    _wake_on_signals(node)
    try:
        while not ending.is_set():
            executor.spin_once()
    finally:
        if hasattr(node, "last_act"):
            node.last_act()
            time.sleep(DELIVERY_TIME)


def _wake_on_signals(node: Node) -> None:
    """Python runs no signal handler while the executor waits in DDS, so a thread has to wake it."""
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach())
    condition = node.create_guard_condition(lambda: None)

    def wake() -> None:
        reader.recv(1)
        condition.trigger()

    threading.Thread(target=wake, daemon=True).start()
