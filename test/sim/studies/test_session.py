"""Whole seeded sessions on the imperfect robot, which fail if learning stops helping."""

import dataclasses
import functools

import numpy as np
import pytest

from ddl_ros.learning.reputation.ledger import SILENCED
from ddl_ros.sim.scenario import load_scenario
from ddl_ros.sim.studies.fairness import fairness
from ddl_ros.sim.studies.session import Session, settings_of, show
from ddl_ros.sim.teacher_spec import Teacher

pytestmark = pytest.mark.slow

SCHOOL = load_scenario("school_run")
SEED = 100


@functools.cache
def shown():
    return show(SCHOOL, SEED)


def worse_off(session, trials):
    return min(np.mean([critic.satisfaction(trial.sight) for trial in trials]) for critic in session.critics)


def test_a_few_watched_runs_bring_the_fair_speed_which_suits_the_worse_off_better_than_either_teachers_own():
    session = Session(SCHOOL, settings_of(SCHOOL), SEED, shown())
    first, *_ = (session.watch() for _ in range(5))

    after = session.evaluate(2)

    assert fairness(first, session)["fair_plan"] < 0.4
    assert min(fairness(trial, session)["fair_speed"] for trial in after) > 0.8
    assert all(trial.sight.clean for trial in after)
    assert min(session.knowledge.reputations.values()) >= 0.85
    for name in ("bold", "calm"):
        own = [each for each in shown() if each.demonstration.teacher == name]
        alone = Session(SCHOOL, settings_of(SCHOOL), SEED, own)
        assert worse_off(session, after) > worse_off(alone, alone.evaluate(1)) + 0.05


def test_a_saboteur_is_silenced_before_any_contact_and_the_honest_teachers_are_not():
    scenario = dataclasses.replace(SCHOOL, teachers=(*SCHOOL.teachers, Teacher("spoiler", critic="saboteur")))
    session = Session(scenario, settings_of(scenario), SEED, shown())

    trials = [session.watch() for _ in range(9)]

    reputations = session.knowledge.reputations
    assert reputations["spoiler"] < SILENCED < 0.5 < min(reputations["bold"], reputations["calm"])
    assert all(trial.sight.clean for trial in trials)


def test_a_turtlebot_stops_at_the_right_one_of_many_identical_doors():
    corridor = load_scenario("corridor")

    trials = Session(corridor, settings_of(corridor), SEED, show(corridor, SEED)).evaluate(2)

    assert [trial.sight.poses[-1, 0] for trial in trials] == pytest.approx([corridor.goal[0]] * 2, abs=0.5)
