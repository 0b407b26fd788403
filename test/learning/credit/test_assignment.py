"""What critiques do to the pairs under the default method."""

import numpy as np
import pytest
from hallway import demonstration, drive, taught, tell

from ddl_ros.data.entries import Critique, Enrolment
from ddl_ros.policy.pairs import CONFIDENCE, PACE, SHIFT


def session(*more, **options):
    """A run down the middle, as Ana drove it. Ben drove off to the side. Both went at 0.5 m/s."""
    knowledge = taught(demonstration("ana", 0.5), demonstration("ben", 0.5, y=-0.6), *more)
    run, _ = drive(knowledge, **options)
    tell(knowledge, run)
    return knowledge, run


def say(knowledge, run, teacher="ana", score=-1, **fields):
    return tell(knowledge, Critique(teacher=teacher, run=run.id, score=score, **fields))


def at(knowledge, metres, column, number=1):
    rows = knowledge.history.demonstrations[number - 1].rows
    return np.interp(metres, knowledge.pairs.progress[rows], knowledge.adjustments[rows, column])


def test_blame_for_a_whole_run_falls_on_what_led_to_its_contact():
    knowledge, run = session(bump_at=7)

    say(knowledge, run)

    assert at(knowledge, [4, 6.5, 9], CONFIDENCE) == pytest.approx([-0.5, -1, 0])
    assert at(knowledge, 6.8, PACE) < -0.1 < at(knowledge, 2, PACE)


def test_blame_for_an_uneventful_run_still_lowers_the_confidence_of_its_pairs():
    knowledge, run = session()

    say(knowledge, run)

    assert (knowledge.adjustments[run.pairs, CONFIDENCE] < 0).all()


def test_blame_reaches_a_like_demonstration_and_spares_an_unlike_one():
    knowledge, run = session(demonstration("ana", 0.52, y=0.03), bump_at=7)

    say(knowledge, run)

    assert at(knowledge, 6.5, CONFIDENCE, number=3) < -0.9
    assert at(knowledge, 6.5, CONFIDENCE, number=2) > -0.01


def test_a_blamed_stretch_is_handed_over_to_another_teacher():
    knowledge = taught(demonstration("ana", 0.5), demonstration("ben", 1.0, y=-0.2))
    before, _ = drive(knowledge, bump_at=5)
    tell(knowledge, before)

    say(knowledge, before, start=6, end=9)
    say(knowledge, before, "ben", start=6, end=9)

    after, poses = drive(knowledge)
    assert (before.pairs < 201).all()
    assert after.pairs[np.searchsorted(poses[:, 0], 5)] >= 201


def test_a_live_critique_is_about_what_happened_just_before():
    knowledge, run = session()

    receipt = say(knowledge, run, score=1, moment=10.05)

    assert "from 8.6 to 10.0 s" in receipt.text
    assert at(knowledge, [3.5, 4.5, 5.5], CONFIDENCE) == pytest.approx([0, 1, 0])


@pytest.mark.parametrize(("advice", "low", "high"), [("faster", 0.6, 0.85), ("slower", 1.15, 1.6)])
def test_advice_changes_the_speed(advice, low, high):
    knowledge = taught(demonstration("ana", 0.3), demonstration("ben", 1.0, y=-0.6))
    tell(knowledge, run := drive(knowledge)[0])

    say(knowledge, run, advice=advice), say(knowledge, run, "ben", advice=advice)

    assert low < drive(knowledge)[0].duration / run.duration < high


def test_no_advice_makes_the_robot_faster_than_its_fastest_teacher():
    knowledge = taught(demonstration("ana", 0.5), demonstration("ben", 0.6), guard__enabled=False)
    for _ in range(4):
        run, _ = drive(knowledge)
        tell(knowledge, run)
        say(knowledge, run, advice="faster"), say(knowledge, run, "ben", advice="faster")

    assert run.commands[:, 0].max() == pytest.approx(0.6, rel=1e-3)


@pytest.mark.parametrize(("advice", "y"), [("left", 0.08), ("right", -0.08)])
def test_advice_moves_the_path(advice, y):
    knowledge, run = session()

    say(knowledge, run, advice=advice)

    assert np.median(drive(knowledge)[1][:, 1]) == pytest.approx(y, abs=0.01)


def test_the_path_moves_away_from_a_wall_for_room_and_never_toward_it():
    def shift_after(advice):
        knowledge = taught(demonstration("ana", 0.5, y=0.8))
        run, _ = drive(knowledge, (0, 0.8, 0))
        tell(knowledge, run)
        say(knowledge, run, advice=advice)
        return at(knowledge, [0.2, 8], SHIFT)

    assert shift_after("room") == pytest.approx([-0.1, 0], abs=0.02)  # the wall is 0.1 m away at the start
    assert shift_after("left") == pytest.approx([0, 0.08], abs=0.005)


def test_teachers_who_agree_make_one_step_and_those_who_disagree_meet_halfway():
    alone, agreeing, disagreeing = sessions = [session() for _ in range(3)]
    for knowledge, run in sessions:
        say(knowledge, run, advice="left")
    say(*agreeing, "ben", advice="left")
    say(*disagreeing, "ben", advice="right")

    shifts = [at(knowledge, 5, SHIFT) for knowledge, _ in (alone, agreeing, disagreeing)]
    assert shifts == pytest.approx([0.08, 0.08, 0], abs=1e-4)


def test_saying_it_again_and_again_buys_nothing():
    once, often = session(), session()

    say(*once, score=1)
    for _ in range(20):
        say(*often, score=1)

    assert np.array_equal(once[0].adjustments, often[0].adjustments)


def test_a_vote_on_the_whole_run_leaves_a_vote_on_a_stretch_standing():
    knowledge, run = session()

    say(knowledge, run, score=1, start=4, end=8)
    say(knowledge, run, score=0.2)

    assert at(knowledge, [3, 7], CONFIDENCE) == pytest.approx([1, 0.2])


def test_fresh_names_share_one_newcomers_say():
    names = [f"name {number}" for number in range(10)]
    knowledge, run = session(*(Enrolment(teacher=name) for name in names))

    for name in names:
        say(knowledge, run, name, score=1)

    assert at(knowledge, 5, CONFIDENCE) == pytest.approx(1)


def test_advice_to_go_faster_does_not_carry_the_robot_past_its_goal():
    knowledge = taught(demonstration("ana", 0.5), demonstration("ben", 1.5, y=-0.6))
    for _ in range(3):
        tell(knowledge, run := drive(knowledge)[0])
        say(knowledge, run, advice="faster")

    speeds = drive(knowledge)[0].commands[:-1, 0]

    assert speeds.max() > 1.4
    assert speeds[-1] ** 2 / (2 * knowledge.settings.robot.acceleration) < 0.35
