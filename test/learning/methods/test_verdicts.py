"""Verdicts under the default method."""

import numpy as np
import pytest
from hallway import demonstration, drive, reported, taught, tell
from hypothesis import given, settings
from hypothesis import strategies as st

from ddl_ros.data.entries import Critique, Enrolment, Run, SetAside
from ddl_ros.learning.credit import opinions as opinion
from ddl_ros.learning.methods import verdicts as judge

PAIRS = np.arange(101)
MIDDLE = {"start": 3, "end": 7}


def watched(knowledge, *critiques):
    run, _ = drive(knowledge)
    tell(knowledge, run)
    for teacher, fields in critiques:
        tell(knowledge, Critique(teacher=teacher, run=run.id, **{"score": -1, **fields}))
    return run


def made_up(speed=1.0, contact=False, clearance=1.0, **fields):
    """A pass over Ana's 101 pairs at a given speed, with a contact halfway if asked."""
    return reported(
        PAIRS,
        times=0.1 * PAIRS / speed,
        advised=np.tile([np.log(speed), 0], (101, 1)),
        contacts=contact & (PAIRS == 50),
        clearances=np.full((101, 2), clearance),
        **fields,
    )


def results_after(critique, first, *later):
    knowledge = taught(demonstration("ana", 1.0), first)
    tell(knowledge, Critique(teacher="ana", run=first.id, score=-1, **critique))
    for run in later:
        tell(knowledge, run)
    return [verdict.result for verdict in knowledge.verdicts]


@pytest.fixture
def knowledge():
    return taught(demonstration("ana", 0.5), demonstration("ben", 1.0, y=-0.6), Enrolment(teacher="spoiler"))


def test_a_verdict_waits_for_a_second_pass_and_then_explains_itself(knowledge):
    watched(knowledge, ("ben", {"advice": "faster", **MIDDLE}))
    watched(knowledge)
    assert knowledge.verdicts == []

    watched(knowledge)

    [verdict] = knowledge.verdicts
    assert (verdict.teacher, verdict.before, verdict.after, verdict.result) == ("ben", (1,), (2, 3), 1)
    assert knowledge.reputations["ben"] == verdict.reputation > 1
    for words in ("Critique 1 ('faster' on run 1)", "runs 2-3", "duration", "ben goes from 1.00"):
        assert words in verdict.explanation


def test_critics_of_one_run_each_get_their_own_verdict(knowledge):
    faster, slower = {"advice": "faster", "start": 2, "end": 6}, {"advice": "slower", "start": 12, "end": 17}
    watched(knowledge, ("ben", faster), ("spoiler", slower), ("ana", {"score": 1, "start": 8, "end": 10}))

    watched(knowledge), watched(knowledge)

    assert {verdict.teacher: verdict.result for verdict in knowledge.verdicts} == {"ben": 1, "spoiler": -1}


def test_a_critique_that_changes_confidences_but_not_the_driving_moves_no_reputation(knowledge):
    watched(knowledge, ("spoiler", {"score": 1}))

    for _ in range(4):
        watched(knowledge)

    assert knowledge.adjustments.any()
    assert knowledge.verdicts == []


def test_a_difference_within_the_noise_gives_no_verdict():
    assert results_after({"advice": "faster"}, made_up(), made_up(1.05), made_up(1.08)) == []
    assert results_after({"advice": "faster"}, made_up(), made_up(1.4), made_up(1.45)) == [1]


def test_slower_and_safer_is_a_trade_off():
    assert results_after({"advice": "slower"}, made_up(contact=True), *(made_up(0.7) for _ in range(3))) == [
        0
    ]


def test_slowing_for_a_close_call_is_not_held_against_a_careful_teacher():
    def results(clearance):
        runs = [made_up(speed, clearance=clearance) for speed in (1, 0.7, 0.7, 0.7)]
        return results_after({"advice": "slower"}, *runs)

    assert results(clearance=0.2) == []
    assert results(clearance=1.0) == [-1]


