import dataclasses

import numpy as np
import pytest
from hallway import demonstration, taught

from ddl_ros.data.entries import Amendment, SetAside
from ddl_ros.errors import Refusal
from ddl_ros.knowledge import floor_planning
from ddl_ros.knowledge.common_frame import placement_of
from ddl_ros.knowledge.floor_planning import floor_plan_of
from ddl_ros.policy.pairs import Pairs

ANA = demonstration("ana", 1.0, y=0.3, from_place="dock", to_place="lab")
BEN = demonstration("ben", 1.0, y=-0.4, start=3.0, end=8.0, one_way=True)


def from_the_dock(plan, points):
    dock, lab = (place.position for place in plan.places[:2])
    return (points - dock) * np.exp(-1j * np.angle(lab - dock))


def test_paths_places_walls_and_arrows_lie_where_they_truly_are():
    plan = floor_plan_of(taught(ANA, BEN))
    assert [place.label for place in plan.places] == ["dock", "lab", "place 3", "place 4"]
    places = from_the_dock(plan, np.array([place.position for place in plan.places]))
    assert places == pytest.approx([0, 10, 3 - 0.7j, 8 - 0.7j], abs=0.15)
    assert from_the_dock(plan, dict(plan.paths())["ben"]).imag == pytest.approx(-0.7, abs=0.05)
    walls = from_the_dock(plan, plan.walls) + 0.3j
    sides = walls[(walls.real > 0) & (walls.real < 12)]
    assert np.abs(sides.imag) == pytest.approx(1.1 + 0.1 * sides.real, abs=0.15)
    at, ways = plan.arrows.T
    assert from_the_dock(plan, at).imag == pytest.approx(-0.7, abs=0.05)
    assert from_the_dock(plan, at + ways) - from_the_dock(plan, at) == pytest.approx(1, abs=0.05)


def test_what_is_set_aside_or_trimmed_is_not_drawn():
    trim = Amendment(demonstration=BEN.id, kept=(0, 21))
    plan = floor_plan_of(taught(ANA, BEN, trim, SetAside(subject="teacher", name="ana")))
    [(teacher, path)] = plan.paths()
    assert (teacher, abs(path[-1] - path[0])) == ("ben", pytest.approx(2, abs=0.1))
    assert [plan.position_of(pair) for pair in (50, 101, 130)] == [None, path[0], None]


def test_parts_that_are_not_joined_lie_side_by_side():
    plan = floor_plan_of(taught(ANA, dataclasses.replace(BEN, views=np.full_like(BEN.views, 0.5))))
    (_, ana), (_, ben) = plan.paths()
    assert plan.parts.tolist() == [0, 1]
    assert np.abs(ana[:, None] - ben).min() > 3


def test_its_size_is_bounded(monkeypatch):
    monkeypatch.setattr(floor_planning, "MOST_POINTS", 20)
    monkeypatch.setattr(floor_planning, "MOST_WALLS", 50)
    plan = floor_plan_of(taught(ANA, BEN))
    assert 15 < len(plan.points) <= 24
    assert 25 < len(plan.walls) <= 50


@pytest.mark.parametrize(("entries", "method"), [((), "default"), ((ANA,), "paper")])
def test_without_a_network_it_is_refused(entries, method):
    with pytest.raises(Refusal, match="there is no network"):
        floor_plan_of(taught(*entries, method=method))


def test_a_loop_that_drifted_is_closed_where_it_shares_its_progress():
    along = np.arange(0, 43, 0.1)
    yaws = 1.05 * 2 * np.pi * along / 40  # a lap of 40 m, with 5% too much turning
    points, pairs = np.cumsum(0.1 * np.exp(1j * yaws)), Pairs.none(1).blank(len(along))
    pairs.progress[:], pairs.anchors[:] = along % 40, np.column_stack([points.real, points.imag, yaws])
    turns, shifts, _ = placement_of([np.arange(len(along))], pairs)
    placed = turns * points + shifts
    assert abs(points[410] - points[10]) > 1.5
    assert abs(placed[410] - placed[10]) < 0.1
    assert np.abs(np.diff(placed)).max() < 0.15
