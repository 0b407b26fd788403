"""What follows from who is on a topic: the type of its commands, and its quality of service. No ROS."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ddl_ros.robot.topic_roles import COMMAND
from ddl_ros.runtime.settings.topic_settings import Topics

TWIST, STAMPED = COMMAND.types
FORCED_TYPES = {"twist": TWIST, "stamped": STAMPED}
OUR_NODES = ("demo_recorder", "policy_executor", "watchdog")
ONLOOKERS = ("_ros2cli", "ddl_client", "rosbag2", "rqt", "rviz", "plotjuggler", "foxglove", "rosbridge")

Graph = Mapping[str, Sequence[str]]
"""The types that others publish on each topic."""


@dataclass(frozen=True)
class Endpoint:
    """Someone else's publisher or subscription."""

    node: str
    type: str
    reliable: bool = True
    namespace: str = field(default="/", compare=False)
    gid: bytes = field(default=b"", compare=False)
    """Its identity in DDS, whose first 12 bytes are its process's."""

    def shares_process(self, other: Endpoint) -> bool:
        return bool(self.gid) and self.gid[:12] == other.gid[:12]


def bases_among(
    listeners: Sequence[Endpoint], odometers: Sequence[Endpoint], or_onlookers: bool = True
) -> list[Endpoint]:
    """Which listeners to a command topic may turn the wheels. One that publishes odometry surely does."""
    sure = [end for end in listeners if any(map(end.shares_process, odometers))]
    possible = [end for end in listeners if not end.node.startswith(ONLOOKERS)]
    return sure or possible or list(listeners) * or_onlookers


def command_type(*witnesses: Iterable[Endpoint]) -> str | None:
    """The majority's type in the first group that has one. Hidden nodes (`ros2 topic echo`) come last."""
    groups = [[end for end in group if end.type in (TWIST, STAMPED)] for group in witnesses]
    for group in [*([end for end in group if not end.node.startswith("_")] for group in groups), *groups]:
        if group:
            votes = Counter(end.type for end in group)
            return STAMPED if votes[STAMPED] >= votes[TWIST] else TWIST
    return None


def forced_types(topics: Topics, shared: bool) -> tuple[str | None, str | None]:
    """The types that the settings demand on cmd_vel and on teleop. A shared topic takes either setting."""
    cmd_vel, teleop = FORCED_TYPES.get(topics.cmd_vel_type), FORCED_TYPES.get(topics.teleop_type)
    return (cmd_vel or teleop, teleop or cmd_vel) if shared else (cmd_vel, teleop)


def mismatch(topic: str, bases: Sequence[Endpoint], teleops: Sequence[Endpoint]) -> str:
    """Why the base will not hear what is sent on a command topic, or nothing."""
    wanted = command_type(bases)
    if not wanted:
        return f"nothing listens to {topic}, so the robot will not move"
    for teleop in teleops:
        if teleop.type != wanted:
            stamped = str(wanted == STAMPED).lower()
            return (
                f"{teleop.node} sends {teleop.type} on {topic}, but the base takes {wanted}; it can neither "
                f"drive nor take over (teleop_twist_keyboard needs --ros-args -p stamped:={stamped})"
            )
    return ""


def silence_of(topic: str, types: Sequence[str], setting: str, graph: Graph) -> str:
    """Says that `topic` is silent, why that may be, and which topics of the right types there are instead."""
    found = graph.get(topic, ())
    if set(found) & set(types):
        said = f"{topic} has a publisher, but nothing has come from it"
    elif found:
        said = f"{topic} carries {found[0]}, not {' or '.join(types)}"
    else:
        said = f"nobody publishes on {topic}"
    similar = sorted(name for name, kinds in graph.items() if name != topic and set(kinds) & set(types))
    if not similar:
        return said
    return f"{said}; similar topics: {', '.join(similar)} (choose one with {setting}:={similar[0]})"
