"""What is solid on a map, prepared for fast and exact ray casting.

For each cell and each of the four diagonal directions, a table holds the side of the largest empty square
that has this cell at its corner. A ray crosses one such square a step, and so ends exactly on the face of
the first solid cell. Unlike steps by a distance field, these stay long beside a wall.

Points are complex numbers. Round obstacles are rows of (x, y, radius).
"""

from __future__ import annotations

import cmath
import math

import numpy as np
from numba import njit

from ddl_ros.arrays import Array
from ddl_ros.sim.world.occupancy_grid import OCCUPIED, UNKNOWN, Grid

Sweep = tuple[complex, float, complex, float]
"""Where a lidar is and faces at its first beam, and how far it has moved and turned by its last."""


class Walls:
    """Cells more likely occupied than not are solid, as is the map's edge, and by default the unknown."""

    def __init__(self, grid: Grid, unknown_is_solid: bool = True) -> None:
        solid = (grid.occupancy > OCCUPIED // 2) | ((grid.occupancy == UNKNOWN) & unknown_is_solid)
        self.squares: Array = _empty_squares(np.pad(solid, 1, constant_values=True))
        self.scale = cmath.rect(1 / grid.resolution, -grid.origin[2])
        self.origin = complex(*grid.origin[:2]) - (1 + 1j) / self.scale
        """A point lies in the cell (point - origin) * scale."""

    @classmethod
    def open_ground(cls, side: int = 200) -> Walls:
        """An empty square of `side` metres around the origin, for worlds of round obstacles alone."""
        return cls(Grid(np.zeros((side, side), np.int8), 1.0, (-side / 2, -side / 2, 0.0)))

    def cast(self, source: complex, yaw: float, beams: Array, reach: float) -> Array:
        """Metres to the first wall along each unit vector of `beams`, turned by `yaw`; `inf` past `reach`."""
        return self.sweep((complex(source), float(yaw), 0j, 0.0), beams, float(reach))

    def sweep(self, sweep: Sweep, beams: Array, reach: float) -> Array:
        """The same for a lidar that moves from beam to beam."""
        ranges: Array = _cast(self.squares, self.origin, self.scale, sweep, beams, reach)
        return ranges

    def free_run(self, start: complex, end: complex) -> float:
        """Metres from `start` to the first wall on the way to `end`, or `inf` if the way is clear."""
        length, yaw = cmath.polar(end - start)
        return float(self.cast(start, yaw, np.ones(1, complex), length)[0])


@njit(cache=True)
def _empty_squares(solid: Array) -> Array:
    """Shape (4, rows, columns), zero for a solid cell. Bit 0 of the first index is -x, and bit 1 is -y."""
    rows, columns = solid.shape
    squares = np.zeros((4, rows, columns), np.uint8)
    for quadrant in range(4):
        right, up = 1 - 2 * (quadrant & 1), 1 - (quadrant & 2)
        sides = squares[quadrant]
        for i in range(1, rows - 1):
            y = i if up < 0 else rows - 1 - i
            for j in range(1, columns - 1):
                x = j if right < 0 else columns - 1 - j
                if not solid[y, x]:
                    sides[y, x] = 1 + min(
                        sides[y + up, x], sides[y, x + right], sides[y + up, x + right], 254
                    )
    return squares


@njit(cache=True)
def _rays(sweep: Sweep, beams: Array) -> tuple[Array, Array]:
    """Each beam's source and direction."""
    source, yaw, moved, turned = sweep
    sources, directions = np.empty_like(beams), np.empty_like(beams)
    steps = max(len(beams) - 1, 1)
    heading, turn = cmath.rect(1.0, yaw), cmath.rect(1.0, turned / steps)
    for beam in range(len(beams)):
        sources[beam], directions[beam] = source + moved * (beam / steps), beams[beam] * heading
        heading *= turn
    return sources, directions


@njit(cache=True, error_model="numpy")
def _cast(squares: Array, origin: complex, scale: complex, sweep: Sweep, beams: Array, reach: float) -> Array:
    count, (_, rows, columns) = len(beams), squares.shape
    ranges, (sources, directions) = np.zeros(count), _rays(sweep, beams)
    # The nudge keeps a ray from slipping through the very corner where two solid cells meet.
    sources, directions = (sources - origin) * scale + (3e-7 + 7e-7j), directions * scale
    for end in (sources[0], sources[-1]):
        if not (0 <= end.real < columns and 0 <= end.imag < rows):
            return ranges
    slowness_x, slowness_y = 1 / np.abs(directions.real), 1 / np.abs(directions.imag)

    # All rays advance in turns, free of branches, so that the processor overlaps their memory reads.
    flying = np.arange(count).astype(np.uint32)
    while count:
        kept = 0
        for slot in range(count):
            beam = flying[np.uint32(slot)]
            x, y = sources[beam].real, sources[beam].imag
            dx, dy, flown = directions[beam].real, directions[beam].imag, ranges[beam]
            column, row, west, south = np.uint32(x + flown * dx), np.uint32(y + flown * dy), dx < 0, dy < 0
            side = squares[np.uint32(west + 2 * south), row, column]
            behind_x, behind_y = x - column, y - row
            leaves = min(
                (side + 1e-9 - (1 - behind_x if west else behind_x)) * slowness_x[beam],
                (side + 1e-9 - (1 - behind_y if south else behind_y)) * slowness_y[beam],
            )
            ranges[beam] = leaves if side else flown
            flying[np.uint32(kept)] = beam
            kept += (side > 0) & (leaves <= reach)
        count = kept
    for beam in range(len(ranges)):
        ranges[beam] = ranges[beam] if ranges[beam] <= reach else np.inf
    return ranges


@njit(cache=True)
def cast_at_circles(ranges: Array, circles: Array, sweep: Sweep, beams: Array) -> None:
    """Shorten `ranges` where a round obstacle is nearer. The beams are evenly spaced, anticlockwise."""
    first, spacing = cmath.phase(beams[0]), cmath.phase(beams[1] / beams[0])
    (source, yaw, moved, turned), (sources, directions) = sweep, _rays(sweep, beams)
    for i in range(len(circles)):
        centre, radius = complex(circles[i, 0], circles[i, 1]), circles[i, 2]
        if abs(centre - source) <= radius:
            ranges[:] = 0
            return
        # No less than half the angle that it covers from anywhere in the sweep.
        half = math.asin(min((radius + abs(moved)) / abs(centre - source), 1)) + abs(turned)
        bearing = cmath.phase((centre - source) * cmath.rect(1.0, -yaw)) - first
        for lap in (-2 * math.pi, 0.0, 2 * math.pi):
            low, high = (bearing + lap - half) / spacing, (bearing + lap + half) / spacing
            for beam in range(max(math.ceil(low), 0), min(math.floor(high) + 1, len(beams))):
                seen = (centre - sources[beam]) * directions[beam].conjugate()
                if seen.real > 0 and abs(seen.imag) <= radius:
                    ranges[beam] = min(ranges[beam], seen.real - math.sqrt(radius**2 - seen.imag**2))


@njit(cache=True)
def readings(exact: Array, noise: Array, deviation: float, least: float, most: float) -> Array:
    """Exact ranges as a lidar reports them: noisy, in single precision, and infinite outside its range."""
    ranges = np.empty(len(exact), np.float32)
    for beam in range(len(exact)):
        reading = exact[beam] + deviation * noise[beam]
        ranges[beam] = -np.inf if reading < least else np.inf if reading > most else reading
    return ranges
