"""Finds the base at the far end of cmd_vel, and whether a network lies on the way to it."""

from __future__ import annotations

import contextlib
import uuid

from rclpy.node import Node
from std_msgs.msg import Empty

from ddl_ros.ros.graph import publishers, subscribers
from ddl_ros.runtime.endpoint_hosts import is_here
from ddl_ros.runtime.settings.topic_settings import Topics
from ddl_ros.runtime.topic_matching import STAMPED, TWIST, Endpoint, bases_among


class Whereabouts:
    def __init__(self, node: Node, topics: Topics) -> None:
        self._node, self._topics = node, topics
        self._here: dict[tuple[bytes, str], bool] = {}
        # rclpy tells an identity only through the graph, where another machine's node may have our name.
        self._own_topic = f"ddl/_identity/of_{uuid.uuid4().hex}"
        node.create_publisher(Empty, self._own_topic, 1)

    def remote_bases(self) -> list[str]:
        """The nodes on the way from cmd_vel to the wheels that are not known to be on this machine."""
        node, topic = self._node, self._node.resolve_topic_name(self._topics.cmd_vel)
        own = next((bytes(i.endpoint_gid) for i in node.get_publishers_info_by_topic(self._own_topic)), None)
        remote = set()
        for end in self._way(topic, {topic}):
            key = (end.gid, end.node)  # a node's name is discovered after its endpoints
            if own and key not in self._here:
                self._here[key] = is_here(end, own)
            if not self._here.get(key):
                remote.add(end.node)
        return sorted(remote)

    def _way(self, topic: str, seen: set[str]) -> list[Endpoint]:
        """Multiplexers and smoothers are followed to whatever listens to them."""
        odometers = publishers(self._node, self._topics.odom)
        way = bases_among(subscribers(self._node, topic), odometers, or_onlookers=len(seen) == 1)
        for end in [end for end in way if not any(map(end.shares_process, odometers))]:
            for onward in self._commands_of(end) - seen:
                seen.add(onward)
                way += self._way(onward, seen)
        return way

    def _commands_of(self, end: Endpoint) -> set[str]:
        with contextlib.suppress(RuntimeError):  # the node has left, or its name has yet to be discovered
            topics = self._node.get_publisher_names_and_types_by_node(end.node, end.namespace)
            return {name for name, types in topics if {TWIST, STAMPED} & set(types)}
        return set()
