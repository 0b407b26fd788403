"""From demonstrations and critiques to the speed at each place."""

import copy
import dataclasses
import functools

import numpy as np
import pytest
from hallway import demonstration, drive, planned_run, speeds_of, taught, tell
from hypothesis import given, settings
from hypothesis import strategies as st

from ddl_ros.data.entries import ADVICE, Critique, Enrolment, SetAside, new_id
from ddl_ros.data.settings import Settings
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.policy.pairs import SHIFT
from ddl_ros.store.codec import encode

NAMES = ("ana", "ben", "cleo", "dan", "eve")
seeded = settings(max_examples=40, derandomize=True)


@functools.cache
def _state(speeds):
    shown = [demonstration(name, speed) for name, speed in zip(NAMES, speeds, strict=False)]
    return taught(*shown, *(Enrolment(teacher=name) for name in NAMES)).state


def shown_at(*speeds):
    """The first few of `NAMES` demonstrated at these speeds, and the rest only watch."""
    return Knowledge(Settings(), copy.deepcopy(_state(speeds)))


def say(knowledge, run, teacher, advice="", score=-1, **fields):
    return tell(knowledge, Critique(teacher=teacher, run=run.id, score=score, advice=advice, **fields))


def truthful_run(knowledge, wishes):
    """Everyone says `slower` or `faster` unless the speed is within 10% of their wish. Gives the speed."""
    tell(knowledge, run := planned_run(knowledge))
    speed = np.median(run.commands[:, 0])
    for name, wish in zip(NAMES, wishes, strict=False):
        if abs(speed / wish - 1) > 0.1:
            say(knowledge, run, name, "slower" if speed > wish else "faster")
    return speed


def any_critique(rng, run, **fields):
    start = rng.uniform(0, 0.8 * run.duration)
    stretches = [{}, {"moment": start + 0.5}, {"start": start, "end": start + rng.uniform(1, 8)}]
    random = {"teacher": rng.choice(NAMES), "advice": rng.choice(["", "", *ADVICE, *ADVICE[:2]])}
    score = rng.choice([-1, -0.3, 0, 0.5, 1])
    return Critique(run=run.id, score=score, **stretches[rng.integers(3)], **{**random, **fields})


def any_session(seed):
    rng, knowledge = np.random.default_rng(seed), shown_at(0.9, 0.4)
    for _ in range(3):
        tell(knowledge, run := planned_run(knowledge, contact=rng.random() < 0.3))
        for _ in range(rng.integers(6)):
            tell(knowledge, any_critique(rng, run))
    return rng, knowledge


def test_the_first_run_already_drives_the_compromise():
    run, _ = drive(shown_at(0.9, 0.3))

    assert np.median(run.commands[:, 0]) == pytest.approx(0.52, rel=0.02)


def test_the_speed_has_no_spike_where_one_teachers_way_leaps_a_little_along_the_axis():
    state = copy.deepcopy(_state((0.9, 0.3)))
    progress = Knowledge(Settings(), state).pairs.progress[state.history.demonstrations[1].rows]
    progress[(progress > 4.5) & (progress < 5.5)] = 5.5

    assert speeds_of(Knowledge(Settings(), state)) == pytest.approx(0.52, rel=0.01)


def test_a_lone_demonstration_is_driven_as_it_was():
    assert not shown_at(0.9).adjustments.any()


@pytest.mark.parametrize(
    ("shown", "wishes", "fair"),
    [
        ((0.9, 0.3), (0.9, 0.3), 0.52),
        ((0.9, 0.3, 0.3, 0.3), (0.9, 0.3, 0.3, 0.3), 0.39),
        ((0.9, 0.3), (0.4, 0.4), 0.4),
        ((0.9, 0.3), (0.9, 0.9), 0.9),
        ((0.9, 0.9), (0.4, 0.4), 0.4),
    ],
)
def test_truthful_teachers_settle_at_the_fair_speed_and_keep_their_reputations(shown, wishes, fair):
    knowledge = shown_at(*shown)

    speeds = [truthful_run(knowledge, wishes) for _ in range(12)]

    assert speeds[4:] == pytest.approx([fair] * 8, rel=0.1)
    assert set(knowledge.reputations.values()) == {1}


def test_a_change_of_mind_is_followed_within_a_few_runs_however_long_the_old_one_was_held():
    knowledge = shown_at(0.9, 0.3)
    for _ in range(30):
        truthful_run(knowledge, (0.9, 0.3))

    speeds = [truthful_run(knowledge, (0.9, 0.75)) for _ in range(7)]

    assert speeds[-1] == pytest.approx(0.75, rel=0.1)


def test_one_slip_against_much_evidence_changes_nothing():
    knowledge = shown_at(0.9, 0.3)
    for _ in range(3):
        truthful_run(knowledge, (0.9, 0.3))

    say(knowledge, knowledge.history.runs[-1], "ben", "faster", start=4, end=8)

    assert speeds_of(knowledge) == pytest.approx(0.52, rel=0.01)


