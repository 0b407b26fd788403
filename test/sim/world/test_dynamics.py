import cmath
import math

import numpy as np
import pytest

from ddl_ros.perception.footprint import Footprint
from ddl_ros.robot.model import Robot
from ddl_ros.sim.world.course import Box, Course
from ddl_ros.sim.world.imperfections import Jitter
from ddl_ros.sim.world.occupancy_grid import Grid
from ddl_ros.sim.world.ray_casting import Walls
from ddl_ros.sim.world.simulator import Simulator

ROUND = Robot(radius=0.2)
SQUARE = Robot(footprint=(0.3, 0.2, -0.3, 0.2, -0.3, -0.2, 0.3, -0.2))
ROOM = Walls(Grid(np.zeros((200, 400), np.int8), 0.05))  # 20 m by 10 m


def placed(robot, pose, walls=ROOM):
    return Simulator(walls, robot, pose, np.random.default_rng(0), jitter=Jitter(0, 0))


def drive(simulator, command, seconds, step=0.1):
    for _ in range(round(seconds / step)):
        simulator.step(command, step)


@pytest.mark.parametrize("step", [0.01, 0.1, 2.0])
def test_the_base_speeds_up_at_its_limit_to_its_top_speed(step):
    simulator = placed(Robot(max_speed=1, acceleration=2), (1, 5, 0))
    drive(simulator, (5, 0, 0), 2, step)
    assert simulator.velocity == pytest.approx((1, 0, 0))
    assert simulator.pose == pytest.approx((1 + 0.25 + 1.5, 5, 0), abs=1e-3)


def test_the_base_turns_within_its_limits():
    simulator = placed(Robot(max_turn=1, turn_acceleration=2), (5, 5, 0))
    drive(simulator, (0, 0, -9), 2)
    assert (simulator.velocity[2], simulator.pose[2]) == pytest.approx((-1, -1.75))


def test_a_steady_command_draws_a_circle():
    simulator = placed(Robot(acceleration=50, turn_acceleration=100), (5, 3, 0))
    drive(simulator, (math.pi / 4, 0, math.pi / 4), 4)
    assert simulator.pose[:2] == pytest.approx((5, 5), abs=0.02)


@pytest.mark.parametrize(("holonomic", "x"), [(False, 5), (True, 4.25)])
def test_only_a_holonomic_base_moves_sideways(holonomic, x):
    simulator = placed(Robot(holonomic=holonomic, acceleration=0.5), (5, 5, math.pi / 2))
    drive(simulator, (0, 0.5, 0), 2)
    assert simulator.pose[:2] == pytest.approx((x, 5))


@pytest.mark.parametrize(("robot", "nose"), [(ROUND, 0.2), (SQUARE, 0.3)])
def test_pushing_at_a_wall_is_one_contact_and_coming_back_is_another(robot, nose):
    simulator = placed(robot, (18, 5, 0))
    drive(simulator, (1, 0, 0), 5)
    assert (simulator.pose[0], simulator.velocity[0]) == pytest.approx((20 - nose, 0), abs=1e-3)
    assert (simulator.contacts, simulator.touching) == (1, True)
    drive(simulator, (-0.3, 0, 0), 1)
    assert (simulator.contacts, simulator.touching) == (1, False)
    drive(simulator, (1, 0, 0), 2)
    assert simulator.contacts == 2


@pytest.mark.parametrize("robot", [ROUND, SQUARE])
def test_a_scrape_along_a_wall_is_one_contact_and_the_robot_goes_on(robot):
    simulator = placed(robot, (1, 0.5, -0.2))
    drive(simulator, (1, 0, 0), 10)
    assert simulator.contacts == 1
    assert simulator.pose[0] > 9.5
    assert simulator.clearance()[0] == pytest.approx(0, abs=1e-4)


def test_a_scrape_along_the_steps_of_a_slanted_wall_is_one_contact():
    walls = Walls(Course(walls=[[[0, 0], [12, 5]]], resolution=0.1).grid())
    simulator = placed(ROUND, (1, 1, 0.2), walls)
    drive(simulator, (1, 0, 0), 10)
    assert simulator.contacts == 1
    assert simulator.pose[0] > 7


@pytest.mark.parametrize(("robot", "side"), [(ROUND, 0.2), (SQUARE, 0.2)])
@pytest.mark.parametrize(("miss", "contacts"), [(0.002, 0), (-0.002, 1)])
def test_millimetres_decide_whether_a_round_obstacle_is_touched(robot, side, miss, contacts):
    simulator = placed(robot, (1, 5, 0))
    simulator.place([(4, 5 + side + 0.075 + miss, 0.075)])
    drive(simulator, (2, 0, 0), 3)
    assert simulator.contacts == contacts


@pytest.mark.parametrize("robot", [ROUND, SQUARE])
def test_a_fast_robot_does_not_jump_a_thin_post(robot):
    walls = Walls(Course(boxes=[Box((9, 0), (0.01, 0.01)), Box((0, 0.9), (0.1, 0.1))]).grid())
    fast = Robot(radius=robot.radius, footprint=robot.footprint, max_speed=20, acceleration=50)
    simulator = placed(fast, (0, 0, 0), walls)
    simulator.step((20, 0, 0), 1)
    assert simulator.contacts == 1
    assert simulator.pose[0] < 9


@pytest.mark.parametrize("robot", [ROUND, SQUARE])
@pytest.mark.parametrize("seed", range(3))
def test_wild_driving_in_clutter_never_enters_anything(robot, seed):
    rng = np.random.default_rng(seed)
    solid = rng.random((40, 40)) < 0.02
    solid[14:26, 14:26] = False
    turn = cmath.rect(0.1, 0.3)
    start = (20 + 20j) * turn
    simulator = placed(
        robot, (start.real, start.imag, 0), Walls(Grid(solid * np.int8(100), 0.1, (0, 0, 0.3)))
    )
    simulator.place([(start.real + 0.6, start.imag, 0.1)])
    cells = (np.argwhere(np.pad(solid, 1, constant_values=True)) - 1) @ [1j, 1]
    samples = (np.linspace(0, 1, 4) + 1j * np.linspace(0, 1, 4)[:, None]).ravel()
    points = np.append((cells[:, None] + samples) * turn, start + 0.6 + 0.1 * np.exp(1j * np.arange(44)))
    footprint, travelled = Footprint(robot), 0
    for _ in range(60):
        command = rng.uniform((-1.5, 0, -2), (1.5, 0, 2))
        for _ in range(10):
            before = simulator.pose
            simulator.step(command, 0.1)
            x, y, yaw = simulator.pose
            local = (points - complex(x, y)) * cmath.rect(1, -yaw)
            assert footprint.clearance(local[np.abs(local) < 0.5]).min(initial=1) > -1e-6
            travelled += math.dist(before[:2], (x, y))
    assert simulator.contacts > 3
    assert travelled > 5


def test_a_robot_can_back_out_of_an_obstacle_that_was_put_on_it():
    simulator = placed(ROUND, (5, 5, 0))
    simulator.place([(5.25, 5, 0.2)])
    drive(simulator, (0.5, 0, 0), 1)
    assert (simulator.pose[0], simulator.contacts) == (5, 1)
    drive(simulator, (-0.5, 0, 0), 2)
    assert (simulator.touching, simulator.contacts) == (False, 1)
