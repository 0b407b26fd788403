import dataclasses
import itertools

import numpy as np
import pytest
from hallway import LENGTH, demonstration, drive, taught, view_from

from ddl_ros.control.run_loop import RunLoop
from ddl_ros.data.outcomes import outcomes_of
from ddl_ros.errors import Refusal
from ddl_ros.perception.view import BEARINGS, Coverage
from ddl_ros.robot.kinematics import STOP


@pytest.fixture(scope="module")
def knowledge():
    return taught(demonstration("ana", 1.0))


def blocked_at(barrier):
    def see(x, y, yaw):
        facing = np.cos(BEARINGS + yaw)
        return np.minimum(view_from(x, y, yaw), np.where(facing > 0.01, (barrier - x) / facing, np.inf))

    return see


def test_a_run_ends_with_a_zero_command_where_the_demonstrations_ended(knowledge):
    run, poses = drive(knowledge)

    assert run.ending == "goal"
    assert poses[-1, 0] == pytest.approx(LENGTH, abs=0.2)
    assert not run.commands[-1].any()
    assert outcomes_of(run).clearance == pytest.approx(0.8, abs=0.02)


def test_the_robot_returns_to_the_teachers_path_where_a_copied_command_would_not(knowledge):
    askew = (0, 0.2, 0.1)

    assert abs(drive(knowledge, askew)[1][-1, 1]) < 0.03
    assert abs(drive(taught(demonstration("ana", 1.0), method="paper"), askew)[1][-1, 1]) > 0.5


def test_a_run_can_begin_part_of_the_way_along(knowledge):
    run, poses = drive(knowledge, (6, 0, 0))

    assert (run.ending, round(poses[-1, 0])) == ("goal", LENGTH)


def test_praise_further_along_does_not_move_where_a_run_is_taken_to_begin():
    knowledge = taught(demonstration("ana", 1.0), policy__doubt=1)
    knowledge.adjustments[50:, 0] = 10

    assert drive(knowledge, (0, 0.1, 0.1))[0].progress[0] == pytest.approx(0, abs=0.3)


def test_one_demonstration_that_stopped_short_does_not_move_the_goal():
    short = demonstration("ben", 1.0, end=6)

    _, poses = drive(taught(demonstration("ana", 0.9, y=0.1), demonstration("ana", 0.9, y=-0.1), short))

    assert poses[-1, 0] == pytest.approx(LENGTH, abs=0.3)


def test_a_pause_in_a_demonstration_does_not_hold_the_robot():
    moving = demonstration("ana", 1.0)
    rows = np.sort(np.r_[np.arange(len(moving)), np.full(50, 40)])
    commands = moving.commands[rows] * (np.diff(rows, prepend=-1) > 0)[:, None]
    paused = dataclasses.replace(
        moving, times=0.1 * np.arange(len(rows)), views=moving.views[rows], commands=commands
    )

    run, _ = drive(taught(paused))

    assert run.ending == "goal"
    assert run.duration == pytest.approx(drive(taught(moving))[0].duration, abs=0.3)


def test_a_given_goal_replaces_that_of_the_demonstrations(knowledge):
    run, poses = drive(knowledge, goal=(4, 0))

    assert run.ending == "goal"
    assert poses[-1, 0] == pytest.approx(4, abs=0.31)


def test_a_run_to_a_goal_off_the_route_stops_where_the_demonstrations_end(knowledge):
    run, poses = drive(knowledge, goal=(5, 3))

    assert run.ending == "lost"
    assert run.reason.startswith("the demonstrations end here")
    assert poses[-1, 0] < LENGTH + 0.2


def test_a_run_stops_where_the_only_demonstration_broke_off():
    run, poses = drive(taught(demonstration("ana", 1.0, end=6, ends_at_goal=False)))

    assert run.ending == "lost"
    assert poses[-1, 0] < 6.2


@pytest.mark.parametrize("jump", [(2, 0, 0), (-2, 0, 0), (0, 1, 0), (0, 0, 2), (-2, 5, 1)])
def test_a_given_goal_stays_where_it_is_when_the_odometry_jumps(knowledge, jump):
    def odometry(x, y, yaw):
        moved = complex(x, y) * np.exp(1j * jump[2]) + complex(*jump[:2])
        return (x, y, yaw) if x < 2 else (moved.real, moved.imag, yaw + jump[2])

    run, poses = drive(knowledge, goal=(6, 0), odometry=odometry)

    assert run.ending == "goal"
    assert poses[-1, 0] == pytest.approx(6, abs=0.35)


def test_ghosts_in_single_scans_are_no_contacts_and_do_not_slow_the_robot(knowledge):
    ghosts = itertools.cycle([(180, 0.2), *[None] * 4, (90, 0.19), *[None] * 4, (175, 0.5), *[None] * 4])

    def haunted(*pose):
        view = view_from(*pose)
        if ghost := next(ghosts):
            view[ghost[0]] = ghost[1]
        return view

    outcomes = outcomes_of(drive(knowledge, see=haunted)[0])

    assert (outcomes.contacts, outcomes.interventions) == (0, 0)
    assert outcomes.duration == pytest.approx(drive(knowledge)[0].duration, abs=0.15)


