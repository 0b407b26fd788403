"""Whole runs in the simulator, whose robot is late and sees badly, after one demonstration."""

import math
from dataclasses import replace

import numpy as np
import pytest

from ddl_ros.control.run_loop import RunLoop
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.perception.view import coverage_of, view_of
from ddl_ros.robot.kinematics import STOP, Twist2D
from ddl_ros.sim.demonstration import Attempt, Tick, demonstrate
from ddl_ros.sim.scenario import load_scenario
from ddl_ros.sim.studies.session import chance, drive, recorded, settings_of
from ddl_ros.sim.world.course import Box

pytestmark = pytest.mark.slow

COURSE = """
walls:
  - [[0, 0], [9, 0], [9, 7], [6, 7], [6, 3], [0, 3], [0, 0]]
boxes:
  - {at: [1.8, 0.2], size: [0.8, 0.4]}
  - {at: [8.8, 4], size: [0.4, 1]}
"""
SCENARIO = """
map: course.yaml
start: [1, 1.5, 0]
goal: [7.5, 6]
teachers:
  - {name: ana, speed: 0.5, route: [[7.5, 1.5]]}
"""
BOX = Box((4, 1.5), (0.5, 0.6))
BARRIER = Box((4, 1.5), (0.5, 3))


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("world")
    (folder / "course.yaml").write_text(COURSE)
    (folder / "scenario.yaml").write_text(SCENARIO)
    return lambda **changes: load_scenario(folder / "scenario.yaml", changes)


def learned(scenario, *attempts, **settings):
    knowledge = Knowledge(settings_of(scenario, settings))
    for attempt in attempts:
        knowledge.apply(recorded(attempt, "ana", knowledge.settings))
    return knowledge


def shown(scenario, **teacher):
    return demonstrate(scenario, replace(scenario.teachers[0], **teacher), chance(1))


def held(simulator, *keys):
    """Each of `keys` is a command, and the seconds for which it is held."""
    ticks = []
    for *command, seconds in (*keys, (0, 0, 0, 1)):
        for _ in range(round(10 * seconds)):
            sensed = simulator.time, simulator.scan(), simulator.odometry, simulator.velocity
            ticks.append(Tick(*sensed, Twist2D(*command), simulator.pose))
            simulator.step(command, 0.1)
    return Attempt(ticks, simulator.contacts, True, simulator.pose)


def run(scenario, knowledge, before_scan=None, start=None):
    simulator = scenario.simulator(chance(2))
    simulator.reset(pose=start)
    return drive(simulator, knowledge.policy(), lambda _: True, before_scan)


def miss(trial, attempt):
    return math.dist(trial.sight.poses[-1, :2], attempt.rest[:2])


def turning(poses):
    return np.abs(np.diff(np.unwrap(np.array(poses)[:, 2]))).sum()


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"imperfections": {"delay": 0.3}},
        {"robot": {"model": "turtlebot3_burger"}},
        {"robot": {"lidar": {"span": math.pi, "beams": 181}}},
        {"robot": {"holonomic": True}},
        {"furniture": [{"at": [x, 2.5], "moved_to": [x + 0.5, 0.7]} for x in (2, 3, 4, 5)]},
    ],
    ids=["as it is", "long delay", "burger", "half a view", "holonomic", "furniture moved"],
)
def test_the_robot_stops_where_the_teacher_did(world, changes):
    scenario = world(**changes)
    attempt = shown(scenario)

    trial = run(scenario, learned(scenario, attempt))

    assert trial.sight.clean
    assert miss(trial, attempt) < 0.07


def test_a_keyboard_teachers_zigzags_are_not_replayed(world):
    attempt = shown(world(), controls="keys")

    trial = run(world(), learned(world(), attempt))

    assert trial.sight.clean
    assert turning(trial.sight.poses) < 0.4 * turning([tick.pose for tick in attempt.ticks])


