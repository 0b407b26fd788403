import cmath
import math

import numpy as np
import pytest

from ddl_ros.sim.world.occupancy_grid import Grid
from ddl_ros.sim.world.ray_casting import Walls, cast_at_circles

BEAMS = np.exp(1j * np.radians(np.arange(-180, 180)))


def first_hits(source, beams, cells):
    """The range to the nearest unit square, by trying every one."""
    with np.errstate(divide="ignore"):
        along_x = (cells.real[:, None, None] + [0, 1] - source.real) / beams.real[:, None]
        along_y = (cells.imag[:, None, None] + [0, 1] - source.imag) / beams.imag[:, None]
    enter = np.maximum(along_x.min(axis=2), along_y.min(axis=2))
    leave = np.minimum(along_x.max(axis=2), along_y.max(axis=2))
    return np.where((enter <= leave) & (enter > 0), enter, np.inf).min(axis=0)


@pytest.mark.parametrize("seed", range(8))
def test_rays_end_exactly_on_the_first_solid_cell_of_a_turned_map(seed):
    rng = np.random.default_rng(seed)
    solid = rng.random((40, 60)) < 0.03
    solid[20, 30] = False
    source, turn, yaw = complex(30 + rng.random(), 20 + rng.random()), *rng.uniform(-3, 3, 2)
    walls = Walls(Grid(solid * np.int8(100), 0.05, (4.0, -7.0, turn)))
    cells = (np.argwhere(np.pad(solid, 1, constant_values=True)) - 1) @ [1j, 1]
    expected = first_hits(source, BEAMS * cmath.rect(1, yaw - turn), cells) * 0.05
    expected[expected > 1.5] = np.inf
    ranges = walls.cast(4 - 7j + source * cmath.rect(0.05, turn), yaw, BEAMS, 1.5)
    assert ranges == pytest.approx(expected, abs=1e-4)


def test_rays_along_the_grid_lines_of_a_wide_room_meet_its_edges():
    walls = Walls(Grid(np.zeros((800, 1200), np.int8), 0.025))
    assert walls.cast(10 + 5j, 0, BEAMS[::90], 50) == pytest.approx([10, 5, 20, 15], abs=1e-6)


def test_no_ray_slips_between_cells_that_meet_at_a_corner():
    walls = Walls(Grid(np.eye(10, dtype=np.int8)[::-1] * 100, 1.0))
    assert walls.free_run(2 + 2j, 8 + 8j) == pytest.approx(3 * math.sqrt(2), abs=1e-5)


@pytest.mark.parametrize(("solid", "reach"), [(True, 1.5), (False, 3.5)])
def test_unknown_cells_are_solid_unless_declared_free(solid, reach):
    walls = Walls(Grid(np.array([[0, 30, -1, 0, 80, 0]], np.int8), 1.0), solid)
    assert walls.free_run(0.5 + 0.5j, 5.5 + 0.5j) == pytest.approx(reach, abs=1e-5)


@pytest.mark.parametrize("source", [-3 + 0j, 1e12 + 0j, complex(math.nan, 0)])
def test_from_outside_the_map_every_range_is_zero(source):
    assert not Walls(Grid(np.zeros((4, 4), np.int8), 1.0)).cast(source, 0, BEAMS, 10).any()


@pytest.mark.parametrize("beams", [BEAMS, np.exp(1j * np.linspace(-2.356, 2.356, 720))])
@pytest.mark.parametrize("seed", range(4))
def test_rays_meet_hundreds_of_circles_where_the_quadratic_says(beams, seed):
    rng = np.random.default_rng(seed)
    centres = rng.uniform(1, 9, 300) * np.exp(2j * np.pi * rng.random(300))
    radii = np.append(abs(centres[0]) - 0.01 if seed % 2 else 0.5, np.full(299, 0.075))
    ranges = np.full(len(beams), np.inf)
    cast_at_circles(
        ranges, np.column_stack([centres.real + 1, centres.imag + 2, radii]), (1 + 2j, 0.7, 0j, 0.0), beams
    )
    local = centres / (beams[:, None] * cmath.rect(1, 0.7))
    hit = (np.abs(local.imag) <= radii) & (local.real > 0)
    expected = np.where(hit, local.real - np.sqrt(np.abs(radii**2 - local.imag**2)), np.inf).min(axis=1)
    assert ranges == pytest.approx(expected)
