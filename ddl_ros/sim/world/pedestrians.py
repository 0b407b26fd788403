"""Passers-by, who walk their paths at random times and step around the robot as people do."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from dataclasses import MISSING, dataclass

import numpy as np

from ddl_ros.schema import Declared, SettingRefusal, setting
from ddl_ros.sim.world import dynamics
from ddl_ros.sim.world.course import Point, place
from ddl_ros.sim.world.polyline import Polyline
from ddl_ros.sim.world.ray_casting import Walls

BERTH = 0.25  # m that a person likes to leave to the robot
FORESIGHT = 2.0  # s
PATIENCE = 4.0  # s without headway, after which a person turns back
SWERVES = [cmath.rect(1, math.radians(side * angle)) for angle in range(0, 181, 15) for side in (-1, 1)][1:-1]


@dataclass(frozen=True)
class PasserBy(Declared):
    """Someone who appears at the beginning of a path, walks it and leaves, again and again."""

    path: tuple[Point, ...] = place(MISSING, "The points that they walk through.")
    speed: float = setting(1.1, "Their usual speed.", unit="m/s", low=0.1, high=3)
    radius: float = setting(0.18, "Their size at the lidar's height.", unit="m", low=0.02, high=1)
    pause: float = setting(30.0, "Mean time between two of their walks.", unit="s", low=0, high=3600)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(set(self.path)) < 2:
            raise SettingRefusal("path", "needs at least two different points")


class Crowd:
    def __init__(
        self, passers_by: Sequence[PasserBy], walls: Walls, robot_radius: float, rng: np.random.Generator
    ) -> None:
        self._walkers = [
            _Walker(person, walls, robot_radius, np.random.default_rng(rng.integers(2**63)))
            for person in passers_by
        ]
        self.circles: list[tuple[float, float, float]] = []

    def walk(self, seconds: float, robot: complex, robot_velocity: complex) -> None:
        self.circles = []
        for walker in self._walkers:
            walker.walk(seconds, robot, robot_velocity)
            if walker.point is not None:
                self.circles.append((walker.point.real, walker.point.imag, walker.person.radius))


class _Walker:
    point: complex | None
    """None between two walks."""
    _route: Polyline
    _speed: float
    _held: float

    def __init__(self, person: PasserBy, walls: Walls, robot_radius: float, rng: np.random.Generator) -> None:
        self.person, self._rng = person, rng
        self._touch = robot_radius + person.radius
        self._body = np.zeros(1, complex), person.radius
        self._ground = walls.squares, walls.origin, walls.scale, np.zeros((0, 3))
        corners = [complex(*point) for point in person.path]
        self._out, self._back = Polyline(corners), Polyline(corners[::-1])
        self._leave()
        walk = self._out.length / person.speed
        if rng.random() < walk / (walk + person.pause):  # already under way when the run begins
            self._wait, self._along = 0.0, rng.uniform(0, self._out.length)

    def walk(self, seconds: float, robot: complex, robot_velocity: complex) -> None:
        if self.point is None:
            self._wait -= seconds
            entrance = self._route.at(self._along)
            if self._wait <= 0 and abs(entrance - robot) > self._touch + 1 + FORESIGHT * abs(robot_velocity):
                self.point = entrance
            return
        self.point += self._velocity(self.point, seconds, robot, robot_velocity) * seconds
        along = self._route.follow(self.point, self._along, 1.0 + self._speed * seconds)
        self._held = 0.0 if along > self._along else self._held + seconds
        self._along = along
        if along > self._route.length - 0.2 or (self._held > PATIENCE and self._route is self._back):
            self._leave()
        elif self._held > PATIENCE:
            self._route, self._along, self._held = self._back, self._out.length - along, 0.0

    def _leave(self) -> None:
        self.point = None
        self._route, self._along, self._held = self._out, 0.0, 0.0
        self._wait = self._rng.exponential(self.person.pause)
        self._speed = self.person.speed * self._rng.uniform(0.85, 1.15)

    def _velocity(self, point: complex, seconds: float, robot: complex, robot_velocity: complex) -> complex:
        """The least swerve that gives the robot its berth; failing that, the one that gives it most."""
        wanted = cmath.rect(self._speed, cmath.phase(self._route.at(self._along + 0.8) - point))
        offset = point - robot
        best, widest = 0j, _closest_approach(offset, -robot_velocity)
        enough = min(self._touch + BERTH, abs(offset))
        for swerve in SWERVES:
            velocity = wanted * swerve
            closest = _closest_approach(offset, velocity - robot_velocity)
            if closest >= min(enough, widest) and self._has_room(point, velocity * seconds):
                if closest >= enough:
                    return velocity
                best, widest = velocity, closest
        return best

    def _has_room(self, point: complex, stride: complex) -> bool:
        gap = dynamics.separation(point + stride, 0.0, self._body, self._ground, 0.0)[0]
        return bool(gap >= 0 or gap > dynamics.separation(point, 0.0, self._body, self._ground, 0.0)[0])


def _closest_approach(offset: complex, velocity: complex) -> float:
    """The least length of `offset + velocity * t` within a person's foresight."""
    return (
        abs(offset + velocity * min(max(-(offset / velocity).real, 0), FORESIGHT))
        if velocity
        else abs(offset)
    )
