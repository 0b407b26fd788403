import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ddl_ros.learning.index import Index


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    seed=st.integers(0, 2**32),
    count=st.sampled_from([1, 2, 9, 70, 3000]),
    width=st.integers(1, 27),
    doubt=st.sampled_from([0, 0.01, 1, 100]),
    to_beat=st.sampled_from([np.inf, 2.0, 0.0]),
)
def test_the_look_up_equals_brute_force(seed, count, width, doubt, to_beat):
    rng = np.random.default_rng(seed)
    vectors = rng.normal(size=(count, width)).round(1)  # rounding makes ties
    index = Index(vectors)
    for _ in range(3):
        index.penalties[:] = doubt * rng.random(count) * (rng.random(count) < 0.9)
        query = rng.normal(size=width)
        costs = ((vectors - query) ** 2).sum(axis=1) + index.penalties

        row, cost = index.nearest(query, to_beat)

        if costs.min() < to_beat:
            assert costs[row] == pytest.approx(costs.min()) == cost
        else:
            assert row == -1
