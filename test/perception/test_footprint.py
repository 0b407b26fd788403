import numpy as np
import pytest
from hallway import demonstration, view_from

from ddl_ros.errors import Refusal
from ddl_ros.perception.footprint import Footprint
from ddl_ros.perception.self_filter import fixed_returns
from ddl_ros.robot.model import Robot

BOX = Robot(footprint=(0.3, 0.1, -0.2, 0.1, -0.2, -0.1, 0.3, -0.1))


def test_clearance_from_a_polygon_is_to_its_nearest_edge_or_corner():
    points = np.array([0.5, 0.3j, 0.6 + 0.5j, 0.25])

    assert Footprint(BOX).clearance(points) == pytest.approx([0.2, 0.2, 0.5, -0.05])


def test_a_footprint_must_surround_the_base():
    with pytest.raises(Refusal, match="surround"):
        Footprint(Robot(footprint=(1, 1, 2, 1, 2, 2)))


def test_clearances_are_given_for_the_left_and_for_the_right():
    # At x = 4 the walls are 1.5 m to either side, and slope by 0.1.
    clearances = Footprint(Robot(radius=0.2)).clearances(view_from(4, y=0.5)[None])

    assert clearances[0] == pytest.approx([0.995 - 0.2, 1.99 - 0.2], abs=0.01)


def test_a_post_beyond_the_declared_footprint_is_found_to_travel_with_the_robot():
    views = demonstration("ana", 1.0).views.copy()
    views[:, 100:104] = 0.3

    assert np.flatnonzero(fixed_returns(views, Footprint(Robot()))).tolist() == list(range(99, 105))


def test_a_wall_followed_at_a_steady_distance_is_no_part_of_the_robot():
    views = np.tile(view_from(0, y=0.8), (100, 1))

    assert not fixed_returns(views, Footprint(Robot())).any()
