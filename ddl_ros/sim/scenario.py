"""A scenario: a map, a robot, and any scripted teachers with their task."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ddl_ros.errors import Refusal
from ddl_ros.paths import share_folder
from ddl_ros.perception.footprint import Footprint
from ddl_ros.robot.model import Robot
from ddl_ros.schema import Declared, SettingRefusal, parse, setting, suggestion
from ddl_ros.sim.free_start import free_start
from ddl_ros.sim.teacher_spec import Teacher
from ddl_ros.sim.world.course import Box, Point, place
from ddl_ros.sim.world.furniture import Circle, Furniture, arrangement
from ddl_ros.sim.world.imperfections import Drift, Imperfections, Jitter
from ddl_ros.sim.world.map_files import load_map, named_file
from ddl_ros.sim.world.occupancy_grid import Grid
from ddl_ros.sim.world.pedestrians import PasserBy
from ddl_ros.sim.world.ray_casting import Walls
from ddl_ros.sim.world.simulator import Simulator
from ddl_ros.yaml_file import read_yaml


@dataclass(frozen=True, kw_only=True)
class SideTrip(Declared):
    """A second destination, which the tour teaches last, and the names of all three places."""

    start: str = setting(MISSING, "The name of the scenario's start.")
    goal: str = setting(MISSING, "The name of its goal.")
    end: str = setting(MISSING, "The name of the route's end.")
    teacher: str = setting(MISSING, "Who drives there.")
    route: tuple[Point, ...] = place(MISSING, "The points that they steer by, from the start.")


@dataclass(frozen=True, kw_only=True)
class Scenario(Declared):
    map: str = setting(MISSING, "A Nav2 map or a course, relative to this file.")
    unknown: str = setting("solid", "What the map's unknown cells are.", choices=("solid", "free"))
    robot: Robot = Robot()
    start: tuple[float, float, float] = place(
        MISSING, "x, y and yaw; jittered on every run. Without teachers, by default a free spot."
    )
    goal: Point | None = place(None, "Where the teachers stop. Without teachers, none is needed.")
    goal_tolerance: float = setting(0.5, "How near the goal counts as there.", unit="m", low=0.05, high=10)
    teachers: tuple[Teacher, ...] = setting((), "Who demonstrates and who critiques.")
    demonstrations: int = setting(3, "Demonstrations that each teacher gives.", low=1, high=100)
    watched_runs: int = setting(30, "Runs that the teachers watch and critique.", low=0, high=1000)
    jitter: Jitter = Jitter()
    drift: Drift = Drift()
    imperfections: Imperfections = Imperfections()
    furniture: tuple[Furniture, ...] = setting((), "Things that are moved between teaching and driving.")
    boxes: tuple[Box, ...] = setting((), "Obstacles that are there during runs, but not demonstrations.")
    passers_by: tuple[PasserBy, ...] = setting((), "People who walk about.")
    side_trip: SideTrip | None = setting(None, "An errand with which the tour ends. Studies pass it over.")
    settings: Mapping[str, Any] | None = setting(
        None, "Settings of the robot's nodes, where not the defaults."
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "settings", self.settings or {})
        names = [teacher.name for teacher in self.teachers]
        for number, name in enumerate(names):
            if name in names[:number]:
                raise SettingRefusal(f"teachers[{number}].name", f"repeats '{name}'")
        if self.teachers:
            self.require_teachers()
        if self.side_trip and not (self.side_trip.route and self.teacher(self.side_trip.teacher)):
            raise SettingRefusal("side_trip.route", "needs at least one point")

    def require_teachers(self) -> None:
        """People can teach in any scenario. A study or the tour needs scripted teachers."""
        if not self.demonstrators:
            raise SettingRefusal("teachers", "needs at least one teacher with a route")
        if self.goal is None:
            raise SettingRefusal("goal", "is needed, for the teachers to drive to")

    @property
    def demonstrators(self) -> list[Teacher]:
        return [teacher for teacher in self.teachers if teacher.route]

    @functools.cached_property
    def grid(self) -> Grid:
        return load_map(self.map)

    @functools.cached_property
    def walls(self) -> Walls:
        return Walls(self.grid, self.unknown == "solid")

    def teacher(self, name: str) -> Teacher:
        teachers = {teacher.name: teacher for teacher in self.teachers}
        if name not in teachers:
            raise Refusal(f"the scenario has no teacher '{name}'; {suggestion(name, teachers)}")
        return teachers[name]

    def demonstrations_of(self, teacher: Teacher) -> int:
        return (teacher.demonstrations or self.demonstrations) if teacher.route else 0

    def caution_of(self, teacher: Teacher) -> float:
        """As given, or else from 0.2 for the fastest demonstrator to 0.8 for the slowest; 0.5 for others."""
        if teacher.caution is not None:
            return teacher.caution
        speeds = [other.speed for other in self.demonstrators]
        if not teacher.route or min(speeds) == max(speeds):
            return 0.5
        return 0.2 + 0.6 * (max(speeds) - teacher.speed) / (max(speeds) - min(speeds))

    def route_of(self, teacher: Teacher) -> list[Point]:
        """The teacher's route, joined to the start and to the goal."""
        assert self.goal
        return [point for point, _ in itertools.groupby([self.start[:2], *teacher.route, self.goal])]

    def for_side_trip(self) -> Scenario:
        """The same world, with the side trip as its only teacher's task."""
        trip = self.side_trip
        assert trip
        teacher = dataclasses.replace(self.teacher(trip.teacher), route=trip.route)
        return dataclasses.replace(self, goal=trip.route[-1], teachers=(teacher,), side_trip=None)

    def at_goal(self, pose: Sequence[float]) -> bool:
        return self.goal is not None and math.dist(pose[:2], self.goal) <= self.goal_tolerance

    def arrangement(self, teaching: bool) -> list[Circle]:
        return arrangement(self.furniture, self.boxes, teaching)

    def simulator(self, rng: np.random.Generator, teaching: bool = False) -> Simulator:
        """The world as it is during runs, or during demonstrations."""
        simulator = Simulator(
            self.walls,
            self.robot,
            self.start,
            rng,
            jitter=self.jitter,
            drift=self.drift,
            imperfections=self.imperfections,
            passers_by=self.passers_by,
        )
        simulator.place(self.arrangement(teaching))
        return simulator


