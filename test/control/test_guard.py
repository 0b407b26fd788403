import numpy as np
import pytest

from ddl_ros.control.guard import Guard
from ddl_ros.data.settings import Settings
from ddl_ros.perception.view import BEARINGS, Coverage
from ddl_ros.robot.kinematics import Limits
from ddl_ros.robot.model import Robot

OPEN = np.full(360, np.inf, np.float32)
LIMITS = Limits(forward=1, backward=0.5, sideways=0.5, speed=1, turn=1)
BOX = Robot(footprint=(0.4, 0.15, -0.1, 0.15, -0.1, -0.15, 0.4, -0.15))


def wall(distance, bearing=0.0):
    facing = np.cos(BEARINGS - bearing)
    return np.where(facing > 0.1, distance / np.maximum(facing, 0.1), np.inf).astype(np.float32)


def settled(command, view, robot=None, lidar=None, approach=OPEN):
    """What the guard lets through on seeing `view`, once the robot has got up to speed."""
    guard = Guard(Settings(robot=robot or Robot()), lidar or Coverage(), LIMITS)
    for _ in range(20):
        guard.check(command, approach, 0.1)
    return guard.check(command, view, 0.1)[0]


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

    forward, _, turn = settled((1, 0, 0), post)

    assert (forward, turn) == pytest.approx((1, -0.5))


def test_speed_builds_up_within_the_acceleration_limit():
    guard = Guard(Settings(robot=Robot(acceleration=2)), Coverage(), LIMITS)

    speeds = [guard.check((1, 0, 0), OPEN, 0.1)[0][0] for _ in range(6)]

    assert speeds == pytest.approx([0.2, 0.4, 0.6, 0.8, 1, 1])


@pytest.mark.parametrize("gap", [0.04, 0.1, 0.3, 0.5])
def test_the_robot_can_always_stop_short_of_a_wall(gap):
    speed = settled((1, 0, 0), wall(0.2 + gap))[0]

    # It reacts within a scan period and the latency, 0.2 s in all, then brakes at 1.5 m/s^2.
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
