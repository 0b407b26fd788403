import math

import pytest

from ddl_ros.perception.odometry import Odometer, yaw_of
from ddl_ros.perception.robot import Robot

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
