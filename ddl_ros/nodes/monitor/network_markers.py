"""The network as RViz markers."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np
from visualization_msgs.msg import Marker

from ddl_ros.arrays import Array
from ddl_ros.colours import NOBODY
from ddl_ros.data.floor_plan import FloorPlan, corners_of
from ddl_ros.nodes.monitor.markers import LABEL, marker_of, rgba
from ddl_ros.nodes.monitor.plan_pose import PlanPose
from ddl_ros.robot.se2 import Pose2D

WALL = "#b4bcc5"
UNPLACED = "Not lined up until the robot has driven a metre"
PERIOD, REPEAT = 1.0, 5.0  # s between two sendings of markers that have changed, and that have not
BELOW = -0.1  # m; under the run's own markers
BESIDE = 2.0  # m from the robot to a plan that is not lined up
BARBS = 0.25 * np.array([-1 + 0.6j, 0, 0, -1 - 0.6j])


class NetworkMarkers:
    """They are large and RViz keeps them, so they are made once for each plan, and sent seldom."""

    def __init__(self) -> None:
        self._made_of: object = None
        self._markers: list[tuple[Marker, complex]] = []
        self._shown: set[tuple[str, int]] = set()
        self._sent_with: object = None
        self._sent_at = -math.inf

    def due(
        self, placed: PlanPose | None, colours: Mapping[str, str], frames: tuple[str, str], now: float
    ) -> list[Marker]:
        """`frames` are the odometry's and the base's."""
        plan, pose = (placed.plan, placed.pose) if placed else (None, None)
        state = plan, colours, pose, frames
        if now - self._sent_at < (REPEAT if state == self._sent_with else PERIOD):
            return []
        self._sent_with, self._sent_at = state, now
        if (plan, colours) != self._made_of:
            self._made_of, self._markers = (plan, colours), _markers_of(plan, colours) if plan else []
        markers = list(self._markers)
        if plan and not pose:
            low, high = corners_of(np.append(plan.points, plan.walls))
            corner = complex(low.real, (low.imag + high.imag) / 2)
            markers.append((_text("network note", 0, UNPLACED), corner + 1j))
        origin = pose or Pose2D.at(BESIDE - corner if plan else 0j, 0.0)
        for marker, at in markers:
            marker.header.frame_id, position = frames[pose is None], origin.outward(at)
            marker.pose.position.x, marker.pose.position.y = position.real, position.imag
            marker.pose.position.z = 0.3 if marker.text else BELOW
            marker.pose.orientation.z, marker.pose.orientation.w = (
                math.sin(origin.yaw / 2),
                math.cos(origin.yaw / 2),
            )
        shown = {(marker.ns, marker.id) for marker, _ in markers}
        gone, self._shown = self._shown - shown, shown
        return [
            *(marker for marker, _ in markers),
            *(Marker(ns=name, id=number, action=Marker.DELETE) for name, number in sorted(gone)),
        ]


def _markers_of(plan: FloorPlan, colours: Mapping[str, str]) -> list[tuple[Marker, complex]]:
    """Each with its position on the plan."""

    def drawn(name: str, kind: int, size: float, colour: str, points: Array) -> Marker:
        return marker_of(
            name, kind, "", size, colour, [(at.real, at.imag) for at in points.tolist()], least=1
        )

    segments = [(teacher, path.repeat(2)[1:-1]) for teacher, path in plan.paths()]
    paths = drawn("network", Marker.LINE_LIST, 0.02, NOBODY, np.concatenate([ends for _, ends in segments]))
    paths.colors = [
        shade for teacher, ends in segments for shade in [rgba(colours.get(teacher, NOBODY))] * len(ends)
    ]
    spots = np.array([place.position for place in plan.places])
    shapes = [
        paths,
        drawn("walls", Marker.CUBE_LIST, plan.grain, WALL, plan.walls),
        drawn(
            "one-way",
            Marker.LINE_LIST,
            0.04,
            LABEL,
            (plan.arrows[:, :1] + plan.arrows[:, 1:] * BARBS).ravel(),
        ),
        drawn("places", Marker.SPHERE_LIST, 0.2, LABEL, spots),
    ]
    names = [
        (_text("names", number, place.label), place.position + 0.6 * plan.clear_side(place.position))
        for number, place in enumerate(plan.places)
    ]
    return [*((shape, 0j) for shape in shapes), *names]


def _text(name: str, number: int, words: str) -> Marker:
    marker = marker_of(name, Marker.TEXT_VIEW_FACING, "", 0.35, LABEL, ())
    marker.id, marker.text = number, words
    return marker
