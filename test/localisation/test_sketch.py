import dataclasses

import numpy as np
import pytest
from hallway import demonstration

from ddl_ros.localisation.sketch import path_of


def along(demo):
    return demo.times * 10 / demo.times[-1]


def test_the_scans_correct_odometry_that_drifts_and_the_walls_come_out_where_they_are():
    demo = demonstration("ana", 1.0)
    drifting = dataclasses.replace(demo, velocities=demo.commands + np.array([0.1, 0, 0.05]))
    path = path_of(drifting, along(demo))  # by odometry alone, it would end 2.7 m to the left
    assert abs(path.positions[-1]) == pytest.approx(10, abs=0.3)
    walls = path.walls() * np.exp(-1j * path.headings[0])
    sides = walls[(walls.real > 0) & (walls.real < 12)]
    assert np.percentile(np.abs(np.abs(sides.imag) - (1.1 + 0.1 * sides.real)), 95) < 0.15


def test_where_the_lidar_sees_nothing_the_commands_alone_give_the_path():
    demo = demonstration("ana", 1.0)
    path = path_of(dataclasses.replace(demo, views=np.full_like(demo.views, np.inf)), along(demo))
    assert path.at(np.array([0, 5, 10])) == pytest.approx([0, 5, 10])
    assert len(path.walls()) == 0
