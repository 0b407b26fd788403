import numpy as np
import pytest

from ddl_ros.runtime.settings.topic_settings import Timeouts
from ddl_ros.runtime.timeouts import ClockWatch, Instant, RunWatch, ScanRhythm, Silence


def at(seconds):
    return Instant(seconds, seconds)


def first(check, start, step=0.025, clock=at):
    return next(time for time in start + step * np.arange(1, 1000) if check(clock(time)))


def watch_of(period=0.1, age=0.0, supervised=False):
    rhythm = ScanRhythm()
    for tick in range(-10, 1):
        rhythm.scanned(at(tick * period), age)
    return RunWatch(Timeouts(), rhythm, supervised, at(0)), rhythm


def test_a_silence_is_too_long_at_the_first_check_past_its_limit():
    assert first(Silence(0.34, at(0)).is_too_long, 0) == pytest.approx(0.35)


def test_time_in_which_the_listener_itself_was_held_up_hardly_counts():
    assert first(Silence(0.35, at(0)).is_too_long, 10) > 10.2


def test_a_listener_that_is_always_held_up_still_decides():
    assert first(Silence(0.35, at(0)).is_too_long, 0, step=1.0) == 4


def test_a_silence_must_last_by_both_clocks_unless_the_simulation_has_stopped_for_good():
    assert first(Silence(0.34, at(0)).is_too_long, 0, clock=lambda t: Instant(t, 50 * t)) == pytest.approx(
        0.35
    )
    assert first(Silence(0.34, at(0)).is_too_long, 0, clock=lambda t: Instant(t, t / 2)) == pytest.approx(0.7)
    assert 3.39 < first(Silence(0.34, at(0)).is_too_long, 0, clock=lambda t: Instant(t, 0)) < 3.43


def test_the_clock_is_in_trouble_when_it_goes_back_or_stands():
    assert ClockWatch(3, Instant(0, 9)).trouble(Instant(1, 4)) == "the clock jumped back by 5 s"
    assert 2.9 < first(ClockWatch(3, Instant(0, 9)).trouble, 0, clock=lambda t: Instant(t, 9)) < 3.1
    slow = ClockWatch(3, at(0))
    assert not any(slow.trouble(Instant(time, time // 2)) for time in np.arange(0, 20, 0.1))


@pytest.mark.parametrize("rate", [2, 5, 7.5, 10, 15, 40])
@pytest.mark.parametrize("phase", [0, 0.3, 0.6, 0.99])
def test_the_robot_is_held_once_after_two_missed_scans_and_before_three_periods(rate, phase):
    watch, rhythm = watch_of(1 / rate)
    checks = rhythm.check_period * (np.arange(200) + phase)
    [held] = [time for time in checks if watch.must_hold(at(time))]
    assert 1.95 < held * rate < 2.5


def test_late_scans_are_as_good_as_none_where_the_stamps_can_be_believed():
    watch, _ = watch_of()
    assert watch.accepts_scan(at(0), age=0.3) and not watch.accepts_scan(at(0.1), age=29)
    assert "29.0 s after their stamps" in watch.trouble(at(first(watch.trouble, 0.1)))
    assert watch_of(age=-80)[0].accepts_scan(at(0), age=29)


def test_a_teaching_run_waits_for_an_answer_and_ends_when_anyone_who_answered_is_lost():
    watch, _ = watch_of(supervised=True)
    assert not watch.may_drive
    watch.answered("laptop", at(0))
    assert watch.may_drive

    def trouble(now):
        watch.accepts_scan(now, 0)
        watch.answered("robot", now)
        return "laptop" in watch.trouble(now)

    assert first(trouble, 0) < 0.4


def test_a_run_that_nobody_answers_ends_unless_it_needs_no_answer():
    for supervised in (True, False):
        watch, _ = watch_of(supervised=supervised)
        troubles = {watch.accepts_scan(at(t), 0) and watch.trouble(at(t)) for t in np.arange(0, 6, 0.05)}
        assert any("no answer" in trouble for trouble in troubles) == supervised != watch.may_drive


def test_an_executor_that_was_held_up_knows_it_before_it_answers_another_scan():
    watch, _ = watch_of()
    assert watch.accepts_scan(Instant(5, 0.1), 0)  # the simulation waited for it
    assert not watch.accepts_scan(at(0.4), 0)
    assert "held up" in watch.trouble(at(0.4))


@pytest.mark.parametrize("bunches", [(2,), (3,), (1, 3, 2)])
def test_bunched_scans_keep_the_lidars_period_and_only_a_missing_bunch_holds_the_robot(bunches):
    rhythm, ends = ScanRhythm(), np.cumsum(bunches * 8)
    for end, size in zip(ends, bunches * 8, strict=True):
        for index in range(size):
            rhythm.scanned(at(0.1 * (end - ends[-1]) + 0.004 * (index + 1 - size)), 0.0)
    assert rhythm.period == pytest.approx(0.1, abs=0.02)
    watch = RunWatch(Timeouts(), rhythm, False, at(0))
    assert 0.05 < first(watch.must_hold, 0) - 0.1 * max(bunches) < 0.2


def test_one_bunch_shows_no_rhythm():
    rhythm = ScanRhythm()
    for time in (0, 0.004, 0.008):
        rhythm.scanned(at(time), 0.0)
    assert not rhythm.is_known


def test_a_run_does_not_move_before_its_watchdog_and_whoever_asked_for_it_have_answered():
    def watch():
        return RunWatch(Timeouts(), watch_of()[1], False, at(0), guarded=True, starter="ddl run")

    orphan, unwatched = watch(), watch()
    orphan.watchdog_answered(at(0))
    orphan.answered("the panel on laptop", at(0))
    unwatched.answered("ddl run on laptop", at(0))
    assert not orphan.may_drive and not unwatched.may_drive
    unwatched.watchdog_answered(at(0))
    assert unwatched.may_drive


def test_bunches_that_are_read_at_one_go_hold_the_robot_no_sooner():
    rhythm = ScanRhythm()
    for time in np.cumsum([0.1, 0.1, 0.3] * 5) - 2.5:
        rhythm.scanned(at(time), 0.0)
    assert 0.35 < first(RunWatch(Timeouts(), rhythm, False, at(0)).must_hold, 0) < 0.5
