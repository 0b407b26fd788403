"""Whole seeded sessions, which fail if learning stops helping."""

import dataclasses

import numpy as np
import pytest

from ddl_ros.learning.reputation.ledger import SILENCED
from ddl_ros.sim.scenario import load_scenario
from ddl_ros.sim.studies.session import Session, demonstration_times, settings_of, show
from ddl_ros.sim.teacher_spec import Teacher

SCHOOL = load_scenario("school_run")


def clean_share(trials):
    return np.mean([trial.sight.clean for trial in trials])


def duration(trials):
    return np.mean([trial.sight.duration for trial in trials if trial.sight.arrived])


def test_critiques_make_the_robot_safer_than_its_boldest_teacher_and_faster_than_its_calmest():
    settings, bold, before, after, slowness = settings_of(SCHOOL, {"guard.enabled": False}), [], [], [], []
    for seed in (100, 101, 102):
        shown = show(SCHOOL, seed)
        bold += Session(SCHOOL, settings, seed, shown, lambda s: s.demonstration.teacher == "bold").evaluate(
            5
        )
        session = Session(SCHOOL, settings, seed, shown)
        before += session.evaluate(3)
        assert not session.knowledge.adjustments.any()
        for _ in range(15):
            session.watch()
        after += (fresh := session.evaluate(5))
        slowness.append(duration(fresh) / demonstration_times(shown)["bold"])

    assert clean_share(after) >= max(0.85, clean_share(bold) + 0.25)
    assert duration(after) < 0.7 * duration(before)
    assert np.mean(slowness) < 1.35


def test_whole_run_critiques_alone_teach_too():
    session = Session(SCHOOL, settings_of(SCHOOL), 100, show(SCHOOL, 100))
    before = session.evaluate(4)
    for _ in range(12):
        session.watch(whole_runs=True)

    after = session.evaluate(4)

    assert duration(after) < 0.75 * duration(before)
    assert clean_share(after) >= 0.75


def test_a_saboteur_is_silenced_and_the_honest_teachers_are_not():
    scenario = dataclasses.replace(SCHOOL, teachers=(*SCHOOL.teachers, Teacher("spoiler", critic="saboteur")))
    session = Session(scenario, settings_of(scenario), 100, show(scenario, 100))

    for _ in range(20):
        session.watch()

    reputations = session.knowledge.reputations
    assert reputations["spoiler"] < SILENCED < 0.5 < min(reputations["bold"], reputations["calm"])


def test_a_turtlebot_stops_at_the_right_one_of_many_identical_doors():
    corridor = load_scenario("corridor")

    trials = Session(corridor, settings_of(corridor), 100, show(corridor, 100)).evaluate(4)

    assert [trial.sight.poses[-1, 0] for trial in trials] == pytest.approx([corridor.goal[0]] * 4, abs=0.5)
