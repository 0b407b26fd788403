"""What real robots send, and the pairs that it must give."""

import math

import numpy as np
import pytest

from ddl_ros.errors import Refusal
from ddl_ros.perception.view import Scan
from ddl_ros.recording import demonstration_builder
from ddl_ros.recording.demonstration_builder import Recording
from ddl_ros.robot.model import Mount, Robot

GO, TURN, STOP = (0.2, 0.0, 0.0), (0.0, 0.0, 0.5), (0.0, 0.0, 0.0)


def scan_at(time):
    """Every range is 1 + time / 10, so that a view tells when it was taken."""
    return Scan(np.full(36, 1 + time / 10), 0.0, math.tau / 36, 0.1, 50.0)


def ticks(start, end, rate=10):
    return np.arange(round(start * rate), round(end * rate)) / rate


def scans(start, end, stamp=lambda time: 0.0, arrival=lambda time: time):
    return [(arrival(t), "add_scan", scan_at(t), stamp(t)) for t in ticks(start, end)]


def commands(*sent):
    return [(time, "add_command", command) for time, command in sent]


def odometry(start, end, velocity):
    return [
        (t, "add_odometry", velocity(t) if callable(velocity) else velocity) for t in ticks(start, end, 20)
    ]


def record(*streams, robot=None):
    recording = Recording(robot or Robot())
    for arrival, method, *message in sorted((e for stream in streams for e in stream), key=lambda e: e[0]):
        getattr(recording, method)(arrival, *message)
    return recording


def pairs(*streams, **options):
    """The command of each kept scan by the time it was taken, and the summary."""
    demonstration, summary = record(*streams, **options).finish("ana")
    assert summary.scans == summary.pairs + sum(summary.dropped.values())
    taken = np.round((demonstration.views[:, 0].astype(float) - 1) * 10, 1).tolist()
    return dict(
        zip(taken, map(tuple, demonstration.commands.astype(float).round(4).tolist()), strict=True)
    ), summary


def held(start, end, command):
    return dict.fromkeys(ticks(start, end).tolist(), command)


@pytest.mark.parametrize("reaction", [0.0, 0.002, 0.08])
def test_a_scan_is_paired_with_the_command_that_answered_it(reaction):
    answers = {time: (round(0.1 + time / 10, 4), 0.0, 0.0) for time in ticks(0, 3).tolist()}
    assert pairs(scans(0, 3), commands(*((t + reaction, c) for t, c in answers.items())))[0] == answers


def test_a_key_press_holds_until_the_next_one():
    found, _ = pairs(scans(0, 16), commands((0, GO), (14, TURN)), odometry(0, 14, GO), odometry(14, 16, TURN))
    assert found == held(0, 14, GO) | held(14, 16, TURN)


def test_without_odometry_a_command_holds_too():
    demonstration, _ = record(scans(0, 14), commands((0, GO))).finish("ana")
    assert len(demonstration) == 140
    assert demonstration.velocities is None
    assert demonstration.views.dtype == np.float16


def test_idle_ends_are_trimmed_and_a_standstill_between_them_stays():
    found, summary = pairs(scans(0, 9), commands((1, STOP), (2, GO), (4, (-0.0, 0, 0)), (5, GO), (7, STOP)))
    assert found == held(2, 4, GO) | held(4, 5, STOP) | held(5, 7, GO)
    assert summary.dropped == {"before the first command": 10, "idle at the start or end": 30}


def test_a_base_that_stops_by_itself_is_not_labelled_with_the_old_command():
    moving = odometry(0, 8, lambda time: GO if time % 4 < 0.5 else STOP)
    found, summary = pairs(scans(0, 8), commands((0, GO), (4, GO)), moving)
    assert found == held(0, 0.5, GO) | held(0.5, 4, STOP) | held(4, 4.5, GO)
    assert summary.changed == {"the base had stopped by itself": 35}


def test_a_base_that_is_slow_to_start_keeps_its_command():
    sluggish = odometry(0, 3, lambda time: GO if time > 0.8 else STOP)
    assert pairs(scans(0, 3), commands((0, GO), (0.7, GO)), sluggish)[0] == held(0, 3, GO)


