"""A robot for benchmarks, which replays the slowest demonstration of `large_files` whatever it is told."""

import math
import time
from array import array

import numpy as np
from geometry_msgs.msg import Twist
from large_files import session_record
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import LaserScan

from ddl_ros.action import Execute
from ddl_ros.data.entries import Demonstration
from ddl_ros.perception.view import BIN
from ddl_ros.ros.clock import spin_for

PERIOD, BEAMS = 0.025, 1080
UNHEEDED = {"guard.unfamiliar": 10.0, "run.stuck_after": 600.0, "run.time_limit": 600.0}
"""Settings under which a run goes on although the robot does not do as it is told."""


class ReplayedRobot:
    """It has a 40 Hz lidar, and sends odometry between the scans. Time passes only in `scan`."""

    def __init__(self, client, prefix=""):
        self.client, node = client, client.node
        self.shown = max((entry for entry in session_record() if isinstance(entry, Demonstration)), key=len)
        self.lidar = node.create_publisher(LaserScan, f"{prefix}scan", qos_profile_sensor_data)
        self._odometry = node.create_publisher(Odometry, f"{prefix}odom", qos_profile_sensor_data)
        node.create_subscription(Twist, f"{prefix}cmd_vel", self._on_command, 100)
        self.answers, self.time, self._due = [], 0.0, 0.0
        self._rng = np.random.default_rng(0)

    def scan(self, moving=True):
        """One period. Gives the seconds from the scan to its command, or None if there was none by then."""
        self.time += PERIOD * moving
        row = np.searchsorted(self.shown.times[:-1], self.time)
        ranges = self.shown.views[row].repeat(BEAMS // 360) + self._rng.normal(0, 0.01, BEAMS)
        scan = LaserScan(angle_min=-math.pi - BIN / 3, angle_increment=BIN / 3, range_min=0.05)
        scan.range_max, scan.ranges = self.shown.coverage.reach, array("f", ranges.astype("f").tobytes())
        odometry = Odometry()
        twist = odometry.twist.twist
        twist.linear.x, twist.linear.y, twist.angular.z = (self.shown.commands[row] * moving).tolist()
        scan.header.stamp = odometry.header.stamp = self.client.node.get_clock().now().to_msg()

        heard, sent = len(self.answers), time.monotonic()
        self.lidar.publish(scan)
        self._due = max(self._due, sent - PERIOD / 4) + PERIOD
        self._spin_until(self._due - PERIOD / 2)
        self._odometry.publish(odometry)
        self._spin_until(self._due - 0.0003)
        return self.answers[heard] - sent if self.answers[heard:] else None

    def stand_until(self, condition, what):
        deadline = time.monotonic() + self.client.patience
        while not condition():
            assert time.monotonic() < deadline, f"gave up waiting for {what}"
            self.scan(moving=False)

    def _on_command(self, _):
        self.answers.append(time.monotonic())

    def _spin_until(self, deadline):
        spin_for(self.client.node, deadline - time.monotonic())


def begin_run(client, robot):
    """Put the robot on the start, and ask until it drives. Gives the future of the run's result."""
    action, robot.time, heard = ActionClient(client.node, Execute, "ddl/execute"), 0.0, len(robot.answers)
    robot.stand_until(action.server_is_ready, "the executor")
    accepted = action.send_goal_async(Execute.Goal())

    def stand(condition, what):
        robot.stand_until(lambda: client.executor.spin_once(timeout_sec=0) or condition(), what)

    stand(accepted.done, "the run to be accepted")
    result = accepted.result().get_result_async()
    stand(lambda: robot.answers[heard + 5 :] or result.done(), "the first commands")
    assert not result.done(), result.result().result.reason
    return result
