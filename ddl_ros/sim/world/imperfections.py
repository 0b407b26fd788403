"""The ways in which a real robot is worse than its data sheet. Zero turns one off."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ddl_ros.schema import Declared, setting


@dataclass(frozen=True)
class Jitter(Declared):
    """How exactly the robot is put on its start."""

    position: float = setting(0.1, "Greatest error along x and along y.", unit="m", low=0, high=2)
    yaw: float = setting(0.1, "Greatest error in heading.", unit="rad", low=0, high=math.pi)


@dataclass(frozen=True)
class Drift(Declared):
    """The odometry's errors. The first three are standard deviations, and are drawn anew for each run."""

    distance: float = setting(0.03, "Error in distance, as a share of it.", low=0, high=0.2)
    heading: float = setting(0.02, "Error in heading for each metre driven.", unit="rad/m", low=0, high=0.5)
    turn: float = setting(0.03, "Error in the angle turned, as a share of it.", low=0, high=0.2)
    slip: float = setting(0.05, "How often the wheels slip for a moment.", unit="Hz", low=0, high=2)


@dataclass(frozen=True)
class Imperfections(Declared):
    """Of the base and the lidar."""

    delay: float = setting(0.15, "Time until a command reaches the motors.", unit="s", low=0, high=2)
    lag: float = setting(0.12, "Time constant with which the motors follow it.", unit="s", low=0, high=2)
    scan_age: float = setting(0.03, "Time from a sweep's end to its arrival.", unit="s", low=0, high=2)
    skew: bool = setting(True, "Whether a sweep lasts a scan period, while the robot moves on.")
    dropped: float = setting(0.08, "Share of the beams that give no reading.", low=0, high=1)
    ghosts: float = setting(
        1.0, "How often a beam returns from where nothing is.", unit="Hz", low=0, high=100
    )


NO_DRIFT = Drift(0, 0, 0, 0)
PERFECT = Imperfections(0, 0, 0, False, 0, 0)
