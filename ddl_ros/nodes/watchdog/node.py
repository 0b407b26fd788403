"""The watchdog: stops the robot if the executor or a panel dies or hangs while driving it."""

from __future__ import annotations

import socket

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from std_msgs.msg import Bool, String

from ddl_ros.msg import Presence, RunState
from ddl_ros.ros.base_host import Whereabouts
from ddl_ros.ros.clock import instant, wall_timer
from ddl_ros.ros.emergency_stop import notes_of, take_charge
from ddl_ros.ros.graph import GRAPH_PERIOD
from ddl_ros.ros.heartbeat import watchdog_topic
from ddl_ros.ros.parameters import declare_settings
from ddl_ros.ros.qos import LATCHED
from ddl_ros.ros.spin import run_node
from ddl_ros.ros.topics.cmd_vel import CommandTopics
from ddl_ros.runtime.processes.launch_roster import Company, launch_folder
from ddl_ros.runtime.timeouts import Silence

WATCH_PERIOD = 0.025  # s
DUTY_PERIOD = 0.25  # s between its signs of life while there is no run
KEYS_SILENCE = 1.0  # s without word from a panel on which a key is held


class Watchdog(Node):
    def __init__(self) -> None:
        super().__init__("watchdog")
        settings = declare_settings(self, "topics", "timeouts")
        self._run, self._executor_process = "", Company(None)
        self._heartbeat = Silence(settings.timeouts.executor, instant(self))
        self._commands = CommandTopics(self, settings.topics, sends=True)
        self._teleop = self._commands
        if not self._commands.shared:
            self._teleop = CommandTopics(self, settings.topics.for_teleop(), sends=True)
        self._keys = Silence(KEYS_SILENCE, instant(self))
        self._key_checks = wall_timer(self, 4 * WATCH_PERIOD, self._check_keys, running=False)
        self._knows_executor = self._on_duty = self._beside_base = False
        self._notes, self._halt = notes_of(self), take_charge(self, settings.topics, self._commands)
        self._whereabouts = Whereabouts(self, settings.topics)
        self._name = f"the watchdog on {socket.gethostname()}"
        self._signs = {
            beside: self.create_publisher(Presence, watchdog_topic(beside), qos_profile_sensor_data)
            for beside in (True, False)
        }
        wall_timer(self, DUTY_PERIOD, self._show_presence)
        # Empty text says that it is on duty. A run's ID tells an executor that recovers not to drive on.
        self._word = self.create_publisher(String, "ddl/watchdog", LATCHED)
        self._checks = wall_timer(self, WATCH_PERIOD, self._check, running=False)
        wall_timer(self, GRAPH_PERIOD, self._refresh_graph)
        self.create_subscription(RunState, "ddl/run", self._on_run, LATCHED)
        self.create_subscription(Bool, "ddl/keys", self._on_keys, 10)

    def on_shutdown(self) -> None:
        self._leave_post("shutting down")

    def before_suspension(self) -> None:
        self._leave_post("being suspended")

    def _leave_post(self, why: str) -> None:
        if self._run:
            self._stop_robot(f"the watchdog is {why} during a run")
        if not self._key_checks.is_canceled():
            self._stop_keys(f"the watchdog is {why} while a panel's key is held")

    def _on_run(self, state: RunState) -> None:
        self._knows_executor = True
        if state.running and self._heartbeat.limit:
            if state.id != self._run:
                self._run, self._executor_process = state.id, Company(launch_folder(), "policy_executor")
                self._halt.cancel()
                self._notes.set_moving("run", True)
                self._refresh_graph()
                self._show_presence()
                self._checks.reset()
            self._heartbeat.heard(instant(self))
        elif self._run and state.id == self._run:
            self._stand_down()
        elif not self._run:
            self._refresh_graph()

    def _refresh_graph(self) -> None:
        """Discovery can take seconds, and until it is done this node could neither hear nor stop anything."""
        for commands in {self._commands, self._teleop}:
            commands.refresh_graph()
        if not self._run:  # someone who begins to listen to cmd_vel does not move the base
            self._beside_base = self._commands.has_base and not self._whereabouts.remote_bases()
        if self._knows_executor and self._commands.has_base and not self._on_duty:
            self._on_duty = True
            self._word.publish(String())

    def _show_presence(self) -> None:
        if not self._on_duty:
            self._refresh_graph()
        if self._on_duty and self._halt.has_sent:
            self._signs[self._beside_base].publish(Presence(run=self._run, name=self._name))

    def _check(self) -> None:
        if loss := self._executor_process.loss():
            self._stop_robot(f"{loss} during a run")
        elif self._heartbeat.is_too_long(instant(self)):
            self._stop_robot(f"the executor has been silent for {self._heartbeat.limit:g} s during a run")
        else:
            self._show_presence()

    def _on_keys(self, held: Bool) -> None:
        self._keys.heard(instant(self))
        if held.data == self._key_checks.is_canceled():
            self._notes.set_moving("keys", held.data)
        if held.data:
            self._halt.cancel()
            self._key_checks.reset()
        else:
            self._key_checks.cancel()

    def _check_keys(self) -> None:
        if self._keys.is_too_long(instant(self)):
            self._stop_keys("a panel fell silent while a key was held")

    def _stop_keys(self, reason: str) -> None:
        self._key_checks.cancel()
        self._teleop.stop_as_teleop()
        self._notes.set_moving("keys", False)
        self.get_logger().error(f"Stopped the robot: {reason}.")

    def _stop_robot(self, reason: str) -> None:
        self._word.publish(String(data=self._run))
        self._commands.stop()
        self._stand_down()
        self.get_logger().error(f"Stopped the robot: {reason}.")

    def _stand_down(self) -> None:
        self._run = ""
        self._checks.cancel()
        self._notes.set_moving("run", False)


def main() -> None:
    run_node(Watchdog)
