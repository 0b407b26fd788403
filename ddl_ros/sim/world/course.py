"""A course: walls, boxes and pillars, from which both a grid and a 3D world can be made."""

from __future__ import annotations

import cmath
import itertools
import math
from dataclasses import MISSING, dataclass
from typing import Any

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.errors import Refusal
from ddl_ros.schema import Declared, SettingRefusal, setting
from ddl_ros.sim.world.occupancy_grid import OCCUPIED, Grid, require_size

MARGIN = 1.0  # m of floor around the outermost shapes

Point = tuple[float, float]


def place(default: Any, meaning: str) -> Any:
    """Declare a setting that holds coordinates on a map."""
    return setting(default, meaning, unit="m", low=-1e7, high=1e7)


@dataclass(frozen=True)
class Box(Declared):
    at: Point = place(MISSING, "The centre.")
    size: Point = setting(MISSING, "Length and width.", unit="m", low=0.01, high=1e8)
    yaw: float = setting(0.0, "Direction of the length.", unit="rad", low=-6.3, high=6.3)

    @property
    def reach(self) -> complex:
        """Half the extent along x and along y."""
        cos, sin = abs(math.cos(self.yaw)), abs(math.sin(self.yaw))
        return complex(self.size[0] * cos + self.size[1] * sin, self.size[0] * sin + self.size[1] * cos) / 2

    def covers(self, offsets: Array, least: float) -> Array:
        """Whether each offset from the centre is inside, with no half-side taken as less than `least`."""
        local = offsets * cmath.rect(1, -self.yaw)
        length, width = (max(side / 2, least) for side in self.size)
        inside: Array = (np.abs(local.real) <= length) & (np.abs(local.imag) <= width)
        return inside


@dataclass(frozen=True)
class Pillar(Declared):
    at: Point = place(MISSING, "The centre.")
    radius: float = setting(MISSING, "The radius.", unit="m", low=0.01, high=100)

    @property
    def reach(self) -> complex:
        return complex(self.radius, self.radius)

    def covers(self, offsets: Array, least: float) -> Array:
        inside: Array = np.abs(offsets) <= max(self.radius, least)
        return inside


@dataclass(frozen=True)
class Course(Declared):
    walls: tuple[tuple[Point, ...], ...] = place((), "Each wall is a line through two or more points.")
    boxes: tuple[Box, ...] = setting((), "Rectangular obstacles.")
    pillars: tuple[Pillar, ...] = setting((), "Round obstacles.")
    thickness: float = setting(0.1, "Thickness of the walls.", unit="m", low=0.01, high=2)
    height: float = setting(1.0, "Height of everything, in a 3D world.", unit="m", low=0.1, high=10)
    resolution: float = setting(0.025, "Side of a cell of the grid.", unit="m", low=0.005, high=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        for number, wall in enumerate(self.walls):
            if len(set(wall)) < 2:
                raise SettingRefusal(f"walls[{number}]", "needs at least two different points")
        if not (self.walls or self.boxes or self.pillars):
            raise Refusal("a map needs an 'image', or else 'walls', 'boxes' or 'pillars'")

    def shapes(self) -> list[Box | Pillar]:
        """Everything on the course, with each straight piece of wall as a box."""
        pieces = []
        for wall in self.walls:
            for start, end in itertools.pairwise(complex(*point) for point in wall):
                middle, (length, yaw) = (start + end) / 2, cmath.polar(end - start)
                pieces.append(Box((middle.real, middle.imag), (length + self.thickness, self.thickness), yaw))
        return [*pieces, *self.boxes, *self.pillars]

    def grid(self) -> Grid:
        """A cell is occupied if its centre is in a shape. Shapes thinner than a cell still leave no gap."""
        shapes, side = self.shapes(), self.resolution
        centres, reaches = np.array([(complex(*shape.at), shape.reach) for shape in shapes]).T
        lows = np.floor((centres - reaches).view(float).reshape(-1, 2) / side).astype(int) - 1
        highs = np.ceil((centres + reaches).view(float).reshape(-1, 2) / side).astype(int) + 1
        margin = math.ceil(MARGIN / side)
        first = lows.min(axis=0) - margin
        columns, rows = (highs.max(axis=0) + margin - first).tolist()
        require_size(columns, rows)

        occupancy = np.zeros((rows, columns), np.int8)
        origin = complex(*first) * side
        for shape, (left, bottom), (right, top) in zip(shapes, lows - first, highs - first, strict=True):
            cells = np.arange(left, right) + 1j * np.arange(bottom, top)[:, None] + (0.5 + 0.5j)
            inside = shape.covers(origin + cells * side - complex(*shape.at), side * 0.71)
            occupancy[bottom:top, left:right][inside] = OCCUPIED
        return Grid(occupancy, side, (origin.real, origin.imag, 0.0))
