"""One robot on one map. Time passes only in `step`, and all chance comes from the generator given."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.errors import Refusal
from ddl_ros.perception.footprint import Footprint
from ddl_ros.perception.view import Scan
from ddl_ros.robot.model import Robot
from ddl_ros.schema import Declared, setting
from ddl_ros.sim.world import dynamics
from ddl_ros.sim.world.pedestrians import Crowd, PasserBy
from ddl_ros.sim.world.ray_casting import Walls, cast_at_circles, readings

Triple = tuple[float, float, float]
"""A pose (x, y, yaw), a command or velocity (forward, left, anticlockwise), or a circle (x, y, radius)."""


@dataclass(frozen=True)
class Jitter(Declared):
    """How exactly the robot is put on its start."""

    position: float = setting(0.1, "Greatest error along x and along y.", unit="m", low=0, high=2)
    yaw: float = setting(0.1, "Greatest error in heading.", unit="rad", low=0, high=math.pi)


@dataclass(frozen=True)
class Drift(Declared):
    """Standard deviations of the odometry's errors, which are drawn anew for each run."""

    distance: float = setting(0.0, "Error in distance, as a share of it.", low=0, high=0.2)
    heading: float = setting(0.0, "Error in heading for each metre driven.", unit="rad/m", low=0, high=0.5)


class Simulator:
    def __init__(
        self,
        walls: Walls,
        robot: Robot,
        start: Sequence[float],
        rng: np.random.Generator,
        *,
        jitter: Jitter | None = None,
        drift: Drift | None = None,
        passers_by: Sequence[PasserBy] = (),
    ) -> None:
        self.walls, self.robot, self.start = walls, robot, start
        self._jitter, self._drift, self._passers_by = jitter or Jitter(), drift or Drift(), passers_by
        footprint, lidar, mount = Footprint(robot), robot.lidar, robot.mount
        self._radius = footprint.radius
        self._body = (np.zeros(1, complex), robot.radius) if footprint.is_round else (footprint.corners, 0.0)

        all_round = lidar.span > 2 * math.pi * (1 - 1 / lidar.beams)
        self._increment = 2 * math.pi / lidar.beams if all_round else lidar.span / (lidar.beams - 1)
        self._angle_min = -math.pi if all_round else -lidar.span / 2
        angles = self._angle_min + self._increment * np.arange(lidar.beams)
        self._beams = np.exp(1j * (-angles[::-1] if mount.upside_down else angles))

        self._placed: Array = np.zeros((0, 3))
        self.reset(rng)

    def reset(self, rng: np.random.Generator | None = None, pose: Sequence[float] | None = None) -> None:
        """Begin anew, at rest: on the jittered start, or exactly at `pose`. Placed obstacles stay.

        Start, drift and passers-by depend only on the generator, not on how many scans are then taken.
        """
        if rng is not None:
            self._rng = rng
        chance, self._noise, walking = map(np.random.default_rng, self._rng.integers(2**63, size=3))
        robot, drift = self.robot, self._drift
        limits = robot.max_speed, robot.max_turn, robot.acceleration, robot.turn_acceleration
        errors = chance.normal((1, 0), (drift.distance, drift.heading))
        self._base = np.array([*limits, robot.holonomic, *errors])
        self.time = 0.0
        self._circles = self._placed
        self._state = np.zeros(dynamics.STATE_SIZE)
        self._state[: dynamics.ODOMETRY] = self._jittered_start(chance) if pose is None else pose
        self._crowd = Crowd(self._passers_by, self.walls, self._radius, walking)
        self.step((0, 0, 0), 0)

    def step(self, command: Sequence[float] | Array, seconds: float) -> None:
        """Drive under one command. One that is not finite counts as a stop."""
        forward, left, turn = map(float, command)
        if not math.isfinite(forward + left + turn):
            forward = left = turn = 0.0
        before = self.pose
        dynamics.advance(
            self._state, complex(forward, left), turn, float(seconds), self._base, self._body, self._ground
        )
        self.time += seconds
        if self._passers_by:
            point = complex(*self.pose[:2])
            self._crowd.walk(seconds, point, (point - complex(*before[:2])) / seconds if seconds else 0j)
            self._gather_circles()

    def scan(self) -> Scan:
        """What the lidar sees now: `inf` where nothing is in range, `-inf` where something is too close."""
        (x, y, yaw), lidar, mount = self.pose, self.robot.lidar, self.robot.mount
        source = complex(x, y) + complex(mount.x, mount.y) * cmath.rect(1, yaw)
        exact = self.walls.cast(source, yaw + mount.yaw, self._beams, lidar.range_max)
        if len(self._circles):
            cast_at_circles(exact, self._circles, source, yaw + mount.yaw, self._beams)
        noise = self._noise.standard_normal(lidar.beams, np.float32)
        ranges = readings(exact, noise, lidar.noise, lidar.range_min, lidar.range_max)
        ranges = ranges[::-1].copy() if mount.upside_down else ranges
        return Scan(ranges, self._angle_min, self._increment, lidar.range_min, lidar.range_max)

    def place(self, circles: Sequence[Sequence[float]] | Array) -> None:
        """Put round obstacles, rows of (x, y, radius), on the map in place of any that were put before."""
        placed = np.array(circles, float, order="C") if len(circles) else np.zeros((0, 3))
        if placed.shape[1:] != (3,) or not np.isfinite(placed).all() or (placed[:, 2] <= 0).any():
            raise Refusal("a round obstacle needs an x, a y and a positive radius")
        self._placed = placed
        self._gather_circles()

    def clearance(self, pose: Sequence[float] | None = None, reach: float = 1.0) -> tuple[float, float]:
        """The true gap between the footprint and the nearest thing, at most `reach`, and its bearing."""
        x, y, yaw = self.pose if pose is None else pose
        gap, away = dynamics.separation(complex(x, y), float(yaw), self._body, self._ground, float(reach))
        return gap, cmath.phase(-away * cmath.rect(1, -yaw)) if away else 0.0

    @property
    def pose(self) -> Triple:
        """Where the robot truly is, on the map."""
        return self._triple(dynamics.POSE)

    @property
    def odometry(self) -> Triple:
        """Where the wheels say that it is, counted from where it was at the last reset."""
        return self._triple(dynamics.ODOMETRY)

    @property
    def velocity(self) -> Triple:
        """How fast the wheels say that it moves, in the base frame."""
        return self._triple(dynamics.VELOCITY)

    @property
    def touching(self) -> bool:
        """Whether a contact is under way."""
        return bool(self._state[dynamics.TOUCHING])

    @property
    def contacts(self) -> int:
        """Contacts since the last reset. One continuous touch or scrape is one contact."""
        return int(self._state[dynamics.CONTACTS])

    @property
    def people(self) -> list[Triple]:
        """The passers-by who are about, as circles."""
        return self._crowd.circles

    @property
    def _ground(self) -> dynamics.Ground:
        return self.walls.squares, self.walls.origin, self.walls.scale, self._circles

    def _triple(self, first: int) -> Triple:
        x, y, yaw = self._state[first : first + 3].tolist()
        return x, y, yaw

    def _gather_circles(self) -> None:
        people = self.people
        self._circles = np.concatenate([self._placed, people]) if people else self._placed

    def _jittered_start(self, chance: np.random.Generator) -> Sequence[float]:
        spread = np.array([self._jitter.position, self._jitter.position, self._jitter.yaw])
        for _ in range(20):
            pose: list[float] = (self.start + spread * chance.uniform(-1, 1, 3)).tolist()
            if self.clearance(pose)[0] > dynamics.RELEASE:
                return pose
        return self.start
