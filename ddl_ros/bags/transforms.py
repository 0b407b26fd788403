"""The lidars' mountings and the base's odometry, from a bag's TF topics."""

from __future__ import annotations

import functools
from contextlib import suppress
from typing import Any

from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from ddl_ros.bags.bag import Bag
from ddl_ros.perception.lidar_mount import Frames, is_base_frame
from ddl_ros.perception.tf_odometry import TfOdometry
from ddl_ros.robot.model import Mount
from ddl_ros.robot.topic_roles import namespace_of

TF_MESSAGE = "tf2_msgs/msg/TFMessage"
TF_TYPES = {TF_MESSAGE, "tf/msg/tfMessage"}
REPEAT = 5 * 10**9  # ns within which a fixed transform that is sent on `tf` comes round again


def mount_in(bag: Bag, scan_topic: str, frame: str) -> Mount | None:
    """The mounting by `tf_static`, or else by the start of `tf`, where older robots repeat fixed links."""
    if is_base_frame(frame):
        return None
    frames = Frames()
    for _, _, data in bag.messages(_topics(bag, scan_topic, "tf_static")):
        frames.add(transforms_of(data, bag.is_ros1))
    mount, first = frames.mount(frame), 0
    if mount:
        return mount
    for _, time, data in bag.messages(_topics(bag, scan_topic, "tf")):
        first = first or time  # what came before the first /clock has time 0
        if time > first + REPEAT:
            break
        frames.add(transforms_of(data, bag.is_ros1))
    return frames.mount(frame)


def odometry_in(bag: Bag, scan_topic: str) -> str | None:
    """The `tf` topic that has the odometry of this lidar's robot, if any."""
    for topic in sorted(_topics(bag, scan_topic, "tf"), key=len, reverse=True):
        odometry = TfOdometry(namespace_of(scan_topic))
        for _, _, data in bag.messages([topic]):
            if any(odometry.poses(transforms_of(data, bag.is_ros1))):
                return topic
    return None


@functools.cache
def typestore(ros1: bool = False) -> Typestore:
    """The standard message types."""
    store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)
    if TF_MESSAGE not in store.types:
        store.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", TF_MESSAGE))
    return store


def _topics(bag: Bag, scan_topic: str, name: str) -> list[str]:
    """The robot's own topics of this name. Another robot's may use the same frame names."""
    named = [topic for topic, types in bag.topics.items() if topic.endswith(f"/{name}") and types & TF_TYPES]
    own = [topic for topic in named if scan_topic.startswith(namespace_of(topic))]
    return own or (named if len(named) == 1 else [])


def transforms_of(data: bytes, ros1: bool) -> Any:
    """Those of one message; none if it cannot be read."""
    store = typestore(ros1)
    with suppress(SerdeError):
        message: Any = (store.deserialize_ros1 if ros1 else store.deserialize_cdr)(data, TF_MESSAGE)
        return message.transforms
    return []
