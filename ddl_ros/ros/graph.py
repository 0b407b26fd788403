"""Who else is on a topic."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from rclpy.node import Node
from rclpy.qos import ReliabilityPolicy

from ddl_ros.runtime.topic_matching import OUR_NODES, Endpoint, Graph

GRAPH_PERIOD = 1.0  # s between looks at the graph


def publishers(node: Node, topic: str) -> list[Endpoint]:
    return _others(node, node.get_publishers_info_by_topic(topic))


def subscribers(node: Node, topic: str) -> list[Endpoint]:
    return _others(node, node.get_subscriptions_info_by_topic(topic))


def published_topics(node: Node) -> Graph:
    topics = {name: publishers(node, name) for name, _ in node.get_topic_names_and_types()}
    return {name: sorted({end.type for end in ends}) for name, ends in topics.items() if ends}


def _others(node: Node, infos: Iterable[Any]) -> list[Endpoint]:
    return [
        Endpoint(
            info.node_name,
            info.topic_type,
            info.qos_profile.reliability == ReliabilityPolicy.RELIABLE,
            info.node_namespace,
            bytes(info.endpoint_gid),
        )
        for info in infos
        if info.node_name not in (*OUR_NODES, node.get_name())
    ]
