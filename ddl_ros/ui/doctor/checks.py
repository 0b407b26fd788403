"""What `ddl doctor` makes of a few seconds of a robot's topics. No ROS."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ddl_ros.errors import Refusal
from ddl_ros.perception.footprint import Footprint
from ddl_ros.perception.scan_merging import ScanSource
from ddl_ros.perception.self_filter import SKIN, fixed_returns
from ddl_ros.perception.view import BINS, Scan, coverage_of, view_of
from ddl_ros.robot.model import Mount
from ddl_ros.robot.response import Response
from ddl_ros.robot.topic_roles import COMMAND, ODOMETRY, SCAN, Role, candidates
from ddl_ros.ros.topics.bumper_types import TOUCHING
from ddl_ros.runtime.rate_monitor import RateMonitor
from ddl_ros.runtime.settings.node_settings import NodeSettings
from ddl_ros.runtime.timeouts import IN_STEP
from ddl_ros.runtime.topic_matching import FORCED_TYPES, Endpoint, Graph, command_type, mismatch, silence_of

OK, NOTE, FIX = "ok", "note", "FIX"
LEAST_RATE = 3.0  # Hz
MOSTLY_BLIND = 0.75


class Diagnosis(NamedTuple):
    grade: str
    """FIX means that teaching or driving will not work as things stand."""
    subject: str
    words: str


@dataclass
class Topic:
    """A topic under its full name, who else is on it, and the seconds at which its messages came."""

    name: str
    publishers: list[Endpoint] = field(default_factory=list)
    subscribers: list[Endpoint] = field(default_factory=list)
    arrivals: list[float] = field(default_factory=list)

    @property
    def rate(self) -> float:
        return RateMonitor.of(self.arrivals).rate

    def __str__(self) -> str:
        qos = "reliable" if all(end.reliable for end in self.publishers) else "best effort"
        return f"{self.name}, {qos}, {self.rate:.1f} Hz"


@dataclass
class Examination:
    """All that was seen. The last fields are filled in as scans arrive."""

    settings: NodeSettings
    use_sim_time: bool | None
    """None if the nodes are not running and the user did not say."""
    scan: Topic
    odom: Topic
    cmd_vel: Topic
    teleop: Topic
    graph: Graph = field(default_factory=dict)
    clock: list[float] = field(default_factory=list)
    """The times on /clock."""
    teleop_moves: bool = False
    """Whether any of its commands was not zero."""
    remote_bases: list[str] = field(default_factory=list)
    bumper: str = ""
    bumper_error: str = ""
    scans: list[Scan] = field(default_factory=list)
    scan_error: str = ""
    ages: list[float] = field(default_factory=list)
    """How far each scan's stamp was behind /clock, or else behind this machine's clock."""
    frame: str = ""
    mount: Mount | Refusal | None = None
    """That goes with `scans`."""
    lidars: dict[ScanSource, Mount | Refusal | None] = field(default_factory=dict)
    """Each lidar or echo that was heard, with its own mounting."""
    response: str = ""
    """How the base answers its commands, and where that was measured. Empty if it has not been."""


def diagnose(seen: Examination) -> list[Diagnosis]:
    findings = [*_lidar(seen)]
    if seen.scans:
        findings += [*_mountings(seen), *_own_parts(seen)]
    return [
        *findings,
        _odometry(seen),
        _base(seen),
        _response(seen),
        *_network(seen),
        *_teleop(seen),
        _contacts(seen),
        *_clock(seen),
    ]


def _mount(seen: Examination) -> Mount:
    return seen.mount if isinstance(seen.mount, Mount) else seen.settings.robot.mount


def _lidar(seen: Examination) -> Iterator[Diagnosis]:
    topic = seen.scan
    if seen.scan_error:
        grade = NOTE if len(seen.scans) > len(topic.arrivals) / 2 else FIX
        yield Diagnosis(grade, "scan", f"{topic.name} sends bad scans: {seen.scan_error}")
    if not topic.arrivals:
        yield Diagnosis(FIX, "scan", silence_of(topic.name, SCAN.types, "scan", seen.graph))
    if not seen.scans:
        return
    counts = sorted({len(scan.ranges) for scan in seen.scans[1:] or seen.scans})
    beams = f"{counts[0]} to {counts[-1]}" if len(counts) > 1 else counts[0]
    coverage = coverage_of(seen.scans[-1], _mount(seen))
    blind = np.isnan(view_of(seen.scans[-1], _mount(seen)))[coverage.bins].mean()
    yield Diagnosis(OK, "scan", f"{topic}, {beams} beams, {coverage}; {blind:.0%} without a valid reading")
    if blind > MOSTLY_BLIND:
        yield Diagnosis(NOTE, "scan", "the guard slows to guard.blind_speed toward where there is no reading")
    if len(topic.publishers) > max(1, len(seen.lidars)):
        nodes = " and ".join(end.node for end in topic.publishers)
        advice = "give each lidar its own frame or its own topic"
        yield Diagnosis(
            FIX, "scan", f"{nodes} all publish on {topic.name}, but cannot be told apart; {advice}"
        )
    gap = float(np.diff(topic.arrivals).max(initial=0))
    if topic.rate < LEAST_RATE:
        yield Diagnosis(NOTE, "scan", f"under {LEAST_RATE:g} Hz the robot reacts late; drive slowly")
    elif gap > max(seen.settings.timeouts.scan, 3 / topic.rate) and not seen.clock:
        advice = "run policy_executor on the robot itself, or raise timeouts.scan"
        yield Diagnosis(FIX, "scan", f"a gap of {gap:.2f} s between scans would end a run; {advice}")


def _mountings(seen: Examination) -> Iterator[Diagnosis]:
    if not seen.lidars:
        yield _mounting(seen.frame, seen.mount, seen.settings.robot.mount)
        return
    for (_, frame), mount in seen.lidars.items():
        if isinstance(mount, Refusal) and len(seen.lidars) > 1:
            yield Diagnosis(NOTE, "mounting", f"{mount}, and is left out")
        elif not mount and seen.mount:
            yield Diagnosis(NOTE, "mounting", f"tf_static does not link '{frame}' to base_link")
        else:
            yield _mounting(frame, mount, seen.settings.robot.mount)


def _mounting(frame: str, placed: Mount | Refusal | None, usual: Mount) -> Diagnosis:
    if isinstance(placed, Refusal):
        return Diagnosis(FIX, "mounting", str(placed))
    mount = placed or usual
    words = f"{mount.x:+.3f} m ahead, {mount.y:+.3f} m left, turned {math.degrees(mount.yaw):.0f} degrees"
    words += ", upside down" * mount.upside_down
    if placed:
        return Diagnosis(OK, "mounting", f"from TF: '{frame}' is {words}")
    unknown = f"tf_static does not link '{frame}' to base_link"
    return Diagnosis(NOTE, "mounting", f"{unknown}, so robot.mount holds: {words}. Set it if that is wrong")


def _own_parts(seen: Examination) -> Iterator[Diagnosis]:
    robot = seen.settings.robot
    footprint, views = Footprint(robot), np.array([view_of(scan, _mount(seen)) for scan in seen.scans])
    size = f"radius {footprint.radius:.3g} m, at most {robot.max_speed:g} m/s and {robot.max_turn:g} rad/s"
    if robot == type(robot)():
        yield Diagnosis(NOTE, "robot", f"generic: {size}. Give robot:=MODEL, or robot.radius and the limits")
    else:
        yield Diagnosis(OK, "robot", f"{robot.model}: {size}")
    inside = (views < footprint.outline - SKIN).mean(axis=0) > 0.5
    outside = (fixed_returns(views, footprint) > footprint.outline + SKIN) & ~inside
    if inside.any():
        yield Diagnosis(
            OK, "own parts", f"returns inside the footprint at {_arcs(inside)} degrees are ignored"
        )
    if outside.any():
        advice = "if that is a part of the robot, enlarge robot.radius or robot.footprint to hold it"
        words = f"something narrow stays just outside the footprint at {_arcs(outside)} degrees; {advice}"
        yield Diagnosis(NOTE, "own parts", words)


def _arcs(bins: np.ndarray) -> str:
    degrees = np.flatnonzero(bins) - BINS // 2
    arcs = np.split(degrees, np.flatnonzero(np.diff(degrees) > 1) + 1)
    return ", ".join(f"{arc[0]} to {arc[-1]}" for arc in arcs)


def _odometry(seen: Examination) -> Diagnosis:
    if seen.odom.arrivals:
        return Diagnosis(OK, "odom", str(seen.odom))
    silence = silence_of(seen.odom.name, ODOMETRY.types, "odom", seen.graph)
    return Diagnosis(NOTE, "odom", f"{silence}. It is needed only for a goal given as a position")


def _base(seen: Examination) -> Diagnosis:
    topic, setting = seen.cmd_vel, seen.settings.topics.cmd_vel_type
    wanted = command_type(topic.subscribers)
    if not wanted:
        return Diagnosis(
            FIX, "cmd_vel", f"nothing listens to {topic.name}; name the base's topic with cmd_vel:="
        )
    if FORCED_TYPES.get(setting, wanted) != wanted:
        return Diagnosis(FIX, "cmd_vel", f"the base takes {wanted}, but topics.cmd_vel_type is '{setting}'")
    nodes = ", ".join(sorted({end.node for end in topic.subscribers}))
    return Diagnosis(OK, "cmd_vel", f"{topic.name}, {wanted}, heard by {nodes}")


def _response(seen: Examination) -> Diagnosis:
    if seen.response:
        return Diagnosis(OK, "response", seen.response)
    until = "until a demonstration or run with odometry has shown it, cautious values hold"
    return Diagnosis(OK, "response", f"not measured yet; {until}: {Response()}")


def _network(seen: Examination) -> Iterator[Diagnosis]:
    if seen.remote_bases and seen.settings.timeouts.base == "unknown" and not seen.clock:
        where = f"{' and '.join(seen.remote_bases)} may be on another machine"
        advice = "unless it is known to stop by itself (timeouts.base), run `ddl teach nodes:=watchdog` there"
        yield Diagnosis(NOTE, "watchdog", f"{where}; {advice}")


def _teleop(seen: Examination) -> Iterator[Diagnosis]:
    topic = seen.teleop
    if not topic.publishers:
        silence = silence_of(topic.name, COMMAND.types, "teleop", seen.graph)
        yield Diagnosis(NOTE, "teleop", f"none is running yet: {silence}")
    elif topic.subscribers and (words := mismatch(topic.name, topic.subscribers, topic.publishers)):
        yield Diagnosis(FIX, "teleop", words)
    else:
        nodes = ", ".join(sorted({end.node for end in topic.publishers}))
        yield Diagnosis(OK, "teleop", f"{topic.name}, {topic.publishers[0].type}, from {nodes}")
    if len(topic.arrivals) > 2 and not seen.teleop_moves:
        if topic.name == seen.cmd_vel.name:
            advice = (
                "no run begins beside that, so close it before one, or give it its own topic with teleop:="
            )
            yield Diagnosis(NOTE, "teleop", f"zeros are coming now, at {topic.rate:.1f} Hz; {advice}")
    elif len(topic.arrivals) > 2:
        advice = "any command takes over from a run, so let it fall silent or close it before one"
        yield Diagnosis(NOTE, "teleop", f"commands are coming now, at {topic.rate:.1f} Hz; {advice}")
    if topic.name == seen.cmd_vel.name and any("mux" in end.node for end in topic.publishers):
        advice = "set cmd_vel:= to one of its inputs, and teleop:= to the teleop's"
        yield Diagnosis(FIX, "teleop", f"a multiplexer publishes on {topic.name}; {advice}")


def _contacts(seen: Examination) -> Diagnosis:
    named = seen.settings.topics.bumper
    if seen.bumper:
        return Diagnosis(OK, "contacts", f"from {seen.bumper}")
    if seen.bumper_error or named:
        return Diagnosis(
            FIX if named else NOTE, "contacts", seen.bumper_error or f"nobody publishes on {named}"
        )
    kinds = tuple(kind for kind in TOUCHING if not kind.startswith("std_msgs/"))
    similar = candidates(Role("bumper", kinds, ()), seen.graph)
    advice = f"; to use {' or '.join(similar)}, give bumper:={similar[0]}" if similar else ""
    if not similar and seen.settings.robot.model == "turtlebot4":
        advice = "; on Jazzy, uncomment hazard_detection in turtlebot4_bringup's republisher.yaml"
    return Diagnosis(
        NOTE, "contacts", f"no bumper was found, so contacts are estimated from the scan{advice}"
    )


def _clock(seen: Examination) -> Iterator[Diagnosis]:
    if not seen.clock:
        if seen.use_sim_time:
            yield Diagnosis(FIX, "clock", "use_sim_time is true, but nothing comes on /clock")
    elif seen.clock[-1] <= seen.clock[0]:
        yield Diagnosis(FIX, "clock", "/clock is not advancing; unpause the simulation")
    elif seen.use_sim_time:
        yield Diagnosis(OK, "clock", "simulated time, from /clock")
    else:
        grade = NOTE if seen.use_sim_time is None else FIX
        yield Diagnosis(grade, "clock", "/clock is published; start the nodes with use_sim_time:=true")
    if seen.ages:
        age = float(np.median(seen.ages))
        if abs(age) < IN_STEP:
            yield Diagnosis(OK, "clock", f"scans arrive {1000 * age:.0f} ms after their stamps")
        else:
            offset = f"{abs(age):.3g} s {'behind' if age > 0 else 'ahead of'} the clock"
            advice = (
                "that works, but late scans cannot be noticed until the machines' clocks are synchronised"
            )
            yield Diagnosis(NOTE, "clock", f"the scans' stamps are {offset}; {advice}")
