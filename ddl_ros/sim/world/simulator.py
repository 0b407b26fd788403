"""One robot on one map. Time passes only in `step`, and all chance comes from the generator given."""

from __future__ import annotations

import cmath
import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.errors import Refusal
from ddl_ros.perception.footprint import Footprint
from ddl_ros.perception.view import Scan
from ddl_ros.robot.kinematics import STOP, Twist2D
from ddl_ros.robot.model import Robot
from ddl_ros.robot.se2 import Pose2D
from ddl_ros.sim.world import dynamics
from ddl_ros.sim.world.furniture import Circle
from ddl_ros.sim.world.imperfections import NO_DRIFT, PERFECT, Drift, Imperfections, Jitter
from ddl_ros.sim.world.lidar import SimulatedLidar
from ddl_ros.sim.world.pedestrians import Crowd, PasserBy
from ddl_ros.sim.world.ray_casting import Walls

SLIP_TIME, MOST_SLIP = (
    0.3,
    0.4,
)  # s that a slip lasts, and the share by which the wheels then overstate at most


class Simulator:
    def __init__(
        self,
        walls: Walls,
        robot: Robot,
        start: Sequence[float],
        rng: np.random.Generator,
        *,
        jitter: Jitter | None = None,
        drift: Drift = NO_DRIFT,
        imperfections: Imperfections = PERFECT,
        passers_by: Sequence[PasserBy] = (),
    ) -> None:
        self.walls, self.robot, self.start = walls, robot, start
        self._jitter, self._drift, self._passers_by = jitter or Jitter(), drift, passers_by
        self.imperfections = imperfections
        footprint = Footprint(robot)
        self._radius = footprint.radius
        self._body = (np.zeros(1, complex), robot.radius) if footprint.is_round else (footprint.corners, 0.0)
        self._placed: Array = np.zeros((0, 3))
        self.reset(rng)

    def reset(self, rng: np.random.Generator | None = None, pose: Sequence[float] | None = None) -> None:
        """Begin anew, at rest: on the jittered start, or exactly at `pose`. Placed obstacles stay.

        Start, drift and passers-by depend only on the generator, not on how many scans are then taken.
        """
        if rng is not None:
            self._rng = rng
        chance, noise, walking, self._floor = map(np.random.default_rng, self._rng.integers(2**63, size=4))
        robot, drift = self.robot, self._drift
        limits = robot.max_speed, robot.max_turn, robot.acceleration, robot.turn_acceleration
        self._errors = chance.normal((1, 0, 1), (drift.distance, drift.heading, drift.turn))
        self._base = np.array([*limits, robot.holonomic, self.imperfections.lag, *self._errors])
        self._slip_ends, self._command = 0.0, STOP
        self._on_the_way: deque[tuple[float, Twist2D]] = deque()
        self.lidar = SimulatedLidar(robot, self.imperfections, noise)
        self.time = 0.0
        self._circles = self._placed
        self._state = np.zeros(dynamics.STATE_SIZE)
        self._state[: dynamics.ODOMETRY] = self._jittered_start(chance) if pose is None else pose
        self._crowd = Crowd(self._passers_by, self.walls, self._radius, walking)
        self.step((0, 0, 0), 0)

    def step(self, command: Sequence[float] | Array, seconds: float) -> None:
        """Drive under one command. One that is not finite counts as a stop."""
        twist, before, end = Twist2D(*map(float, command)), self.pose, self.time + seconds
        self._on_the_way.append(
            (self.time + self.imperfections.delay, twist if math.isfinite(sum(twist)) else STOP)
        )
        self._slip(seconds)
        while self._on_the_way and self._on_the_way[0][0] <= end:
            arrival, twist = self._on_the_way.popleft()
            self._advance(arrival)
            self._command = twist
        self._advance(end)
        if self._passers_by:
            point = complex(*self.pose[:2])
            self._crowd.walk(seconds, point, (point - complex(*before[:2])) / seconds if seconds else 0j)
            self._gather_circles()

    def scan(self) -> Scan:
        return self.lidar.scan(self.walls, self._circles)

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
    def pose(self) -> Pose2D:
        """Where the robot truly is, on the map."""
        return Pose2D(*self._part(dynamics.POSE))

    @property
    def odometry(self) -> Pose2D:
        """Where the wheels say that it is, counted from where it was at the last reset."""
        return Pose2D(*self._part(dynamics.ODOMETRY))

    @property
    def velocity(self) -> Twist2D:
        """How fast the wheels say that it moves, in the base frame."""
        return Twist2D(*self._part(dynamics.VELOCITY))

    @property
    def touching(self) -> bool:
        """Whether a contact is under way."""
        return bool(self._state[dynamics.TOUCHING])

    @property
    def contacts(self) -> int:
        """Contacts since the last reset. One continuous touch or scrape is one contact."""
        return int(self._state[dynamics.CONTACTS])

    @property
    def people(self) -> list[Circle]:
        """The passers-by who are about, as circles."""
        return self._crowd.circles

    @property
    def _ground(self) -> dynamics.Ground:
        return self.walls.squares, self.walls.origin, self.walls.scale, self._circles

    def _part(self, first: int) -> list[float]:
        part: list[float] = self._state[first : first + 3].tolist()
        return part

    def _advance(self, until: float) -> None:
        if until > self.time:
            twist, seconds = self._command, float(until - self.time)
            dynamics.advance(
                self._state, twist.linear, twist.turn, seconds, self._base, self._body, self._ground
            )
            self.time = until
        self.lidar.ride(self.time, self.pose)

    def _slip(self, seconds: float) -> None:
        if self._drift.slip and self.time >= self._slip_ends:
            self._base[dynamics.SCALE :] = self._errors
            if self._floor.random() < self._drift.slip * seconds:
                self._slip_ends = self.time + SLIP_TIME
                self._base[[dynamics.SCALE, dynamics.TURN_SCALE]] *= 1 + self._floor.uniform(0, MOST_SLIP, 2)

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
