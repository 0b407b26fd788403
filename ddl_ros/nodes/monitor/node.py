"""monitor: publishes /diagnostics and RViz markers. While nobody listens to either, it listens to nothing."""

from __future__ import annotations

import time

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from visualization_msgs.msg import MarkerArray

from ddl_ros.nodes.monitor.markers import markers_of
from ddl_ros.nodes.monitor.network_markers import NetworkMarkers
from ddl_ros.nodes.monitor.plan_source import PlanSource
from ddl_ros.nodes.monitor.subscriptions import Watch
from ddl_ros.perception.footprint import Footprint
from ddl_ros.ros.clock import wall_timer
from ddl_ros.ros.graph import GRAPH_PERIOD
from ddl_ros.ros.parameters import declare_settings
from ddl_ros.ros.spin import run_node
from ddl_ros.runtime.processes.child_process import end_child, start_child
from ddl_ros.runtime.processes.rviz_command import rviz_command

DRAWING_PERIOD = 0.25  # s, during a run


class Monitor(Node):
    def __init__(self) -> None:
        super().__init__("monitor")
        self._settings = settings = declare_settings(
            self, "robot", "topics", "knowledge", "knowledge_namespace", "environment", "learn", "rviz"
        )
        self._footprint = Footprint(settings.robot)
        self._watch: Watch | None = None
        self._plans, self._network = PlanSource(self, settings), NetworkMarkers()
        self._diagnostics = self.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._markers = self.create_publisher(MarkerArray, "ddl/markers", 1)
        self._drawing = wall_timer(self, DRAWING_PERIOD, self._draw, running=False)
        wall_timer(self, GRAPH_PERIOD, self._refresh_graph)
        self._rviz = start_child(rviz_command(settings, self.get_namespace())) if settings.rviz else None

    def on_shutdown(self) -> None:
        if self._rviz:
            end_child(self._rviz)

    def _refresh_graph(self) -> None:
        diagnosed, drawn = self._diagnostics.get_subscription_count(), self._markers.get_subscription_count()
        if diagnosed or drawn:
            self._watch = self._watch or Watch(self, self._settings, self._plans)
            self._watch.refresh_graph()
        elif self._watch:
            self._watch = None
            for subscription in list(self.subscriptions):
                self.destroy_subscription(subscription)
        if self._watch and diagnosed:
            self._diagnose(self._watch)
        self._draw()

    def _diagnose(self, watch: Watch) -> None:
        report, robot = DiagnosticArray(), self.get_namespace().strip("/")
        report.header.stamp = self.get_clock().now().to_msg()
        report.status = [
            DiagnosticStatus(
                level=bytes([level]),
                name=f"{robot} ddl_ros: {part}".strip(),
                message=message,
                hardware_id=robot or self._settings.robot.model,
                values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
            )
            for part, (level, message, values) in watch.health().items()
        ]
        self._diagnostics.publish(report)

    def _draw(self) -> None:
        watch = self._watch if self._markers.get_subscription_count() else None
        if watch:
            array = markers_of(watch.run, watch.trail, self._footprint, watch.colours, watch.frames)
            array.markers += self._network.due(
                self._plans.current(), watch.colours, watch.frames, time.monotonic()
            )
            self._markers.publish(array)
        if watch and watch.run.running:
            self._drawing.reset()
        else:
            self._drawing.cancel()


def main() -> None:
    run_node(Monitor)
