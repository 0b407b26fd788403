import dataclasses

import numpy as np
import pytest
from hallway import demonstration

from ddl_ros.localisation.sketch import path_beside, path_of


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


def test_another_teachers_path_lies_as_far_aside_as_they_drove():
    ana, ben = demonstration("ana", 1.0, y=0.3), demonstration("ben", 0.5, y=-0.4)
    reference, places = path_of(ana, along(ana)), np.array([2, 5, 8])
    gaps = path_beside(ben, along(ben), reference).at(places) - reference.at(places)
    assert gaps.imag == pytest.approx([-0.7] * 3, abs=0.05)


def test_a_path_whose_scans_match_nothing_is_not_drawn():
    ana = demonstration("ana", 1.0)
    elsewhere = dataclasses.replace(ana, views=np.random.default_rng(0).uniform(3, 30, ana.views.shape))
    assert path_beside(elsewhere, along(ana), path_of(ana, along(ana))) is None
