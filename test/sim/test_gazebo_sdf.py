from xml.etree import ElementTree

import numpy as np
import pytest
from corridor import corridor
from PIL import Image

from ddl_ros.errors import Refusal
from ddl_ros.sim.gazebo_sdf import world_of
from ddl_ros.sim.scenario import load_scenario
from ddl_ros.sim.world.course import Box, Course, Pillar


def numbers(element, path):
    return tuple(map(float, element.findtext(path).split()))


def test_the_worlds_obstacles_make_the_same_grid_as_the_built_in_course():
    scenario, boxes, pillars = load_scenario("school_run"), [], []
    for shape in ElementTree.fromstring(world_of(scenario)).findall(".//link[@name='course']/collision")[1:]:
        x, y, *_, yaw = numbers(shape, "pose")
        if shape.find(".//box") is None:
            pillars.append(Pillar((x, y), *numbers(shape, ".//radius")))
        else:
            boxes.append(Box((x, y), numbers(shape, ".//size")[:2], yaw))
    rebuilt = Course(boxes=tuple(boxes), pillars=tuple(pillars)).grid()
    assert np.array_equal(rebuilt.occupancy, scenario.grid.occupancy)


def test_the_robot_has_its_models_size_limits_and_lidar_and_nothing_is_fetched(tmp_path):
    world = ElementTree.fromstring(
        world_of(load_scenario(corridor(tmp_path), {"robot": {"model": "turtlebot3_burger"}}))
    )
    paths = ("collision[@name='body']//radius", "max_linear_velocity", "update_rate", "range/max")
    assert [float(world.findtext(f".//{path}")) for path in paths] == [0.105, 0.22, 5, 3.5]
    assert world.find(".//uri") is None


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("robot: {holonomic: true}", "is differential"),
        ("passers_by: [{path: [[2, 1], [4, 1]]}]", "'passers_by' needs sim:=builtin"),
    ],
)
def test_what_the_world_cannot_have_is_refused(tmp_path, more, words):
    with pytest.raises(Refusal, match=words):
        world_of(load_scenario(corridor(tmp_path, more)))


def test_a_nav2_map_is_refused(tmp_path):
    Image.new("L", (80, 40), 255).save(tmp_path / "m.png")
    (tmp_path / "m.yaml").write_text(
        "{image: m.png, resolution: 0.1, origin: [0, 0, 0], negate: 0, occupied_thresh: 0.6, free_thresh: .2}"
    )
    with pytest.raises(Refusal, match=r"m\.yaml is a Nav2 map"):
        world_of(load_scenario(corridor(tmp_path), {"map": "m.yaml"}))
