"""simulator: the built-in simulator, on the same topics as a robot, in real time or in lock-step."""

from __future__ import annotations

from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from ddl_ros.msg import RecorderState, RunState, SimTruth
from ddl_ros.nodes.client import LATCHED
from ddl_ros.nodes.parameters import declare_settings
from ddl_ros.nodes.runner import run_node
from ddl_ros.nodes.sim_messages import SimMessages, mounting
from ddl_ros.nodes.surroundings import wall_timer
from ddl_ros.sim.scenario import load_scenario

STOP = (0.0, 0.0, 0.0)
STEPS_PER_SCAN = 4  # in real time, so that /clock is finer than the scans
ANSWER_WAIT = 1.0  # s that a moving robot waits in lock-step for the answer to a scan


class SimulatorNode(Node):
    def __init__(self) -> None:
        super().__init__("simulator")
        settings = declare_settings(self, "robot", "topics", "simulator")
        topics, self._lockstep = settings.topics, settings.simulator.lockstep
        scenario = load_scenario(settings.simulator.scenario, {"robot": settings.robot})
        self._simulator = scenario.simulator(np.random.default_rng(settings.simulator.seed))
        self._messages = SimMessages(self._simulator)
        self._messages.scan(Time())  # the first takes seconds to compile
        self._steps_per_scan = 1 if self._lockstep else STEPS_PER_SCAN
        self._period = 1 / settings.robot.lidar.rate / self._steps_per_scan
        self._steps, self._resets, self._contacts = 0, 1, 0
        self._command = STOP
        self._running = self._recording = False

        self._clock_topic = self.create_publisher(Clock, "/clock", 10)
        self._scans = self.create_publisher(LaserScan, topics.scan, 10)
        self._odometry = self.create_publisher(Odometry, topics.odom, 10)
        self._bumper = self.create_publisher(Bool, topics.bumper or "bumper", 10)
        self._truth = self.create_publisher(SimTruth, "sim/truth", 100)
        self._transforms = self.create_publisher(TFMessage, "tf_static", LATCHED)
        self._transforms.publish(mounting(settings.robot.mount))
        # A teleop topic of its own is obeyed too, as it would be through a robot's multiplexer.
        kinds = {topics.teleop or topics.cmd_vel: topics.teleop_type, topics.cmd_vel: topics.cmd_vel_type}
        for topic, kind in kinds.items():
            self.create_subscription(
                TwistStamped if kind == "stamped" else Twist, topic, self._on_command, 10
            )
        self.create_subscription(RunState, "ddl/run", self._on_run, LATCHED)
        self.create_subscription(RecorderState, "ddl/recording", self._on_recording, LATCHED)
        self.create_service(Trigger, "sim/reset", self._on_reset)
        self._timer = wall_timer(self, self._period, self._step)
        pace = "lock-step" if self._lockstep else "real time"
        self.get_logger().info(f"Simulating {settings.simulator.scenario}, in {pace}.")

    def _on_command(self, message: Any) -> None:
        twist = getattr(message, "twist", message)
        self._command = (twist.linear.x, twist.linear.y, twist.angular.z)
        if self._lockstep:
            self._step()

    def _step(self) -> None:
        self._simulator.step(self._command, self._period)
        self._steps += 1
        time = self._steps * self._period
        seconds, nanoseconds = divmod(round(time * 1e9), 10**9)
        stamp = Time(sec=seconds, nanosec=nanoseconds)
        self._clock_topic.publish(Clock(clock=stamp))
        if self._steps % self._steps_per_scan == 0:
            contacts = self._simulator.contacts
            self._bumper.publish(Bool(data=self._simulator.touching or contacts > self._contacts))
            self._contacts = contacts
            self._odometry.publish(self._messages.odometry(stamp))
            self._scans.publish(self._messages.scan(stamp))
            self._truth.publish(self._messages.truth(time, self._resets))
        if self._lockstep:
            self._wait_for_answer()

    def _wait_for_answer(self) -> None:
        """With nobody driving, lock-step goes on in real time, so that there are scans to begin with."""
        self._timer.timer_period_ns = round(1e9 * (ANSWER_WAIT if any(self._command) else self._period))
        self._timer.reset()

    def _on_run(self, state: RunState) -> None:
        if self._running and not state.running and state.ending != "takeover":
            self._put_back()
        self._running = state.running

    def _on_recording(self, state: RecorderState) -> None:
        if self._recording and not state.recording and not self._running:
            self._put_back()
        self._recording = state.recording

    def _on_reset(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        if self._running or self._recording:
            return Trigger.Response(message=f"A {'run' if self._running else 'recording'} is under way.")
        self._put_back()
        return Trigger.Response(success=True, message="The robot is back at the start.")

    def _put_back(self) -> None:
        self._simulator.reset()
        self._command, self._contacts = STOP, 0
        self._resets += 1
        if self._lockstep:
            self._wait_for_answer()


def main() -> None:
    run_node(SimulatorNode)
