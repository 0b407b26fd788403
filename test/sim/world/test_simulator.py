import math
from dataclasses import replace

import numpy as np
import pytest

from ddl_ros.errors import Refusal
from ddl_ros.perception.view import view_of
from ddl_ros.robot.model import Lidar, Mount, Robot
from ddl_ros.sim.world.imperfections import PERFECT, Drift, Jitter
from ddl_ros.sim.world.occupancy_grid import Grid
from ddl_ros.sim.world.ray_casting import Walls
from ddl_ros.sim.world.simulator import Simulator

ROOM = Walls(Grid(np.zeros((200, 400), np.int8), 0.05))  # 20 m by 10 m


def simulate(robot=None, start=(3, 2, 0), seed=0, **options):
    options = {"jitter": Jitter(0, 0), **options}
    return Simulator(ROOM, robot or Robot(), start, np.random.default_rng(seed), **options)


@pytest.mark.parametrize("mount", [Mount(), Mount(0.1, -0.05, 2.0), Mount(yaw=0.5, upside_down=True)])
def test_however_the_lidar_is_mounted_the_view_shows_the_same_room(mount):
    simulator = simulate(Robot(mount=mount, lidar=Lidar(beams=1440, noise=0)), (3, 2, math.pi / 2))
    assert view_of(simulator.scan(), mount)[::90] == pytest.approx([2, math.inf, 8, 3], abs=0.01)


def test_a_lidar_of_limited_span_has_a_beam_at_each_end():
    scan = simulate(Robot(lidar=Lidar(beams=181, span=math.pi, range_max=30, noise=0))).scan()
    assert (scan.angle_min, scan.angle_increment) == pytest.approx((-math.pi / 2, math.pi / 180))
    assert scan.ranges[::90] == pytest.approx([2, 17, 8])


def test_what_is_too_close_to_measure_reads_minus_infinity():
    assert simulate(Robot(lidar=Lidar(range_min=0.5)), (0.3, 5, 0)).scan().ranges[0] == -math.inf


def test_ranges_scatter_by_the_declared_noise():
    simulator = simulate(Robot(lidar=Lidar(noise=0.03)))
    behind = [simulator.scan().ranges[0] for _ in range(2000)]
    assert (np.mean(behind), np.std(behind)) == pytest.approx((3, 0.03), abs=0.002)


def test_a_placed_obstacle_is_seen_until_it_is_taken_away():
    simulator = simulate(Robot(lidar=Lidar(noise=0)))
    simulator.place([(3, 3, 0.25)])
    simulator.reset()
    assert simulator.scan().ranges[270] == pytest.approx(0.75)
    assert simulator.clearance() == pytest.approx((0.55, math.pi / 2))
    simulator.place([])
    assert simulator.scan().ranges[270] == pytest.approx(8)


@pytest.mark.parametrize("circles", [[(1, 2)], [(1, 2, 0)], [(1, math.nan, 1)], (1, 2, 3)])
def test_a_faulty_obstacle_is_refused(circles):
    with pytest.raises(Refusal, match="positive radius"):
        simulate().place(circles)


def test_a_command_that_is_not_finite_stops_the_base():
    simulator = simulate()
    simulator.step((1, 0, 0), 1)
    simulator.step((math.nan, 0, math.inf), 1)
    assert simulator.velocity == (0, 0, 0)


def test_odometry_counts_from_the_start():
    simulator = simulate(start=(5, 2, math.pi / 2))
    simulator.step((1, 0, 0.3), 3)
    x, y, yaw = simulator.pose
    assert simulator.odometry == pytest.approx((y - 2, 5 - x, yaw - math.pi / 2))


def test_odometry_drifts_by_the_declared_amounts_from_run_to_run():
    simulator, errors = simulate(drift=Drift(distance=0.02, heading=0.01, turn=0, slip=0)), []
    for _ in range(300):
        simulator.reset()
        simulator.step((1, 0, 0), 5)
        driven, (x, y, yaw) = simulator.pose[0] - 3, simulator.odometry
        errors.append((math.hypot(x, y) / driven, yaw / driven))
    assert np.std(errors, axis=0) == pytest.approx([0.02, 0.01], rel=0.15)


def test_a_reset_jitters_the_start_but_never_into_a_wall():
    simulator, poses = simulate(start=(0.3, 5, 0), jitter=Jitter(0.2, 0.1)), []
    for _ in range(100):
        simulator.step((-1, 0, 0), 1)
        simulator.reset()
        assert (simulator.time, simulator.contacts, simulator.velocity) == (0, 0, (0, 0, 0))
        poses.append(simulator.pose)
    assert np.min(poses, axis=0) == pytest.approx([0.25, 4.8, -0.1], abs=0.02)
    assert np.max(poses, axis=0) == pytest.approx([0.5, 5.2, 0.1], abs=0.02)


def test_a_seed_gives_the_same_next_run_however_many_scans_the_last_one_took():
    first, second = simulate(jitter=Jitter()), simulate(jitter=Jitter())
    first.scan()
    first.reset()
    second.reset()
    assert first.pose == second.pose != simulate(jitter=Jitter(), seed=1).pose
    assert np.array_equal(first.scan().ranges, second.scan().ranges)


def test_a_command_acts_after_the_delay_and_the_motors_follow_with_their_lag():
    simulator = simulate(Robot(acceleration=50), imperfections=replace(PERFECT, delay=0.25, lag=0.2))

    simulator.step((1, 0, 0), 0.25)
    assert simulator.velocity.forward == 0
    simulator.step((1, 0, 0), 0.2)
    assert simulator.velocity.forward == pytest.approx(1 - 1 / math.e, abs=0.01)


def test_a_scan_shows_the_past_and_its_last_beam_is_a_sweep_newer_than_its_first():
    robot = Robot(acceleration=50, lidar=Lidar(noise=0))
    simulator = simulate(robot, imperfections=replace(PERFECT, scan_age=0.2, skew=True))
    for _ in range(10):
        simulator.step((1, 0, 0), 0.1)

    behind = simulator.scan().ranges[[0, -1]]

    assert behind == pytest.approx(simulator.pose.x - np.array([0.3, 0.2]), abs=0.005)


def test_beams_are_dropped_and_ghosts_appear_as_often_as_declared():
    simulator = simulate(
        Robot(lidar=Lidar(noise=0)), (10, 5, 0), imperfections=replace(PERFECT, dropped=0.1, ghosts=2)
    )

    ranges = np.array([simulator.scan().ranges for _ in range(1000)])

    assert np.isnan(ranges).mean() == pytest.approx(0.1, abs=0.005)
    assert (ranges < 4).sum() == pytest.approx(0.9 * 200, rel=0.2)


def test_slipping_wheels_overstate_the_distance():
    simulator = simulate(drift=Drift(0, 0, 0, slip=1))
    for _ in range(100):
        simulator.step((1, 0, 0), 0.1)

    assert 1.01 < simulator.odometry.x / (simulator.pose.x - 3) < 1.2