def shipped_scenarios() -> dict[str, Path]:
    return {path.stem: path for path in sorted((share_folder() / "worlds").glob("*.yaml"))}


def load_scenario(file_or_name: str | Path, changes: Mapping[str, Any] | None = None) -> Scenario:
    """Read a scenario file, a Nav2 map or a shipped scenario by name. `changes` replace top-level keys."""
    path = Path(file_or_name)
    if not os.path.isfile(path) and not path.suffix and len(path.parts) == 1:
        shipped = shipped_scenarios()
        if path.name not in shipped:
            raise Refusal(f"there is no scenario '{path}'; {suggestion(path.name, shipped)}")
        path = shipped[path.name]
    given = read_yaml(path)
    given = {**({"map": path.name} if "image" in given else given), **(changes or {})}
    try:
        scenario = parse(Scenario, given if "teachers" in given else {"start": [0, 0, 0], **given})
        scenario = dataclasses.replace(scenario, map=str(named_file(scenario.map, path, "map")))
        if "start" not in given:
            start = free_start(scenario.grid, Footprint(scenario.robot).radius)
            scenario = dataclasses.replace(scenario, start=start)
        _require_room(scenario)
    except Refusal as refusal:
        raise Refusal(f"{path}: {refusal}") from None
    return scenario


def _require_room(scenario: Scenario) -> None:
    """Refuse a start that the robot does not fit, and a goal, route or path that meets a wall."""
    walls, blocked = scenario.walls, "a wall, unknown space or the map's edge"
    simulator = Simulator(walls, scenario.robot, scenario.start, np.random.default_rng(0))
    if simulator.clearance(scenario.start)[0] <= 0:
        raise SettingRefusal("start", f"puts the robot in {blocked}")
    if scenario.goal and walls.free_run(complex(*scenario.goal), complex(*scenario.goal)) == 0:
        raise SettingRefusal("goal", f"lies in {blocked}")
    lines = {
        f"teachers[{number}].route": scenario.route_of(teacher)
        for number, teacher in enumerate(scenario.teachers)
        if teacher.route
    } | {f"passers_by[{number}].path": list(person.path) for number, person in enumerate(scenario.passers_by)}
    if scenario.side_trip:
        lines["side_trip.route"] = [scenario.start[:2], *scenario.side_trip.route]
    for key, points in lines.items():
        if len(points) < 2:
            raise SettingRefusal(key, "never leaves the start")
        for start, end in itertools.pairwise(points):
            if walls.free_run(complex(*start), complex(*end)) < math.inf:
                raise SettingRefusal(key, f"meets {blocked} between {list(start)} and {list(end)}")
