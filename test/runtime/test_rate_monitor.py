import pytest

from ddl_ros.runtime.rate_monitor import RateMonitor


def test_a_lost_message_lowers_the_rate_but_leaves_the_period():
    stream = RateMonitor.of([0.0, 0.1, 0.2, 0.4, 0.5])
    assert (stream.rate, stream.period) == pytest.approx((8, 0.1))
    assert RateMonitor.of([]).rate == RateMonitor.of([3.0]).rate == 0


@pytest.mark.parametrize(("period", "limit"), [(0.1, 1.0), (0.5, 1.5)])
def test_a_stream_is_silent_after_a_second_or_three_periods(period, limit):
    stream = RateMonitor.of([-2 * period, -period, 0.0])
    assert not stream.is_silent(limit - 0.01) and stream.is_silent(limit + 0.01)


@pytest.mark.parametrize(("forgets_gaps", "rate"), [(True, 2), (False, 0.3)])
def test_a_gap_counts_against_the_rate_unless_it_is_forgotten(forgets_gaps, rate):
    stream = RateMonitor(forgets_gaps=forgets_gaps)
    for time in (0.0, 0.1, 9.5, 10.0):
        stream.heard(time)
    assert stream.rate == pytest.approx(rate)
