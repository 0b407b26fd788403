"""Reads the parameters of one of the session's nodes, so that a panel needs none of its own."""

from __future__ import annotations

from typing import Any

from rcl_interfaces.srv import GetParameters, ListParameters
from rclpy.node import Node

from ddl_ros.ros.parameters import plain_value
from ddl_ros.ros.retrying_client import Requests

WANTED = ("robot.", "topics.", "learn", "use_sim_time", "knowledge_namespace")


class NodeParameters:
    """Call `refresh_graph` now and then. A node is read again when it comes back, and after `forget`."""

    def __init__(self, node: Node, name: str) -> None:
        self.values: dict[str, Any] = {}
        self._listing = Requests(node, ListParameters, f"{name}/list_parameters", self._on_names)
        self._getting = Requests(node, GetParameters, f"{name}/get_parameters", self._on_values)
        self._names: list[str] = []
        self._asked = False

    def refresh_graph(self, is_ready: bool) -> None:
        """A node answers before it has declared everything, so it is only asked once it `is_ready`."""
        if is_ready and not self._asked:
            self._listing.send(ListParameters.Request())
        self._asked = is_ready

    def forget(self) -> None:
        self._asked = False

    def _on_names(self, response: ListParameters.Response) -> None:
        self._names = [name for name in response.result.names if name.startswith(WANTED)]
        self._getting.send(GetParameters.Request(names=self._names))

    def _on_values(self, response: GetParameters.Response) -> None:
        if len(response.values) != len(self._names):
            self.forget()
            return
        self.values = dict(zip(self._names, map(plain_value, response.values), strict=True))
