"""The network from above, for people to look at. Points are complex numbers, in metres."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ddl_ros.arrays import Array

LABEL = 1.5 + 0.5j  # m; about half the size of a place's name on a plan


@dataclass(frozen=True)
class PlaceMark:
    name: str
    is_named: bool
    x: float
    y: float
    demonstration: str
    """The ID of one that begins or ends here, through which an `Amendment` names the place."""
    at_its_end: bool

    @property
    def position(self) -> complex:
        return complex(self.x, self.y)

    @property
    def label(self) -> str:
        return self.name if self.is_named else f"place {self.name}"


@dataclass(frozen=True, eq=False)
class FloorPlan:
    walls: Array
    grain: float
    """The side of the square that each point of the walls stands for."""
    points: Array
    """Along all the demonstrations in use."""
    pairs: Array
    """The ID of the pair at each point, rising."""
    starts: Array
    """The first point of each unbroken path."""
    teachers: list[str]
    """Of each path; empty where that is hidden."""
    arrows: Array
    """Rows of a point on a one-way path and the unit vector in which it may be driven."""
    places: list[PlaceMark]
    parts: Array
    """Of each path, from 0. Parts that no demonstration joins lie side by side."""

    def paths(self) -> Iterator[tuple[str, Array]]:
        return zip(self.teachers, np.split(self.points, self.starts[1:]), strict=True)

    def positions_of(self, pairs: Array) -> Array:
        """They must be of demonstrations in use."""
        positions: Array = np.interp(pairs, self.pairs, self.points)
        return positions

    def parts_of(self, pairs: Array) -> Array:
        parts: Array = self.parts[self.pairs[self.starts].searchsorted(pairs, side="right") - 1]
        return parts

    def position_of(self, pair: int) -> complex | None:
        """None for a pair that is on none of its paths."""
        after = int(self.pairs.searchsorted(pair))
        if after == len(self.pairs) or (after in self.starts and self.pairs[after] != pair):
            return None
        return complex(self.positions_of(np.array(pair)))

    def clear_side(self, position: complex) -> complex:
        """Where a label hides the least of the paths: 1j above, -1j below, 1 to the right, -1 to the left."""

        def hidden(side: complex) -> int:
            offsets = (
                self.points - position - complex(side.real * LABEL.real, side.imag * LABEL.imag) - 0.3 * side
            )
            return int(((np.abs(offsets.real) < LABEL.real) & (np.abs(offsets.imag) < LABEL.imag)).sum())

        return min((1j, -1j, 1 + 0j, -1 + 0j), key=hidden)

    def without_teachers(self) -> FloorPlan:
        return replace(self, teachers=[""] * len(self.teachers))


def corners_of(points: Array, margin: float = 0.0) -> tuple[complex, complex]:
    """The lower left and the upper right of the box around some points."""
    return (
        complex(points.real.min() - margin, points.imag.min() - margin),
        complex(points.real.max() + margin, points.imag.max() + margin),
    )
