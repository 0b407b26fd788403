import numpy as np
import pytest
from hallway import demonstration, reported, taught

from ddl_ros.ui.report.runs import series_by_trip

TO_LAB, TO_KITCHEN = np.arange(101), np.arange(51)


def series(*runs):
    """The kitchen is half way from the dock to the lab."""
    lab = demonstration("ana", 1.0, from_place="dock", to_place="lab")
    return series_by_trip(taught(lab, demonstration("ben", 1.0, end=5.0, to_place="kitchen"), *runs))


def trips(*runs):
    return {each.trip: each.numbers.tolist() for each in series(*runs)}


def test_a_run_begun_near_the_goal_or_going_elsewhere_or_back_is_another_trip():
    ways = [TO_LAB, TO_LAB[80:], TO_KITCHEN, TO_LAB[::-1], TO_LAB[2:], 101 + TO_KITCHEN]
    assert trips(*map(reported, ways)) == {
        "from dock to lab": [1, 5],
        "from 8 m along stretch 1 to lab": [2],
        "from dock to kitchen": [3, 6],
        "from lab to dock": [4],
    }


def test_a_trip_begins_where_the_robot_found_itself():
    back = np.append([0, 0, 0], TO_LAB[::-1])
    found = reported(back, detours=np.arange(len(back)) < 3)
    lost = reported([0, 0], detours=[True, True], ending="lost")
    assert trips(found, lost) == {"from lab to dock": [1], "without finding where it was": [2]}


def test_standing_at_the_goal_is_not_compared_with_going_out_and_back():
    lap = np.append(TO_LAB, TO_LAB[::-1])
    assert [each.numbers.tolist() for each in series(reported(lap), reported(TO_LAB[:2]))] == [[2], [1]]


def test_a_run_that_failed_goes_with_a_trip_that_it_was_on():
    early, late, back = (reported(way, ending="stuck") for way in (TO_LAB[:20], TO_LAB[:80], TO_LAB[:70:-1]))
    assert trips(reported(TO_LAB), reported(TO_KITCHEN), early, late, back) == {
        "from dock to lab": [1, 4],
        "from dock to kitchen": [2, 3],
        "from lab, without arriving": [5],
    }


def test_a_detour_costs_no_time_and_a_blocked_way_is_no_failure():
    waiting = np.concatenate([TO_LAB[:50], [50] * 40, TO_LAB[50:]])
    blocked = reported(TO_LAB[:30], ending="stuck", detours=TO_LAB[:30] > 20)
    [runs] = series(reported(TO_LAB), reported(waiting, detours=abs(waiting - 50) < 20), blocked)
    assert runs.values["duration"] == pytest.approx([10.1, 10.1], abs=0.1)