def test_a_leg_that_only_one_beam_hits_is_still_an_obstacle(knowledge):
    def with_leg(x, y, yaw):
        view, leg = view_from(x, y, yaw), (5 - complex(x, y)) * np.exp(-1j * yaw)
        view[(180 + round(np.degrees(np.angle(leg)))) % 360] = abs(leg)
        return view

    _, poses = drive(knowledge, see=with_leg)

    assert poses[-1, 0] > 4
    assert np.hypot(poses[:, 0] - 5, poses[:, 1]).min() > 0.22


def test_a_mark_that_is_repeated_each_second_is_one_contact(knowledge):
    loop = RunLoop(knowledge.policy(), Coverage())
    for time in (0, 1.05, 2.1, 5):
        loop.step(time, view_from(0))
        loop.mark_contact()

    assert loop.report().contacts.tolist() == [True, False, False, True]


def test_a_bumper_that_stays_silent_does_not_hide_a_contact_that_the_scan_shows(knowledge):
    loop = RunLoop(knowledge.policy(), Coverage())
    loop.step(0, view_from(0, 0.9), touching=False)

    assert loop.report().contacts.sum() == 1


def test_a_run_that_is_reported_in_parts_has_each_contact_once(knowledge):
    loop, parts = RunLoop(knowledge.policy(), Coverage()), []
    for tick in range(40):
        loop.step(tick / 10, view_from(tick / 10), touching=3 <= tick < 15 or tick == 30)
        if tick % 4 == 3:
            parts.append(loop.report(sum(map(len, parts))))

    assert np.flatnonzero(np.concatenate([part.contacts for part in parts])).tolist() == [3, 30]
    assert np.concatenate([part.times for part in parts]).tolist() == loop.report().times.tolist()


def test_a_given_goal_without_odometry_is_a_fault_and_nothing_moves(knowledge):
    loop = RunLoop(knowledge.policy(), Coverage(), goal=(4, 0))

    assert loop.step(0, view_from(0)) == STOP
    assert (loop.report().ending, len(loop.report())) == ("fault", 0)


def test_a_run_ends_at_its_time_limit(knowledge):
    run, _ = drive(knowledge, time_limit=2)

    assert (run.ending, round(run.duration)) == ("timeout", 2)


def test_a_robot_with_no_way_past_waits_at_a_distance_and_at_last_gives_up():
    run, poses = drive(taught(demonstration("ana", 1.0), run__wait_for_way=20), see=blocked_at(5))

    assert (run.ending, run.reason) == ("stuck", "something blocked the way for 20 s, with no way past it")
    assert (outcomes_of(run).interventions, outcomes_of(run).contacts) == (0, 0)
    assert 4 < poses[:, 0].max() < 4.7
    assert run.detours[-1]


def test_the_robot_does_not_move_in_a_place_unlike_anything_demonstrated(knowledge):
    run, _ = drive(knowledge, see=lambda *pose: np.full(360, 0.5, np.float32))

    assert (run.ending, run.reason) == ("lost", "the surroundings are unlike anything demonstrated")
    assert not run.commands.any()


def test_a_clock_that_jumps_back_ends_the_run_and_keeps_it(knowledge):
    loop = RunLoop(knowledge.policy(), Coverage())
    loop.step(100, view_from(0))

    assert loop.step(3, view_from(0)) == STOP
    assert (loop.report().ending, len(loop.report())) == ("fault", 1)


def test_contacts_come_from_the_bumper_or_an_observer_and_one_touch_is_one(knowledge):
    assert drive(knowledge, bump_at=3)[0].contacts.sum() == 1

    loop = RunLoop(knowledge.policy(), Coverage())
    loop.step(0, view_from(0))
    loop.mark_contact()
    assert loop.report().contacts.tolist() == [True]


@pytest.mark.parametrize(("y", "contacts"), [(0.85, 0), (0.9, 1)])
def test_without_a_bumper_a_contact_is_estimated_from_the_scan(knowledge, y, contacts):
    loop = RunLoop(knowledge.policy(), Coverage())
    loop.step(0, view_from(0, y))

    assert loop.report().contacts.sum() == contacts


def test_the_robots_own_posts_are_neither_an_obstacle_nor_a_contact(knowledge):
    def with_posts(*pose):
        view = view_from(*pose)
        view[[178, 179, 180, 60, 61, 300, 301]] = 0.12
        return view

    outcomes = outcomes_of(drive(knowledge, see=with_posts)[0])

    assert (outcomes.reached_goal, outcomes.contacts, outcomes.interventions) == (True, 0, 0)


def test_a_lidar_that_covers_the_taught_view_is_accepted():
    narrow = demonstration("ana", 1.0, coverage=Coverage(60, 241, 4.0))
    narrow.views[:, ~narrow.coverage.bins] = np.nan

    assert drive(taught(narrow))[0].ending == "goal"


@pytest.mark.parametrize(
    ("lidar", "difference"),
    [
        (Coverage(45, 271), "also needs -180 to -136 and 136 to 179 degrees"),
        (Coverage(reach=3.5), "reaches 3.5 m, but the knowledge looks 6 m far"),
    ],
)
def test_a_lidar_that_does_not_is_refused_naming_the_difference(knowledge, lidar, difference):
    with pytest.raises(Refusal, match=difference):
        RunLoop(knowledge.policy(), lidar)


def test_there_is_no_run_without_a_demonstration():
    with pytest.raises(Refusal, match="no demonstration"):
        taught().policy()
