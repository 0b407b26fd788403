"""A relay between Gazebo and ROS, for machines on which ros_gz_bridge cannot be installed.

It is not that bridge. It reads the same configuration, from the same arguments, and carries only the fields
that ddl_ros uses. The first argument is the folder that holds Gazebo's Python bindings.
"""

import array
import importlib
import sys

sys.path.insert(0, sys.argv[1])
transport = importlib.import_module("gz.transport14")  # before rclpy, which brings an older C++ library

import yaml  # noqa: E402
from rclpy.node import Node  # noqa: E402

from ddl_ros.ros.spin import run_node  # noqa: E402

MODULES = {"Boolean": "boolean", "LaserScan": "laserscan", "Odometry": "odometry", "Twist": "twist"}


def copy(source, target, fields):
    for field in fields:
        setattr(target, field, getattr(source, field))


def stamp(gz, ros):
    ros.header.stamp.sec, ros.header.stamp.nanosec = gz.header.stamp.sec, gz.header.stamp.nsec


def twist(source, target):
    copy(source.linear, target.linear, "xyz")
    copy(source.angular, target.angular, "xyz")


def scan(gz, ros):
    stamp(gz, ros)
    copy(gz, ros, ("angle_min", "angle_max", "range_min", "range_max"))
    ros.angle_increment, ros.ranges = gz.angle_step, array.array("f", gz.ranges)


def odometry(gz, ros):
    stamp(gz, ros)
    copy(gz.pose.position, ros.pose.pose.position, "xyz")
    copy(gz.pose.orientation, ros.pose.pose.orientation, "xyzw")
    twist(gz.twist, ros.twist.twist)


# Each is a pair of types that ros_gz_bridge has too.
CONVERSIONS = {
    ("geometry_msgs/msg/Twist", "gz.msgs.Twist", "ROS_TO_GZ"): twist,
    ("sensor_msgs/msg/LaserScan", "gz.msgs.LaserScan", "GZ_TO_ROS"): scan,
    ("nav_msgs/msg/Odometry", "gz.msgs.Odometry", "GZ_TO_ROS"): odometry,
    ("std_msgs/msg/Bool", "gz.msgs.Boolean", "GZ_TO_ROS"): lambda gz, ros: copy(gz, ros, ["data"]),
}


class Relay(Node):
    def __init__(self):
        super().__init__("gazebo_relay")
        self.gazebo = transport.Node()
        with open(self.declare_parameter("config_file", "").value) as file:
            for entry in yaml.safe_load(file):
                self.carry(**entry)

    def carry(self, ros_topic_name, ros_type_name, gz_topic_name, gz_type_name, direction):
        convert = CONVERSIONS[ros_type_name, gz_type_name, direction]
        package, _, name = ros_type_name.split("/")
        ros_type = getattr(importlib.import_module(f"{package}.msg"), name)
        name = gz_type_name.removeprefix("gz.msgs.")
        gz_type = getattr(importlib.import_module(f"gz.msgs11.{MODULES[name]}_pb2"), name)

        def pass_on(message):
            convert(message, converted)
            publisher.publish(converted)

        if direction == "GZ_TO_ROS":
            converted, publisher = ros_type(), self.create_publisher(ros_type, ros_topic_name, 10)
            self.gazebo.subscribe(gz_type, gz_topic_name, pass_on)
        else:
            converted, publisher = gz_type(), self.gazebo.advertise(gz_topic_name, gz_type)
            self.create_subscription(ros_type, ros_topic_name, pass_on, 10)

    def on_shutdown(self):
        for topic in self.gazebo.subscribed_topics():
            self.gazebo.unsubscribe(topic)


run_node(Relay)
