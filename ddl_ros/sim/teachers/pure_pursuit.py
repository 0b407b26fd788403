"""A scripted teacher's driving: pure pursuit along their route, with a person's faults."""

from __future__ import annotations

import cmath
import itertools
import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from ddl_ros.perception.footprint import Footprint
from ddl_ros.robot.kinematics import STOP, Twist2D
from ddl_ros.robot.model import Robot
from ddl_ros.robot.se2 import Pose2D
from ddl_ros.sim.teacher_spec import Teacher
from ddl_ros.sim.teachers.keyboard import ScriptedKeys
from ddl_ros.sim.world.furniture import Circle
from ddl_ros.sim.world.polyline import Polyline
from ddl_ros.sim.world.ray_casting import Walls

NOISE_MEMORY = 0.7  # s
SHARP_TURN = 1.2  # rad; to an aim further round than this they turn on the spot
STUCK_AFTER = 1.0  # s of pushing with little headway
PRACTICE = {
    "stick": 1.0,
    "keys": 0.65,
    "stop_and_turn": 0.8,
}  # share of the base's latency that is allowed for
BACKING = 0.8  # s
CAREFUL_SPEED, CAREFUL_LOOKAHEAD = 0.35, 0.35  # m/s and m, for a short way after being stuck


class PursuitTeacher:
    """Gives one demonstration. It needs only the time and the true pose, so it can also drive over ROS."""

    def __init__(
        self,
        teacher: Teacher,
        route: Sequence[Sequence[float]],
        robot: Robot,
        rng: np.random.Generator,
        latency: float = 0.0,
        walls: Walls | None = None,
    ) -> None:
        """They have got used to the base's `latency`, and see the `walls` that are ahead of the robot."""
        self._latency, self._walls = latency * PRACTICE[teacher.controls], walls
        faults, stops = teacher.faults, teacher.controls == "stop_and_turn"
        self._keyboard = None
        if teacher.controls != "stick":
            self._keyboard = ScriptedKeys(stops, faults.pauses, faults.overshoots, robot.max_turn, rng)
        self._sent: deque[tuple[float, Twist2D]] = deque()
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
        self.patience = 30 + (8 if self._keyboard else 4) * self._route.length / self._speed
        """Seconds after which a demonstration that has not arrived is given up."""
        self._seen: deque[tuple[float, complex, float]] = deque()
        self._command: Twist2D = STOP
        self._along = self._noise = self._careful_until = 0.0
        self._pressed = self._backing_until = -math.inf
        self._push: tuple[float, complex] | None = None

    def command(self, time: float, pose: Sequence[float], people: Sequence[Circle] = ()) -> Twist2D:
        """What the teacher sends at `time`. `people` are the passers-by, as (x, y, radius)."""
        point, yaw = self._anticipate(time, *self._perceive(time, pose))
        careful = self._along < self._careful_until
        lookahead = min(self._lookahead, CAREFUL_LOOKAHEAD) if careful else self._lookahead
        self._along = self._route.follow(point, self._along, lookahead + self._speed * 0.3)
        left = max(self._route.length - self._along, 0) - self._command[0] * self._delay
        self.arrived |= left < 0.03 + self._command[0] * 0.15 * (not self._keyboard)
        if self.arrived:
            return STOP
        if time - self._pressed < self._faults.hold - 1e-6:
            return self._command

        speed = min(self._speed, CAREFUL_SPEED) if careful else self._speed
        if self._is_stuck(time, complex(*pose[:2])):
            self._backing_until, self._careful_until = time + BACKING, self._along + 1.0
            self._along = max(self._along - self._lookahead, 0)
        if time < self._backing_until:
            command = Twist2D(-min(speed, 0.25))
        elif self._someone_ahead(point, yaw, speed, people):
            command = STOP
        else:
            aim = (self._route.at(self._along + lookahead) - point) * cmath.rect(1, -yaw)
            braking = math.sqrt(0.6 * self._robot.acceleration * left)
            if self._keyboard:
                command = self._keyboard.press(time, aim, speed, self._room(point, yaw))
            else:
                wanted = self._pursue(aim, min(speed, braking, 0.1 + 1.5 * left))
                command = self._unsteady(wanted, time - self._pressed)
        self._sent.append((time, command))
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

    def _anticipate(self, time: float, point: complex, yaw: float) -> tuple[complex, float]:
        """Where what they have sent, and have not yet seen the effect of, will take the robot."""
        since, pose = time - self._latency, Pose2D.at(point, yaw)
        while len(self._sent) > 1 and self._sent[1][0] <= since:
            self._sent.popleft()
        for (start, command), (end, _) in itertools.pairwise([*self._sent, (time, STOP)]):
            pose = pose.then(Pose2D.driven(command, end - max(start, since)))
        return pose.position, pose.yaw

    def _room(self, point: complex, yaw: float) -> float:
        """How far the whole width of the robot could go straight on."""
        if not self._walls:
            return 0.0
        sides = (point + cmath.rect(side * (self._radius + 0.05), yaw) * 1j for side in (-1, 0, 1))
        return min(self._walls.free_run(side, side + cmath.rect(3, yaw)) for side in sides) - self._radius

    def _pursue(self, aim: complex, speed: float) -> Twist2D:
        """The arc through `aim`, a point in the base frame; a holonomic base heads straight for it."""
        distance, bearing = cmath.polar(aim)
        most = min(self._robot.max_turn, 0.6 + self._speed)
        if self._robot.holonomic:
            return Twist2D(
                speed * math.cos(bearing), speed * math.sin(bearing), min(max(bearing, -most), most)
            )
        if abs(bearing) > SHARP_TURN:
            return Twist2D(turn=math.copysign(min(most, 1.0), bearing))
        curvature = 2 * math.sin(bearing) / max(distance, CAREFUL_LOOKAHEAD / 2)
        speed = min(speed, most / abs(curvature)) if curvature else speed
        return Twist2D(speed, 0.0, speed * curvature)

    def _unsteady(self, wanted: Twist2D, elapsed: float) -> Twist2D:
        """The command that comes out of an unsteady hand on a stick."""
        faults, kept = self._faults, math.exp(-elapsed / NOISE_MEMORY)
        self._noise = kept * self._noise + math.sqrt(1 - kept**2) * self._rng.normal(0, faults.noise)
        step = faults.speed_step * self._speed
        forward = max(_stepped(wanted[0], step), step) if wanted[0] > 0 else _stepped(wanted[0], step)
        return Twist2D(
            forward, _stepped(wanted[1], step), _stepped(wanted[2] + self._noise, faults.turn_step)
        )

    def _is_stuck(self, time: float, point: complex) -> bool:
        """Whether pushing forward has for a while moved the robot far less than it should."""
        if self._command[0] <= 0 or self._push is None:
            self._push = time, point
        since, start = self._push
        if time - since < STUCK_AFTER + self._delay + self._latency:
            return False
        self._push = time, point
        return abs(point - start) < 0.25 * min(self._command[0], self._robot.acceleration / 2) * STUCK_AFTER

    def _someone_ahead(self, point: complex, yaw: float, speed: float, people: Sequence[Circle]) -> bool:
        stopping = 0.3 + speed * (
            self._delay + self._latency + self._faults.hold + speed / self._robot.acceleration
        )
        for x, y, radius in people:
            offset, touch = (complex(x, y) - point) * cmath.rect(1, -yaw), self._radius + radius
            if 0 < offset.real < touch + stopping and abs(offset.imag) < touch + 0.1:
                return True
        return False


def _stepped(value: float, step: float) -> float:
    return round(value / step) * step if step else value
