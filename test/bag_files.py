"""Writes small bags for tests, through `rosbags`' own serializers.

A bag is given as (seconds, topic, message) in order of arrival. A message is a `Scan`, a list of `Link`s,
or one of the other classes below.
"""

import math
from dataclasses import dataclass

import numpy as np
from rosbags import rosbag1, rosbag2

from ddl_ros.bags.transforms import typestore
from ddl_ros.perception.view import Scan

EPOCH = 1_700_000_000


@dataclass
class Twist:
    velocity: tuple
    stamped: bool = False
    unused: tuple = (0.0, 0.0, 0.0)


@dataclass
class Odometry:
    velocity: tuple
    pose: tuple = (0.0, 0.0, 0.0)


@dataclass
class Link:
    parent: str
    child: str
    x: float = 0.0
    y: float = 0.0
    quaternion: tuple = (0.0, 0.0, 0.0, 1.0)


@dataclass
class Framed:
    """A scan in a frame of its own."""

    frame: str
    scan: Scan


@dataclass
class Raw:
    """Bytes under any type's name."""

    kind: str
    data: bytes
    definition: str = "uint8 data"


def room(time, beams=90):
    """A scan that differs from one moment to the next."""
    angles = np.arange(beams) * math.tau / beams
    return Scan(2 + np.sin(angles + time), 0.0, math.tau / beams, 0.1, 10.0)


def drive(seconds=3, start=0, prefix="/", speed=0.3, stamped=False, odometry=True):
    """A teacher who answers each scan at 10 Hz, turning a little more each time."""
    messages = []
    for tick in range(10 * start, 10 * (start + seconds)):
        time, command = tick / 10, (speed, 0.0, tick / 100)
        messages += [
            (time, f"{prefix}scan", room(time)),
            (time + 0.01, f"{prefix}cmd_vel", Twist(command, stamped)),
        ]
        messages += [(time + 0.02, f"{prefix}odom", Odometry(command))] * odometry
    return messages


def write_bag(
    folder, messages, storage="sqlite3", compression=None, frame="laser", clock_from=-math.inf, **encoding
):
    """Make `folder` hold the bag, and return it. `storage` is sqlite3, mcap or ros1.

    What comes before the second `clock_from` is written at time 0, as by a recorder that has no /clock yet.
    """
    ros1 = storage == "ros1"
    store = typestore(ros1)
    if ros1:
        folder.mkdir(parents=True)
        writer = rosbag1.Writer(folder / f"{folder.name}.bag")
        if compression:
            writer.set_compression(rosbag1.Writer.CompressionFormat[compression.upper()])
    else:
        writer = rosbag2.Writer(folder, version=8, storage_plugin=rosbag2.StoragePlugin[storage.upper()])
        if compression:
            writer.set_compression(
                rosbag2.CompressionMode[compression.upper()], rosbag2.CompressionFormat.ZSTD
            )
    serialize, connections = store.serialize_ros1 if ros1 else store.serialize_cdr, {}
    with writer:
        for seconds, topic, message in messages:
            time = EPOCH * 10**9 + round(seconds * 1e9)
            if isinstance(message, Raw):
                kind, data = message.kind, message.data
            else:
                built = ros_message(message, time, frame, ros1)
                kind, data = built.__msgtype__, serialize(built, built.__msgtype__, **encoding)
            if (topic, kind) not in connections:
                unknown = {
                    "msgdef": getattr(message, "definition", ""),
                    "md5sum" if ros1 else "rihs01": "0" * 32,
                }
                definition = {"typestore": store} if kind in store.types else unknown
                connections[topic, kind] = writer.add_connection(topic, kind, **definition)
            writer.write(connections[topic, kind], time * (seconds >= clock_from), data)
    return folder


def ros_message(message, time=0, frame="laser", ros1=False):
    def make(kind, *fields):
        return typestore(ros1).types[kind.replace("/", "/msg/")](*fields)

    def header(frame):
        return make(
            "std_msgs/Header", *[0] * ros1, make("builtin_interfaces/Time", *divmod(time, 10**9)), frame
        )

    def vector(*fields):
        return make("geometry_msgs/Vector3", *fields)

    if isinstance(message, Framed):
        return ros_message(message.scan, time, message.frame, ros1)
    if isinstance(message, Scan):
        first, step, ranges = message.angle_min, message.angle_increment, np.array(message.ranges, np.float32)
        fields = (
            first,
            first + step * (len(ranges) - 1),
            step,
            0.0,
            0.1,
            message.range_min,
            message.range_max,
        )
        return make("sensor_msgs/LaserScan", header(frame), *fields, ranges, ranges[:0])
    if isinstance(message, list):
        links = []
        for link in message:
            turn = make("geometry_msgs/Quaternion", *link.quaternion)
            transform = make("geometry_msgs/Transform", vector(link.x, link.y, 0.1), turn)
            links.append(make("geometry_msgs/TransformStamped", header(link.parent), link.child, transform))
        return make("tf2_msgs/TFMessage", links)
    forward, left, turn = message.velocity
    up, roll, pitch = getattr(message, "unused", Twist.unused)
    twist = make("geometry_msgs/Twist", vector(forward, left, up), vector(roll, pitch, turn))
    if isinstance(message, Twist):
        return make("geometry_msgs/TwistStamped", header(frame), twist) if message.stamped else twist
    x, y, yaw = message.pose
    orientation = make("geometry_msgs/Quaternion", 0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2))
    pose = make("geometry_msgs/Pose", make("geometry_msgs/Point", x, y, 0.0), orientation)
    pose = make("geometry_msgs/PoseWithCovariance", pose, np.zeros(36))
    twist = make("geometry_msgs/TwistWithCovariance", twist, np.zeros(36))
    return make("nav_msgs/Odometry", header(frame), "base_link", pose, twist)


def assert_same_pairs(one, other):
    assert (one.id, one.coverage) == (other.id, other.coverage)
    np.testing.assert_allclose(one.times, other.times, atol=1e-8)
    for column in ("views", "commands", "velocities"):
        np.testing.assert_array_equal(getattr(one, column), getattr(other, column))
