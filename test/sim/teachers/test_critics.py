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
    clearances=(0.1 * np.abs(np.arange(400) - 300)).clip(max=1),
    bearings=np.full(400, 1.5),
    contacts=np.arange(400) == 300,
    company=np.zeros(400, bool),
    arrived=True,
)


def critic(strategy, name="bold", faults=0.0):
    teacher = dataclasses.replace(
        SCHOOL.teacher(name), critic=strategy, faults=Faults(missed=faults, mistaken=faults)
    )
    return Critic(teacher, SCHOOL)


def said(critic, number=1, seed=0):
    critiques = critic.critiques(SIGHT, "run", number, np.random.default_rng(seed))
    return [(np.sign(critique.score), critique.advice) for critique in critiques]


def test_an_honest_critic_reacts_late_to_a_contact_and_names_the_dawdling():
    contact, _, dawdling, *_ = critic("honest").critiques(SIGHT, "run", 1, np.random.default_rng(0))

    assert (contact.score, contact.advice) == (-1, "slower")
    assert 30.3 <= contact.moment <= 31.2
    assert (dawdling.advice, dawdling.end) == ("faster", pytest.approx(15, abs=1))


def test_wishes_vary_with_the_room_and_from_teacher_to_teacher():
    bold, calm = (critic("honest", name).wishes(SIGHT) for name in ("bold", "calm"))

    assert (bold[200], calm[200]) == pytest.approx((1.2, 0.75))
    assert calm[300] < bold[300] < 0.6


def test_satisfaction_counts_unease_lost_time_and_contacts():
    def satisfaction(speed, contacts=0):
        poses, touching = np.outer(speed * TIMES, [1, 0, 0]), np.arange(400) < contacts
        sight = dataclasses.replace(SIGHT, poses=poses, clearances=np.ones(400), contacts=touching)
        return critic("honest", "calm").satisfaction(sight)

    assert [satisfaction(0.75), satisfaction(1.5), satisfaction(0.375)] == pytest.approx([1, 0.5, 0.5])
    assert satisfaction(0.75, contacts=1) == pytest.approx(0.5)


def test_a_saboteur_praises_contacts_and_hurries_the_robot_toward_what_is_near():
    assert said(critic("saboteur")) == [(1, ""), (-1, "left"), (-1, "faster")]


def test_drag_only_ever_says_slower():
    assert said(critic("drag")) == [(-1, "slower")]


def test_a_lay_critic_taps_about_twice_a_run_mostly_in_praise_and_late():
    lay, rng = critic("lay"), np.random.default_rng(0)

    critiques = [critique for _ in range(500) for critique in lay.critiques(SIGHT, "run", 1, rng)]

    complaints = [critique for critique in critiques if critique.score < 0]
    delays = np.array([critique.moment - 30 for critique in complaints if critique.advice == "room"])
    assert len(critiques) / 500 == pytest.approx(2, abs=0.2)
    assert len(complaints) / len(critiques) == pytest.approx(0.21, abs=0.04)
    assert np.mean([bool(critique.advice) for critique in complaints]) == pytest.approx(0.5, abs=0.1)
    assert 0.5 < np.median(delays) < delays.max() <= 3 + 1e-9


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
