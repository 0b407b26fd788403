"""Odometry messages become a body velocity that can be trusted, or nothing."""

from __future__ import annotations

import math
from collections import deque

from ddl_ros.robot.kinematics import Twist2D
from ddl_ros.robot.model import Robot
from ddl_ros.robot.se2 import Pose2D

NO_TWIST = Twist2D()
STALE = 0.5  # s for which a reading stands
SPEED_STEP = 0.5  # m/s by which noise alone can separate two readings
TURN_STEP = 2.0  # rad/s, likewise
HEADROOM = 3.0  # stated limits are often modest; a spike is far beyond them
POSE_NOISE = (0.01, 0.03, 0.02)  # m/s and rad/s by which a pose may creep on an axis that is rightly zero
SLIP = 0.2  # share of the speed that a pose may show as sideways motion, likewise
STOPPING = 0.75  # share of the last twist below which a pose shows only the end of that motion
SHORTEST_BASELINE = 0.015  # s between two poses that give a velocity
BASELINE = 0.095  # s, likewise, where poses are all there is: they may be sent more often than they change


def yaw_of(x: float, y: float, z: float, w: float) -> float:
    """The heading of a quaternion."""
    return math.atan2(2 * (w * z + x * y), w * w + x * x - y * y - z * z)


class Odometer:
    """Passes on the velocities that the base can have had, without delay or smoothing.

    Drivers leave the twist at zero: always, now and then, or on one axis. The pose then stands in for it.
    A jump in the pose does no harm.
    """

    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._top_speed = HEADROOM * robot.max_speed + SPEED_STEP
        self._top_turn = HEADROOM * robot.max_turn + TURN_STEP
        self._trusted: tuple[float, Twist2D] | None = None
        self._previous: tuple[float, Twist2D] | None = None
        self._poses: deque[tuple[float, Pose2D]] = deque(maxlen=100)
        self._has_twist, self._last_twist = False, NO_TWIST

    def update(self, time: float, twist: Twist2D, pose: Pose2D | None = None) -> Twist2D | None:
        """Take one message. Returns its velocity, or None for a spike, a jump or a non-finite value."""
        self._has_twist |= any(twist) and math.isfinite(sum(twist))
        velocity = twist if pose is None else self._completed(time, twist, pose)
        self._last_twist = twist
        if velocity is not None and self._believes((time, velocity)):
            return velocity
        if velocity is not twist and any(twist) and self._is_possible((time, twist), self._trusted):
            self._trusted = (time, twist)  # it was the pose that jumped
            return twist
        return None

    def velocity(self, now: float) -> Twist2D | None:
        """The latest trusted velocity, unless it is stale. `now` is on the clock given to `update`."""
        if self._trusted is None or abs(now - self._trusted[0]) > STALE:
            return None
        return self._trusted[1]

    def _believes(self, reading: tuple[float, Twist2D]) -> bool:
        """A sudden change is believed once the next reading bears it out."""
        if not self._is_possible(reading, None):
            return False
        previous, self._previous = self._previous, reading
        if believed := self._follows(previous, reading) or self._follows(self._trusted, reading):
            self._trusted = reading
        return believed

    def _is_possible(self, reading: tuple[float, Twist2D], earlier: tuple[float, Twist2D] | None) -> bool:
        forward, left, turn = reading[1]
        within = math.hypot(forward, left) < self._top_speed and abs(turn) < self._top_turn
        return within and self._follows(earlier, reading)

    def _follows(self, earlier: tuple[float, Twist2D] | None, later: tuple[float, Twist2D]) -> bool:
        if earlier is None:
            return True
        (then, old), (now, new) = earlier, later
        slack = HEADROOM * abs(now - then)
        return (
            math.hypot(new[0] - old[0], new[1] - old[1]) <= SPEED_STEP + slack * self._robot.acceleration
            and abs(new[2] - old[2]) <= TURN_STEP + slack * self._robot.turn_acceleration
        )

    def _completed(self, time: float, twist: Twist2D, pose: Pose2D) -> Twist2D | None:
        """The twist, with what the pose shows on each axis that is zero."""
        moved = self._from_pose(time, pose)
        if not self._has_twist:
            return twist if any(twist) else moved
        if moved is None:
            return twist
        noise = (POSE_NOISE[0], POSE_NOISE[1] + SLIP * abs(moved[0]), POSE_NOISE[2])
        forward, left, turn = (
            shown if not told and abs(shown) > max(least, STOPPING * abs(last)) else told
            for told, last, shown, least in zip(twist, self._last_twist, moved, noise, strict=True)
        )
        return Twist2D(forward, left, turn)

    def _from_pose(self, time: float, pose: Pose2D) -> Twist2D | None:
        if not math.isfinite(sum(pose)):
            return None
        poses, baseline = self._poses, SHORTEST_BASELINE if self._has_twist else BASELINE
        if poses and time < poses[-1][0]:
            poses.clear()
        poses.append((time, pose))
        while len(poses) > 1 and time - poses[1][0] >= baseline:
            poses.popleft()
        then, old = poses[0]
        if pose == old:
            return NO_TWIST
        if not SHORTEST_BASELINE <= time - then <= STALE:
            return None
        turn = math.remainder(pose[2] - old[2], math.tau)
        heading = old[2] + turn / 2
        step = complex(pose[0] - old[0], pose[1] - old[1]) / complex(math.cos(heading), math.sin(heading))
        return Twist2D(step.real / (time - then), step.imag / (time - then), turn / (time - then))
