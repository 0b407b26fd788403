"""The simulated robot's state, as the messages that a real one sends."""

from __future__ import annotations

import array
import math
from typing import Any

from builtin_interfaces.msg import Time
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan
from tf2_msgs.msg import TFMessage

from ddl_ros.msg import SimTruth
from ddl_ros.robot.model import Mount
from ddl_ros.robot.odometry import yaw_of
from ddl_ros.robot.se2 import Pose2D
from ddl_ros.sim.world.simulator import Simulator

ODOMETRY_FRAME, BASE_FRAME, LIDAR_FRAME = "odom", "base_link", "lidar"


class SimMessages:
    """Fills the same messages again and again, which is several times quicker than making new ones."""

    def __init__(self, simulator: Simulator) -> None:
        self._simulator = simulator
        self._scan = LaserScan(scan_time=1 / simulator.robot.lidar.rate)
        self._scan.header.frame_id = LIDAR_FRAME
        self._odometry = Odometry(child_frame_id=BASE_FRAME)
        self._odometry.header.frame_id = ODOMETRY_FRAME

    def scan(self, stamp: Time) -> LaserScan:
        scan, message = self._simulator.scan(), self._scan
        message.header.stamp, message.ranges = stamp, array.array("f", scan.ranges.astype("f4").tobytes())
        message.angle_min, message.angle_increment = scan.angle_min, scan.angle_increment
        message.angle_max = scan.angle_min + (len(scan.ranges) - 1) * scan.angle_increment
        message.range_min, message.range_max = scan.range_min, scan.range_max
        return message

    def odometry(self, stamp: Time) -> Odometry:
        message = self._odometry
        message.header.stamp, twist = stamp, message.twist.twist
        set_pose(message, self._simulator.odometry)
        twist.linear.x, twist.linear.y, twist.angular.z = self._simulator.velocity
        return message

    def truth(self, time: float, resets: int) -> SimTruth:
        simulator = self._simulator
        clearance, bearing = simulator.clearance()
        return SimTruth(
            time=time,
            resets=resets,
            pose=simulator.pose,
            clearance=clearance,
            bearing=bearing,
            contacts=simulator.contacts,
            people=[float(number) for person in simulator.people for number in person],
        )


def pose_in(odometry: Odometry) -> Pose2D:
    place, turn = odometry.pose.pose.position, odometry.pose.pose.orientation
    return Pose2D(place.x, place.y, yaw_of(turn.x, turn.y, turn.z, turn.w))


def set_pose(odometry: Odometry, pose: Pose2D) -> None:
    target = odometry.pose.pose
    target.position.x, target.position.y, yaw = pose
    _turn(target.orientation, yaw)


def whereabouts(odometry: Odometry) -> TFMessage:
    link, pose = TransformStamped(header=odometry.header, child_frame_id=BASE_FRAME), odometry.pose.pose
    link.transform.translation.x, link.transform.translation.y = pose.position.x, pose.position.y
    link.transform.rotation = pose.orientation
    return TFMessage(transforms=[link])


def mounting(mount: Mount) -> TFMessage:
    link = TransformStamped(child_frame_id=LIDAR_FRAME)
    link.header.frame_id = BASE_FRAME
    link.transform.translation.x, link.transform.translation.y = mount.x, mount.y
    _turn(link.transform.rotation, mount.yaw, mount.upside_down)
    return TFMessage(transforms=[link])


def _turn(quaternion: Any, yaw: float, upside_down: bool = False) -> None:
    cos, sin = math.cos(yaw / 2), math.sin(yaw / 2)
    if upside_down:
        quaternion.x, quaternion.y, quaternion.w = cos, sin, 0.0
    else:
        quaternion.z, quaternion.w = sin, cos
