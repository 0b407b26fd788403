"""What follows when a teacher takes the controls during a run. No ROS."""

from __future__ import annotations

import math
from typing import Any

from ddl_ros.robot.kinematics import Twist2D

LATE_COMMAND_WINDOW = 1.0  # s after a takeover in which a command of ours may still turn up
LEAST_REACTION = 0.5  # s; a quicker takeover comes from a teleop that was left sending
LONGEST_REST = 3.0  # s of standing that end a correction
LONGEST_CORRECTION = 20.0  # s; a teacher who drives on is more likely fetching the robot than correcting it
IDLE_ZERO_GAP = 1.2  # s between the zeros of a teleop that streams them, at most
STREAM_ZEROS, STREAM_TIME = 3, 0.5  # it takes this many zeros, over this many seconds, to make a stream


def is_correction(run: Any) -> bool:
    """Whether the ending in a `RunState` is a named teacher's judgement of that run, to be kept."""
    named = run.ending == "takeover" and bool(run.teacher)
    return named and not run.evaluation and run.elapsed >= LEAST_REACTION


class Handover:
    """Gives the teacher the last word on a shared topic.

    A keyboard sends one message for each key, and the base obeys whichever command came last. If one of ours
    crossed the teacher's on the way, the robot would keep to ours; a zero would cancel theirs. So the
    executor repeats the teacher's command: once, and again if it hears that another of ours came later.
    """

    def __init__(self, command: Twist2D, wall: float) -> None:
        self.command = command
        """The teacher's latest."""
        self._until = wall + LATE_COMMAND_WINDOW

    def must_repeat(self, own: Twist2D, wall: float) -> bool:
        return own != self.command and wall < self._until


class IdleZeros:
    """Tells a teleop that streams zeros while nobody touches it from a teacher who presses "stop"."""

    def __init__(self) -> None:
        self._count, self._first, self._last = 0, -math.inf, -math.inf

    def heard(self, command: Twist2D, wall: float) -> None:
        if not self.are_recent(wall):
            self._count, self._first = 0, wall
        self._count, self._last = self._count + 1, -math.inf if any(command) else wall

    def are_recent(self, wall: float) -> bool:
        """Whether the teleop's last word was a zero, so lately that more may follow."""
        return wall - self._last < IDLE_ZERO_GAP

    def are_streaming(self, wall: float) -> bool:
        lasting = self._count >= STREAM_ZEROS and self._last - self._first >= STREAM_TIME
        return lasting and self.are_recent(wall)


class Correction:
    """Decides when the driving after a takeover is over, since nobody has a hand free to say so."""

    def __init__(self, time: float) -> None:
        self._began = time
        self._resting_since: float | None = time

    def heard(self, command: Twist2D, time: float) -> None:
        if any(command):
            self._resting_since = None
        elif self._resting_since is None:
            self._resting_since = time

    def is_over(self, time: float) -> str:
        """Why it is over, or nothing."""
        if self._resting_since is not None and time - self._resting_since > LONGEST_REST:
            return f"the robot stood still for {LONGEST_REST:g} s"
        if time - self._began > LONGEST_CORRECTION:
            return f"a correction lasts at most {LONGEST_CORRECTION:g} s"
        return ""
