import numpy as np
import pytest
from hallway import view_from

from ddl_ros.nodes.policy_executor.unresponsive_base import Obedience


def complaint(asked=0.3, moves=0.0, odometry=0.0, touching=False, passer_by=False):
    """Speeds in m/s, for 5 s. `odometry` is what that shows, if there is any."""
    obedience, rng = Obedience(), np.random.default_rng(0)
    for tick in range(50):
        time = tick / 10
        view = view_from(moves * time) + rng.normal(0, 0.01, 360)
        if passer_by:
            view[4 * tick : 4 * tick + 40] = 0.5
        pose = None if odometry is None else (odometry * time, 0.0, 0.0)
        obedience.sent(time, (asked, 0.0, 0.0), view, pose, touching)
    return obedience.complaint("/cmd_vel")


@pytest.mark.parametrize("case", [{}, {"odometry": None}, {"passer_by": True}])
def test_a_base_that_stands_while_it_is_told_to_move_is_named(case):
    assert "ignores the commands on /cmd_vel" in complaint(**case)


@pytest.mark.parametrize(
    "case", [{"asked": 0.02}, {"odometry": 0.3}, {"moves": 0.3, "odometry": None}, {"touching": True}]
)
def test_a_robot_that_is_braked_or_slips_or_moves_or_pushes_at_something_is_not(case):
    assert not complaint(**case)
