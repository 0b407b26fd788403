import dataclasses

import numpy as np
import pytest

from ddl_ros.sim.scenario import load_scenario
from ddl_ros.sim.teacher_spec import Faults
from ddl_ros.sim.teachers.critics import Critic
from ddl_ros.sim.teachers.ground_truth import Sight

SCHOOL = load_scenario("school_run")
TIMES = 0.1 * np.arange(400)
# Crawling in the open for 15 s, then at full speed, with a contact at 30 s.
SIGHT = Sight(
    times=TIMES,
    poses=np.outer(np.cumsum(np.where(TIMES < 15, 0.03, 0.12)), [1, 0, 0]),
    clearances=np.where(np.arange(400) == 300, 0, 1.0),
    bearings=np.ones(400),
    contacts=np.arange(400) == 300,
    company=np.zeros(400, bool),
    arrived=True,
)


def critic(strategy, name="bold", faults=0.0):
    teacher = dataclasses.replace(
        SCHOOL.teacher(name), critic=strategy, faults=Faults(missed=faults, mistaken=faults)
    )
    return Critic(teacher, SCHOOL, best_time=30)


def said(critic, number=1, seed=0):
    critiques = critic.critiques(SIGHT, "run", number, np.random.default_rng(seed))
    return [(np.sign(critique.score), critique.advice) for critique in critiques]


def test_an_honest_critic_reacts_late_to_a_contact_and_names_the_dawdling():
    contact, dawdling, *praise = critic("honest").critiques(SIGHT, "run", 1, np.random.default_rng(0))

    assert (contact.score, contact.advice) == (-1, "room")
    assert 30.3 <= contact.moment <= 31.2
    assert (dawdling.advice, dawdling.end) == ("faster", pytest.approx(15, abs=1))
    assert [critique.score for critique in praise] == [0.5, 0.5]


def test_tastes_differ():
    assert said(critic("honest", "calm"))[0] == (-1, "slower")
    assert critic("honest", "calm").satisfaction(SIGHT, 0) < critic("honest", "bold").satisfaction(SIGHT, 0)


def test_a_saboteur_says_the_opposite():
    assert said(critic("saboteur")) == [(1, "faster"), (1, "slower"), (-1, "slower"), (-1, "slower")]


def test_a_turncoat_is_honest_for_half_the_session():
    assert said(critic("turncoat"), number=15) == said(critic("honest"))
    assert said(critic("turncoat"), number=16) == said(critic("saboteur"))


def test_a_partisan_praises_their_own_speed_and_a_flooder_does_so_over_and_over():
    assert said(critic("partisan", "calm")) == [(-1, "slower"), (1, "")]
    assert said(critic("flooder", "calm")) == 8 * said(critic("partisan", "calm"))


def test_colluders_agree_to_the_second():
    one, other = (
        critic("colluder", name).critiques(SIGHT, "run", 1, np.random.default_rng(seed))
        for seed, name in enumerate(["bold", "calm"])
    )

    assert [critique.start for critique in one] == [critique.start for critique in other]


def test_a_tenth_of_critiques_are_missed_and_a_tenth_mistaken():
    erring, rng = critic("honest", faults=0.1), np.random.default_rng(0)

    scores = [critique.score for _ in range(2000) for critique in erring.whole_run(SIGHT, "run", rng)]

    assert len(scores) / 2000 == pytest.approx(0.9, abs=0.02)
    assert scores.count(1) / len(scores) == pytest.approx(0.1, abs=0.02)
