"""The usual bumper and contact messages, and when each of them means that the robot touches something."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

USUAL_NAMES = ("bumper", "bump", "contact", "contacts", "hazard_detection", "events/bumper", "sensor_state")
CREATE3_BUMP = 1

TOUCHING: dict[str, Callable[[Any], Any]] = {
    "std_msgs/msg/Bool": lambda message: message.data,
    "std_msgs/msg/Empty": lambda message: True,
    "ros_gz_interfaces/msg/Contacts": lambda message: message.contacts,
    "gazebo_msgs/msg/ContactsState": lambda message: message.states,
    "irobot_create_msgs/msg/HazardDetectionVector": lambda message: any(
        detection.type == CREATE3_BUMP for detection in message.detections
    ),
    "create_msgs/msg/Bumper": lambda message: message.is_left_pressed or message.is_right_pressed,
    "kobuki_ros_interfaces/msg/BumperEvent": lambda message: message.state,
    "neato2_interfaces/msg/Bump": lambda message: (
        message.left_front or message.left_side or message.right_front or message.right_side
    ),
    "turtlebot3_msgs/msg/SensorState": lambda message: message.bumper,
}
# These come only while there is a contact, and never say that it is over.
FLEETING = ("std_msgs/msg/Empty", "ros_gz_interfaces/msg/Contacts")
FLEETING_CONTACT = 0.25  # s for which one such message stands
# These tell of one switch among several, which the given field names.
SWITCH_FIELDS = {"kobuki_ros_interfaces/msg/BumperEvent": "bumper"}


class Touch:
    """Whether the robot touches something, asked once for each scan. A tap between two scans is not lost."""

    def __init__(self) -> None:
        self._pressed: dict[int, bool] = {}
        self._tapped, self._until = False, 0.0

    def heard(self, kind: str, message: Any, time: float) -> None:
        touching = bool(TOUCHING[kind](message))
        self._tapped |= touching
        if kind not in FLEETING:
            self._pressed[getattr(message, SWITCH_FIELDS[kind]) if kind in SWITCH_FIELDS else 0] = touching
        elif touching:
            self._until = time + FLEETING_CONTACT

    def take(self, time: float) -> bool:
        touching = any(self._pressed.values()) or self._tapped or 0 < self._until - time <= FLEETING_CONTACT
        self._tapped = False
        return touching