@seeded
@given(st.integers(0, 2**32), st.sampled_from([("slower", -1), ("faster", 1)]))
def test_slower_never_raises_the_speed_anywhere_nor_does_faster_lower_it(seed, asked):
    (advice, sign), (rng, knowledge) = asked, any_session(seed)
    for _ in range(4):
        before = speeds_of(knowledge)

        tell(knowledge, any_critique(rng, knowledge.history.runs[rng.integers(3)], advice=advice))

        assert (sign * (speeds_of(knowledge) - before)).min() > -1e-4


@seeded
@given(st.integers(0, 2**32))
def test_repeating_a_critique_changes_nothing(seed):
    rng, knowledge = any_session(seed)
    tell(knowledge, critique := any_critique(rng, knowledge.history.runs[rng.integers(3)]))

    assert tell(knowledge, dataclasses.replace(critique, id=new_id())).pairs == 0


@seeded
@given(st.integers(0, 2**32))
def test_the_order_in_which_teachers_speak_changes_nothing(seed):
    one, other, rng = shown_at(0.9, 0.4), shown_at(0.9, 0.4), np.random.default_rng(seed)
    run = planned_run(one)
    critiques = [any_critique(rng, run) for _ in range(8)]

    for knowledge, said in ((one, critiques), (other, sorted(critiques, key=lambda each: each.teacher))):
        for entry in (run, *said):
            tell(knowledge, entry)

    assert one.adjustments == pytest.approx(other.adjustments, abs=2e-5)


@settings(max_examples=15, derandomize=True)
@given(st.integers(0, 2**32), st.sampled_from(NAMES[:3]))
def test_whatever_one_teacher_says_moves_the_speed_by_no_more_than_their_share(seed, teacher):
    rng, knowledge = np.random.default_rng(seed), shown_at(0.9, 0.3, 0.3, 0.9)
    before = speeds_of(knowledge)
    for _ in range(5):
        tell(knowledge, run := planned_run(knowledge))
        for _ in range(3):
            tell(knowledge, any_critique(rng, run, teacher=teacher))

    assert np.abs(np.log(speeds_of(knowledge) / before)).max() <= np.log(0.9 / 0.3) / 4 + 1e-3


def test_onlookers_who_only_ever_say_slower_get_one_share_between_them():
    knowledge = shown_at(0.9, 0.3)
    for _ in range(8):
        tell(knowledge, run := planned_run(knowledge))
        for name in NAMES[2:]:
            say(knowledge, run, name, "slower")

    assert speeds_of(knowledge) == pytest.approx(0.3 * 3 ** (1 / 3), rel=0.01)


def test_a_crawling_demonstration_cannot_stretch_the_scale_far():
    assert np.median(speeds_of(shown_at(0.9, 0.08))) == pytest.approx(0.45, rel=0.01)


def test_one_remark_on_a_stretch_leaves_the_rest_of_the_route_alone():
    knowledge = shown_at(0.5)
    tell(knowledge, run := planned_run(knowledge))

    say(knowledge, run, "ana", "slower", start=10, end=11)

    near, far = (
        np.interp(metres, knowledge.pairs.progress, speeds_of(knowledge)) for metres in (5.2, [1, 9])
    )
    assert near < 0.43
    assert far == pytest.approx(0.5)


def test_what_is_said_of_much_of_the_route_spreads_to_the_rest_that_has_like_room():
    knowledge = shown_at(0.5)
    tell(knowledge, run := planned_run(knowledge))

    say(knowledge, run, "ana", "slower", start=4, end=14)

    assert np.interp(9, knowledge.pairs.progress, speeds_of(knowledge)) < 0.45


def test_setting_a_demonstration_aside_takes_its_wish_with_it():
    knowledge = shown_at(0.9, 0.3)

    tell(knowledge, SetAside(subject="demonstration", name="2"))

    assert speeds_of(knowledge)[knowledge.history.demonstrations[0].rows] == pytest.approx(0.9)


def test_nothing_is_learned_from_a_detour():
    knowledge = shown_at(0.5)
    run = planned_run(knowledge, contact=True)
    tell(knowledge, run := dataclasses.replace(run, detours=(run.times > 6) & (run.times < 14)))

    receipt = say(knowledge, run, "ana", "slower", start=8, end=12)

    assert not knowledge.adjustments.any()
    assert "nobody's fault" in receipt.text


def test_left_and_right_swap_on_a_run_against_the_taught_direction():
    knowledge = shown_at(0.5)
    run = planned_run(knowledge)
    tell(knowledge, run := dataclasses.replace(run, pairs=run.pairs[::-1], against=np.ones(len(run))))

    say(knowledge, run, "ana", "left", start=2, end=6)

    shifts = np.interp([2, 8], knowledge.pairs.progress, knowledge.adjustments[:, SHIFT])
    assert shifts == pytest.approx([0, -0.08])


def test_an_opinion_takes_no_more_memory_for_there_being_more_pairs():
    def size(demonstrations):
        knowledge = taught(*(demonstration("ana", 1.0) for _ in range(demonstrations)))
        tell(knowledge, run := planned_run(knowledge))
        say(knowledge, run, "ana", score=1)
        return len(encode(knowledge.state.method))

    assert size(5) == size(1) > 1000
