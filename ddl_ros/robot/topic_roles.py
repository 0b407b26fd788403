"""Which of several topics is the robot's scan, command or odometry."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ddl_ros.errors import Refusal


@dataclass(frozen=True)
class Role:
    """A kind of topic: its message types, and its conventional names with the most usual first."""

    noun: str
    types: tuple[str, ...]
    names: tuple[str, ...]


SCAN = Role("scan", ("sensor_msgs/msg/LaserScan",), ("scan", "base_scan"))
COMMAND = Role(
    "command",
    ("geometry_msgs/msg/Twist", "geometry_msgs/msg/TwistStamped"),
    ("cmd_vel", "cmd_vel_unstamped", "cmd_vel_stamped"),
)
ODOMETRY = Role("odometry", ("nav_msgs/msg/Odometry",), ("odom", "odometry/filtered"))


def absolute(topic: str) -> str:
    """The name with one leading slash, which bags often lack."""
    return "/" + topic.strip("/")


def listed(topics: str) -> list[str]:
    """The names in a setting that takes several, with commas between."""
    return list(dict.fromkeys(filter(None, map(str.strip, topics.split(","))))) or [topics]


def namespace_of(topic: str) -> str:
    """The topic's namespace, with a slash at each end."""
    return absolute(topic).rpartition("/")[0] + "/"


def candidates(role: Role, topics: Mapping[str, Iterable[str]]) -> list[str]:
    """The topics, given as names with their types, that could fill the role."""
    return sorted({absolute(name) for name, types in topics.items() if set(types) & set(role.types)})


def choose(role: Role, topics: Mapping[str, Iterable[str]], option: str, beside: str = "") -> str | None:
    """The only or the conventional candidate, as an absolute name; None if there is no candidate.

    With `beside`, a topic already chosen, that robot's namespace comes first. Where the choice stays
    open, the refusal lists the candidates and names `option`, by which the user settles it.
    """
    found = candidates(role, topics)
    if len(found) <= 1:
        return found[0] if found else None
    homes = [namespace_of(beside)]
    while homes[-1] != "/":
        homes.append(namespace_of(homes[-1]))
    for exact in (home + name for home in homes for name in role.names):
        if exact in found:
            return exact
    own = next(filter(None, ([topic for topic in found if topic.startswith(home)] for home in homes)))
    named = next(filter(None, ([t for t in own if t.endswith(f"/{name}")] for name in role.names)), own)
    if len(named) == 1:
        return named[0]
    raise Refusal(f"several topics could be the {role.noun}: {', '.join(found)}; choose one with {option}")
