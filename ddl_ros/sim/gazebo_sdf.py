"""A scenario as a Gazebo world: the same course and robot as in the 2D simulator, from plain shapes."""

from __future__ import annotations

import math
from pathlib import Path

import jinja2
import numpy as np

from ddl_ros.errors import Refusal
from ddl_ros.perception.footprint import Footprint
from ddl_ros.sim.scenario import Scenario
from ddl_ros.sim.world.course import Box, Course
from ddl_ros.sim.world.map_files import read_map

WORLD, MODEL = "course", "robot"
STEP = 0.005  # s of physics


def world_of(scenario: Scenario, pace: float = 1.0) -> str:
    """The world in SDF. It refers to no other file. `pace` is the most simulated seconds in a real one."""
    course, robot, grid = _course_of(scenario), scenario.robot, scenario.grid
    footprint = Footprint(robot)
    room = -float(footprint.clearance(np.zeros(1, complex))[0])  # wheels and casters stay within this circle
    rows, columns = np.array(grid.occupancy.shape) * grid.resolution
    text = Path(__file__).with_name("world.sdf.jinja").read_text(encoding="utf-8")
    return jinja2.Template(text, undefined=jinja2.StrictUndefined).render(
        world=WORLD,
        model=MODEL,
        step=STEP,
        pace=pace,
        scenario=scenario,
        start=scenario.start,
        shapes=[*course.shapes(), *scenario.boxes],
        height=course.height,
        floor=Box((grid.origin[0] + columns / 2, grid.origin[1] + rows / 2), (columns, rows)),
        robot=robot,
        corners=footprint.corners.tolist(),
        reach=0.7 * room,
        wheel=0.25 * room,
        roll=math.pi * robot.mount.upside_down,
        scan=scenario.simulator(np.random.default_rng(0)).scan(),
        limits={
            "linear_velocity": robot.max_speed,
            "angular_velocity": robot.max_turn,
            "linear_acceleration": robot.acceleration,
            "angular_acceleration": robot.turn_acceleration,
        },
    )


def _course_of(scenario: Scenario) -> Course:
    course = read_map(scenario.map)
    if not isinstance(course, Course):
        raise Refusal(f"Gazebo needs a course of walls, boxes and pillars, and {scenario.map} is a Nav2 map")
    if scenario.robot.holonomic:
        raise Refusal("the robot in Gazebo is differential; 'robot.holonomic' needs sim:=builtin")
    if scenario.furniture:
        raise Refusal("nothing is moved about in Gazebo; a scenario with 'furniture' needs sim:=builtin")
    if scenario.passers_by:
        raise Refusal("nobody walks about in Gazebo; a scenario with 'passers_by' needs sim:=builtin")
    return course
