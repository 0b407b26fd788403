"""Keeps a copy of the floor plan that knowledge_base makes, which may be on another machine."""

from __future__ import annotations

import zlib
from collections.abc import Callable

from rclpy.node import Node

from ddl_ros.data.floor_plan import FloorPlan
from ddl_ros.errors import Refusal
from ddl_ros.ros.retrying_client import Requests
from ddl_ros.runtime.settings.node_settings import NodeSettings
from ddl_ros.srv import FetchReplay
from ddl_ros.store.codec import decode


class PlanClient:
    def __init__(
        self, node: Node, settings: NodeSettings, participant: str, on_plan: Callable[[FloorPlan | str], None]
    ) -> None:
        """`on_plan` gets each new plan, or why there is none."""
        self._requests = Requests(node, FetchReplay, settings.knowledge_name("ddl/replay"), self._on_answer)
        self._participant, self._on_plan = participant, on_plan
        self._checksum, self._is_behind = 0, False

    def refresh(self) -> None:
        """Call this when the file has changed. A plan that has not is not sent again."""
        self._is_behind = self._requests.busy
        if not self._requests.busy:
            self._requests.send(
                FetchReplay.Request(subject="plan", number=self._checksum, participant=self._participant)
            )

    def _on_answer(self, response: FetchReplay.Response) -> None:
        if response.refusal or response.size:
            data = response.data.tobytes()
            self._checksum = zlib.crc32(data)
            try:
                self._on_plan(response.refusal or decode(data, FloorPlan))
            except Refusal:
                self._on_plan("the plan is too large to be sent; the report shows it")
        if self._is_behind:
            self.refresh()
