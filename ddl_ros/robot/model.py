"""The robot: its size, its limits and its lidar, with the figures of well-known models."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ddl_ros.schema import Declared, SettingRefusal, setting

MODELS: dict[str, dict[str, Any]] = {
    "generic": {},
    "turtlebot3_burger": {
        "radius": 0.105,
        "max_speed": 0.22,
        "max_turn": 2.84,
        "acceleration": 2.5,
        "turn_acceleration": 3.2,
        "mount": {"x": -0.032},
        "lidar": {"beams": 360, "rate": 5.0, "range_min": 0.12, "range_max": 3.5},
    },
    "turtlebot4": {
        "radius": 0.175,
        "max_speed": 0.31,
        "max_turn": 1.9,
        "acceleration": 0.9,
        "turn_acceleration": 3.2,
        "mount": {"x": -0.04, "yaw": math.pi / 2},
        "lidar": {"beams": 720, "rate": 7.5, "range_min": 0.15, "range_max": 12.0},
    },
}


@dataclass(frozen=True)
class Mount(Declared):
    """Where the lidar sits in the base frame. TF overrides these values wherever it knows."""

    x: float = setting(0.0, "How far the lidar is ahead of the base's origin.", unit="m", low=-3, high=3)
    y: float = setting(0.0, "How far the lidar is left of the base's origin.", unit="m", low=-3, high=3)
    yaw: float = setting(0.0, "Direction of the lidar's zero angle.", unit="rad", low=-6.3, high=6.3)
    upside_down: bool = setting(False, "Whether the lidar's angles run clockwise, seen from above.")


@dataclass(frozen=True)
class Lidar(Declared):
    """The lidar that simulators give the robot. A real one describes itself in every scan."""

    beams: int = setting(360, "Beams in a simulated scan.", low=30, high=8192)
    rate: float = setting(10.0, "Simulated scans a second.", unit="Hz", low=1, high=100)
    span: float = setting(2 * math.pi, "Angle that a simulated scan covers.", unit="rad", low=1, high=6.3)
    range_min: float = setting(0.05, "Least simulated range.", unit="m", low=0, high=1)
    range_max: float = setting(12.0, "Greatest simulated range.", unit="m", low=1, high=100)
    noise: float = setting(0.01, "Standard deviation of a simulated range.", unit="m", low=0, high=0.5)


@dataclass(frozen=True)
class Robot(Declared):
    """A differential or holonomic base with one 2D lidar."""

    model: str = setting(
        "generic", "Sets size, limits and lidar; the other keys override it.", choices=tuple(MODELS)
    )
    radius: float = setting(0.2, "Radius of a round footprint.", unit="m", low=0.02, high=3)
    footprint: tuple[float, ...] = setting(
        (), "Corners x1, y1, x2, y2, ... of a footprint that is not round.", unit="m", low=-3, high=3
    )
    holonomic: bool = setting(False, "Whether the simulated base can move sideways.")
    max_speed: float = setting(2.0, "Top speed of the base.", unit="m/s", low=0.01, high=20)
    max_turn: float = setting(3.0, "Top turn rate of the base.", unit="rad/s", low=0.01, high=20)
    acceleration: float = setting(
        1.5, "How hard the base can speed up and brake.", unit="m/s^2", low=0.05, high=50
    )
    turn_acceleration: float = setting(
        5.0, "How quickly the base can change its turn rate.", unit="rad/s^2", low=0.05, high=100
    )
    mount: Mount = Mount()
    lidar: Lidar = Lidar()

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.footprint and (len(self.footprint) < 6 or len(self.footprint) % 2):
            raise SettingRefusal("footprint", "needs an x and a y for each of at least three corners")

    @classmethod
    def presets(cls, given: Mapping[str, Any]) -> Mapping[str, Any]:
        return MODELS.get(str(given.get("model")), {})
