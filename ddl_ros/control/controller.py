"""What a run needs of a way of driving."""

from __future__ import annotations

import math
from typing import NamedTuple, Protocol

from ddl_ros.arrays import Array
from ddl_ros.control.ego_motion import Motion
from ddl_ros.perception.obstacles import Obstacles
from ddl_ros.robot.kinematics import Twist2D


class Situation(NamedTuple):
    """All that is known at one scan. Points are in the base frame, as it was when the scan was taken."""

    time: float
    """Seconds into the run."""
    period: float
    """Seconds since the last scan."""
    view: Array
    """Without ghosts and the robot's own parts."""
    obstacles: Obstacles
    motion: Motion
    goal: complex | None = None
    """If one was given as a position."""

    @property
    def goal_distance(self) -> float:
        return math.inf if self.goal is None else abs(self.goal)


class Choice(NamedTuple):
    command: Twist2D
    pair: int
    """Whose driving it is."""
    distance: float
    """Between the robot's vector and the pair's."""
    pace: float = 0.0
    shift: float = 0.0
    lost: str = ""
    """Why the robot does not know where it is, if so."""
    at_goal: bool = False
    """It has come to where the demonstrations ended."""
    at_end: bool = False
    """No demonstration goes on from here."""
    detour: bool = False
    """It is going round something, or making room for it."""
    blocked: bool = False
    """It is waiting for the way to clear."""
    searching: bool = False
    """It is not yet sure where it is."""
    against: bool = False
    """It follows the pair's demonstration the other way round."""
    left: float = math.nan
    """Metres to go, if it can tell."""


class Controller(Protocol):
    """Drives one run."""

    @property
    def progress(self) -> float:
        """Metres along the route."""

    def choose(self, situation: Situation) -> Choice: ...
