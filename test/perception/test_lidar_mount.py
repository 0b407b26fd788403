import dataclasses
import math

import pytest
from bag_files import Link, ros_message

from ddl_ros.errors import Refusal
from ddl_ros.perception.lidar_mount import Frames

QUARTER_TURN = (0, 0, math.sqrt(0.5), math.sqrt(0.5))


def mount(frame, *links):
    frames = Frames()
    frames.add(ros_message(list(links)).transforms)
    found = frames.mount(frame)
    return found and pytest.approx(dataclasses.astuple(found), abs=1e-5)


def test_a_chain_of_links_is_composed():
    links = Link("base_link", "shell", 0.1, 0, QUARTER_TURN), Link("shell", "laser", 0.2)
    assert mount("laser", *links) == (0.1, 0.2, math.pi / 2, False)


@pytest.mark.parametrize(("quaternion", "yaw"), [((1, 0, 0, 0), 0), ((0, 1, 0, 0), math.pi)])
def test_a_lidar_hung_upside_down_is_recognised(quaternion, yaw):
    assert mount("laser", Link("base_link", "laser", quaternion=quaternion)) == (0, 0, yaw, True)


@pytest.mark.parametrize(
    ("scan", "parent", "child"),
    [
        ("/laser", "base_link", "laser"),
        ("laser", "/base_footprint", "/laser"),
        ("tb/laser", "tb/base_link", "tb/laser"),
        ("laser", "tb/base_link", "tb/laser"),
        ("tb/laser", "base_link", "laser"),
    ],
)
def test_slashes_and_prefixes_do_not_matter(scan, parent, child):
    assert mount(scan, Link(parent, child, x=0.1)) == (0.1, 0, 0, False)


def test_another_robots_links_are_not_used():
    assert mount("a/laser", Link("b/base_link", "b/laser", x=0.1)) is None


def test_the_base_may_be_on_another_branch():
    links = Link("chassis", "laser", x=0.3), Link("chassis", "base_footprint", x=0.1)
    assert mount("laser", *links) == (0.2, 0, 0, False)


@pytest.mark.parametrize(
    ("frame", "links"),
    [
        ("laser", []),
        ("laser", [Link("map", "laser", x=1.0)]),
        ("laser", [Link("mast", "laser"), Link("laser", "mast")]),
        ("laser", [Link("base_link", "laser", quaternion=(0, 0, 0, 0))]),
        ("base_link", [Link("base_footprint", "base_link")]),
    ],
)
def test_transforms_that_do_not_tell_leave_it_to_the_parameter(frame, links):
    assert mount(frame, *links) is None


def test_a_lidar_on_its_side_is_refused():
    with pytest.raises(Refusal, match="'laser' is tilted 90 degrees"):
        mount("laser", Link("base_link", "laser", quaternion=(1, 0, 0, 1)))
