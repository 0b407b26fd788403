"""Two scripted teachers for BARN's worlds. They see the map and plan on it, which the robot never does."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from barn_course import GOAL, HEADING, LATE, RADIUS, START, World
from route_planner import Planner
from scipy.spatial import cKDTree

from ddl_ros.data.entries import Demonstration
from ddl_ros.data.settings import Settings
from ddl_ros.sim.demonstration import drive
from ddl_ros.sim.studies.session import chance, recorded
from ddl_ros.sim.teacher_spec import Faults, Teacher
from ddl_ros.sim.teachers.pure_pursuit import PursuitTeacher

HANDS = Faults(delay=0.05, hold=0.1, wander=0.0)
TEACHERS = {  # each with the distance from obstacles, in metres, that their routes prefer
    Teacher(name="bold", route=((0, 0),), speed=1.4, lookahead=0.6, faults=HANDS): 0.5,
    Teacher(name="calm", route=((0, 0),), speed=0.7, lookahead=0.4, faults=HANDS): 0.7,
}
STEP = 0.05  # m between the points on which routes are planned
POINTS = np.arange(-4.5, 0.01, STEP) + 1j * np.arange(2.5, 13.01, STEP)[:, None]
NARROWEST = 0.2  # m from a route to an obstacle
PATIENCE = 20.0  # s after which a demonstration is given up
RECOVERIES = 3  # further demonstrations by each teacher in each world, which start among the obstacles:
CLUTTER = (4.5, 8.5)  # m; the least and greatest y of such a start
NEARNESS = (0.3, 0.6)  # m; its least and greatest distance from an obstacle
ASKEW = 1.0  # rad; the standard deviation of its heading


def demonstrations(world: World, settings: Settings, seed: int) -> Iterator[Demonstration]:
    """Each teacher drives from the start, and from poses among the obstacles. Only clean drives are kept."""
    points = POINTS.ravel()
    tree = cKDTree(world.obstacles.view(float).reshape(-1, 2))
    gaps = tree.query(points.view(float).reshape(-1, 2))[0] - RADIUS
    spots = points[(points.imag.clip(*CLUTTER) == points.imag) & (gaps.clip(*NEARNESS) == gaps)]
    for teacher, wanted_gap in TEACHERS.items():
        planner, rng = Planner(POINTS, gaps, wanted_gap, NARROWEST), chance(seed, teacher.name, world.number)
        poses = zip(rng.choice(spots, RECOVERIES), rng.normal(HEADING, ASKEW, RECOVERIES), strict=True)
        for start, heading in [(START, HEADING), *poses]:
            simulator = world.simulator(settings.robot, rng, start, heading)
            driver = PursuitTeacher(
                teacher, planner.route(start, GOAL), settings.robot, rng, LATE.delay + LATE.lag
            )
            driver.patience = PATIENCE
            attempt = drive(simulator, driver)
            if attempt.clean:
                yield recorded(attempt, teacher.name, settings)
