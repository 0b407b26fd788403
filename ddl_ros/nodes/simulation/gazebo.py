"""gazebo: runs Gazebo and its bridge, and gives the robot in it the same topics as the built-in one."""

from __future__ import annotations

import math
import signal
import subprocess
import tempfile
import time
from pathlib import Path

from geometry_msgs.msg import Twist, Vector3
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Bool

from ddl_ros.errors import Refusal
from ddl_ros.msg import SimTruth
from ddl_ros.nodes.simulation.base import SimulatedBase
from ddl_ros.nodes.simulation.messages import BASE_FRAME, LIDAR_FRAME, ODOMETRY_FRAME, pose_in, set_pose
from ddl_ros.robot.kinematics import STOP, Twist2D
from ddl_ros.robot.se2 import Pose2D
from ddl_ros.ros.clock import seconds, wall_timer
from ddl_ros.ros.spin import run_node
from ddl_ros.runtime.processes import gazebo_command
from ddl_ros.runtime.processes.child_process import end_child, has_display, start_child
from ddl_ros.sim.gazebo_sdf import world_of
from ddl_ros.sim.world.dynamics import RELEASE

CHECK_PERIOD = 0.25  # s
FIRST_SCAN = 120.0  # s that Gazebo gets to start
AT_REST = 0.01  # m/s and rad/s
ON_THE_SPOT = 0.005  # m and rad


class GazeboNode(SimulatedBase):
    """Putting the robot back takes a moment: it is stopped, moved, and then seen to be on the start.

    Meanwhile no scan is passed on, so that no run or recording can begin where the last one ended.
    """

    def __init__(self) -> None:
        super().__init__("gazebo", "gazebo")
        settings = self._settings
        self._command, self._wheels, self._origin = STOP, Pose2D(), Pose2D()
        self._resets, self._contacts, self._touching, self._tapped = 0, 0, False, False
        self._returning, self._placed_at = True, 0.0
        self._placing: subprocess.Popen[bytes] | None = None
        self._unheard = {"scan", "odom", "truth"}
        self._deadline = time.monotonic() + FIRST_SCAN

        self._base = self.create_publisher(Twist, "gazebo/cmd_vel", 10)
        self.create_subscription(Bool, "gazebo/touch", self._on_touch, 1)
        self.create_subscription(Odometry, "gazebo/odom", self._on_odometry, 1)
        self.create_subscription(Odometry, "gazebo/truth", self._on_truth, 10)
        self.create_subscription(LaserScan, "gazebo/scan", self._on_scan, 10)
        wall_timer(self, CHECK_PERIOD, self._check)

        self._folder = tempfile.TemporaryDirectory(prefix="ddl_ros_")
        world = Path(self._folder.name, "world.sdf")
        world.write_text(world_of(self._scenario, settings.gazebo.pace))
        gazebo_command.require_gazebo()
        bridge = gazebo_command.bridge_command(settings.gazebo.bridge, self.get_namespace())
        self._server = start_child(gazebo_command.server_command(world, settings.simulator.seed))
        self._bridge = start_child(bridge)
        self._window = start_child(gazebo_command.WINDOW) if settings.gazebo.gui and has_display() else None
        if settings.gazebo.gui and not self._window:
            self.get_logger().warning("There is no display, so Gazebo runs without its window.")

    def on_shutdown(self) -> None:
        # Gazebo has nothing to save, and its renderer is apt to crash when it is asked to leave.
        for child in filter(None, (self._window, self._server, self._placing)):
            end_child(child, signal.SIGKILL)
        end_child(self._bridge)
        self._folder.cleanup()

    def _check(self) -> None:
        for name, child in (("Gazebo", self._server), ("the bridge", self._bridge)):
            if child.poll() is not None:
                raise Refusal(f"{name} ended with status {child.returncode}; its own words are above")
        if self._unheard and time.monotonic() > self._deadline:
            raise Refusal(
                f"nothing came from Gazebo on {', '.join(sorted(self._unheard))} in {FIRST_SCAN:g} s. "
                f"The bridge must have been built for this Gazebo: {gazebo_command.installation()}"
            )

    def _drive(self, command: Twist2D) -> None:
        self._command = command if math.isfinite(sum(command)) else STOP
        forward, _, turn = STOP if self._returning else self._command
        self._base.publish(Twist(linear=Vector3(x=forward), angular=Vector3(z=turn)))

    def _on_touch(self, _: Bool) -> None:
        self._contacts += not self._touching
        self._touching = self._tapped = True

    def _on_scan(self, scan: LaserScan) -> None:
        self._unheard.discard("scan")
        if not self._returning and seconds(scan.header.stamp) >= self._placed_at:
            self._bumper.publish(Bool(data=self._touching))
            scan.header.frame_id = LIDAR_FRAME
            self._publish_scan(scan)

    def _on_odometry(self, odometry: Odometry) -> None:
        self._unheard.discard("odom")
        self._clock_topic.publish(Clock(clock=odometry.header.stamp))
        self._wheels = pose_in(odometry)
        if self._returning:
            self._go_back(odometry.twist.twist)
            return
        # Gazebo's odometry counts on when the robot is moved, and ours starts anew.
        set_pose(odometry, self._origin.step_to(self._wheels))
        odometry.header.frame_id, odometry.child_frame_id = ODOMETRY_FRAME, BASE_FRAME
        self._publish_odometry(odometry)

    def _on_truth(self, truth: Odometry) -> None:
        self._unheard.discard("truth")
        now, pose = seconds(truth.header.stamp), pose_in(truth)
        if now < self._placed_at:  # the world has been reset, by a command to Gazebo itself
            self._put_back()
        if self._returning and self._placing and _is_on(pose, self._simulator.pose):
            self._arrive(now)
        if self._returning:
            return
        clearance, bearing = self._simulator.clearance(pose)
        self._touching = self._tapped or (self._touching and clearance < RELEASE)
        self._tapped = False
        seen = {"pose": [round(part, 4) for part in pose], "clearance": clearance, "bearing": bearing}
        self._truth.publish(SimTruth(time=now, resets=self._resets, contacts=self._contacts, **seen))

    def _put_back(self) -> None:
        if not self._returning:
            self._returning = True
            self._simulator.reset()  # draws the next start
        self._drive(STOP)

    def _go_back(self, twist: Twist) -> None:
        """Gazebo moves a robot with the speed that it has, so it must first have stopped."""
        if max(abs(twist.linear.x), abs(twist.angular.z)) > AT_REST:
            self._drive(self._command)
        elif not self._unheard and (not self._placing or self._placing.poll() is not None):
            command = gazebo_command.placing_command(self._simulator.pose)
            self._placing = start_child(command, stdout=subprocess.DEVNULL)

    def _arrive(self, now: float) -> None:
        assert self._placing
        end_child(self._placing, signal.SIGKILL)  # a repeated request must not land in the next run
        self._placing, self._returning, self._placed_at, self._origin = None, False, now, self._wheels
        self._contacts, self._touching, self._tapped = 0, False, False
        self._resets += 1
        self._drive(self._command)
        if self._resets == 1:
            self._take_commands()
            self.get_logger().info(f"Simulating {self._settings.simulator.scenario} in Gazebo.")


def _is_on(pose: Pose2D, start: Pose2D) -> bool:
    turn = math.remainder(pose[2] - start[2], math.tau)
    return max(math.dist(pose[:2], start[:2]), abs(turn)) < ON_THE_SPOT


def main() -> None:
    run_node(GazeboNode)
