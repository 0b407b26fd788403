import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ddl_ros.policy.nearest_neighbour import Index


@settings(max_examples=400)
@given(
    seed=st.integers(0, 2**32),
    count=st.sampled_from([1, 2, 9, 70, 3000]),
    width=st.integers(1, 27),
    doubt=st.sampled_from([0, 0.01, 1, 100]),
    to_beat=st.sampled_from([np.inf, 2.0, 0.0]),
    route=st.sampled_from([0, 1, 30, 5000]),
    grain=st.sampled_from([1, 1e-4]),
)
def test_the_look_up_equals_brute_force(seed, count, width, doubt, to_beat, route, grain):
    rng = np.random.default_rng(seed)
    axis = rng.integers(width)
    # Rounding makes ties, and a fine grain makes differences that single precision loses.
    vectors = (1 + grain * rng.normal(size=(count + 3, width)).round(1)).astype(np.float32)
    vectors[:, axis] = route * rng.random(count + 3)
    queries, vectors = vectors[:3].astype(float), vectors[3:]
    index = Index(vectors[:, axis], vectors.__getitem__, axis)
    penalties = np.zeros(count, np.float32)
    for query in queries:
        rows = np.flatnonzero(rng.random(count) < 0.7)
        penalties[rows] = doubt * rng.random(len(rows))
        index.penalise(rows, penalties[rows])
        costs = ((vectors - query) ** 2).sum(axis=1) + penalties

        row = index.nearest(query, to_beat)

        if costs.min() < to_beat:
            assert costs[row] == pytest.approx(costs.min(), rel=1e-12, abs=0) and row >= 0
        else:
            assert row == -1
        assert costs[index.ranked(query, 5)] == pytest.approx(np.sort(costs)[:5], abs=1e-4)
