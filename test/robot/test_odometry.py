import math

import pytest

from ddl_ros.robot.model import Robot
from ddl_ros.robot.odometry import Odometer, yaw_of

CRUISE = (0.3, 0.0, 0.1)
EMPTY = (0.0, 0.0, 0.0)


def readings(twists):
    odometer = Odometer(Robot())
    return [odometer.update(tick / 30, twist) for tick, twist in enumerate(twists)]


@pytest.mark.parametrize("spike", [(0.3, 0, 125), (3.0, 0, 0.1), (math.nan, 0, 0), (0.3, 0, math.inf)])
def test_a_spike_is_dropped_and_the_next_reading_is_not(spike):
    assert readings([CRUISE, spike, CRUISE]) == [CRUISE, None, CRUISE]


def test_a_sudden_change_is_believed_once_it_is_repeated():
    fast = (1.8, 0.0, 0.0)
    assert readings([fast, EMPTY, EMPTY]) == [fast, None, EMPTY]


def test_a_velocity_goes_stale():
    odometer = Odometer(Robot())
    assert odometer.velocity(0.0) is None
    odometer.update(1.0, CRUISE)
    assert (odometer.velocity(1.2), odometer.velocity(2.0)) == (CRUISE, None)


def test_a_jump_in_the_pose_does_not_disturb_a_reported_twist():
    odometer = Odometer(Robot())
    odometer.update(0.0, CRUISE, (0.0, 0.0, 0.0))
    assert odometer.update(0.1, CRUISE, (6.0, 0.0, 0.0)) == CRUISE


def test_an_empty_twist_is_worked_out_from_the_pose_except_across_a_jump():
    odometer = Odometer(Robot())
    found = [odometer.update(t / 10, EMPTY, (0, y, math.pi / 2)) for t, y in enumerate([0, 0.03, 6.0, 6.03])]
    assert found[1::2] == [pytest.approx((0.3, 0, 0))] * 2
    assert found[2] is None


def test_yaw_is_the_heading_of_a_quaternion():
    assert yaw_of(0, 0, math.sin(1.2), math.cos(1.2)) == pytest.approx(2.4)


def on_an_arc(twist_at, rate=30, pose_every=1):
    """What the odometer makes of a second at CRUISE, after the first fifth."""
    odometer, found = Odometer(Robot()), []
    for tick in range(rate):
        yaw = CRUISE[2] * (tick - tick % pose_every) / rate
        found.append(
            odometer.update(tick / rate, twist_at(tick), (3 * math.sin(yaw), 3 - 3 * math.cos(yaw), yaw))
        )
    return found[rate // 5 :]


@pytest.mark.parametrize(
    "twist_at",
    [
        lambda tick: CRUISE if tick % 3 else EMPTY,
        lambda tick: EMPTY if tick else CRUISE,
        lambda tick: (0.3, 0.0, 0.0),
        lambda tick: (0.0, 0.0, 0.1),
    ],
    ids=["at times", "after the first", "no turn", "no speed"],
)
def test_a_twist_that_is_partly_left_at_zero_is_completed_from_the_pose(twist_at):
    assert on_an_arc(twist_at) == [pytest.approx(CRUISE, abs=1e-3)] * 24


def test_a_pose_that_is_sent_more_often_than_it_changes_gives_a_steady_velocity():
    assert on_an_arc(lambda tick: EMPTY, rate=50, pose_every=5) == [pytest.approx(CRUISE, abs=1e-3)] * 40


def test_a_pose_that_creeps_or_is_corrected_adds_nothing_to_a_good_twist():
    odometer, ahead = Odometer(Robot()), (0.3, 0.0, 0.0)
    poses = [(0.01 * tick, 0.0003 * tick + 0.05 * (tick > 5), 0.0001 * tick) for tick in range(10)]
    assert [odometer.update(tick / 30, ahead, pose) for tick, pose in enumerate(poses)] == [ahead] * 10


def test_a_base_that_has_just_stopped_is_not_moved_on_by_its_last_step():
    odometer = Odometer(Robot())
    odometer.update(0.0, (0.1, 0.0, 0.0), (0.0, 0.0, 0.0))
    assert odometer.update(0.1, EMPTY, (0.005, 0.0, 0.0)) == EMPTY
