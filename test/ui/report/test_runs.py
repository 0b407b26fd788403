import numpy as np
import pytest
from hallway import demonstration, reported, taught

from ddl_ros.data.entries import SetAside
from ddl_ros.ui.report.runs import pareto_front, series_by_trip, trend

PAIRS = np.arange(10)


def series(*entries):
    return series_by_trip(taught(demonstration("ana", 2.0), *entries))


def test_the_front_holds_trade_offs_and_ties_and_knows_that_more_clearance_is_better():
    values = {"duration": np.array([10, 20, 20, 30, 10]), "clearance": np.array([0.1, 0.3, 0.2, 0.3, 0.1])}
    assert pareto_front(values).tolist() == [True, True, False, False, True]


def test_a_run_that_gave_up_early_is_neither_quick_nor_on_the_front():
    [runs] = series(reported(PAIRS, duration=1, ending="stuck"), reported(PAIRS, duration=30))
    assert runs.front(["duration", "contacts"]).tolist() == [False, True]
    assert runs.mean("duration") == 30
    assert runs[:1].mean("duration") is None


def test_robots_and_environments_are_never_mixed_and_spoiled_runs_are_left_out():
    kinds = [{}, {"environment": "gazebo"}, {"robot": "turtlebot4"}, {}, {"ending": "fault"}, {}]
    found = series(*(reported(PAIRS, **kind) for kind in kinds), SetAside(subject="run", name="6"))
    assert [(each.robot, each.environment, each.numbers.tolist()) for each in found] == [
        ("generic", "real", [1, 4]),
        ("turtlebot4", "real", [3]),
        ("generic", "gazebo", [2]),
    ]


@pytest.mark.parametrize(
    ("count", "ends"), [(1, [[1]]), (5, [[1, 2], [4, 5]]), (12, [[1, 2, 3, 4, 5], [8, 9, 10, 11, 12]])]
)
def test_the_first_and_the_latest_runs_do_not_overlap(count, ends):
    [runs] = series(*(reported(PAIRS) for _ in range(count)))
    assert [part.numbers.tolist() for part in runs.ends] == ends


def test_the_trend_is_a_centred_mean():
    assert trend(np.array([0, 0, 0, 15, 0, 0])).tolist() == [0, 3.75, 3, 3, 3.75, 5]
