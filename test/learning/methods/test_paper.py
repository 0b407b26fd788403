"""A worked example of each of the paper's five rules. The expected numbers are derived in the comments."""

import numpy as np
import pytest
from hallway import demonstration, reported, taught, tell

from ddl_ros.data.entries import Critique
from ddl_ros.data.outcomes import Outcomes, compare
from ddl_ros.data.settings import PaperSettings, Settings
from ddl_ros.learning.reputation.ledger import updated
from ddl_ros.policy.nearest_neighbour import Index
from ddl_ros.policy.policy import penalty

PAPER = {"method": "paper", "paper__gain": 0.5, "paper__falloff": 0.3, "paper__step": 0.25}


def two_teachers():
    return taught(demonstration("ana", 1.0), demonstration("ben", 0.5), **PAPER)


def confidences(knowledge):
    confidence = knowledge.adjustments[:, 0]
    return {int(pair): float(confidence[pair]) for pair in np.flatnonzero(confidence)}


def test_rule_1_all_teachers_pairs_go_into_one_knowledge_base():
    # 10 m at 1 m/s and at 0.5 m/s, ten scans a second, both ends included: 101 and 201 pairs.
    knowledge = two_teachers()

    assert knowledge.pairs.commands[:, 0].tolist() == [1.0] * 101 + [0.5] * 201
    assert knowledge.adjustments.shape == (302, 3)
    assert confidences(knowledge) == {}


def test_rule_2_a_less_trusted_pair_gives_way_to_one_further_off():
    # Pairs at distances 0.1 and 0.2 cost 0.01 and 0.04. With doubt 0.3, confidence c adds 0.09 (1 - e^c),
    # which makes up the 0.03 between them at e^c = 2/3, that is c = -0.405.
    index = Index(np.zeros(2), np.array([[0.1, 0], [-0.2, 0]]).__getitem__, axis=1)
    settings = Settings(method="paper", paper=PaperSettings(doubt=0.3))

    def nearest(confidence):
        index.penalise([0], penalty(np.array([confidence]), settings))
        return index.nearest(np.zeros(2))

    assert [nearest(0), nearest(-0.40), nearest(-0.41)] == [0, 0, 1]


def test_rule_3_each_pair_used_gains_reputation_times_feedback():
    # f = 0.5 score / (1 + distance / 0.3). For score -1 that is -0.5, -0.25 and -0.125 at distances 0, 0.3
    # and 0.9. Pair 150 was used at the last two, and gets their mean once. Ana's reputation is 1.
    knowledge = two_teachers()
    run = reported(pairs=[3, 4, 150, 150], distances=[0, 0.3, 0.3, 0.9])
    tell(knowledge, run)

    tell(knowledge, Critique(teacher="ana", run=run.id, score=-1))

    assert confidences(knowledge) == pytest.approx({3: -0.5, 4: -0.25, 150: -0.1875})


@pytest.mark.parametrize(
    ("contacts", "duration", "verdict"),
    [(1, 50, 1), (2, 40, 1), (1, 40, 1), (2, 50, 0), (1, 60, 0), (3, 40, 0), (3, 50, -1), (2, 60, -1)],
)
def test_rule_4_an_improvement_is_no_worse_in_any_aspect_and_better_in_one(contacts, duration, verdict):
    before = Outcomes(reached_goal=True, contacts=2, duration=50)

    assert compare(before, Outcomes(True, contacts, duration), ["contacts", "duration"]) == verdict


def test_rule_4_standing_still_never_beats_reaching_the_goal():
    still, bumpy = Outcomes(False, contacts=0, duration=10), Outcomes(True, contacts=5, duration=90)

    assert compare(bumpy, still, ["contacts", "duration"]) == -1
    assert compare(still, bumpy, ["contacts", "duration"]) == 1


def test_rule_5_reputation_follows_the_verdicts_and_weights_the_next_critique():
    # Ana critiques runs of 50, 40, 30 and 45 s. The verdicts are +1, +1 and -1, so with alpha 0.25 her
    # critiques are given at reputations 1, 1.25, 1.5 and 1.25, and each takes 0.5 of that from its pair.
    knowledge = two_teachers()
    for pair, duration in enumerate([50, 40, 30, 45]):
        run = reported(pairs=[pair], duration=duration)
        tell(knowledge, run)
        tell(knowledge, Critique(teacher="ana", run=run.id, score=-1))

    assert knowledge.reputations == {"ana": 1.25, "ben": 1.0}
    assert confidences(knowledge) == {0: -0.5, 1: -0.625, 2: -0.75, 3: -0.625}


def test_rule_5_reputation_has_a_floor_and_a_ceiling():
    assert updated(0.1, -1, step=0.25, ceiling=2) == 0
    assert updated(1.9, +1, step=0.25, ceiling=2) == 2


def test_all_critics_of_a_run_share_its_verdict_once_each():
    knowledge = two_teachers()
    run = reported(pairs=[1, 2, 3], duration=50)
    tell(knowledge, run)
    for teacher, score in [("ana", -1), ("ana", -0.5), ("ben", 1)]:
        tell(knowledge, Critique(teacher=teacher, run=run.id, score=score))

    tell(knowledge, reported(pairs=[1], duration=40))

    assert knowledge.reputations == {"ana": 1.25, "ben": 1.25}


def test_a_later_vote_on_a_stretch_replaces_the_earlier():
    # Pairs 1 to 3 get -0.5. The second vote covers the last two ticks, whose pairs then hold +0.5 alone.
    knowledge = two_teachers()
    run = reported(pairs=[1, 2, 3])
    tell(knowledge, run)

    tell(knowledge, Critique(teacher="ana", run=run.id, score=-1))
    tell(knowledge, Critique(teacher="ana", run=run.id, score=1, start=0.05))

    assert confidences(knowledge) == {1: -0.5, 2: 0.5, 3: 0.5}


def test_runs_in_different_worlds_are_never_compared():
    knowledge = two_teachers()
    run = reported(pairs=[1], duration=50, environment="gazebo")
    tell(knowledge, run)
    tell(knowledge, Critique(teacher="ana", run=run.id, score=-1))

    tell(knowledge, reported(pairs=[1], duration=40, environment="real"))

    assert knowledge.verdicts == []
