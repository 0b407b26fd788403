"""A robot in the closed-form hallway, on the topics of a test's own node. It moves while the test waits."""

import math
from array import array
from pathlib import Path

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Twist, TwistStamped
from hallway import demonstration, view_from
from nav_msgs.msg import Odometry
from rclpy.action import ActionClient
from rclpy.qos import qos_profile_sensor_data
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan

from ddl_ros.action import Execute
from ddl_ros.data.settings import Settings
from ddl_ros.msg import RunState
from ddl_ros.perception.view import BIN
from ddl_ros.ros.qos import LATCHED
from ddl_ros.store.knowledge_file import KnowledgeFile

PERIOD = 0.1
PATIENT = {"timeouts.scan": 30.0, "timeouts.link": 0.0, "timeouts.executor": 0.0, "timeouts.clock": 60.0}
"""For tests that are not about a silence, so that a loaded machine does not end their runs."""


def knowledge_file(folder, *entries):
    """By default it holds one demonstration, of 20 s at 0.5 m/s."""
    with KnowledgeFile(folder / "hall.ddl", Settings(), write=True) as file:
        for entry in entries or [demonstration("ana", 0.5)]:
            file.append(entry)
    return str(file.path)


def stored(path, kind):
    with KnowledgeFile(Path(path)) as file:
        return [entry for entry in file.entries() if isinstance(entry, kind)]


def command(forward, turn=0.0, kind=Twist):
    twist = Twist()
    twist.linear.x, twist.angular.z = float(forward), float(turn)
    return twist if kind is Twist else TwistStamped(twist=twist)


def speed(message):
    return getattr(message, "twist", message).linear.x


class HallwayRobot:
    """Its base keeps the last command for ever. Switch `scanning`, `ticking` or `timer` off to break it."""

    def __init__(
        self, graph, base=Twist, scan_qos=qos_profile_sensor_data, sim_time=False, prefix="", odom=True
    ):
        self.graph, node = graph, graph.node
        self.x = self.y = self.yaw = 0.0
        self.scanning = self.ticking = True
        self.time = 100.0 if sim_time else None
        self.edit = lambda scan: None
        self.scans = 0
        self.commands = graph.listen(base, f"{prefix}cmd_vel")
        self.states = graph.listen(RunState, f"{prefix}ddl/run", LATCHED)
        self.lidar = node.create_publisher(LaserScan, f"{prefix}scan", scan_qos)
        self._odometry = node.create_publisher(Odometry, f"{prefix}odom", 10) if odom else None
        self._clock = node.create_publisher(Clock, "/clock", 10) if sim_time else None
        self.action = ActionClient(node, Execute, f"{prefix}ddl/execute")
        self._topic, self.feedback = f"{prefix}cmd_vel", []
        self.timer = node.create_timer(PERIOD, self.step)

    @property
    def speeds(self):
        return [speed(message) for message in self.commands]

    def step(self):
        twist = getattr(self.commands[-1], "twist", self.commands[-1]) if self.commands else Twist()
        self.x += twist.linear.x * PERIOD * math.cos(self.yaw)
        self.y += twist.linear.x * PERIOD * math.sin(self.yaw)
        self.yaw += twist.angular.z * PERIOD
        stamp = self.graph.node.get_clock().now().to_msg()
        if self._clock:
            self.time += PERIOD * self.ticking
            stamp = Time(sec=int(self.time), nanosec=int(self.time % 1 * 1e9))
            self._clock.publish(Clock(clock=stamp))
        if self._odometry:
            odometry = Odometry()
            odometry.header.stamp, odometry.twist.twist = stamp, twist
            odometry.pose.pose.position.x, odometry.pose.pose.position.y = self.x, self.y
            odometry.pose.pose.orientation.z = math.sin(self.yaw / 2)
            odometry.pose.pose.orientation.w = math.cos(self.yaw / 2)
            self._odometry.publish(odometry)
        if self.scanning and self.ticking:
            scan = LaserScan(angle_min=-math.pi, angle_increment=BIN, range_min=0.05, range_max=100.0)
            scan.header.stamp, scan.header.frame_id = stamp, "laser"
            scan.ranges = array("f", view_from(self.x, self.y, self.yaw).tobytes())
            self.edit(scan)
            self.lidar.publish(scan)
            self.scans += 1

    def wait(self, scans):
        until = self.scans + scans
        self.graph.wait_for(lambda: self.scans >= until, f"{scans} scans")

    def ask(self, **goal):
        """Ask for a run, once the executor has found this robot. Gives the goal's handle."""
        graph = self.graph
        graph.wait_for(self.action.server_is_ready, "the executor")
        graph.wait_for(lambda: self.states and graph.node.count_publishers(self._topic), "its topics")
        sent = self.action.send_goal_async(
            Execute.Goal(**goal), lambda m: self.feedback.append(m.feedback.state)
        )
        graph.wait_for(sent.done, "the goal to be accepted")
        self.handle, self._outcome = sent.result(), sent.result().get_result_async()
        return self.handle

    def drive(self, seconds=0.0, **goal):
        """Ask for a run, and wait until the robot is moving and the run has lasted that long."""
        heard = len(self.commands)
        self.ask(**goal)
        self.graph.wait_for(
            lambda: (
                self._outcome.done()
                or (
                    any(self.speeds[heard:]) and self.states[-1].running and self.states[-1].elapsed > seconds
                )
            ),
            "the robot to move",
        )
        assert not self._outcome.done(), self._outcome.result()

    def result(self):
        self.graph.wait_for(self._outcome.done, "the run's result")
        return self._outcome.result().result

    def wait_for_zero(self):
        self.graph.wait_for(lambda: self.speeds[-1:] == [0], "a zero command")
