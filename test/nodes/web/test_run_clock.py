import pytest

from ddl_ros.nodes.web.run_clock import MOST_READINGS, ClockReading, RunClock


def clock_of(**runs):
    clock = RunClock()
    for run, readings in runs.items():
        for reading in readings:
            clock.note(run, ClockReading(*reading))
    return clock


def test_a_time_belongs_to_the_latest_run_that_had_begun():
    clock = clock_of(one=[(100, 0), (110, 10)], two=[(121, 1), (125, 5)])
    assert [clock.at(time) for time in (99, 104, 115, 120.5, 126)] == [
        None,
        ("one", 4),
        ("one", 15),
        ("two", 0.5),
        ("two", 6),
    ]


def test_a_simulation_that_races_or_pauses_is_followed():
    clock = clock_of(one=[(100, 0), (101, 4), (111, 4), (112, 5)])
    assert [clock.at(time)[1] for time in (100.5, 106, 111.5)] == [2, 4, 4.5]


def test_a_pages_own_reading_reaches_back_before_the_first_one_here():
    clock = clock_of(two=[(130, 20), (131, 22)])
    assert clock.at(125, "two", ClockReading(120, 0)) == ("two", 10)
    assert clock.at(103, "one", ClockReading(101, 1)) == ("one", 3)
    assert clock.at(130.5, "one", ClockReading(101, 1)) == ("two", 21)


def test_a_long_run_keeps_its_beginning():
    clock = clock_of(one=[(time, time / 2) for time in range(2 * MOST_READINGS)])
    assert clock.at(7) == ("one", pytest.approx(3.5))
