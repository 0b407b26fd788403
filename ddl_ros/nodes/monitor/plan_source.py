"""The monitor's floor plan: from knowledge_base, or else from the file. Only drawing it fetches it."""

from __future__ import annotations

from rclpy.node import Node

from ddl_ros.data.floor_plan import FloorPlan
from ddl_ros.errors import Refusal
from ddl_ros.msg import RunState
from ddl_ros.nodes.monitor.plan_pose import PlanPose
from ddl_ros.paths import knowledge_path
from ddl_ros.ros.plan_client import PlanClient
from ddl_ros.runtime.settings.node_settings import NodeSettings


class PlanSource:
    def __init__(self, node: Node, settings: NodeSettings) -> None:
        self._settings = settings
        self._client = PlanClient(node, settings, "", self._take) if settings.learn else None
        self._placed: PlanPose | None = None
        self.is_stale = True

    def current(self) -> PlanPose | None:
        if self.is_stale:
            self.is_stale = False
            if self._client:
                self._client.refresh()
            else:
                self._take(self._read())
        return self._placed

    def follow(self, state: RunState) -> None:
        if self._placed:
            self._placed.follow(state)

    def _take(self, plan: FloorPlan | str) -> None:
        self._placed = None if isinstance(plan, str) else PlanPose(plan)

    def _read(self) -> FloorPlan | str:
        # These load the whole core, which a monitor that nobody looks at is spared.
        from ddl_ros.knowledge.floor_planning import floor_plan_of
        from ddl_ros.store.knowledge_file import KnowledgeFile

        try:
            with KnowledgeFile(knowledge_path(self._settings.knowledge, self._settings.environment)) as file:
                return floor_plan_of(file.knowledge)
        except Refusal as refusal:
            return str(refusal)
