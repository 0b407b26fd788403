import dataclasses

import numpy as np
import pytest
from hallway import demonstration, taught, tell

from ddl_ros.data.dead_reckoning import goal_bearings
from ddl_ros.errors import Refusal

SEEKING = {"perception__goal_weight": 0.25, "perception__progress_weight": 0}


def on_an_arc(turn):
    """Ten seconds in which odometry reports 1 m/s and this turn rate, whatever was commanded."""
    return demonstration("ana", 1.0, velocities=np.tile([1.0, 0, turn], (101, 1)))


@pytest.mark.parametrize("turn", [0.0, 0.3, -0.2])
def test_the_end_of_an_arc_lies_at_half_the_turn_that_is_left(turn):
    demo = on_an_arc(turn)
    bearings = taught(demo, **SEEKING).pairs.goal_bearings
    np.testing.assert_allclose(bearings, turn * (10 - demo.times) / 2, atol=1e-3)


def test_the_piece_before_a_gap_has_its_own_end_as_its_goal():
    demo = on_an_arc(0.3)
    broken = dataclasses.replace(demo, times=demo.times + 5 * (demo.times > 4.05))
    ends = np.where(demo.times > 4.05, 10, 4)
    np.testing.assert_allclose(goal_bearings(broken), 0.3 * (ends - demo.times) / 2, atol=1e-3)


def test_bearings_that_come_with_a_demonstration_stand():
    demo = demonstration("ana", 1.0, goal_bearings=np.full(101, 0.5))
    assert (taught(demo, **SEEKING).pairs.goal_bearings == 0.5).all()


def test_a_demonstration_without_odometry_is_refused_only_where_the_goal_counts():
    demo, knowledge = demonstration("ana", 1.0), taught(**SEEKING)
    with pytest.raises(Refusal, match=r"needs odometry.*ana has none"):
        knowledge.check(demo)
    assert tell(taught(), demo).pairs == len(demo)


def test_odometry_that_fails_half_way_is_refused():
    demo = on_an_arc(0.3)
    demo.velocities[50:] = np.nan
    with pytest.raises(Refusal, match="too little"):
        goal_bearings(demo)
