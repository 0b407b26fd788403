"""A scripted teacher's driving: pure pursuit along their route, with a person's faults."""

from __future__ import annotations

import cmath
import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from ddl_ros.perception.footprint import Footprint
from ddl_ros.robot.kinematics import STOP
from ddl_ros.robot.model import Robot
from ddl_ros.sim.teacher_spec import Teacher
from ddl_ros.sim.world.polyline import Polyline
from ddl_ros.sim.world.simulator import Triple

NOISE_MEMORY = 0.7  # s
SHARP_TURN = 1.2  # rad; to an aim further round than this they turn on the spot
STUCK_AFTER = 1.0  # s of pushing with little headway
BACKING = 0.8  # s
CAREFUL_SPEED, CAREFUL_LOOKAHEAD = 0.35, 0.35  # m/s and m, for a short way after being stuck


class PursuitTeacher:
    """Gives one demonstration. It needs only the time and the true pose, so it can also drive over ROS."""

    def __init__(
        self, teacher: Teacher, route: Sequence[Sequence[float]], robot: Robot, rng: np.random.Generator
    ) -> None:
        self._faults, self._robot, self._rng = teacher.faults, robot, rng
        self._radius = Footprint(robot).radius
        pace, aim, reaction = 1 + teacher.faults.variation * rng.standard_normal(3).clip(-2, 2)
        self._speed = min(teacher.speed * float(pace), robot.max_speed)
        self._lookahead = teacher.lookahead * float(aim)
        self._delay = teacher.faults.delay * float(reaction)
        corners = np.array([complex(*point) for point in route])
        corners[1:-1] += (
            teacher.faults.wander * rng.standard_normal((len(corners[1:-1]), 2)).clip(-2, 2) @ [1, 1j]
        )
        self._route = Polyline(corners)

        self.arrived = False
        """Once true, every command is a stop."""
        self.patience = 30 + 4 * self._route.length / self._speed
        """Seconds after which a demonstration that has not arrived is given up."""
        self._seen: deque[tuple[float, complex, float]] = deque()
        self._command: Triple = STOP
        self._along = self._noise = self._careful_until = 0.0
        self._pressed = self._backing_until = -math.inf
        self._push: tuple[float, complex] | None = None

    def command(self, time: float, pose: Sequence[float], people: Sequence[Triple] = ()) -> Triple:
        """What the teacher sends at `time`. `people` are the passers-by, as (x, y, radius)."""
        point, yaw = self._perceive(time, pose)
        careful = self._along < self._careful_until
        lookahead = min(self._lookahead, CAREFUL_LOOKAHEAD) if careful else self._lookahead
        self._along = self._route.follow(point, self._along, lookahead + self._speed * 0.3)
        left = max(self._route.length - self._along, 0) - self._command[0] * self._delay
        self.arrived |= left < 0.03 + self._command[0] * 0.15
        if self.arrived:
            return STOP
        if time - self._pressed < self._faults.hold - 1e-6:
            return self._command

        speed = min(self._speed, CAREFUL_SPEED) if careful else self._speed
        if self._is_stuck(time, point):
            self._backing_until, self._careful_until = time + BACKING, self._along + 1.0
            self._along = max(self._along - self._lookahead, 0)
        if time < self._backing_until:
            command = (-min(speed, 0.25), 0.0, 0.0)
        elif self._someone_ahead(point, yaw, speed, people):
            command = STOP
        else:
            aim = (self._route.at(self._along + lookahead) - point) * cmath.rect(1, -yaw)
            braking = math.sqrt(0.6 * self._robot.acceleration * left)
            command = self._keys(
                self._pursue(aim, min(speed, braking, 0.1 + 1.5 * left)), time - self._pressed
            )
        self._command, self._pressed = command, time
        return command

    def _perceive(self, time: float, pose: Sequence[float]) -> tuple[complex, float]:
        """The pose as it was one reaction time ago."""
        self._seen.append((time, complex(pose[0], pose[1]), pose[2]))
        then = time - self._delay
        while len(self._seen) > 1 and self._seen[1][0] <= then:
            self._seen.popleft()
        earlier, point, yaw = self._seen[0]
        if len(self._seen) == 1 or then <= earlier:
            return point, yaw
        later, next_point, next_yaw = self._seen[1]
        share = (then - earlier) / (later - earlier)
        return point + share * (next_point - point), yaw + share * math.remainder(next_yaw - yaw, math.tau)

    def _pursue(self, aim: complex, speed: float) -> Triple:
        """The arc through `aim`, a point in the base frame; a holonomic base heads straight for it."""
        distance, bearing = cmath.polar(aim)
        most = min(self._robot.max_turn, 0.6 + self._speed)
        if self._robot.holonomic:
            return speed * math.cos(bearing), speed * math.sin(bearing), min(max(bearing, -most), most)
        if abs(bearing) > SHARP_TURN:
            return 0.0, 0.0, math.copysign(min(most, 1.0), bearing)
        curvature = 2 * math.sin(bearing) / max(distance, CAREFUL_LOOKAHEAD / 2)
        speed = min(speed, most / abs(curvature)) if curvature else speed
        return speed, 0.0, speed * curvature

    def _keys(self, wanted: Triple, elapsed: float) -> Triple:
        """The command that comes out of an unsteady hand on a keyboard."""
        faults, kept = self._faults, math.exp(-elapsed / NOISE_MEMORY)
        self._noise = kept * self._noise + math.sqrt(1 - kept**2) * self._rng.normal(0, faults.noise)
        step = faults.speed_step * self._speed
        forward = max(_stepped(wanted[0], step), step) if wanted[0] > 0 else _stepped(wanted[0], step)
        return forward, _stepped(wanted[1], step), _stepped(wanted[2] + self._noise, faults.turn_step)

    def _is_stuck(self, time: float, point: complex) -> bool:
        """Whether pushing forward has for a while moved the robot far less than it should."""
        if self._command[0] <= 0 or self._push is None:
            self._push = time, point
        since, start = self._push
        if time - since < STUCK_AFTER + self._delay:
            return False
        self._push = time, point
        return abs(point - start) < 0.25 * min(self._command[0], self._robot.acceleration / 2) * STUCK_AFTER

    def _someone_ahead(self, point: complex, yaw: float, speed: float, people: Sequence[Triple]) -> bool:
        stopping = 0.3 + speed * (self._delay + self._faults.hold + speed / self._robot.acceleration)
        for x, y, radius in people:
            offset, touch = (complex(x, y) - point) * cmath.rect(1, -yaw), self._radius + radius
            if 0 < offset.real < touch + stopping and abs(offset.imag) < touch + 0.1:
                return True
        return False


def _stepped(value: float, step: float) -> float:
    return round(value / step) * step if step else value
