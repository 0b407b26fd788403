import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ddl_ros.learning.wishes.rule import Votes, linear_median

WISH = st.floats(-0.5, 1.5)
TEACHERS = st.lists(st.tuples(WISH, st.floats(0.1, 2)), min_size=1, max_size=7)
seeded = settings(max_examples=150, derandomize=True)


def result(teachers, pooled=0):
    """On a scale from 0 to 1. The last so many teachers share one say."""
    wishes, weights = np.array(teachers).T
    count = len(wishes)
    votes = Votes(np.zeros(count, int), wishes, np.outer(weights, [1, 1]), np.arange(count) >= count - pooled)
    return linear_median(votes, np.zeros(1), np.ones(1)).item()


@seeded
@given(st.lists(WISH, min_size=1, max_size=7))
def test_with_equal_weights_it_is_the_median_of_the_wishes_and_evenly_spread_points(wishes):
    phantoms = np.arange(1, len(wishes)) / len(wishes)

    assert result([(wish, 1) for wish in wishes]) == pytest.approx(np.median([*wishes, *phantoms]))


@seeded
@given(TEACHERS, WISH)
def test_nobody_gains_by_misstating_their_wish(teachers, stated):
    (wish, weight), *others = teachers

    assert abs(result(teachers) - wish) <= abs(result([(stated, weight), *others]) - wish) + 1e-9


@seeded
@given(TEACHERS, WISH, st.sampled_from([0, 1]))
def test_nobody_moves_the_result_by_more_than_their_share(teachers, stated, end):
    """Of the scale, where the others stand at its ends."""
    (_, weight), *others = teachers
    others = [(float(wish > 0.5), each) for wish, each in others]
    share = weight / sum(each for _, each in teachers)

    moved = np.clip(result([(stated, weight), *others]), 0, 1) - result([(end, weight), *others])

    assert abs(moved) <= share + 1e-9


@seeded
@given(TEACHERS, st.randoms(use_true_random=False))
def test_the_order_of_teachers_changes_nothing(teachers, random):
    assert result(random.sample(teachers, len(teachers))) == pytest.approx(result(teachers))


@seeded
@given(TEACHERS, WISH)
def test_all_who_agree_get_what_they_want(teachers, wish):
    assert result([(wish, weight) for _, weight in teachers]) == wish


def test_any_number_of_pooled_teachers_count_as_one():
    assert result([(1, 1), *[(0, 1)] * 9], pooled=9) == pytest.approx(0.5)
    assert result([(1, 1), *[(0, 1)] * 9]) == pytest.approx(0.1)


def test_places_are_merged_each_by_itself_and_one_without_wishes_has_no_result():
    votes = Votes(np.array([2, 0, 2]), np.array([9.0, 0.3, 0.0]), np.ones((3, 2)), np.zeros(3, bool))

    assert linear_median(votes, np.zeros(3), np.full(3, 4.0)) == pytest.approx([0.3, np.nan, 2], nan_ok=True)
