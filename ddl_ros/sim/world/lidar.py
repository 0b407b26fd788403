"""The simulated lidar, which sweeps while the robot moves and reports late."""

from __future__ import annotations

import cmath
import math
from collections import deque

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.perception.view import Scan
from ddl_ros.robot.model import Robot
from ddl_ros.robot.se2 import Pose2D
from ddl_ros.sim.world.imperfections import Imperfections
from ddl_ros.sim.world.ray_casting import Walls, cast_at_circles, readings

GHOST_RANGES = (0.15, 2.0)  # m


class SimulatedLidar:
    def __init__(self, robot: Robot, imperfections: Imperfections, rng: np.random.Generator) -> None:
        self._lidar, self._mount, self._imperfections, self._rng = (
            robot.lidar,
            robot.mount,
            imperfections,
            rng,
        )
        lidar = robot.lidar
        all_round = lidar.span > 2 * math.pi * (1 - 1 / lidar.beams)
        self._increment = 2 * math.pi / lidar.beams if all_round else lidar.span / (lidar.beams - 1)
        self._angle_min = -math.pi if all_round else -lidar.span / 2
        angles = self._angle_min + self._increment * np.arange(lidar.beams)
        self._beams = np.exp(1j * (-angles[::-1] if robot.mount.upside_down else angles))
        self.sweep = imperfections.skew * min(lidar.span / math.tau, 1) / lidar.rate
        """Seconds from a scan's first beam to its last."""
        self.age = imperfections.scan_age + self.sweep
        """Seconds from its first beam, which is what ROS stamps it with, to its arrival."""
        self._track: deque[tuple[float, Pose2D]] = deque()

    def ride(self, time: float, pose: Pose2D) -> None:
        """The robot is here now."""
        self._track.append((time, pose))
        while len(self._track) > 1 and self._track[1][0] <= time - self.age:
            self._track.popleft()

    def scan(self, walls: Walls, circles: Array) -> Scan:
        """The scan that arrives now: `inf` where nothing is in range, `-inf` where something is too close."""
        lidar, flaws, rng, now = self._lidar, self._imperfections, self._rng, self._track[-1][0]
        first, last = self._pose_at(now - self.age), self._pose_at(now - flaws.scan_age)
        if self._mount.upside_down:
            first, last = last, first
        sweep = first.position, first.yaw, last.position - first.position, first.step_to(last).yaw
        exact = walls.sweep(sweep, self._beams, lidar.range_max)
        if len(circles):
            cast_at_circles(exact, circles, sweep, self._beams)
        if flaws.ghosts and rng.random() < flaws.ghosts / lidar.rate:
            beam = rng.integers(lidar.beams)
            exact[beam] = min(exact[beam], rng.uniform(*GHOST_RANGES))
        noise = rng.standard_normal(lidar.beams, np.float32)
        ranges = readings(exact, noise, lidar.noise, lidar.range_min, lidar.range_max)
        if flaws.dropped:
            ranges[rng.random(lidar.beams) < flaws.dropped] = np.nan
        ranges = ranges[::-1].copy() if self._mount.upside_down else ranges
        return Scan(ranges, self._angle_min, self._increment, lidar.range_min, lidar.range_max)

    def _pose_at(self, time: float) -> Pose2D:
        """The lidar's own."""
        earlier, pose = self._track[0]
        for later, following in self._track:
            if later > time > earlier:
                step, share = pose.step_to(following), (time - earlier) / (later - earlier)
                pose = pose.then(Pose2D(share * step.x, share * step.y, share * step.yaw))
            if later > time:
                break
            earlier, pose = later, following
        mount = self._mount
        return Pose2D.at(
            pose.position + complex(mount.x, mount.y) * cmath.rect(1, pose.yaw), pose.yaw + mount.yaw
        )