def test_a_crawl_is_not_taken_for_a_standstill():
    crawl = (0.015, 0.0, 0.0)
    found, _ = pairs(scans(0, 5), commands((0, GO), (1, crawl)), odometry(0, 1, GO), odometry(1, 5, crawl))
    assert found == held(0, 1, GO) | held(1, 5, crawl)


def test_thousands_of_commands_a_second_give_one_pair_a_scan():
    flood = commands(*((time, GO if time < 1 else TURN) for time in ticks(0, 2, 3000)))
    assert pairs(scans(0, 2), flood)[0] == held(0, 1, GO) | held(1, 2, TURN)


def test_a_flood_of_commands_does_not_spill_onto_the_wrong_scan():
    flood = commands(*((time, (1 + math.floor(time * 10 + 1e-9) / 100, 0, 0)) for time in ticks(0, 2, 3000)))
    found, _ = pairs(scans(0, 2), flood)
    assert [command[0] for command in found.values()] == pytest.approx(1 + np.arange(20) / 100)


@pytest.mark.parametrize("stamp", [lambda t: t + 80, lambda t: t + 1.7e9, lambda t: 5 + t / 3, lambda t: 0.0])
def test_stamps_on_another_clock_change_nothing(stamp):
    assert pairs(scans(0, 4, stamp), commands((0, GO), (2, TURN)))[0] == held(0, 2, GO) | held(2, 4, TURN)


def test_scans_delivered_late_get_the_commands_of_when_they_were_taken():
    late = scans(0, 45, stamp=lambda t: t + 80, arrival=lambda t: 34 if 5 <= t < 34 else t)
    found, summary = pairs(late, commands((0, GO), (10.01, TURN), (20.01, GO)))
    assert found == held(0, 10, GO) | held(10, 20, TURN) | held(20, 45, GO)
    assert "290 late scans were put back in their place" in summary.notes


def test_no_command_is_paired_across_a_gap_in_either_direction():
    streams = scans(0, 2), scans(9, 12), commands((0, GO), (3, TURN), (10, GO))
    found, summary = pairs(*streams)
    assert found == held(0, 2, GO) | held(10, 12, GO)
    assert (summary.gaps, summary.dropped) == (1, {"no command since a gap": 10})
    assert np.diff(record(*streams).finish("ana")[0].times).max() == pytest.approx(8.1)


def test_after_a_gap_odometry_can_vouch_for_the_old_command():
    before = scans(0, 2), odometry(0, 2, GO), commands((0, GO)), scans(9, 10)
    assert pairs(*before, odometry(9, 10, GO), odometry(8.9, 9, GO))[0] == held(0, 2, GO) | held(9, 10, GO)
    assert pairs(*before, odometry(9, 10, TURN))[0] == held(0, 2, GO)


def test_when_the_clock_jumps_back_what_was_recorded_is_kept():
    recording = record(scans(10, 12), commands((10, GO)))
    recording.add_command(0.0, TURN)
    recording.add_scan(13.0, scan_at(13))
    demonstration, summary = recording.finish("ana")
    assert recording.interrupted == "the clock jumped back by 11.9 s"
    assert (len(demonstration), demonstration.ends_at_goal) == (20, False)
    assert "cut short: the clock jumped back by 11.9 s" in summary.notes


def test_scans_that_come_while_the_clock_is_paused_are_dropped():
    found, summary = pairs(scans(0, 6, arrival=lambda t: t if t < 2 else max(2, t - 2)), commands((0, GO)))
    assert found == held(0, 2.2, GO) | held(4.1, 6, GO)
    assert summary.dropped == {"the clock stood still": 19}


def test_a_full_recording_closes_and_keeps_what_it_has(monkeypatch):
    monkeypatch.setattr(demonstration_builder, "MAX_TICKS", 10)
    found, summary = pairs(scans(0, 2), commands((0, GO)))
    assert found == held(0, 1, GO)
    assert "at most 10 scans" in str(summary)


