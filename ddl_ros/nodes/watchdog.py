"""The watchdog: stops the robot if the executor or a panel dies or hangs while driving it."""

from __future__ import annotations

from rclpy.node import Node
from std_msgs.msg import Bool, String

from ddl_ros.msg import RunState
from ddl_ros.nodes.client import LATCHED
from ddl_ros.nodes.command_topics import CommandTopics
from ddl_ros.nodes.liveness import Silence
from ddl_ros.nodes.parameters import declare_settings
from ddl_ros.nodes.runner import run_node
from ddl_ros.nodes.surroundings import SURVEY_PERIOD, instant, wall_timer

CHECK_PERIOD = 0.025  # s
KEYS_SILENCE = 1.0  # s without word from a panel on which a key is held


class Watchdog(Node):
    def __init__(self) -> None:
        super().__init__("watchdog")
        settings = declare_settings(self, "topics", "timeouts")
        self._run = ""
        self._heartbeat = Silence(settings.timeouts.executor, instant(self))
        self._commands = CommandTopics(self, settings.topics, sends=True)
        self._teleop = self._commands
        if not self._commands.shared:
            self._teleop = CommandTopics(self, settings.topics.for_teleop(), sends=True)
        self._keys = Silence(KEYS_SILENCE, instant(self))
        self._key_checks = wall_timer(self, 4 * CHECK_PERIOD, self._check_keys, running=False)
        self._knows_executor = self._on_duty = False
        # Empty text says that a run may begin. A run's ID tells an executor that recovers not to drive on.
        self._word = self.create_publisher(String, "ddl/watchdog", LATCHED)
        self._checks = wall_timer(self, CHECK_PERIOD, self._check, running=False)
        wall_timer(self, SURVEY_PERIOD, self._survey)
        self.create_subscription(RunState, "ddl/run", self._on_run, LATCHED)
        self.create_subscription(Bool, "ddl/keys", self._on_keys, 10)

    def last_act(self) -> None:
        if self._run:
            self._stop_robot("the watchdog is shutting down during a run")

    def _on_run(self, state: RunState) -> None:
        self._knows_executor = True
        if not self._run:
            self._survey()
        if state.running and self._heartbeat.limit:
            if not self._run:
                self._checks.reset()
            self._run = state.id
            self._heartbeat.heard(instant(self))
        elif state.id == self._run:
            self._stand_down()

    def _survey(self) -> None:
        """Discovery can take seconds, and until it is done this node could neither hear nor stop anything."""
        for commands in {self._commands, self._teleop}:
            commands.survey()
        if self._knows_executor and self._commands.has_base and not self._on_duty:
            self._on_duty = True
            self._word.publish(String())

    def _check(self) -> None:
        if self._heartbeat.is_too_long(instant(self)):
            self._stop_robot(f"the executor has been silent for {self._heartbeat.limit:g} s during a run")

    def _on_keys(self, held: Bool) -> None:
        self._keys.heard(instant(self))
        if held.data:
            self._key_checks.reset()
        else:
            self._key_checks.cancel()

    def _check_keys(self) -> None:
        if self._keys.is_too_long(instant(self)):
            self._key_checks.cancel()
            self._teleop.stop_as_teleop()
            self.get_logger().error("Stopped the robot: a panel fell silent while a key was held.")

    def _stop_robot(self, reason: str) -> None:
        self._word.publish(String(data=self._run))
        self._commands.stop()
        self._stand_down()
        self.get_logger().error(f"Stopped the robot: {reason}.")

    def _stand_down(self) -> None:
        self._run = ""
        self._checks.cancel()


def main() -> None:
    run_node(Watchdog)