@pytest.mark.parametrize("spoiled", [{"ending": "fault"}, {"evaluation": True}, {"environment": "gazebo"}])
def test_faults_evaluation_runs_and_other_worlds_are_no_evidence(spoiled):
    assert results_after({"advice": "faster"}, made_up(), made_up(1.4), made_up(1.4, **spoiled)) == []


def test_a_saboteur_is_silenced_their_damage_is_undone_and_they_can_recover(knowledge):
    untouched = watched(knowledge, ("spoiler", {"advice": "slower"})).duration
    assert watched(knowledge, ("spoiler", {"advice": "slower"})).duration > 1.3 * untouched
    while knowledge.reputations["spoiler"] >= 0.1:
        assert len(knowledge.history.runs) < 15
        watched(knowledge, ("spoiler", {"advice": "slower"}))

    assert not knowledge.adjustments.any()
    assert (
        watched(knowledge, ("spoiler", {"advice": "faster"}), ("ben", {"advice": "faster"})).duration
        == untouched
    )

    for _ in range(3):
        watched(knowledge)
    assert knowledge.reputations["spoiler"] >= 0.1


def test_many_critiques_of_one_run_win_no_more_than_one(knowledge):
    pieces = [("ben", {"advice": "faster", "start": start, "end": start + 3}) for start in range(1, 17, 4)]
    watched(knowledge, *pieces)

    watched(knowledge), watched(knowledge)

    assert [verdict.result for verdict in knowledge.verdicts] == [1] * 4
    assert knowledge.reputations["ben"] == 1 + knowledge.settings.reputation.step


def test_setting_a_spoiled_run_aside_takes_back_the_verdicts_that_rested_on_it(knowledge):
    watched(knowledge, ("ben", {"advice": "faster"}))
    watched(knowledge), watched(knowledge)
    verdicts = list(knowledge.verdicts)

    tell(knowledge, SetAside(subject="run", name="3"))
    assert (knowledge.verdicts, knowledge.reputations["ben"]) == ([], 1)

    tell(knowledge, SetAside(subject="run", name="3", restore=True))
    assert knowledge.verdicts == verdicts != []


@settings(max_examples=20)
@given(
    seed=st.integers(0, 2**32),
    subject=st.sampled_from(["critique", "run", "teacher"]),
    undoable=st.sampled_from([1, 3, 100]),
)
def test_setting_aside_afterwards_gives_what_setting_aside_at_once_would_have(seed, subject, undoable):
    rng, record = np.random.default_rng(seed), []
    for _ in range(14):
        record.append(made_up(rng.choice([0.7, 1, 1.4]), contact=rng.random() < 0.1))
        runs = [entry for entry in record if isinstance(entry, Run)]
        for _ in range(3):
            teacher, advice = rng.choice(["ana", "ben"]), rng.choice(["slower", "faster", ""])
            run, start = runs[-min(len(runs), rng.geometric(0.7))], int(rng.integers(5))
            record.append(Critique(teacher=teacher, run=run.id, score=-1, start=start, advice=advice))
    chosen = rng.choice([entry for entry in record if isinstance(entry, Run) == (subject == "run")])
    aside = SetAside(subject=subject, name=chosen.teacher if subject == "teacher" else chosen.id)

    def replayed(at):
        knowledge = taught(demonstration("ana", 1.0), Enrolment(teacher="ben"))
        for entry in [*record[:at], aside, *record[at:]]:
            knowledge.apply(entry)
        return knowledge

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(opinion, "UNDOABLE", undoable)
        patch.setattr(judge, "MEMORY", 4)
        late, early = replayed(len(record)), replayed(record.index(chosen) + 1 if subject != "teacher" else 0)

    assert late.verdicts == early.verdicts
    assert np.array_equal(late.adjustments, early.adjustments)
