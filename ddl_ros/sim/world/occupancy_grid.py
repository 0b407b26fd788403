"""An occupancy grid, as `nav_msgs/OccupancyGrid` defines it."""

from __future__ import annotations

from dataclasses import dataclass

from ddl_ros.arrays import Array
from ddl_ros.errors import Refusal

UNKNOWN, FREE, OCCUPIED = -1, 0, 100
MAX_CELLS = 50_000_000


@dataclass(frozen=True, eq=False)
class Grid:
    occupancy: Array
    """int8, shape (rows, columns), the bottom row first: 0 to 100, or -1 for unknown."""
    resolution: float
    """Metres a cell."""
    origin: tuple[float, ...] = (0.0, 0.0, 0.0)
    """x, y and yaw of the bottom left corner."""


def require_size(columns: int, rows: int) -> None:
    """Refuse a grid that is too large, before any memory is spent on it."""
    if columns * rows > MAX_CELLS:
        raise Refusal(f"a map has at most {MAX_CELLS // 10**6} million cells, not {columns} by {rows}")
