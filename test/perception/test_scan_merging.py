import math

import numpy as np
import pytest
from hallway import view_from

from ddl_ros.errors import Refusal
from ddl_ros.perception.scan_merging import Joiner, ScanSource
from ddl_ros.perception.view import BIN, Coverage, Scan, coverage_of, view_of
from ddl_ros.robot.model import Mount
from ddl_ros.store.codec import decode, encode

HERE = view_from(3.0)
MOUNTS = {"front": Mount(x=0.2), "rear": Mount(x=-0.2, yaw=math.pi), "laser": Mount()}


def seen(frame, first=-90, count=181):
    """These degrees of what the lidar in that frame sees."""
    mount = MOUNTS[frame]
    ranges = view_from(3.0 + mount.x, 0.0, mount.yaw).take(180 + first + np.arange(count), mode="wrap")
    return Scan(ranges, first * BIN, BIN, 0.05, 30.0)


def stream(frame, rate=10, delay=0.0, end=3, scan=None):
    return [(delay + tick / rate, frame, scan or seen(frame)) for tick in range(round(end * rate))]


def joined(*streams, placed=lambda source: MOUNTS.get(source.frame), after=0.5):
    """What is handed on after the first sweeps, by its time."""
    joiner, due = Joiner(["/scan"], placed), {}
    for time, frame, scan in sorted((message for each in streams for message in each), key=lambda m: m[0]):
        try:
            result = joiner.add(ScanSource("/scan", frame), scan, time)
        except Refusal as refusal:
            result = refusal
        if result and time >= after:
            due[round(time, 4)] = result
    return due


def assert_shows_the_hallway(scans):
    assert scans
    for scan in scans:
        assert (np.abs(view_of(scan, Mount()) / HERE - 1) < 0.05).mean() > 0.88


def test_an_ordinary_lidars_scans_pass_through_at_once_even_if_they_start_anywhere():
    scans = [(tick / 10, "laser", seen("laser", 100 * tick % 360, 355 + tick % 5)) for tick in range(20)]
    assert list(map(id, joined(scans, after=0).values())) == [id(scan) for _, _, scan in scans]


@pytest.mark.parametrize(("delay", "last"), [(0.0, 0.0), (0.002, 0.002), (0.03, 0.03), (0.08, 0.0)])
def test_two_lidars_give_one_view_a_sweep_as_soon_as_both_have_come(delay, last):
    due = joined(stream("front"), stream("rear", delay=delay))
    assert list(due) == pytest.approx(np.arange(5, 30) / 10 + last)
    assert_shows_the_hallway(due.values())


def test_the_faster_lidar_sets_the_pace():
    due = joined(stream("rear", rate=4), stream("front", rate=25, delay=0.001))
    assert np.diff(list(due)) == pytest.approx(0.04)
    assert_shows_the_hallway(due.values())


def test_a_lost_scan_costs_at_most_one_view():
    front, rear = stream("front"), stream("rear", delay=0.002)
    del front[10], rear[20]
    assert list(joined(front, rear)) == pytest.approx([t / 10 + 0.002 for t in range(5, 30) if t != 20])


@pytest.mark.parametrize("beams", [30, 29, 120])
def test_segments_give_one_view_a_turn_even_if_their_edges_drift(beams):
    segments = [(beam / 3600, "laser", seen("laser", beam % 360, beams)) for beam in range(0, 10800, beams)]
    due = joined(segments)
    assert 24 <= len(due) <= 26 and np.diff(list(due)).max() < 0.19
    assert all((view_of(scan, Mount()) == HERE).all() for scan in due.values())


def test_later_echoes_hide_nothing_and_need_no_frame_in_tf():
    whole = seen("laser", -180, 360)
    echoes = [Scan(ranges, -math.pi, BIN, 0.05, 30.0) for ranges in (whole.ranges + 0.5, np.zeros(360))]
    due = joined(stream("laser", scan=whole), *(stream(f"echo{i}", scan=echoes[i]) for i in range(2)))
    assert len(due) == 25 and all((view_of(scan, Mount()) == HERE).all() for scan in due.values())


@pytest.mark.parametrize("dying", ["front", "rear"])
def test_a_lidar_that_falls_silent_is_missed_by_name(dying):
    due = joined(*(stream(frame, end=1 if frame == dying else 3) for frame in ("front", "rear")), after=1.35)
    assert {str(each) for each in due.values()} == {
        f"a part of the sweep has stopped coming, in frame '{dying}'"
    }


def test_a_lidar_that_looks_at_the_floor_is_left_out():
    def placed(source):
        if source.frame == "rear":
            raise Refusal("tilted")
        return MOUNTS[source.frame]

    due = joined(stream("rear"), stream("laser", scan=seen("laser", -180, 360)), placed=placed)
    assert_shows_the_hallway(due.values())


def test_what_lies_between_two_narrow_lidars_is_not_covered():
    due = joined(stream("front", scan=seen("front", -60, 121)), stream("rear", scan=seen("rear", -30, 61)))
    coverage = coverage_of(due[1.0], Mount())
    assert np.flatnonzero(coverage.bins).tolist() == [*range(31), *range(120, 241), *range(330, 360)]
    assert decode(encode(coverage), Coverage) == coverage


def test_nothing_is_handed_on_until_every_topic_has_been_heard():
    joiner = Joiner(["/a", "/b"], lambda source: MOUNTS[source.frame])
    assert not any(joiner.add(ScanSource("/a", "front"), scan, time) for time, _, scan in stream("front"))
    assert joiner.unheard == ["/b"]
