import numpy as np
import pytest
from hallway import situation

from ddl_ros.control.guard import Guard
from ddl_ros.data.settings import Settings
from ddl_ros.perception.view import BEARINGS, Coverage
from ddl_ros.robot.kinematics import Limits, Twist2D
from ddl_ros.robot.model import Robot

OPEN = np.full(360, np.inf, np.float32)
LIMITS = Limits(forward=1, backward=0.5, sideways=0.5, speed=1, turn=1)
BOX = Robot(footprint=(0.4, 0.15, -0.1, 0.15, -0.1, -0.15, 0.4, -0.15))


def wall(distance, bearing=0.0):
    facing = np.cos(BEARINGS - bearing)
    return np.where(facing > 0.1, distance / np.maximum(facing, 0.1), np.inf).astype(np.float32)


def settled(command, view, robot=None, lidar=None, approach=OPEN, **seen):
    """What the guard lets through on seeing `view`, once the robot has got up to speed."""
    guard = Guard(Settings(robot=robot or Robot()), lidar or Coverage(), LIMITS)
    for _ in range(20):
        guard.check(Twist2D(*command), situation(approach))
    return guard.check(Twist2D(*command), situation(view, **seen))[0]


def test_a_free_arc_is_left_alone():
    assert settled((0.8, 0, 0.4), wall(3)) == pytest.approx((0.8, 0, 0.4))


def test_nothing_is_faster_than_was_demonstrated_and_the_arc_is_kept():
    assert settled((2, 0, 1), OPEN) == pytest.approx((1, 0, 0.5))
    assert settled((1, 0, 2), OPEN) == pytest.approx((0.5, 0, 1))
    assert settled((-1, 0, 0), OPEN) == pytest.approx((-0.5, 0, 0))


def test_the_limits_are_those_of_the_teachers_or_of_the_base_whichever_are_lower():
    commands = np.array([[1, 0, 0.5], [-0.1, 0, -2]])

    assert Limits.of(commands, Robot(max_speed=0.22)) == Limits(1, 0.1, 0, speed=0.22, turn=2)


def test_an_arc_that_would_graze_a_post_is_bent_away_from_it():
    post = OPEN.copy()
    post[206:210] = 0.5  # 0.45 m ahead and 0.22 m to the left

    forward, _, turn = settled((1, 0, 0), post, lag=0.1)

    assert (forward, turn) == pytest.approx((1, -0.5))


def test_speed_builds_up_within_the_acceleration_limit():
    guard = Guard(Settings(robot=Robot(acceleration=2)), Coverage(), LIMITS)

    speeds = [guard.check(Twist2D(1), situation(OPEN))[0][0] for _ in range(6)]

    assert speeds == pytest.approx([0.2, 0.4, 0.6, 0.8, 1, 1])


@pytest.mark.parametrize("gap", [0.04, 0.1, 0.3, 0.5])
def test_the_robot_can_always_stop_short_of_a_wall(gap):
    speed = settled((1, 0, 0), wall(0.2 + gap), lag=0.1)[0]

    # It reacts within a scan period and its lag, 0.2 s in all, then brakes at 1.5 m/s^2.
    assert max(gap - 0.12, 0) <= 0.2 * speed + speed**2 / 3 <= max(gap - 0.04, 0)


def test_driving_away_from_an_obstacle_or_along_it_is_allowed():
    assert settled((-0.3, 0, 0), wall(0.22)) == pytest.approx((-0.3, 0, 0))
    assert settled((0, 0, 1), wall(0.22)) == pytest.approx((0, 0, 1))
    assert settled((1, 0, 0), wall(0.3, np.pi / 2)) == pytest.approx((1, 0, 0))


def test_a_long_robot_does_not_swing_into_the_wall_beside_it():
    assert settled((0, 0, 1), wall(0.19, np.pi / 2), BOX)[2] == 0
    assert settled((0, 0, -0.3), wall(0.25, np.pi / 2), BOX)[2] == pytest.approx(-0.3)


def test_a_holonomic_base_is_guarded_sideways():
    assert settled((0, 0.5, 0), wall(0.24, np.pi / 2))[1] == 0


def test_a_blind_sector_is_no_proof_of_free_space():
    blind = OPEN.copy()
    blind[150:210] = np.nan

    assert settled((1, 0, 0), blind, approach=blind)[0] == pytest.approx(0.25)
    assert settled((-0.5, 0, 0), OPEN, lidar=Coverage(45, 270))[0] == pytest.approx(-0.1)


def test_the_way_that_the_robot_goes_before_a_command_acts_is_taken_off_the_gap():
    assert settled((1, 0, 0), wall(0.9), ahead=0.4) == pytest.approx(settled((1, 0, 0), wall(0.5)))
    assert settled((1, 0, 0), wall(0.9))[0] == 1 > settled((1, 0, 0), wall(0.5))[0]


def test_a_robot_that_is_really_too_fast_to_stop_gets_a_zero_whatever_was_wanted():
    assert settled((0.3, 0, 0), wall(0.6), lag=0.2)[0] == pytest.approx(0.3)
    assert settled((0.3, 0, 0), wall(0.6), lag=0.2, velocity=(1, 0, 0))[0] == 0


def test_the_robot_slows_for_someone_ahead_long_before_it_would_have_to_brake():
    person = OPEN.copy()
    person[190:200] = 1.3
    guard = Guard(Settings(), Coverage(), LIMITS)

    checks = [guard.check(Twist2D(1), situation(person, moving=True)) for _ in range(20)]

    assert 0.3 < checks[-1][0].forward < 0.7
    assert all(share == 1 for _, share in checks)
    assert settled((1, 0, 0), person)[0] == 1
