import re

import numpy as np
import pytest
from hallway import demonstration, planned_run, speeds_of, taught, tell

from ddl_ros.data.entries import Critique


@pytest.fixture
def knowledge():
    knowledge = taught(demonstration("ana", 0.9), demonstration("ben", 0.3))
    tell(knowledge, planned_run(knowledge))
    return knowledge


def answer(knowledge, teacher, advice="", score=-1, **fields):
    critique = Critique(
        teacher=teacher, run=knowledge.history.runs[-1].id, score=score, advice=advice, **fields
    )
    return tell(knowledge, critique).text.rpartition(": ")[2]


def test_an_answer_gives_the_old_speed_and_the_one_that_will_be_driven(knowledge):
    old, new = re.match(r"(\S+) to (\S+) m/s on that route", answer(knowledge, "ana", "slower")).groups()

    assert (float(old), float(new)) == pytest.approx((0.52, np.median(speeds_of(knowledge))), abs=0.01)


def test_a_teacher_who_has_their_share_already_is_told_why_nothing_changes_without_names(knowledge):
    assert answer(knowledge, "ben", "slower") == (
        "the speed stays at 0.52 m/s on that route, which is the fair compromise; "
        "you want less, one other wants more"
    )


def test_a_remark_that_its_authors_earlier_ones_outweigh_is_not_put_down_to_the_others(knowledge):
    for _ in range(3):
        answer(knowledge, "ben", "slower")
        tell(knowledge, planned_run(knowledge))

    assert "given what you showed and said before" in answer(knowledge, "ben", "faster")


def test_faster_is_not_followed_into_trouble_or_beyond_all_demonstrations():
    knowledge = taught(demonstration("ana", 0.5))
    tell(knowledge, planned_run(knowledge, contact=True))

    assert "too little room" in answer(knowledge, "ana", "faster", start=9, end=10)
    assert "nobody demonstrated a higher one" in answer(knowledge, "ana", "faster", start=15, end=19)


def test_an_answer_says_how_far_the_path_moves_or_why_it_does_not(knowledge):
    assert answer(knowledge, "ana", "left") == "the path moves up to 8 cm to the left on that route"
    assert "keeps 0.2 m from everything already" in answer(knowledge, "ben", "room")


def test_the_overview_has_each_wish_and_the_result_and_tells_when_teaching_has_settled(knowledge):
    first = knowledge.overview()
    answer(knowledge, "ana", "slower", start=10, end=14)
    moving = knowledge.overview()
    tell(knowledge, planned_run(knowledge)), tell(knowledge, planned_run(knowledge))

    assert (first.wishes["ana"][9], first.speeds[9], first.wishes["ben"][9]) == (0.9, 0.52, 0.3)
    assert first.metres[-1] == pytest.approx(10, abs=0.3)
    assert first.outlook.startswith("Nobody has critiqued")
    assert re.search(r"help most from ana, [4-7] to [6-9] m", moving.outlook)
    assert knowledge.overview().outlook.startswith("Teaching has settled")
