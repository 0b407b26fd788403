"""Things that are not where they were during the demonstrations. The simulator takes them as circles."""

from __future__ import annotations

import cmath
import math
from collections.abc import Sequence
from dataclasses import MISSING, dataclass

import numpy as np

from ddl_ros.schema import Declared, setting
from ddl_ros.sim.world.course import Box, Point, place

Circle = tuple[float, float, float]
"""x, y and radius."""
BEAD = 0.04  # m; the radius of the circles that a box's sides are made of, and their spacing


@dataclass(frozen=True)
class Furniture(Declared):
    """A round thing that is moved between teaching and driving."""

    at: Point = place(MISSING, "Where it stands during demonstrations.")
    moved_to: Point | None = place(None, "Where it stands during runs, unless it has been taken away.")
    radius: float = setting(0.2, "Its size.", unit="m", low=0.01, high=10)


def arrangement(furniture: Sequence[Furniture], boxes: Sequence[Box], teaching: bool) -> list[Circle]:
    """What stands about during demonstrations, or during runs."""
    if teaching:
        return [(*thing.at, thing.radius) for thing in furniture]
    moved = [(*thing.moved_to, thing.radius) for thing in furniture if thing.moved_to]
    return moved + [bead for box in boxes for bead in _beads(box)]


def _beads(box: Box) -> list[Circle]:
    radius = min(BEAD, min(box.size) / 2)
    x, y = (side / 2 - radius for side in box.size)
    corners = np.array([x + 1j * y, -x + 1j * y, -x - 1j * y, x - 1j * y])
    sides = [
        np.linspace(start, end, 1 + math.ceil(abs(end - start) / radius))
        for start, end in zip(corners, np.roll(corners, 1), strict=True)
    ]
    centres = np.unique(np.concatenate(sides)) * cmath.rect(1, box.yaw) + complex(*box.at)
    return [(centre.real, centre.imag, radius) for centre in centres.tolist()]
