"""The robot, worlds, task and score of the BARN challenge (github.com/Daffan/the-barn-challenge)."""

from __future__ import annotations

import cmath
from dataclasses import dataclass, replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.control.run_loop import RunLoop
from ddl_ros.errors import Refusal
from ddl_ros.perception.view import coverage_of, view_of
from ddl_ros.policy.policy import Policy
from ddl_ros.robot.model import Lidar, Mount, Robot
from ddl_ros.sim.world.imperfections import PERFECT, Jitter
from ddl_ros.sim.world.ray_casting import Walls
from ddl_ros.sim.world.simulator import Simulator

JACKAL = Robot(
    footprint=(0.21, 0.165, -0.21, 0.165, -0.21, -0.165, 0.21, -0.165),
    max_speed=2.0,
    max_turn=4.0,
    acceleration=20.0,
    turn_acceleration=25.0,
    mount=Mount(x=0.055),
    lidar=Lidar(beams=720, rate=10.0, span=2 * 2.356, range_min=0.1, range_max=30.0, noise=0.001),
)
START, HEADING, GOAL = -2.25 + 3j, 1.57, -2.25 + 13j
GOAL_TOLERANCE = 1.0  # m
TIME_LIMIT = 100.0  # s,
UNDER_WAY = 0.1  # m from the start, where the clock starts
RADIUS = 0.075  # m, of every obstacle
CELL, FIRST_CELL = 0.15, -4.575 + 5.075j  # m; the grid on which the reference paths are given
LATE = replace(PERFECT, delay=0.15, lag=0.12)
GROUND = Walls.open_ground()


@dataclass(frozen=True)
class World:
    number: int
    obstacles: Array
    """Their centres, as complex numbers."""
    path_length: float
    """Of the challenge's reference path, which serves only for the score."""

    @staticmethod
    def read(folder: Path, number: int) -> World:
        try:
            models = ElementTree.parse(folder / f"world_{number}.world").findall("world/model")
            cells = np.load(folder / "path_files" / f"path_{number}.npy")
        except (OSError, ValueError, ElementTree.ParseError) as error:
            raise Refusal(f"cannot read world {number}: {error}") from None
        poses = [model.findtext("pose", "").split() for model in models if model.findall(".//cylinder")]
        obstacles = np.unique([complex(float(x), float(y)) for x, y, *_ in poses])
        path = [START, *(FIRST_CELL + CELL * cells @ [1, 1j]), GOAL]
        return World(number, obstacles, float(np.abs(np.diff(path)).sum()))

    def simulator(
        self, robot: Robot, rng: np.random.Generator, start: complex = START, heading: float = HEADING
    ) -> Simulator:
        simulator = Simulator(
            GROUND, robot, (start.real, start.imag, heading), rng, jitter=Jitter(0, 0), imperfections=LATE
        )
        simulator.place([(centre.real, centre.imag, RADIUS) for centre in self.obstacles])
        return simulator

    def score(self, ending: str, seconds: float) -> float:
        optimal = self.path_length / JACKAL.max_speed
        return optimal / min(max(seconds, 2 * optimal), 8 * optimal) if ending == "success" else 0.0


def trial(simulator: Simulator, policy: Policy) -> tuple[str, float]:
    """How one run ended, judged by the true pose, and the seconds on the challenge's clock."""
    robot, goal = simulator.robot, (GOAL - START) * cmath.rect(1, -HEADING)
    loop = RunLoop(
        policy,
        coverage_of(simulator.scan(), robot.mount),
        environment="builtin",
        goal=(goal.real, goal.imag),
        time_limit=2 * TIME_LIMIT,
        evaluation=True,
    )
    began, under_way = 0.0, False
    while not loop.ending:
        view = view_of(simulator.scan(), robot.mount)
        command = loop.step(simulator.time, view, simulator.velocity, None, simulator.odometry)
        simulator.step(command, 1 / robot.lidar.rate)
        position = complex(*simulator.pose[:2])
        under_way |= abs(position - START) >= UNDER_WAY
        if not under_way:
            began = simulator.time
        seconds = simulator.time - began
        if simulator.contacts:
            return "collision", seconds
        if seconds >= TIME_LIMIT:
            return "timeout", seconds
        if abs(position - GOAL) <= GOAL_TOLERANCE:
            return "success", seconds
    return loop.ending, seconds
