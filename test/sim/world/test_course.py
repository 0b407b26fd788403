import math

import numpy as np
import pytest

from ddl_ros.errors import Refusal
from ddl_ros.schema import parse
from ddl_ros.sim.world.course import Box, Course
from ddl_ros.sim.world.ray_casting import Walls


@pytest.mark.parametrize(
    ("given", "area"),
    [
        ({"boxes": [{"at": [3, -2], "size": [2, 0.5], "yaw": 0.4}]}, 1),
        ({"pillars": [{"at": [3, -2], "radius": 0.5}]}, math.pi / 4),
        ({"walls": [[[1, -3], [5, -1]]], "thickness": 0.2}, (math.hypot(4, 2) + 0.2) * 0.2),
    ],
)
def test_a_shape_covers_its_area_around_its_centre(given, area):
    grid = parse(Course, given).grid()
    cells = np.argwhere(grid.occupancy)[:, ::-1]
    assert len(cells) * grid.resolution**2 == pytest.approx(area, rel=0.02)
    assert (cells.mean(axis=0) + 0.5) * grid.resolution + grid.origin[:2] == pytest.approx([3, -2], abs=0.005)


def test_a_wall_becomes_a_box_for_each_straight_piece():
    assert Course(walls=[[[0, 0], [2, 0], [2, 4]]], thickness=0.5).shapes() == [
        Box((1, 0), (2.5, 0.5), 0),
        Box((2, 2), (4.5, 0.5), math.pi / 2),
    ]


def test_a_wall_thinner_than_a_cell_lets_no_beam_through():
    room = Course(walls=[[[2, 0], [0, 2], [-2, 0.3], [0, -2], [2, 0]]], thickness=0.01, resolution=0.1)
    beams = np.exp(1j * np.radians(np.arange(0, 360, 0.1)))
    assert Walls(room.grid()).cast(0j, 0, beams, 10).max() < 2.1


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({}, "needs an 'image', or else 'walls'"),
        ({"walls": [[[1, 1], [1, 1]]]}, r"'walls\[0\]' needs at least two"),
        ({"boxes": [{"at": [0, 0], "sise": [1, 1]}]}, r"'boxes\[0\].sise' .* did you mean 'size'"),
        ({"pillars": [{"at": [0, 0], "radius": -1}]}, r"'pillars\[0\].radius' must be from"),
        ({"walls": [[[0, 0], [9000, 9000]]]}, "at most 50 million cells"),
    ],
)
def test_a_faulty_course_is_refused(given, words):
    with pytest.raises(Refusal, match=words):
        parse(Course, given).grid()
