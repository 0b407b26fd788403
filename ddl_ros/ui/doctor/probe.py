"""Listens to a robot's topics for `ddl doctor`. It publishes nothing."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from rcl_interfaces.srv import GetParameters, ListParameters
from rosgraph_msgs.msg import Clock

from ddl_ros.errors import Refusal
from ddl_ros.msg import RunState
from ddl_ros.paths import knowledge_path
from ddl_ros.perception.view import Scan
from ddl_ros.robot.kinematics import Twist2D
from ddl_ros.robot.model import Mount
from ddl_ros.robot.topic_roles import listed
from ddl_ros.ros.base_host import Whereabouts
from ddl_ros.ros.blocking_client import Client
from ddl_ros.ros.clock import seconds, spin_for
from ddl_ros.ros.graph import published_topics, publishers, subscribers
from ddl_ros.ros.parameters import plain_value
from ddl_ros.ros.qos import LATCHED, sensor_qos
from ddl_ros.ros.topics.cmd_vel import CommandTopics
from ddl_ros.ros.topics.sensors import BumperTopic, LidarTopic, OdometryTopic
from ddl_ros.runtime.settings.node_settings import NodeSettings, parse_parameters
from ddl_ros.runtime.timeouts import DISCOVERY_TIME
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.doctor.checks import Examination, Topic


def examine(client: Client, given: Mapping[str, Any], duration: float) -> Examination:
    """The settings are those of the running executor, if there is one, with `given` on top."""
    node = client.node
    spin_for(client.node, DISCOVERY_TIME)
    running = _executor_parameters(client)
    if "robot.model" in given:
        running = {name: value for name, value in running.items() if not name.startswith("robot.")}
    parameters = {**running, **given}
    settings = parse_parameters(parameters)
    topics = settings.topics
    lidars = listed(topics.scan)
    names = (lidars[0], topics.odom, topics.cmd_vel, topics.teleop or topics.cmd_vel)
    # Taken before this node subscribes to anything.
    scan, odom, cmd_vel, teleop = (
        Topic(node.resolve_topic_name(n), publishers(node, n), subscribers(node, n)) for n in names
    )
    scan.publishers += [end for name in lidars[1:] for end in publishers(node, name)]
    seen = Examination(
        settings, parameters.get("use_sim_time"), scan, odom, cmd_vel, teleop, published_topics(node)
    )

    def on_scan(scan: Scan | Refusal) -> None:
        seen.scan.arrivals.append(time.monotonic())
        seen.ages.append(seen.clock[-1] - lidar.stamp if seen.clock else lidar.age)
        seen.frame = lidar.frame
        if isinstance(scan, Refusal):
            seen.scan_error = str(scan)
        else:
            seen.scans.append(scan)

    def on_teleop(command: Twist2D, marked: bool) -> None:
        if not marked:
            seen.teleop.arrivals.append(time.monotonic())
            seen.teleop_moves |= any(command)

    runs = client.listen(RunState, "ddl/run", LATCHED)
    node.create_subscription(Clock, "/clock", lambda m: seen.clock.append(seconds(m.clock)), sensor_qos(1))
    lidar = LidarTopic(node, topics, on_scan, depth=10)
    odometry = OdometryTopic(node, topics, lambda *_: seen.odom.arrivals.append(time.monotonic()), 10)
    odometry.wanted = True
    if seen.teleop.publishers:
        CommandTopics(node, topics, sends=False, on_teleop=on_teleop)
    bumper = BumperTopic(node, topics, lidar.time)
    bumper.refresh_graph()
    whereabouts = Whereabouts(node, topics)
    spin_for(client.node, duration)
    if runs and runs[-1].response:
        seen.response = f"{runs[-1].response}, as of the executor's latest run"
    else:
        seen.response = _taught_response(knowledge_path(settings.knowledge, settings.environment), settings)
    seen.remote_bases = whereabouts.remote_bases()
    seen.bumper, seen.bumper_error = bumper.found, bumper.error
    seen.scan.name = lidar.name if seen.scan.arrivals else (lidar.joiner.unheard or lidar.names)[0]
    if seen.odom.arrivals and not odometry.has_messages:
        seen.odom.name, seen.odom.publishers = odometry.tf.name, publishers(node, odometry.tf.name)
    seen.mount = _or_refusal(lidar.mount)
    seen.lidars = {source: _or_refusal(partial(lidar.placed, source)) for source in lidar.joiner.sources}
    return seen


def _taught_response(path: Path, settings: NodeSettings) -> str:
    try:
        with KnowledgeFile(path) as file:
            response = file.knowledge.policy().response(settings.environment)
    except Refusal:  # there is no file, or no demonstration in it
        return ""
    return f"{response}, from the demonstrations in {path}" if response.measured else ""


def _or_refusal(find: Callable[[], Mount | None]) -> Mount | Refusal | None:
    try:
        return find()
    except Refusal as refusal:
        return refusal


def _executor_parameters(client: Client) -> dict[str, Any]:
    if ("policy_executor", client.node.get_namespace()) not in client.node.get_node_names_and_namespaces():
        return {}
    listed = client.call(ListParameters, "policy_executor/list_parameters", ListParameters.Request())
    wanted = ("robot.", "topics.", "timeouts.", "use_", "knowledge", "environment")
    names = [name for name in listed.result.names if name.startswith(wanted)]
    values = client.call(GetParameters, "policy_executor/get_parameters", GetParameters.Request(names=names))
    return dict(zip(names, map(plain_value, values.values), strict=True))
