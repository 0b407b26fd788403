import math

from ddl_ros.nodes.policy_executor.latest_odometry import LatestOdometry
from ddl_ros.robot.model import Robot

AHEAD, HERE = (0.3, 0.0, 0.0), (1.0, 2.0, 0.5)


def test_odometry_on_another_clock_is_fresh_by_its_arrival_and_then_stale():
    motion = LatestOdometry(Robot())
    assert (motion.velocity(5), motion.pose(5)) == (None, None)
    motion.heard(5, AHEAD, HERE, stamp=1.7e9)
    assert (motion.velocity(5.1), motion.pose(5.1)) == (AHEAD, HERE)
    assert (motion.velocity(6), motion.pose(6)) == (None, None)


def test_a_spike_and_a_pose_that_is_no_number_are_left_out():
    motion = LatestOdometry(Robot())
    motion.heard(5, AHEAD, HERE, stamp=0)
    motion.heard(5.05, (0.3, 0.0, 125.0), (math.nan, 0.0, 0.0), stamp=0)
    assert (motion.velocity(5.1), motion.pose(5.1)) == (AHEAD, None)


def test_a_scans_stamp_is_compared_with_odometrys_only_if_both_are_from_one_clock():
    odometry = LatestOdometry(Robot())
    odometry.heard(5.0, AHEAD, HERE, stamp=1000.0)
    assert odometry.lead_over(999.875, now=5.125) == 0.25
    assert odometry.lead_over(999.875, now=None) == 0.125
    assert odometry.lead_over(40.0, now=5.125) is None
