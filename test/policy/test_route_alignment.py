import dataclasses

import numpy as np
import pytest
from hallway import demonstration, taught


def progress_of(knowledge, number):
    return knowledge.pairs.progress[knowledge.history.demonstrations[number - 1].rows]


def test_equal_progress_is_the_same_place_whatever_the_odometry_says():
    slow = demonstration("ben", 0.4, y=0.2)
    overcounting = dataclasses.replace(slow, velocities=1.2 * slow.commands)

    knowledge = taught(demonstration("ana", 1.0), overcounting)

    assert progress_of(knowledge, 2) == pytest.approx(0.4 * slow.times, abs=0.4)


def test_a_demonstration_of_part_of_the_route_finds_its_place():
    knowledge = taught(demonstration("ana", 1.0), demonstration("ben", 0.5, start=3, end=5))

    assert progress_of(knowledge, 2)[[0, -1]] == pytest.approx([3, 5], abs=0.3)


def test_a_demonstration_elsewhere_starts_a_route_of_its_own():
    here = demonstration("ana", 1.0)
    elsewhere = dataclasses.replace(demonstration("ben", 1.0), views=np.full(here.views.shape, 0.6))

    knowledge = taught(here, elsewhere)

    assert [source.route for source in knowledge.history.demonstrations] == [0, 1]
    assert progress_of(knowledge, 2)[0] > progress_of(knowledge, 1)[-1] + 10