def test_spikes_in_odometry_are_not_stored():
    spiking = odometry(0, 3, lambda time: (0.2, 0.0, 125.0) if time in (1.0, 1.95) else GO)
    demonstration, summary = record(spiking, scans(0, 3), commands((0, GO))).finish("ana")
    np.testing.assert_allclose(demonstration.velocities, [GO] * 30)
    assert "2 implausible odometry readings were ignored" in summary.notes


def test_odometry_that_is_out_of_order_is_ignored():
    found, summary = pairs(scans(0, 5), commands((0, GO)), odometry(0, 5, STOP))
    assert found == held(0, 5, GO)
    assert "odometry never showed motion and was ignored" in summary.notes


def test_commands_beyond_the_robots_limits_are_cut_to_them():
    found, summary = pairs(
        scans(0, 1), commands((0, (3.0, 4.0, -9.0))), robot=Robot(max_speed=0.5, max_turn=1)
    )
    assert found == held(0, 1, (0.3, 0.4, -1.0))
    assert summary.changed == {"beyond what the base can do": 10}


def test_commands_beyond_where_odometry_levels_off_are_stored_as_what_the_base_did():
    saturating = odometry(0, 6, lambda time: (min(0.22, time / 2), 0.0, 0.3) if time < 4 else (0.1, 0.0, 0.3))
    found, _ = pairs(scans(0, 6), commands((0, (0.5, 0.0, 0.3)), (4, (0.1, 0.0, 0.3))), saturating)
    assert found == held(0, 4, (0.22, 0.0, 0.3)) | held(4, 6, (0.1, 0.0, 0.3))


@pytest.mark.parametrize("seconds", [2, 8])
def test_a_base_that_is_still_speeding_up_is_not_at_its_limit(seconds):
    speeding_up = odometry(0, seconds, lambda time: (time / 8, 0.0, 0.0))
    assert pairs(scans(0, seconds), commands((0, (1.5, 0, 0))), speeding_up)[0] == held(
        0, seconds, (1.5, 0, 0)
    )


@pytest.mark.parametrize("sideways", [0.0, 0.1])
def test_a_sideways_command_is_kept_only_if_the_base_can_follow_it(sideways):
    found, _ = pairs(scans(0, 3), commands((0, (0.2, 0.1, 0.0))), odometry(0, 3, (0.2, sideways, 0.0)))
    assert found == held(0, 3, (0.2, sideways, 0.0))


@pytest.mark.parametrize("bad", [math.nan, math.inf])
def test_scans_under_a_non_finite_command_are_dropped(bad):
    found, summary = pairs(scans(0, 3), commands((0, GO), (1, (bad, 0, 0)), (1.5, GO)))
    assert found == held(0, 1, GO) | held(1.5, 3, GO)
    assert summary.dropped == {"the command was not finite": 5}


def test_malformed_and_blank_scans_are_dropped_and_counted():
    blank = Scan(np.zeros(36), 0.0, math.tau / 36, 0.1, 50.0)
    recording = record(scans(0, 1), [(0.55, "add_scan", blank)], commands((0, GO)))
    recording.add_malformed_scan("no beams")
    demonstration, summary = recording.finish("ana")
    assert (len(demonstration), summary.dropped) == (10, {"malformed (no beams)": 1, "no valid reading": 1})


def test_what_the_policy_drove_is_no_teachers():
    heartbeat = [(t, "add_run_state", t < 4) for t in ticks(2, 4.05, 20)]
    found, summary = pairs(scans(0, 7), commands((0, GO), (2, TURN), (5, GO)), heartbeat)
    assert found == held(0, 1.8, GO) | held(5, 7, GO)
    assert summary.dropped == {"the policy was driving": 32}


def test_a_mounting_that_becomes_known_applies_from_then_on():
    recording, ahead = record(commands((0, GO))), Scan(np.ones(3), -0.01, 0.01, 0.1, 5.0)
    recording.add_scan(0.0, ahead)
    recording.mount = Mount(yaw=math.pi / 2)
    recording.add_scan(0.1, ahead)
    assert np.isfinite(recording.finish("ana")[0].views[:, [180, 270]]).tolist() == [
        [True, False],
        [False, True],
    ]


