import dataclasses
import math

import numpy as np
import pytest
from hallway import view_from

from ddl_ros.errors import Refusal
from ddl_ros.perception.view import BIN, Scan
from ddl_ros.robot.model import Mount
from ddl_ros.runtime.settings.node_settings import parse_parameters
from ddl_ros.runtime.topic_matching import STAMPED, TWIST, Endpoint
from ddl_ros.ui.doctor.checks import FIX, Examination, Topic, diagnose

LASER = "sensor_msgs/msg/LaserScan"
BASE, KEYS = Endpoint("base", TWIST), Endpoint("keys", TWIST)
LIDAR, BEATS = Endpoint("lidar", LASER, reliable=False), list(np.arange(40) / 10)


def scans(post=None):
    ranges = view_from(2.0)
    if post:
        ranges[220:224] = post
    return [Scan(ranges, -math.pi, BIN, 0.05, 12.0)] * 40


def report(**changes):
    shared = Topic("/cmd_vel", [KEYS], [BASE])
    healthy = Examination(
        parse_parameters({"robot.model": "turtlebot4"}),
        None,
        Topic("/scan", [LIDAR], [], BEATS),
        Topic("/odom", [BASE], [], BEATS),
        shared,
        shared,
        bumper="/bumper",
        scans=scans(),
        ages=[0.02],
        frame="laser",
        mount=Mount(),
    )
    return [" ".join(finding) for finding in diagnose(dataclasses.replace(healthy, **changes))]


def test_two_lidars_in_frames_of_their_own_are_each_described():
    lidars = {("/scan", "front"): Mount(x=0.2), ("/scan", "rear"): Mount(yaw=math.pi)}
    lines = report(scan=Topic("/scan", [LIDAR, LIDAR], [], BEATS), lidars=lidars)
    assert all(line.startswith("ok") for line in lines)
    assert "'front' is +0.200 m ahead" in lines[1] and "'rear' is +0.000 m ahead" in lines[2]


def test_a_healthy_robot_is_described_with_nothing_to_change():
    assert all(line.startswith("ok") for line in report())
    assert "/scan, best effort, 10.0 Hz, 360 beams, all round" in report()[0]


@pytest.mark.parametrize(
    ("changes", "grade", "words"),
    [
        ({"scan": Topic("/scan"), "scans": [], "graph": {"/tb/scan": [LASER]}}, FIX, "scan:=/tb/scan"),
        ({"scans": [], "scan_error": "no beams"}, FIX, "bad scans: no beams"),
        ({"scan": Topic("/scan", [LIDAR, LIDAR], [], BEATS)}, FIX, "its own topic"),
        ({"scan": Topic("/scan", [LIDAR], [], BEATS[:10] + BEATS[20:])}, FIX, "a gap of 1.10 s"),
        ({"scan": Topic("/scan", [LIDAR], [], BEATS[::10])}, "note", "reacts late"),
        ({"mount": None}, "note", "does not link 'laser'"),
        ({"mount": Mount(yaw=math.pi, upside_down=True)}, "ok", "turned 180 degrees, upside down"),
        ({"mount": Refusal("tilted")}, FIX, "tilted"),
        ({"scans": scans(post=0.1)}, "ok", "inside the footprint at 40 to 43 degrees"),
        ({"scans": scans(post=0.3)}, "note", "enlarge robot.radius"),
        ({"settings": parse_parameters({})}, "note", "robot:=MODEL"),
        ({"odom": Topic("/odom")}, "note", "nobody publishes on /odom"),
        ({"cmd_vel": Topic("/cmd_vel")}, FIX, "nothing listens to /cmd_vel"),
        (
            {"settings": parse_parameters({"topics.cmd_vel_type": "stamped"})},
            FIX,
            "cmd_vel_type is 'stamped'",
        ),
        ({"teleop": Topic("/cmd_vel", [KEYS], [Endpoint("base", STAMPED)])}, FIX, "stamped:=true"),
        ({"teleop": Topic("/cmd_vel", [KEYS], [BASE], BEATS), "teleop_moves": True}, "note", "fall silent"),
        ({"teleop": Topic("/cmd_vel", [KEYS], [BASE], BEATS)}, "note", "zeros are coming"),
        ({"remote_bases": ["base"]}, "note", "nodes:=watchdog"),
        ({"teleop": Topic("/cmd_vel", [Endpoint("twist_mux", TWIST)], [BASE])}, FIX, "one of its inputs"),
        ({"bumper": "", "graph": {"/hit": ["create_msgs/msg/Bumper"]}}, "note", "bumper:=/hit"),
        ({"use_sim_time": True}, FIX, "nothing comes on /clock"),
        ({"use_sim_time": False, "clock": [1.0, 2.0]}, FIX, "use_sim_time:=true"),
        ({"use_sim_time": True, "clock": [1.0, 1.0]}, FIX, "unpause"),
        ({"ages": [-79.8]}, "note", "79.8 s ahead of the clock"),
    ],
)
def test_each_trouble_is_named_with_what_to_change(changes, grade, words):
    assert [line.split()[0] for line in report(**changes) if words in line] == [grade]
    assert not any(words in line for line in report())
