import numpy as np
import pytest
from hallway import PERIOD, demonstration, drive, situation, taught

from ddl_ros.control.controllers import controller_for
from ddl_ros.control.goal_seeking_controller import GoalSeekingController
from ddl_ros.data.entries import Demonstration
from ddl_ros.perception.view import BINS, Coverage

OPEN = np.full(BINS, np.inf, np.float32)
STRAIGHT, LEFT, RIGHT = (1.0, 0.0, 0.0), (0.5, 0.0, 1.0), (0.5, 0.0, -1.0)


def policy_of(*shown, **settings):
    """Each demonstration holds one command on open ground for 4 s, with the goal at one bearing."""
    demonstrations = [
        Demonstration(
            teacher=f"teacher {number}",
            times=PERIOD * np.arange(40),
            views=np.tile(OPEN, (40, 1)),
            commands=np.tile(command, (40, 1)),
            goal_bearings=bearing + 1e-3 * np.arange(40),
            coverage=Coverage(),
        )
        for number, (command, bearing) in enumerate(shown)
    ]
    seeking = {"perception__goal_weight": 0.25, "perception__progress_weight": 0}
    return taught(*demonstrations, **seeking, **settings).policy()


def far(bearing):
    return 100 * np.exp(1j * bearing)


def command_of(policy, view=OPEN, bearing=0.0):
    return controller_for(policy).choose(situation(view, goal=far(bearing))).command


def post(degrees, metres):
    view = OPEN.copy()
    view[BINS // 2 + degrees] = metres
    return view


def test_the_papers_method_keeps_its_own_controller():
    assert isinstance(controller_for(policy_of((STRAIGHT, 0))), GoalSeekingController)
    assert not isinstance(controller_for(policy_of((STRAIGHT, 0), method="paper")), GoalSeekingController)


@pytest.mark.parametrize(("bearing", "command"), [(0.1, STRAIGHT), (0.9, LEFT), (-0.9, RIGHT)])
def test_in_the_open_the_goals_direction_picks_the_pair(bearing, command):
    assert command_of(policy_of((STRAIGHT, 0), (LEFT, 1), (RIGHT, -1)), bearing=bearing) == command


def test_a_pair_whose_path_is_blocked_gives_way_to_the_next_that_fits():
    policy = policy_of((STRAIGHT, 0), (LEFT, 0.2))
    assert command_of(policy, post(0, 1.1)) == LEFT
    assert command_of(policy, post(-30, 1.1)) == STRAIGHT


def test_a_footprint_meets_what_a_narrower_one_passes():
    shown, view = [(STRAIGHT, 0), (LEFT, 0.2)], post(-20, 1.0)
    wide = [0.1, 0.4, -0.1, 0.4, -0.1, -0.4, 0.1, -0.4]
    assert command_of(policy_of(*shown), view) == STRAIGHT
    assert command_of(policy_of(*shown, robot__footprint=wide), view) == LEFT


def test_no_way_round_is_made_up_where_no_teacher_showed_one():
    assert command_of(policy_of((STRAIGHT, 0)), post(0, 0.6)) == STRAIGHT


def test_a_distrusted_pair_gives_way_to_a_trusted_one():
    policy = policy_of((STRAIGHT, 0), (LEFT, 0.2))
    policy.adjust(np.arange(40), np.tile([-3.0, 0, 0], (40, 1)))
    assert command_of(policy) == LEFT


def test_advice_slows_a_pair_and_bends_its_path():
    policy = policy_of((STRAIGHT, 0))
    policy.adjust(np.arange(40), np.tile([0, np.log(0.5), 0.1], (40, 1)))
    assert command_of(policy) == pytest.approx((0.5, 0, 0.1))


def test_a_turn_on_the_spot_is_not_taken_back_until_the_robot_has_moved_on():
    left, right = (0.0, 0.0, 1.0), (0.0, 0.0, -1.0)
    controller = controller_for(policy_of((left, 0.1), (right, -0.1)))
    assert controller.choose(situation(OPEN, goal=far(0.1))).command == left
    assert controller.choose(situation(OPEN, left, goal=far(-0.1))).command == left
    assert controller.choose(situation(OPEN, STRAIGHT, goal=far(-0.1), period=0.5)).command == right


def test_what_lies_beyond_the_goal_is_not_in_the_way():
    controller = controller_for(policy_of((STRAIGHT, 0), (LEFT, 0.2)))
    assert controller.choose(situation(post(0, 1.1), goal=0.6)).command == STRAIGHT


def test_a_run_ends_at_a_goal_just_short_of_a_wall():
    straight = demonstration("ana", 1.0, end=12.5, velocities=np.tile(STRAIGHT, (126, 1)))
    knowledge = taught(straight, perception__goal_weight=0.25, perception__progress_weight=0)
    run, poses = drive(knowledge, goal=(12.6, 0.0))
    assert (run.ending, run.contacts.any()) == ("goal", False)
    assert poses[-1, 0] == pytest.approx(12.35, abs=0.1)
