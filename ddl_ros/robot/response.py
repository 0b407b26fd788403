"""How a base answers its commands: after a delay, with a lag, and within its accelerations."""

from __future__ import annotations

import bisect
import math
from typing import NamedTuple

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.robot.kinematics import LONGEST_STEP, STOP, Twist2D
from ddl_ros.robot.model import Robot
from ddl_ros.robot.se2 import Pose2D

DELAYS, LAGS = (
    grid.ravel()
    for grid in np.meshgrid([*np.arange(0, 0.5, 0.05), 0.5, 0.6, 0.8], [0.001, 0.06, 0.12, 0.2, 0.3, 0.5])
)
"""The responses that are tried, in seconds."""
TURN_WEIGHT = 0.3  # m/s that an error of 1 rad/s counts as
MEMORY = 60.0  # s over which the evidence fades
TELLING = 0.01  # (m/s)^2 s by which the worst response must fit worse than the best, for that to be believed
TRUST = 0.05  # (m/s)^2 s of evidence that it takes to move a known response by a second, squared


class Response(NamedTuple):
    """In seconds. The defaults are cautious, and hold until something has been measured."""

    delay: float = 0.25
    """From a command until the motors have it."""
    lag: float = 0.15
    """The time constant with which they then follow it."""
    scan_age: float = 0.1
    """By how much a scan is older than the odometry that arrives with it."""
    measured: bool = False

    def __str__(self) -> str:
        return (
            f"{self.delay:.2f} s of delay and {self.lag:.2f} s of lag, with scans {self.scan_age:.2f} s old"
        )


class ResponseModel:
    """Runs a model of the base for each delay and lag, and believes the one that odometry bears out best."""

    def __init__(self, robot: Robot, known: Response) -> None:
        self.response, self._robot = known, robot
        self._times, self._commands = [-math.inf], [STOP]
        self._now = math.nan
        self._modelled = np.zeros((len(DELAYS), 3))
        self._errors = np.zeros(len(DELAYS))
        self._unlike = np.square(DELAYS - known.delay) + np.square(LAGS - known.lag)
        self._best = int(self._unlike.argmin())
        self._most = np.array([robot.acceleration, robot.acceleration, robot.turn_acceleration])

    def sent(self, time: float, command: Twist2D) -> None:
        self._times.append(time)
        self._commands.append(command)
        old = bisect.bisect(self._times, time - DELAYS[-1] - LONGEST_STEP) - 1
        del self._times[:old], self._commands[:old]

    def observe(self, time: float, measured: Twist2D | None) -> Twist2D:
        """The base's velocity now: as measured, or else as modelled."""
        seconds, self._now = min(time - self._now, LONGEST_STEP), time
        if seconds > 0:
            followed = -np.expm1(-seconds / LAGS)[:, None]
            change = (self._mean_commands(time - seconds, time) - self._modelled) * followed
            self._modelled += np.minimum(np.maximum(change, -self._most * seconds), self._most * seconds)
            if measured is not None:
                self._weigh(measured, seconds)
        elif measured is not None and math.isnan(seconds):
            self._modelled[:] = measured
        return measured if measured is not None else Twist2D(*self._modelled[self._best].tolist())

    def committed(self, velocity: Twist2D, since: float | None = None) -> tuple[Pose2D, Twist2D]:
        """The step that the base makes before a command sent now can reach it, and its velocity then."""
        pose, since = Pose2D(), self._now - self.response.delay if since is None else since
        first = max(bisect.bisect(self._times, since) - 1, 0)
        for command, until in zip(
            self._commands[first:], [*self._times[first + 1 :], self._now], strict=True
        ):
            seconds, since = max(until - since, 0.0), until
            followed = -math.expm1(-seconds / max(self.response.lag, 1e-3))
            wanted = Twist2D(
                *(old + (new - old) * followed for old, new in zip(velocity, command, strict=True))
            )
            before, velocity = velocity, ramped(velocity, wanted, seconds, self._robot)
            pose = pose.then(Pose2D.driven(before.mean(velocity), seconds))
        return pose, velocity

    def _mean_commands(self, start: float, end: float) -> Array:
        """For each delay, the mean of what reached the motors in that time."""
        edges = np.array([*self._times, math.inf]) + DELAYS[:, None]
        edges = np.minimum(np.maximum(edges, start), end)
        means: Array = (edges[:, 1:] - edges[:, :-1]) @ np.array(self._commands) / (end - start)
        return means

    def _weigh(self, measured: Twist2D, seconds: float) -> None:
        self._errors *= math.exp(-seconds / MEMORY)
        self._errors += np.square(self._modelled - measured) @ (seconds, seconds, TURN_WEIGHT**2 * seconds)
        best = int((self._errors + TRUST * self.response.measured * self._unlike).argmin())
        if self._errors.max() - self._errors[best] > TELLING + self._errors[best]:
            self._best = best
            self.response = Response(DELAYS.item(best), LAGS.item(best), self.response.scan_age, True)


def ramped(old: Twist2D, new: Twist2D, seconds: float, robot: Robot) -> Twist2D:
    """As near the new velocity as the base's accelerations get it in that time."""
    change, most = new.linear - old.linear, robot.acceleration * seconds
    linear = old.linear + change * most / abs(change) if abs(change) > most else new.linear
    most = robot.turn_acceleration * seconds
    return Twist2D(linear.real, linear.imag, max(old.turn - most, min(new.turn, old.turn + most)))


def response_in(times: Array, commands: Array, velocities: Array, robot: Robot) -> Response:
    """The response that a recording shows. Rows of `velocities` are NaN where odometry said nothing."""
    model = ResponseModel(robot, Response())
    count = int(np.searchsorted(times, times[0] + MEMORY))
    for time, command, velocity in zip(
        *(rows[:count].tolist() for rows in (times, commands, velocities)), strict=True
    ):
        model.observe(time, None if math.isnan(sum(velocity)) else Twist2D(*velocity))
        model.sent(time, Twist2D(*command))
    return model.response


def run_out(times: Array, commands: Array, velocity: Twist2D, response: Response, robot: Robot) -> Pose2D:
    """The step from a drive's last scan to where the base came to rest, if it was then told to stop."""
    model, period = (
        ResponseModel(robot, response),
        float(np.median(np.diff(times[-9:]))) if len(times) > 1 else 0.0,
    )
    for time, command in zip(times[-50:].tolist(), commands[-50:].tolist(), strict=True):
        model.sent(time, Twist2D(*command))
    pose = Pose2D.driven(velocity, response.scan_age)
    model.observe(times[-1] + period, None)
    committed, velocity = model.committed(velocity, since=times[-1] - response.delay)
    return pose.then(committed).then(
        Pose2D.driven(velocity, max(response.lag, response.lag / 2 + velocity.speed / robot.acceleration / 2))
    )
