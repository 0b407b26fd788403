"""What is made of demonstrations that were recorded badly."""

import math
from dataclasses import replace

import numpy as np
import pytest

from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.robot.model import Mount
from ddl_ros.sim.demonstration import demonstrate
from ddl_ros.sim.scenario import load_scenario
from ddl_ros.sim.studies.session import chance, drive, recorded, settings_of

pytestmark = pytest.mark.slow

SCHOOL = load_scenario("school_run")
SHORT = replace(
    SCHOOL,
    goal=(17.3, 6),
    teachers=(replace(SCHOOL.teachers[1], speed=0.7, route=SCHOOL.teachers[1].route[:5]),),
)


def demonstration_by(scenario):
    """As it is recorded when nothing tells where the lidar sits."""
    return recorded(demonstrate(scenario, scenario.teachers[0], chance(1)), "ana", settings_of(SHORT))


def test_a_lidar_that_faces_forward_is_left_as_it_is():
    assert not Knowledge(settings_of(SHORT)).apply(demonstration_by(SHORT)).remarks


@pytest.mark.parametrize(
    ("mount", "words"),
    [
        (Mount(yaw=math.pi / 2), "turned 90 degrees"),
        (Mount(yaw=math.pi), "180 degrees"),
        (Mount(upside_down=True), "upside down"),
    ],
)
def test_an_unstated_mounting_follows_from_scans_and_motion(mount, words):
    mounted, knowledge = (
        replace(SHORT, robot=replace(SHORT.robot, mount=mount)),
        Knowledge(settings_of(SHORT)),
    )

    [remark] = knowledge.apply(demonstration_by(mounted)).remarks

    assert words in remark
    assert drive(mounted.simulator(chance(2)), knowledge.policy(), SHORT.at_goal).sight.clean
    unaware = mounted.simulator(chance(2))
    unaware.robot = SHORT.robot
    assert drive(unaware, knowledge.policy(), SHORT.at_goal, mounting_is_known=False).sight.clean


def test_a_demonstration_in_which_the_robot_was_carried_back_is_split_there_and_still_drives():
    whole, knowledge = demonstration_by(SHORT), Knowledge(settings_of(SHORT))
    rows = np.r_[0:170, 90 : len(whole)]
    columns = {name: getattr(whole, name)[rows] for name in ("views", "commands", "velocities")}

    [remark] = knowledge.apply(replace(whole, times=0.1 * np.arange(len(rows)), **columns)).remarks

    assert remark.startswith("it is split at 17 s")
    assert drive(SHORT.simulator(chance(2)), knowledge.policy(), SHORT.at_goal).sight.clean


def test_without_odometry_the_scans_alone_give_the_path():
    knowledge = Knowledge(settings_of(SHORT))

    assert not knowledge.apply(replace(demonstration_by(SHORT), velocities=None)).remarks
    assert drive(SHORT.simulator(chance(2)), knowledge.policy(), SHORT.at_goal).sight.clean
