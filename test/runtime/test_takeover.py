from types import SimpleNamespace

import pytest

from ddl_ros.runtime.takeover import Correction, Handover, IdleZeros, is_correction

STILL, AHEAD, BACK = (0.0, 0.0, -0.0), (0.5, 0.0, 0.0), (-0.1, 0.0, 0.0)


@pytest.mark.parametrize(
    "unlike", [{"ending": "stopped"}, {"teacher": ""}, {"evaluation": True}, {"elapsed": 0.1}]
)
def test_only_a_named_teachers_reaction_in_a_teaching_run_is_a_correction(unlike):
    run = {"ending": "takeover", "teacher": "ana", "evaluation": False, "elapsed": 4.0}
    assert is_correction(SimpleNamespace(**run))
    assert not is_correction(SimpleNamespace(**{**run, **unlike}))


def test_the_teachers_command_is_repeated_only_after_a_different_one_of_ours_and_only_at_first():
    handover = Handover(BACK, wall=10)
    assert handover.must_repeat(AHEAD, 10.1)
    assert not handover.must_repeat(BACK, 10.1)
    assert not handover.must_repeat(AHEAD, 12)


def test_a_correction_outlasts_a_short_rest_but_not_a_long_one():
    correction = Correction(0)
    correction.heard(BACK, 2)
    assert not correction.is_over(9)
    correction.heard(STILL, 10)
    correction.heard(STILL, 12)
    assert not correction.is_over(12.5)
    assert "stood still" in correction.is_over(13.5)


def test_a_correction_does_not_last_for_ever():
    correction = Correction(0)
    correction.heard(BACK, 0)
    assert "at most 20 s" in correction.is_over(21)


def test_zeros_are_a_stream_only_once_they_have_lasted_and_until_the_teleop_is_used_or_closed():
    zeros = IdleZeros()
    for time in (0, 0.001, 0.002):
        zeros.heard(STILL, time)
    assert zeros.are_recent(0.1) and not zeros.are_streaming(0.1)
    zeros.heard(STILL, 1)
    assert zeros.are_streaming(2) and not zeros.are_streaming(3)
    zeros.heard(AHEAD, 1.1)
    zeros.heard(STILL, 1.2)
    assert not zeros.are_streaming(1.3)
