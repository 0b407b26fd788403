import math

import numpy as np
import pytest

from ddl_ros.robot.kinematics import STOP
from ddl_ros.robot.model import Robot
from ddl_ros.sim.demonstration import drive
from ddl_ros.sim.teacher_spec import Faults, Teacher
from ddl_ros.sim.teachers.pure_pursuit import PursuitTeacher
from ddl_ros.sim.world.course import Course
from ddl_ros.sim.world.imperfections import Jitter
from ddl_ros.sim.world.ray_casting import Walls
from ddl_ros.sim.world.simulator import Simulator

FAULTLESS = {"noise": 0, "delay": 0, "hold": 0, "turn_step": 0, "speed_step": 0, "variation": 0, "wander": 0}
CORNER = [(0, 0), (5, 0), (5, 5)]


def driver(route=CORNER, robot=None, seed=0, **keys):
    teacher = Teacher(name="ana", route=route, **keys)
    return PursuitTeacher(teacher, route, robot or Robot(), np.random.default_rng(seed))


def attempt(route=CORNER, robot=None, walls=None, yaw=0, seed=0, **keys):
    walls, rng = walls or Walls.open_ground(), np.random.default_rng(seed)
    simulator = Simulator(walls, robot or Robot(), (*route[0], yaw), rng, jitter=Jitter(0, 0))
    result = drive(simulator, driver(route, robot, seed, **keys))
    simulator.step(STOP, 2)
    return result, simulator.pose[:2]


@pytest.mark.parametrize("robot", [Robot(), Robot(holonomic=True)])
@pytest.mark.parametrize(("speed", "lookahead"), [(0.1, 0.3), (0.35, 0.45), (1.2, 1.3)])
def test_a_driver_keeps_their_speed_and_stops_at_the_end(robot, speed, lookahead):
    result, end = attempt(robot=robot, speed=speed, lookahead=lookahead)
    assert result.arrived
    assert result.ticks[-1].command == STOP
    assert result.duration == pytest.approx(10 / speed, rel=0.2)
    assert math.dist(end, CORNER[-1]) < 0.2


def test_a_longer_lookahead_cuts_the_corner():
    near, far = (
        min(math.dist(tick.pose[:2], CORNER[1]) for tick in attempt(lookahead=lookahead)[0].ticks)
        for lookahead in (0.4, 2.0)
    )
    assert near < 0.15 < 0.4 < far


def test_a_route_that_ends_where_it_began_is_driven_in_full():
    assert attempt([*CORNER, (0, 5), (0, 0)], speed=1, lookahead=1)[0].duration > 17


def test_a_driver_who_starts_facing_away_turns_on_the_spot():
    result, _ = attempt(yaw=3.0)
    assert result.clean
    assert min(tick.pose[0] for tick in result.ticks) > -0.05


def test_commands_come_in_steps_and_are_held():
    commands = np.array([t.command for t in attempt(faults=Faults(turn_step=0.25, hold=0.5))[0].ticks[:-1]])
    assert commands[:, 2].any()
    assert not (commands[:, 2] % 0.25).any()
    assert np.diff(np.flatnonzero(np.diff(commands, axis=0).any(axis=1))).min() == 5


def test_a_driver_reacts_one_delay_late():
    late = driver(faults=Faults(**{**FAULTLESS, "delay": 0.3}))
    turns = [late.command(tick / 10, (0, 0.2 * (tick >= 4), 0))[2] for tick in range(9)]
    assert [turn < -1e-6 for turn in turns] == [False] * 7 + [True] * 2


def test_demonstrations_differ_only_through_faults():
    human = [attempt(seed=seed)[0].duration for seed in (0, 0, 1)]
    exact = [attempt(seed=seed, faults=Faults(**FAULTLESS))[0].duration for seed in (0, 1)]
    assert human[0] == human[1] != human[2]
    assert exact[0] == exact[1]


@pytest.mark.parametrize(
    ("person", "waits"), [((0.8, 0, 0.2), True), ((0.8, 1, 0.2), False), ((-0.8, 0, 0.2), False)]
)
def test_a_driver_waits_for_someone_in_the_way(person, waits):
    assert (driver().command(0, (0, 0, 0), [person]) == STOP) == waits


def test_a_driver_who_is_stuck_backs_off_and_still_arrives():
    nook = [[3.5, 0.5], [3.5, 1.2], [1.5, 1.2]]  # inside the corner that the driver cuts
    walls = Walls(Course(walls=[nook, [[-1, -1], [6, -1], [6, 6]]]).grid())
    square = Robot(footprint=(0.2, 0.2, -0.2, 0.2, -0.2, -0.2, 0.2, -0.2))
    result, end = attempt(CORNER, square, walls, speed=1, lookahead=4.5, faults=Faults(**FAULTLESS))
    assert result.contacts
    assert any(tick.command[0] < 0 for tick in result.ticks)
    assert math.dist(end, CORNER[-1]) < 0.3
