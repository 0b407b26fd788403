"""Verdicts under the default method: on harm, and never on taste."""

import dataclasses

import numpy as np
import pytest
from hallway import demonstration, planned_run, reported, speeds_of, taught, tell
from hypothesis import given, settings
from hypothesis import strategies as st

from ddl_ros.data.entries import Critique, Enrolment, Run, SetAside
from ddl_ros.learning.methods import verdicts

PAIRS = np.arange(101)
MIDDLE = {"start": 4, "end": 6}
WALL_ON_THE_LEFT = np.tile([0.15, 0.9], (101, 1))


def made_up(speed=1.0, contact=False, shift=0.0, first=0, longer=1.0, **fields):
    """A pass over 101 pairs at a given speed and offset, with a contact halfway if asked."""
    return reported(
        first + PAIRS,
        times=0.1 * PAIRS * longer / speed,
        commands=np.tile([speed, 0, 0], (101, 1)),
        advised=np.tile([np.log(speed), shift], (101, 1)),
        contacts=contact & (PAIRS == 50),
        **fields,
    )


def session(*steps):
    """Each step is a run, or the fields of Ana's critique of the run before it."""
    knowledge = taught(demonstration("ana", 1.0), demonstration("ben", 1.0, y=-0.6))
    for step in steps:
        if isinstance(step, dict):
            step = Critique(run=knowledge.history.runs[-1].id, **{"teacher": "ana", "score": -1, **step})
        tell(knowledge, step)
    return knowledge


def results(*steps):
    return [verdict.result for verdict in session(*steps).verdicts]


def passes(count, **fields):
    return [made_up(**fields) for _ in range(count)]


@pytest.mark.parametrize(("advice", "speed"), [("faster", 1.5), ("slower", 0.5)])
def test_speed_alone_moves_no_reputation(advice, speed):
    assert results(made_up(), {"advice": advice}, *passes(6, speed=speed)) == []


def test_a_verdict_waits_for_evidence_and_then_explains_itself():
    knowledge = session(made_up(contact=True), {"advice": "slower"}, made_up(0.7))
    assert knowledge.verdicts == []

    for run in passes(2, speed=0.7):
        tell(knowledge, run)

    [verdict] = knowledge.verdicts
    assert (verdict.teacher, verdict.before, verdict.after, verdict.result) == ("ana", (1,), (2, 3, 4), 1)
    for words in ("Critique 1 ('slower' on run 1) proved right", "runs 2-4", "contacts", "from 1.00 to 1.15"):
        assert words in verdict.explanation


def test_speed_that_brings_contacts_is_held_against_whoever_asked_for_it():
    harmful = passes(7, speed=1.4, contact=True)

    assert results(*passes(4), {"advice": "faster"}, *harmful) == [-1]


def test_harm_is_not_put_down_to_speed_if_the_way_changed_too():
    harmful = passes(7, speed=1.4, contact=True, first=101)

    assert results(*passes(4), {"advice": "faster"}, *harmful) == []


@pytest.mark.parametrize(("longer", "expected"), [(1.5, [-1]), (0.6, [1]), (1.03, [])])
def test_time_counts_where_it_is_lost_by_a_longer_way(longer, expected):
    assert results(made_up(), {}, *passes(3, first=101, longer=longer)) == expected


@pytest.mark.parametrize(
    "spoiled",
    [{"ending": "fault"}, {"evaluation": True}, {"environment": "gazebo"}, {"detours": np.ones(101)}],
)
def test_faults_evaluation_runs_other_worlds_and_detours_are_no_evidence(spoiled):
    assert results(made_up(contact=True), {"advice": "slower"}, *passes(3, speed=0.7, **spoiled)) == []


@pytest.mark.parametrize(
    ("run", "said"),
    [({"clearances": WALL_ON_THE_LEFT}, {"advice": "left"}), ({"contact": True}, {"score": 1})],
)
def test_a_call_for_harm_is_forgiven_twice_and_no_more(run, said):
    twice = [made_up(**run), {**said, **MIDDLE}, made_up(**run), {**said, **MIDDLE}, made_up(**run)]

    assert results(*twice, made_up()) == []
    assert results(*twice, {**said, **MIDDLE}, made_up()) == [-1]


