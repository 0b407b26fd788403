"""What both simulators' nodes share: a robot's topics, and when the robot is put back on the start."""

from __future__ import annotations

from typing import Any

import numpy as np
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool
from std_srvs.srv import Trigger
from tf2_msgs.msg import TFMessage

from ddl_ros.msg import RecorderState, RunState, SimTruth
from ddl_ros.nodes.simulation.messages import mounting, whereabouts
from ddl_ros.robot.kinematics import Twist2D
from ddl_ros.robot.topic_roles import listed
from ddl_ros.ros.parameters import declare_settings
from ddl_ros.ros.qos import LATCHED
from ddl_ros.sim.scenario import load_scenario


class SimulatedBase(Node):
    """A subclass says how to `_drive` and how to `_put_back`, and calls `_take_commands` once it can."""

    def __init__(self, name: str, *keys: str) -> None:
        super().__init__(name)
        self._settings = settings = declare_settings(self, "robot", "topics", "simulator", *keys)
        self._scenario = load_scenario(settings.simulator.scenario, {"robot": settings.robot})
        self._simulator = self._scenario.simulator(np.random.default_rng(settings.simulator.seed))
        self._running = self._recording = False
        self._errand = ""  # the ID of the latest run, if that was part of one

        topics = settings.topics
        self._clock_topic = self.create_publisher(Clock, "/clock", 10)
        self._lidars = [self.create_publisher(LaserScan, name, 10) for name in listed(topics.scan)]
        self._odometry = self.create_publisher(Odometry, topics.odom, 10)
        self._bumper = self.create_publisher(Bool, topics.bumper or "bumper", 10)
        self._truth = self.create_publisher(SimTruth, "sim/truth", 100)
        self._transforms = self.create_publisher(TFMessage, "tf", 10)
        self.create_publisher(TFMessage, "tf_static", LATCHED).publish(mounting(settings.robot.mount))

    def _drive(self, command: Twist2D) -> None:
        raise NotImplementedError

    def _put_back(self) -> None:
        raise NotImplementedError

    def _take_commands(self) -> None:
        topics = self._settings.topics
        # A teleop topic of its own is obeyed too, as it would be through a robot's multiplexer.
        kinds = {topics.teleop or topics.cmd_vel: topics.teleop_type, topics.cmd_vel: topics.cmd_vel_type}
        for topic, kind in kinds.items():
            self.create_subscription(
                TwistStamped if kind == "stamped" else Twist, topic, self._on_command, 10
            )
        self.create_subscription(RunState, "ddl/run", self._on_run, LATCHED)
        self.create_subscription(RecorderState, "ddl/recording", self._on_recording, LATCHED)
        self.create_service(Trigger, "sim/reset", self._on_reset)

    def _publish_scan(self, scan: LaserScan) -> None:
        """A robot with several scan topics gets the one simulated lidar on each."""
        for lidar in self._lidars:
            lidar.publish(scan)

    def _publish_odometry(self, odometry: Odometry) -> None:
        self._odometry.publish(odometry)
        if self._transforms.get_subscription_count():
            self._transforms.publish(whereabouts(odometry))

    def _on_command(self, message: Any) -> None:
        twist = getattr(message, "twist", message)
        self._drive(Twist2D(twist.linear.x, twist.linear.y, twist.angular.z))

    def _on_run(self, state: RunState) -> None:
        stays = state.on_errand or state.ending in ("takeover", "stopped")
        if self._running and not state.running and not stays:
            self._put_back()
        self._running, self._errand = state.running, state.id if state.on_errand else ""

    def _on_recording(self, state: RecorderState) -> None:
        if self._recording and not state.recording and not (self._running or self._on_errand(state)):
            self._put_back()
        self._recording = state.recording

    def _on_errand(self, ended: RecorderState) -> bool:
        """Whether a recording ended at a named place, or corrected a run to one."""
        return bool(ended.to_place or (ended.corrects and ended.corrects == self._errand))

    def _on_reset(self, _: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
        if self._running or self._recording:
            return Trigger.Response(message=f"A {'run' if self._running else 'recording'} is under way.")
        self._put_back()
        return Trigger.Response(success=True, message="The robot is back at the start.")
