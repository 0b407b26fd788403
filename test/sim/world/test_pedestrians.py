import numpy as np
import pytest

from ddl_ros.robot.model import Lidar, Robot
from ddl_ros.sim.world.imperfections import Jitter
from ddl_ros.sim.world.occupancy_grid import Grid
from ddl_ros.sim.world.pedestrians import PasserBy
from ddl_ros.sim.world.ray_casting import Walls
from ddl_ros.sim.world.simulator import Simulator


def watch(width, speed=0.0, seed=0, seconds=60, pause=1):
    """A robot in the middle of a corridor that people walk both ways. Yields the simulator at each step."""
    walls, middle = Walls(Grid(np.zeros((round(width * 20), 600), np.int8), 0.05)), width / 2
    path = [(0.5, middle), (29.5, middle)]
    people = [PasserBy(path, pause=pause), PasserBy(path[::-1], pause=pause)]
    robot, rng = Robot(lidar=Lidar(noise=0)), np.random.default_rng(seed)
    simulator = Simulator(walls, robot, (10, middle, 0), rng, jitter=Jitter(0, 0), passers_by=people)
    while simulator.time < seconds:
        simulator.step((speed, 0, 0), 0.1)
        yield simulator


@pytest.mark.parametrize("speed", [0, 0.25])
@pytest.mark.parametrize("seed", range(4))
def test_people_step_around_the_robot_and_stay_out_of_the_walls(speed, seed):
    gaps = []
    for simulator in watch(2.2, speed, seed):
        gaps.append(simulator.clearance()[0])
        assert all(radius <= y <= 2.2 - radius for _, y, radius in simulator.people)
    assert 0.1 < min(gaps) < 0.5


@pytest.mark.parametrize("seed", range(4))
def test_people_who_cannot_pass_turn_back(seed):
    blocked = longest = 0
    for simulator in watch(0.8, seed=seed):
        blocked = blocked + 0.1 if any(0 < x - 10 < 1.5 for x, _, _ in simulator.people) else 0
        longest = max(longest, blocked)
        assert simulator.clearance()[0] > 0.1
    assert 0 < longest < 8


def test_the_lidar_sees_people():
    near = next(s for s in watch(2.2) if any(4 < x - 10 < 5 and abs(y - 1.1) < 0.01 for x, y, _ in s.people))
    nearest = min(x - radius - 10 for x, _, radius in near.people if x > 10)
    assert near.scan().ranges[180] == pytest.approx(nearest, abs=0.01)


def test_when_people_come_follows_from_the_seed():
    first, again, other = ([s.people for s in watch(2.2, seed=seed, pause=20)] for seed in (1, 1, 2))
    assert first == again != other
