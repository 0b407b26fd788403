"""Where the robot starts on a map for which nobody has said."""

from __future__ import annotations

import cmath

import numpy as np
from scipy import ndimage

from ddl_ros.errors import Refusal
from ddl_ros.sim.world.occupancy_grid import FREE, Grid

ROOM = 0.5  # m that it is given around it, where the map has that much


def free_start(grid: Grid, radius: float) -> tuple[float, float, float]:
    """In the largest area that a robot can drive about, the roomy spot nearest to where mapping began."""
    gaps = ndimage.distance_transform_edt(np.pad(grid.occupancy == FREE, 1))[1:-1, 1:-1] - 1
    gaps = gaps * grid.resolution - radius
    areas, count = ndimage.label(gaps > 0)
    if not count:
        raise Refusal(f"the map has no free space for a robot of radius {radius:g} m")
    gaps[areas != 1 + np.bincount(areas.ravel())[1:].argmax()] = 0
    rows, columns = np.nonzero(gaps >= min(ROOM, gaps.max()))
    x, y, yaw = grid.origin
    points = complex(x, y) + (columns + 0.5 + 1j * (rows + 0.5)) * cmath.rect(grid.resolution, yaw)
    point = complex(points[np.abs(points).argmin()])
    return round(point.real, 3), round(point.imag, 3), 0.0
