import pytest

from ddl_ros.runtime.base_clock import BaseClock


def clock_of(odometry=(), scans=()):
    """Each is a list of stamps minus arrivals."""
    clock = BaseClock()
    for topic, offsets in ((clock.odometry, odometry), (clock.scans, scans)):
        for tick, offset in enumerate(offsets):
            now = 1000 + tick / 10
            topic.heard(now + offset, now)
    return clock


@pytest.mark.parametrize("offset", [-900, -1, 0.3, 116])
def test_the_offset_is_that_of_the_odometry_despite_delays_and_a_wild_stamp(offset):
    offsets = [offset, offset - 2, offset + 1e6, offset - 1, offset]
    assert clock_of(offsets, scans=[5000]).offset() == pytest.approx(offset)


def test_a_slow_link_and_a_lidar_with_an_old_clock_never_make_a_stamp_older():
    assert clock_of([-0.3] * 5).offset() == clock_of(scans=[-900] * 5).offset() == clock_of().offset() == 0
    assert clock_of(scans=[116] * 5).offset() == pytest.approx(116)


def test_a_clock_that_has_been_set_is_followed():
    assert clock_of([116] * 50 + [0] * 105).offset() == 0
