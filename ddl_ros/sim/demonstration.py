"""One demonstration by a scripted teacher, as the robot's topics would carry it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ddl_ros.perception.view import Scan
from ddl_ros.robot.kinematics import STOP, Twist2D
from ddl_ros.robot.se2 import Pose2D
from ddl_ros.sim.scenario import Scenario
from ddl_ros.sim.teacher_spec import Teacher
from ddl_ros.sim.teachers.pure_pursuit import PursuitTeacher
from ddl_ros.sim.world.simulator import Simulator

COAST = 1.5  # s for which the robot is still watched after its last command


class Tick(NamedTuple):
    """A scan, the odometry at that time, and the command that was in force until the next scan."""

    time: float
    scan: Scan
    odometry: Pose2D
    velocity: Twist2D
    command: Twist2D
    pose: Pose2D
    """The truth, for scoring and drawing only."""


@dataclass(frozen=True)
class Attempt:
    ticks: list[Tick]
    """The last one holds the stop, if the teacher arrived."""
    contacts: int
    arrived: bool
    rest: Pose2D
    """Where the robot truly came to a stand."""

    @property
    def duration(self) -> float:
        return self.ticks[-1].time - self.ticks[0].time

    @property
    def clean(self) -> bool:
        return self.arrived and not self.contacts


def scripted_driver(scenario: Scenario, teacher: Teacher, rng: np.random.Generator) -> PursuitTeacher:
    latency = scenario.imperfections.delay + scenario.imperfections.lag
    return PursuitTeacher(teacher, scenario.route_of(teacher), scenario.robot, rng, latency, scenario.walls)


def demonstrate(scenario: Scenario, teacher: Teacher, rng: np.random.Generator) -> Attempt:
    """Let a teacher drive from the scenario's jittered start to its goal."""
    simulator = scenario.simulator(rng, teaching=True)
    attempt = drive(simulator, scripted_driver(scenario, teacher, rng))
    return replace(attempt, arrived=attempt.arrived and scenario.at_goal(attempt.rest))


def drive(simulator: Simulator, driver: PursuitTeacher) -> Attempt:
    """Let a driver drive a simulator that was just reset, until they arrive or give up."""
    ticks, period = [], 1 / simulator.robot.lidar.rate
    while not driver.arrived and simulator.time < driver.patience:
        time, pose = simulator.time, simulator.pose
        command = driver.command(time, pose, simulator.people)
        ticks.append(Tick(time, simulator.scan(), simulator.odometry, simulator.velocity, command, pose))
        simulator.step(command, period)
    simulator.step(STOP, COAST)
    return Attempt(ticks, simulator.contacts, driver.arrived, simulator.pose)
