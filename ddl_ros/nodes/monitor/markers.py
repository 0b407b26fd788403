"""A run as RViz markers."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from geometry_msgs.msg import Point
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from ddl_ros.colours import NOBODY
from ddl_ros.msg import RunState
from ddl_ros.nodes.monitor.run_trace import RunTrace
from ddl_ros.perception.footprint import Footprint

CONTACT, LABEL = "#d7191c", "#202124"


def markers_of(
    run: RunState, trail: RunTrace, footprint: Footprint, colours: Mapping[str, str], frames: tuple[str, str]
) -> MarkerArray:
    """`frames` are the odometry's and the base's. Stamps are zero, which RViz takes for the latest time."""
    ground, base = frames
    path = marker_of("path", Marker.LINE_STRIP, ground, 0.05, NOBODY, trail.steps, least=2)
    shades = {teacher: rgba(colour) for teacher, colour in colours.items()}
    path.colors = [shades.get(step.teacher, path.color) for step in trail.steps]
    contacts = marker_of("contacts", Marker.SPHERE_LIST, ground, 0.2, CONTACT, trail.contacts, least=1)

    circle = footprint.radius * np.exp(2j * np.pi * np.arange(32) / 32)
    corners = [(at.real, at.imag) for at in (circle if footprint.is_round else footprint.corners).tolist()]
    driving = colours.get(run.driven_by, NOBODY) if run.running else NOBODY
    outline = marker_of("footprint", Marker.LINE_STRIP, base, 0.03, driving, [*corners, corners[0]])
    label = marker_of("label", Marker.TEXT_VIEW_FACING, base, 0.25, LABEL, ())
    label.text, label.pose.position.y, label.pose.position.z = _caption(run), footprint.radius + 0.3, 0.5
    outline.frame_locked = label.frame_locked = True
    return MarkerArray(markers=[path, contacts, outline, label])


def _caption(run: RunState) -> str:
    name = f"Run {run.number}" if run.number else "Run"
    if run.running:
        return f"{name}: {run.driven_by or 'starting'}"
    return f"{name}: {run.ending}" if run.ending else "No run yet"


def marker_of(
    name: str, kind: int, frame: str, size: float, colour: str, points: Iterable[Any], least: int = 0
) -> Marker:
    """RViz reports a marker with too few points as an error, so such a one is a deletion."""
    marker = Marker(ns=name, type=kind, color=rgba(colour))
    marker.header.frame_id = frame
    marker.points = [Point(x=float(point[0]), y=float(point[1])) for point in points]
    marker.action = Marker.ADD if len(marker.points) >= least else Marker.DELETE
    for axis in {Marker.LINE_STRIP: "x", Marker.LINE_LIST: "x", Marker.TEXT_VIEW_FACING: "z"}.get(
        kind, "xyz"
    ):
        setattr(marker.scale, axis, size)
    return marker


def rgba(colour: str) -> ColorRGBA:
    red, green, blue = (part / 255 for part in bytes.fromhex(colour[1:]))
    return ColorRGBA(r=red, g=green, b=blue, a=1.0)