def test_keeping_to_one_side_is_a_taste_even_if_the_route_has_a_door():
    door = np.where((np.abs(PAIRS - 50) < 5)[:, None], WALL_ON_THE_LEFT, 1.0)
    steps = [step for _ in range(4) for step in (made_up(clearances=door), {"advice": "left"})]

    assert results(*steps, made_up()) == []


def test_a_saboteur_is_silenced_their_damage_is_undone_and_they_can_recover():
    knowledge = taught(demonstration("ana", 1.0), Enrolment(teacher="spoiler"))

    def say(run, **fields):
        tell(knowledge, run)
        return tell(knowledge, Critique(teacher="spoiler", run=run.id, score=-1, **fields))

    say(planned_run(knowledge), advice="slower")
    assert speeds_of(knowledge).max() < 0.9
    for _ in range(10):
        answer = say(made_up(clearances=WALL_ON_THE_LEFT), advice="left")

    assert not knowledge.adjustments.any()
    assert "your earlier critiques proved harmful" in answer.text

    say(made_up(2.0, contact=True), advice="slower")
    tell(knowledge, made_up())
    assert knowledge.reputations["spoiler"] == 0.15


def test_many_critiques_of_one_run_win_no_more_than_one():
    pieces = [{"advice": "slower", "start": start, "end": start + 2} for start in (1, 4, 7)]
    bumpy = dataclasses.replace(made_up(), contacts=np.isin(PAIRS, [20, 50, 80]))

    knowledge = session(bumpy, *pieces, *passes(3, speed=0.7))

    assert [verdict.result for verdict in knowledge.verdicts] == [1] * 3
    assert knowledge.reputations["ana"] == 1 + knowledge.settings.reputation.step


def test_setting_a_spoiled_run_aside_takes_back_the_verdicts_that_rested_on_it():
    knowledge = session(made_up(contact=True), {"advice": "slower"}, *passes(3, speed=0.7))
    given = list(knowledge.verdicts)

    tell(knowledge, SetAside(subject="run", name="3"))
    assert (knowledge.verdicts, knowledge.reputations["ana"]) == ([], 1)

    tell(knowledge, SetAside(subject="run", name="3", restore=True))
    assert knowledge.verdicts == given != []


@settings(max_examples=20, derandomize=True)
@given(
    seed=st.integers(0, 2**32),
    subject=st.sampled_from(["critique", "run", "teacher"]),
)
def test_setting_aside_afterwards_gives_what_setting_aside_at_once_would_have(seed, subject):
    rng, record = np.random.default_rng(seed), []
    for _ in range(14):
        record.append(made_up(rng.choice([0.7, 1, 1.4]), contact=rng.random() < 0.4))
        runs = [entry for entry in record if isinstance(entry, Run)]
        for _ in range(3):
            teacher, advice = rng.choice(["ana", "ben"]), rng.choice(["slower", "faster", ""])
            run, start = runs[-min(len(runs), rng.geometric(0.7))], int(rng.integers(4))
            record.append(Critique(teacher=teacher, run=run.id, score=-1, start=start, advice=advice))
    chosen = rng.choice([entry for entry in record if isinstance(entry, Run) == (subject == "run")])
    aside = SetAside(subject=subject, name=chosen.teacher if subject == "teacher" else chosen.id)

    def replayed(at):
        knowledge = taught(demonstration("ana", 1.0), Enrolment(teacher="ben"))
        for entry in [*record[:at], aside, *record[at:]]:
            knowledge.apply(entry)
        return knowledge

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(verdicts, "MEMORY", 4)
        late, early = replayed(len(record)), replayed(record.index(chosen) + 1 if subject != "teacher" else 0)

    assert late.verdicts == early.verdicts
    assert late.adjustments == pytest.approx(early.adjustments, abs=2e-5)