def test_a_pause_and_a_mistake_that_was_backed_out_of_are_left_out(world):
    keys = (0.5, 0, 0, 6), (0, 0, 0, 5), (-0.4, 0, 0, 2), (0, 0, 1, 0.3), (0.5, 0, 0, 4)
    attempt = held(world().simulator(chance(1)), *keys)

    trial = run(world(), learned(world(), attempt))

    assert trial.run.commands[:, 0].min() >= 0
    assert trial.run.duration < 11
    assert miss(trial, attempt) < 0.07


def test_backing_into_a_bay_is_replayed_and_the_robot_ends_up_facing_as_it_did(world):
    attempt = held(world().simulator(chance(1)), (0.5, 0, 0, 7), (0, 0, 0, 1), (-0.3, 0, -0.5, 3))

    trial = run(world(), learned(world(), attempt))

    assert trial.sight.clean and trial.run.commands[:, 0].min() < -0.2
    assert miss(trial, attempt) < 0.07
    assert trial.sight.poses[-1, 2] == pytest.approx(attempt.rest.yaw, abs=0.3)


def test_a_holonomic_teachers_sidestep_is_driven_sideways(world):
    scenario = world(robot={"holonomic": True})
    attempt = held(scenario.simulator(chance(1)), (0.5, 0, 0, 4), (0, 0.4, 0, 2), (0.5, 0, 0, 3))

    trial = run(scenario, learned(scenario, attempt))

    assert miss(trial, attempt) < 0.07
    assert np.abs(trial.sight.poses[:, 2]).max() < 0.2


@pytest.mark.parametrize("start", [(1, 1.5, 3), (4, 1.9, -0.8)], ids=["facing back", "on the way and askew"])
def test_a_run_can_begin_off_the_path(world, start):
    attempt = shown(world())

    assert miss(run(world(), learned(world(), attempt), start=start), attempt) < 0.07


def test_the_bases_response_is_measured_from_a_demonstration_and_kept_up_during_a_run(world):
    knowledge, responses = learned(world(), shown(world(), controls="keys")), []
    assert knowledge.policy().response("builtin")[:3] == pytest.approx((0.15, 0.12, 0.08), abs=0.05)
    assert not knowledge.policy().response("real").measured

    slower = world(imperfections={"delay": 0.4})
    trial = run(slower, knowledge, lambda _, loop: responses.append(loop.response))

    assert trial.sight.clean
    assert responses[-1].delay + responses[-1].lag == pytest.approx(0.52, abs=0.07)


def test_the_robot_goes_round_a_box_and_back_onto_the_path_and_nobody_is_to_blame(world):
    attempt = shown(world())

    trial = run(replace(world(), boxes=(BOX,)), learned(world(), attempt))

    x, y, _ = trial.sight.poses.T
    assert trial.sight.clean and miss(trial, attempt) < 0.07
    assert trial.run.detours[np.abs(x - 4) < 0.5].all() and not trial.run.detours[y > 3].any()
    assert not trial.run.interventions.any()


def test_with_no_way_past_it_waits_says_so_and_carries_on_when_the_way_clears(world):
    said = set()

    def clear_at_last(simulator, loop):
        said.add(loop.activity)
        if simulator.time > 45:
            simulator.place([])

    trial = run(replace(world(), boxes=(BARRIER,)), learned(world(), shown(world())), clear_at_last)

    assert trial.sight.clean and trial.run.duration > 45
    assert any(words.startswith("waiting") for words in said)


def test_a_takeovers_correction_is_used_from_the_next_run_on(world):
    boxed, attempt = replace(world(), boxes=(BOX,)), shown(world())
    knowledge = learned(world(), attempt, **{"run.detour": 0, "run.wait_for_way": 2})
    stuck = run(boxed, knowledge)
    assert stuck.run.ending == "stuck"
    simulator = boxed.simulator(chance(3))
    simulator.reset(pose=stuck.sight.poses[-1])
    keys = (0, 0, 1, 1), (0.4, 0, 0, 2.2), (0, 0, -1, 1), (0.4, 0, 0, 2.5), (0, 0, -1, 0.7), (0.4, 0, 0, 2.5)
    steered = held(simulator, *keys)
    assert steered.clean

    knowledge.apply(stuck.run)
    knowledge.apply(recorded(steered, "ben", knowledge.settings, corrects=stuck.run.id, ends_at_goal=False))
    trial = run(boxed, knowledge)

    assert trial.sight.clean and miss(trial, attempt) < 0.07


