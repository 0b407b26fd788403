import dataclasses

import numpy as np
import pytest
from hallway import demonstration, drive, reported, taught, tell

from ddl_ros.data.entries import Critique, SetAside
from ddl_ros.errors import Refusal
from ddl_ros.knowledge import change_feed as feed
from ddl_ros.knowledge.replica import Replica
from ddl_ros.perception.view import Coverage
from ddl_ros.policy.pairs import CONFIDENCE


@pytest.fixture
def knowledge():
    knowledge = taught(demonstration("Ana", 0.5), demonstration("ben", 1.0, y=-0.6))
    tell(knowledge, drive(knowledge)[0])
    return knowledge


def praise(knowledge, teacher="ana", **fields):
    return Critique(**{"teacher": teacher, "run": knowledge.history.runs[-1].id, "score": 1, **fields})


def test_the_answer_says_which_run_a_critique_is_about_and_what_it_changed(knowledge):
    receipt = tell(knowledge, praise(knowledge, " ANA", start=4, end=8))

    changed = np.count_nonzero(knowledge.adjustments[:, 0])
    assert receipt.text.startswith("critique 1 by ana is about run 1 from 4.0 to ")
    assert receipt.text.endswith("this way is trusted more")
    assert (receipt.run, receipt.pairs) == (1, changed)


def test_a_critique_during_a_run_takes_effect_when_the_run_is_reported(knowledge):
    run, _ = drive(knowledge)

    waiting = tell(knowledge, Critique(teacher="ana", run=run.id, score=1, moment=5))
    assert (waiting.pending, waiting.run, knowledge.adjustments[:, CONFIDENCE].any()) == (True, 2, False)

    [answer] = tell(knowledge, run).answers
    assert (answer.id, answer.pending, knowledge.adjustments[:, CONFIDENCE].any()) == (
        waiting.id,
        False,
        True,
    )


def test_a_repeated_delivery_changes_nothing(knowledge):
    entry = demonstration("ana", 0.7)
    first = tell(knowledge, entry)

    assert tell(knowledge, entry) == dataclasses.replace(first, repeated=True)
    assert len(knowledge.history.demonstrations) == 3


def test_what_cannot_be_learned_from_is_refused_with_its_cause(knowledge):
    evaluation = reported([1], evaluation=True)
    front, back = (demonstration("ana", 1.0, coverage=Coverage(first, 180)) for first in (90, 270))
    refused = {
        r"unknown teacher 'carl' \(enrolled: ana, ben\)": praise(knowledge, "carl"),
        "has no scan in that stretch": praise(knowledge, start=100),
        "run 2 is for evaluation": praise(knowledge, run=evaluation.id),
        "pairs of another knowledge file": reported([10_000]),
        "share less than 60 degrees": back,
        "there is no run '7'": SetAside(subject="run", name="7"),
        "run 1 is not set aside": SetAside(subject="run", name="1", restore=True),
    }
    tell(knowledge, evaluation), tell(knowledge, front)

    for message, entry in refused.items():
        with pytest.raises(Refusal, match=message):
            knowledge.check(entry)


@pytest.mark.parametrize(("subject", "name"), [("critique", "1"), ("run", "1"), ("teacher", "Ana")])
def test_what_is_set_aside_counts_no_more_until_it_is_restored(knowledge, subject, name):
    tell(knowledge, praise(knowledge))
    learned = knowledge.adjustments.copy()

    tell(knowledge, SetAside(subject=subject, name=name))
    assert not knowledge.adjustments[:, CONFIDENCE].any()

    tell(knowledge, SetAside(subject=subject, name=name, restore=True))
    assert np.array_equal(knowledge.adjustments, learned)


def test_a_demonstration_that_is_set_aside_no_longer_drives(knowledge):
    tell(knowledge, SetAside(subject="demonstration", name="1"))

    assert drive(knowledge)[0].pairs.min() >= 201
    assert knowledge.summary()["pairs"] == 101


def test_a_replica_catches_up_in_bounded_steps_while_the_knowledge_changes(knowledge, monkeypatch):
    monkeypatch.setattr(feed, "CHUNK", 50)
    monkeypatch.setattr(feed, "CHANGES", 30)
    monkeypatch.setattr(feed, "SOURCES", 1)
    replica = Replica(knowledge.settings)
    meanwhile = [praise(knowledge), demonstration("carl", 0.7), praise(knowledge, "ben", advice="left")]

    def catch_up():
        while replica.cursor != knowledge.cursor:
            update = knowledge.update(replica.cursor)
            assert len(update.ids) <= 50 and len(update.sources) <= 1
            replica.apply(update)
            if meanwhile:
                tell(knowledge, meanwhile.pop())
        return replica.policy()

    policy = catch_up()
    assert np.array_equal(policy.pairs.commands, knowledge.pairs.commands)
    assert np.array_equal(policy.adjustments, knowledge.adjustments)

    tell(knowledge, praise(knowledge, score=-1, advice="slower"))
    assert catch_up() is policy
    assert np.array_equal(policy.adjustments, knowledge.adjustments)


def test_a_replica_is_told_only_of_the_demonstrations_that_changed(knowledge):
    replica = Replica(knowledge.settings)
    replica.apply(knowledge.update(replica.cursor))
    tell(knowledge, demonstration("carl", 1.0))
    tell(knowledge, SetAside(subject="demonstration", name="1"))
    replica.apply(update := knowledge.update(replica.cursor))
    assert [source.teacher for _, source in update.sources] == ["carl", "ana"]
    assert [(source.teacher, source.aside) for source in replica.policy().sources] == [
        ("ana", True),
        ("ben", False),
        ("carl", False),
    ]


def test_a_replica_starts_afresh_with_another_knowledge_base(knowledge):
    replica, other = Replica(knowledge.settings), taught(demonstration("carl", 1.0))
    replica.apply(knowledge.update(replica.cursor))

    replica.apply(other.update(replica.cursor))

    assert (len(replica.policy().pairs), replica.policy().sources[0].teacher) == (101, "carl")