def test_finishing_leaves_the_recording_open():
    recording = record(scans(0, 2), commands((1, GO)))
    first, _ = recording.finish("ana", environment="builtin")
    recording.add_scan(2.0, scan_at(2))
    assert (len(first), first.environment) == (10, "builtin")
    assert len(recording.finish("ana")[0]) == 11


@pytest.mark.parametrize(
    ("streams", "cause"),
    [
        ([commands((0, GO))], "no scan arrived"),
        ([scans(0, 1)], "never moved: no command arrived"),
        ([scans(0, 1), commands((0, STOP))], "never moved: every command was zero"),
        ([scans(0, 1), commands((5, GO))], "10 dropped: before the first command"),
        (
            [[(t, "add_scan", scan_at(0)) for t in ticks(0, 3)], commands((0, GO)), odometry(0, 3, STOP)],
            "odometry and scans stayed still",
        ),
    ],
)
def test_a_recording_without_driving_is_refused_with_the_cause(streams, cause):
    with pytest.raises(Refusal, match=cause):
        record(*streams).finish("ana")


def test_times_are_the_robots_when_a_simulation_runs_slowly():
    slow = scans(0, 3, stamp=lambda t: 50 + t, arrival=lambda t: 2.5 * t)
    np.testing.assert_allclose(record(slow, commands((0, GO))).finish("ana")[0].times, ticks(0, 3), atol=1e-9)


def test_a_clock_that_ticks_more_slowly_than_the_lidar_loses_no_scan():
    coarse = [(math.floor(t * 10 + 1e-9) / 10, "add_scan", scan_at(t), 50 + t) for t in ticks(0, 2, 40)]
    np.testing.assert_allclose(
        record(coarse, commands((0, GO))).finish("ana")[0].times, ticks(0, 2, 40), atol=1e-9
    )


def test_a_clock_that_never_ran_is_refused():
    with pytest.raises(Refusal, match="the clock stood still"):
        record(scans(0, 3, stamp=lambda t: 50 + t, arrival=lambda t: 0.0), commands((0, GO))).finish("ana")


@pytest.mark.parametrize("sent", [[], [(time, STOP) for time in ticks(0, 6)]], ids=["nothing", "zeros"])
def test_what_a_remote_drove_is_the_demonstration(sent):
    moved = odometry(0, 6, lambda time: STOP if not 1 <= time < 5 else (0.2, 0.01, 0.0) if time < 3 else TURN)
    found, summary = pairs(scans(0, 6), commands(*sent), moved)
    assert found == held(1, 2.9, GO) | held(2.9, 5, TURN)
    assert summary.changed == {"no command told of the motion, so it is taken from odometry": 40}


def test_a_remote_may_take_over_from_the_teleop():
    found, _ = pairs(scans(0, 5), commands((0, GO), (2, STOP)), odometry(0, 5, GO))
    assert found == held(0, 5, GO)


def test_a_gyro_that_turns_while_the_robot_is_lifted_gives_no_commands():
    lifted = odometry(0, 8, lambda time: TURN if 3 <= time < 5 else GO)
    found, _ = pairs(scans(0, 8), commands((0, GO), (3, STOP), (5, GO)), lifted)
    assert found == held(0, 3, GO) | held(3, 5, STOP) | held(5, 8, GO)


def test_coasting_after_a_stop_is_no_driving():
    coasting = odometry(0, 5, lambda time: (min(1.0, max(0.0, 1 - (time - 2) / 1.5)), 0.0, 0.0))
    assert pairs(scans(0, 5), commands((0, (1, 0, 0)), (2, STOP)), coasting)[0] == held(0, 2, (1, 0, 0))
    with pytest.raises(demonstration_builder.NoCommands):
        pairs(scans(2, 5), commands((2, STOP)), coasting)


@pytest.mark.parametrize(("stamp", "duration"), [(lambda t: 50 + t, 3.9), (lambda t: 0.0, 5.3)])
def test_a_clock_that_is_set_forward_does_not_lengthen_the_demonstration(stamp, duration):
    jumping = scans(0, 4, stamp, arrival=lambda t: t + 1.7e9 * (t >= 2))
    _, summary = pairs(jumping, commands((0, GO), (1.7e9 + 2, GO)))
    assert (summary.pairs, summary.duration) == (40, pytest.approx(duration))
