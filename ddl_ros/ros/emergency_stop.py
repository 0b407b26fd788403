"""Stops a base that this process has yet to discover, as after a crash."""

from __future__ import annotations

import dataclasses
import math
import time
from collections.abc import Callable

from rclpy.node import Node

from ddl_ros.ros.clock import wall_timer
from ddl_ros.ros.topics.cmd_vel import CommandTopics
from ddl_ros.runtime.robot_notes import DRIVERS, RobotNotes
from ddl_ros.runtime.settings.topic_settings import Topics
from ddl_ros.runtime.timeouts import DISCOVERY_TIME

ZERO_PERIOD = 0.05  # s between zeros
REPEATS = 0.5  # s of zeros for each new listener, since a new publisher's first messages can be lost


class Halt:
    """Sends zeros whenever what is known of the base changes, until discovery is over or `cancel`."""

    def __init__(
        self, node: Node, commands: CommandTopics, on_done: Callable[[], None] = lambda: None
    ) -> None:
        self._commands, self._on_done = commands, on_done
        self._known: object = None
        self._found, self._changed = math.inf, -math.inf
        self._timer = wall_timer(node, ZERO_PERIOD, self._repeat)

    @property
    def has_sent(self) -> bool:
        """Whether every listener so far has had its zeros."""
        return self._found < math.inf and time.monotonic() > self._changed + REPEATS

    def cancel(self) -> None:
        self._timer.cancel()
        self._found = self._changed = -math.inf

    def _repeat(self) -> None:
        commands, now = self._commands, time.monotonic()
        commands.refresh_graph()
        if commands.has_base and (known := commands.audience()) != self._known:
            self._known, self._found, self._changed = known, min(self._found, now), now
        if now <= self._changed + REPEATS:
            commands.stop()
        elif now > self._found + DISCOVERY_TIME:
            self.cancel()
            self._on_done()


def notes_of(node: Node) -> RobotNotes:
    return RobotNotes(node.context.get_domain_id(), node.get_namespace())


def take_charge(node: Node, topics: Topics, commands: CommandTopics) -> Halt:
    """Note the topics for `ddl stop`, and stop the robot if an earlier process may have left it moving."""
    notes = notes_of(node)
    names = {
        key: node.resolve_topic_name(name) for key in ("cmd_vel", "teleop") if (name := getattr(topics, key))
    }
    notes.remember(dataclasses.replace(topics, **names))

    def on_done() -> None:
        for driver in DRIVERS:
            notes.set_moving(driver, False)
        node.get_logger().warning("Sent the base a zero, as it may have been left moving.")

    halt = Halt(node, commands, on_done)
    if not notes.may_be_moving():
        halt.cancel()
    return halt