@pytest.mark.parametrize("speed", [0.4, 1.2])
def test_something_that_appears_just_beyond_the_braking_distance_is_not_touched(world, speed):
    scenario = world(imperfections={"delay": 0.2, "lag": 0.12})

    def surprise(simulator, loop):
        if simulator.pose.x > 3 and not placed:
            placed.append(simulator.pose.x + 0.2 + 0.5 * speed + speed**2 / 3 + 0.3)
            simulator.place([(placed[0], simulator.pose.y, 0.25)])

    placed = []
    trial = run(scenario, learned(scenario, shown(scenario, speed=speed, lookahead=1)), surprise)

    assert placed and not trial.sight.contacts.any()


def test_what_vanishes_into_the_lidars_blind_zone_is_still_there(world):
    scenario = world(robot={"model": "turtlebot3_burger"})
    policy = learned(scenario, shown(scenario), **{"run.detour": 0}).policy()
    simulator, mount = scenario.simulator(chance(2)), scenario.robot.mount
    loop, commands = RunLoop(policy, coverage_of(simulator.scan(), mount), environment="builtin"), []

    for gap in (0.4, 0.3, 0.2, 0.17, *[0.15] * 30):  # someone pushes a post toward the robot
        simulator.place([(*np.array([simulator.pose.outward(gap + 0.03 + mount.x)]).view(float), 0.03)])
        simulator.step(STOP, 0.2)
        scan = simulator.scan()
        scan.ranges[scan.ranges < 0.16] = 0
        commands.append(loop.step(simulator.time, view_of(replace(scan, range_min=0), mount), STOP))

    assert max(command.forward for command in commands[5:]) < 0.02


def test_a_robot_that_is_carried_off_during_a_run_stops_as_lost(world):
    def carry(simulator, loop):
        if simulator.time > 8 and not carried:
            carried.append(simulator.time)
            simulator.reset(pose=(7.5, 5, -2))
            simulator.time = carried[0]

    carried = []
    trial = run(world(), learned(world(), shown(world())), carry)

    assert trial.run.ending == "lost"
    assert math.dist(trial.sight.poses[-1, :2], (7.5, 5)) < 0.3


def test_the_robot_crosses_a_hall_in_which_its_lidar_sees_nothing(tmp_path):
    boxes = "".join(f"  - {{at: [{x}, {y}], size: [0.6, 0.6]}}\n" for x in (0, 2, 4, 17, 19) for y in (5, 8))
    boxes += "  - {at: [-1.2, 6.5], size: [0.4, 1.5]}\n"  # or the start would look the same both ways round
    (tmp_path / "course.yaml").write_text(
        "boxes:\n" + boxes + "walls:\n  - [[-6, 0], [25, 0], [25, 13], [-6, 13], [-6, 0]]"
    )
    route = "{name: ana, route: [[10, 6.5]]}"
    (tmp_path / "hall.yaml").write_text(
        f"map: course.yaml\nstart: [0, 6.5, 0]\ngoal: [19, 6.5]\nteachers: [{route}]"
    )
    scenario = load_scenario(tmp_path / "hall.yaml", {"robot": {"model": "turtlebot3_burger"}})
    attempt, doubts = shown(scenario), []

    trial = run(
        scenario,
        learned(scenario, attempt),
        lambda _, loop: doubts.append(loop.controller.fix.estimate.doubt if loop.controller.fix else 0),
    )

    assert (np.nanmin(trial.run.views, axis=1) > 3.5).sum() > 50
    assert trial.sight.clean and miss(trial, attempt) < 0.1
    assert np.nanmax(doubts) > 5 * doubts[-1]
