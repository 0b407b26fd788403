"""What is done to a scenario between its demonstrations and its runs. All of it is drawn at random."""

import cmath
from dataclasses import replace

import numpy as np

from ddl_ros.perception.footprint import Footprint
from ddl_ros.sim.scenario import Scenario
from ddl_ros.sim.world.course import Box
from ddl_ros.sim.world.furniture import Furniture
from ddl_ros.sim.world.pedestrians import PasserBy
from ddl_ros.sim.world.polyline import Polyline

SPARE = 0.1  # m on each side of the robot, in the gap beside a box
BARRIER = 1.5  # m that the boxes reach to either side of that gap


def with_furniture(scenario: Scenario, rng: np.random.Generator) -> Scenario:
    corners = scenario.route_of(scenario.teachers[0])
    return replace(scenario, furniture=tuple(moved_things(scenario, corners, rng, 25, [corners])))


def moved_things(
    scenario: Scenario, corners: list, rng: np.random.Generator, count: int, routes: list
) -> list[Furniture]:
    """Within 2 m of a route and beside all `routes`. Each is moved by 0.3 to 1 m."""
    route, *lines = (Polyline([complex(*point) for point in each]) for each in (corners, *routes))
    radius, things, driven = (
        Footprint(scenario.robot).radius,
        [],
        np.concatenate([line.points for line in lines]),
    )

    def fits(point: complex, size: float) -> bool:
        beside = np.abs(driven - point).min() > radius + size + 0.25
        return beside and scenario.walls.free_run(point, point + size) > 0

    while len(things) < count:
        at = route.at(rng.uniform(0, route.length)) + cmath.rect(rng.uniform(0.5, 2), rng.uniform(0, 7))
        to, size = at + cmath.rect(rng.uniform(0.3, 1), rng.uniform(0, 7)), rng.uniform(0.1, 0.3)
        if fits(at, size) and fits(to, size):
            things.append(Furniture((at.real, at.imag), (to.real, to.imag), size))
    return things


def with_people(scenario: Scenario, rng: np.random.Generator) -> Scenario:
    """Three who walk the robot's own route, again and again: two against it, and one overtaking."""
    corners = tuple(scenario.route_of(scenario.teachers[0]))
    people = (PasserBy(corners[::way], rng.uniform(0.8, 1.4), pause=5) for way in (-1, -1, 1))
    return replace(scenario, passers_by=tuple(people))


def with_box(scenario: Scenario, path: np.ndarray, rng: np.random.Generator) -> Scenario:
    """A box across the path. The only way past is a gap between it and a wall or a second box."""
    footprint, line, simulator = Footprint(scenario.robot), Polyline(path), scenario.simulator(rng)
    gap = (footprint.radius if footprint.is_round else np.abs(footprint.corners.imag).max()) + SPARE
    while True:
        along, side = rng.uniform(3, line.length - 3), rng.choice([-1, 1])
        centre, ahead = line.at(along), line.at(along + 1) - line.at(along - 1)
        aside, ahead = rng.uniform(gap, 0.7), ahead / abs(ahead)
        left = 1j * side * ahead
        way = [
            centre + ahead * metres + left * aside * min(1.6 - abs(metres), 1)
            for metres in np.linspace(-1.5, 1.5, 31)
        ]
        is_straight = abs(line.at(along + 1.5) - line.at(along - 1.5)) > 2.8
        if is_straight and all(
            simulator.clearance((at.real, at.imag, cmath.phase(ahead)))[0] >= SPARE for at in way
        ):
            middles = (centre + left * (aside + sign * (gap + BARRIER / 2)) for sign in (-1, 1))
            boxes = (Box((at.real, at.imag), (0.5, BARRIER), cmath.phase(ahead)) for at in middles)
            return replace(scenario, boxes=tuple(boxes))
