"""A panel's nodes, made to fit the settings that the running session turns out to have."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

import rclpy
from rclpy.node import Node
from rclpy.parameter import Parameter

from ddl_ros.client.link.calls import news_of
from ddl_ros.client.link.knowledge_side import KnowledgeSide
from ddl_ros.client.link.node_parameters import NodeParameters
from ddl_ros.client.link.robot_side import RobotSide
from ddl_ros.client.link.teaching_side import TeachingSide
from ddl_ros.client.model.actions import ClientSession
from ddl_ros.client.model.interface import RecordingNews, RunNews
from ddl_ros.client.model.problems import Sighting
from ddl_ros.msg import RecorderState, RunState
from ddl_ros.ros.blocking_client import Client
from ddl_ros.ros.qos import LATCHED
from ddl_ros.runtime.settings.node_settings import parse_parameters
from ddl_ros.runtime.timeouts import ABSENCE_TIMEOUT, RESEND_TIME

LAST_WORDS = 1.5  # s that closing waits for critiques to be taken and a run to end


class Connection:
    """It never touches the session: `post(function, *arguments)` has that called on the window's thread."""

    def __init__(
        self, client: Client, session: ClientSession, post: Callable[..., None], has_controls: bool
    ) -> None:
        self._has_controls = has_controls
        self._client, self._session, self._post = client, session, post
        self._began, node = time.monotonic(), client.node
        self._made_with: dict[str, Any] = {}
        self._parameters = {
            name: NodeParameters(node, name)
            for name in ("policy_executor", "demo_recorder", "critique_server")
        }
        self.teaching = TeachingSide(node)
        self.robot: RobotSide | None = None
        self.knowledge = self._knowledge_side("")
        node.create_subscription(RunState, "ddl/run", self._on_run, LATCHED)
        node.create_subscription(RecorderState, "ddl/recording", self._on_recording, LATCHED)

    def refresh_graph(self) -> None:
        """Call this now and then, from outside any callback."""
        nodes, node = self.teaching.nodes(), self._client.node
        for name, parameters in self._parameters.items():
            parameters.refresh_graph(name in nodes)
        self._follow_settings(nodes)
        self.teaching.refresh_graph()
        if robot := self.robot:
            robot.refresh_graph()
        now = time.monotonic()
        settled = robot if robot and now - robot.began > ABSENCE_TIMEOUT else None
        sighting = Sighting(
            frozenset(nodes | ({"knowledge_base"} if self.knowledge.is_there else set())),
            f"ROS domain {node.context.get_domain_id()}, namespace {node.get_namespace()}",
            settled=now - self._began > ABSENCE_TIMEOUT,
            teaching=not robot or robot.settings.learn,
            has_teleop=bool(robot),
            lidar=settled.lidar_trouble() if settled else "",
            base=settled.base_trouble() if settled else "",
            odometry=not settled or settled.has_odometry,
        )
        self._post(setattr, self._session.situation, "sighting", sighting)

    def drive(self, command: Any) -> None:
        if self.robot:
            self.robot.drive(command)

    def halt(self) -> None:
        if self.robot:
            self.robot.halt()

    def close(self) -> None:
        """Leave the robot standing, if it was this panel that had it moving."""
        if self.robot:
            self.robot.let_go()
        self.teaching.cancel()
        deadline = time.monotonic() + LAST_WORDS
        while (self.teaching.pending or self.knowledge.pending) and time.monotonic() < deadline:
            self._client.executor.spin_once(timeout_sec=0.05)
        time.sleep(RESEND_TIME)
        self._destroy(self.knowledge.node)
        if self.robot:
            self._destroy(self.robot.node)

    def _follow_settings(self, nodes: set[str]) -> None:
        executor, recorder, server = (parameters.values for parameters in self._parameters.values())
        given = executor if "policy_executor" in nodes and executor else {} if self.robot else recorder
        if self._has_controls and given and given != self._made_with:
            settings, self._made_with = parse_parameters(given), given
            if self.robot:
                self.robot.let_go()
                self._destroy(self.robot.node)
            node = self._node("robot", bool(given.get("use_sim_time")))
            self.robot = RobotSide(node, settings, self._posting(self._session.situation.hear_scan))
            self._post(setattr, self._session.keyboard, "robot", settings.robot)
        namespace = server.get("knowledge_namespace", "")
        if namespace != self.knowledge.settings.knowledge_namespace:
            self._destroy(self.knowledge.node)
            self.knowledge = self._knowledge_side(namespace)

    def _knowledge_side(self, namespace: str) -> KnowledgeSide:
        situation = self._session.situation
        return KnowledgeSide(
            self._node("knowledge"),
            parse_parameters({"knowledge_namespace": namespace}),
            situation.participant,
            self._posting(self._session.hear_history),
            self._posting(situation.hear_standings),
            lambda places: self._post(setattr, situation, "places", places),
            (lambda plan: self._post(setattr, situation, "plan", plan)) if self._has_controls else None,
        )

    def _on_run(self, state: RunState) -> None:
        if not state.id:  # the executor has just started, perhaps for another robot
            for parameters in self._parameters.values():
                parameters.forget()
        self._post(self._session.situation.hear_run, news_of(RunNews, state))

    def _on_recording(self, state: RecorderState) -> None:
        self._post(self._session.situation.hear_recording, news_of(RecordingNews, state))

    def _posting(self, function: Callable[..., None]) -> Callable[..., None]:
        return lambda *arguments: self._post(function, *arguments)

    def _node(self, part: str, use_sim_time: bool = False) -> Node:
        """A node for each side, so that one can be made anew without the others."""
        client = self._client
        node = rclpy.create_node(
            f"{client.node.get_name()}_{part}",
            namespace=client.node.get_namespace(),
            context=client.context,
            enable_rosout=False,
            start_parameter_services=False,
            parameter_overrides=[Parameter("use_sim_time", value=use_sim_time)],
        )
        client.executor.add_node(node)
        return node

    def _destroy(self, node: Node) -> None:
        self._client.executor.remove_node(node)
        node.destroy_node()
