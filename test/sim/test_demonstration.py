import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from ddl_ros.sim.demonstration import demonstrate
from ddl_ros.sim.scenario import load_scenario
from ddl_ros.sim.world.imperfections import PERFECT

PUBLIC = [
    pytest.param(
        Path(__file__).parents[2] / "benchmarks" / "scenarios" / f"{name}.yaml",
        marks=pytest.mark.skipif(not os.environ.get("DDL_PUBLIC_DATA"), reason="DDL_PUBLIC_DATA is not set"),
        id=name,
    )
    for name in ("willow", "depot")
]


def attempts(scenario, name, count):
    rng = np.random.default_rng(0)
    return [demonstrate(scenario, scenario.teacher(name), rng) for _ in range(count)]


@pytest.mark.parametrize("name", ["school_run", "five_teachers", "bad_demonstrator", *PUBLIC])
def test_the_bold_teacher_is_fast_but_touches_things_and_the_calm_one_is_slow_and_clean(name):
    scenario = load_scenario(name)
    bold, calm = attempts(scenario, "bold", 20), attempts(scenario, "calm", 3)
    assert all(attempt.arrived for attempt in bold)
    assert np.mean([attempt.clean for attempt in bold]) <= 0.7
    assert all(attempt.clean for attempt in calm)
    assert np.mean([a.duration for a in calm]) > 2 * np.mean([a.duration for a in bold])


@pytest.mark.parametrize("name", ["left_right", "corridor"])
def test_teachers_who_differ_only_in_taste_are_all_clean(name):
    scenario = load_scenario(name)
    for teacher in scenario.demonstrators:
        assert all(attempt.clean for attempt in attempts(scenario, teacher.name, 3))


def test_the_bad_demonstrator_is_plainly_bad():
    assert all(attempt.contacts for attempt in attempts(load_scenario("bad_demonstrator"), "clumsy", 3))


def test_ticks_come_at_the_rate_of_the_lidar():
    (attempt,) = attempts(load_scenario("corridor"), "bold", 1)
    assert np.diff([tick.time for tick in attempt.ticks]) == pytest.approx(1 / 5)


@pytest.mark.parametrize("controls", ["keys", "stop_and_turn"])
def test_a_keyboard_teacher_turns_full_on_pauses_and_backs_up(controls):
    scenario = load_scenario("school_run")
    teacher = replace(scenario.teacher("calm"), controls=controls, speed=0.5, lookahead=0.6)
    shown = [demonstrate(scenario, teacher, np.random.default_rng(seed)) for seed in range(3)]

    forward, _, turn = np.array([tick.command for attempt in shown for tick in attempt.ticks[:-1]]).T

    assert all(attempt.arrived for attempt in shown)
    assert set(turn) == {-1, 0, 1}
    assert (forward < 0).any() and ((forward == 0) & (turn == 0)).any()
    assert ((forward != 0) & (turn != 0)).any() == (controls == "keys")


def test_boxes_and_moved_furniture_are_only_there_for_runs():
    changes = {
        "boxes": [{"at": [3, 2.5], "size": [0.5, 1]}],
        "furniture": [{"at": [1.2, 3.5], "moved_to": [1.2, 1]}],
    }
    scenario = load_scenario(
        "school_run", {**changes, "imperfections": vars(PERFECT), "jitter": {"position": 0, "yaw": 0}}
    )

    taught, driven = (
        scenario.simulator(np.random.default_rng(0), teaching).scan().ranges for teaching in (True, False)
    )

    assert taught[[90, 180, 270]] == pytest.approx([2.45, 5.8, 0.8], abs=0.05)
    assert driven[[90, 180, 270]] == pytest.approx([1.3, 1.55, 2.45], abs=0.05)
