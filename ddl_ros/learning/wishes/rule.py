"""The linear median: the one rule that is strategy-proof, unanimous and proportional.

On a scale from 0 to 1, with wishes x and weights w that sum to 1:

    y = max over i of min(x[i], sum of w[j] over all j with x[j] >= x[i]),

kept between the least and the greatest wish. With equal weights that is the median of the n wishes and
the points 1/n, ..., (n - 1)/n (Moulin 1980; Freeman et al. 2021; Aziz et al., arXiv 2111.01566).
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ddl_ros.arrays import Array

NOTHING = 1e-9  # a weight below this is an error of rounding


class Votes(NamedTuple):
    """A row for each teacher and each place at which they have a wish."""

    places: Array
    wishes: Array
    weights: Array
    """Shape (n, 2): their weight against any result above their wish, and against any below it.

    The two differ only for someone who has only said "less", or "more": they never pull the other way.
    """
    pooled: Array
    """True for those who together have at most a weight of 1 at a place."""


def linear_median(votes: Votes, low: Array, high: Array) -> Array:
    """The result at each place, where the scale runs from `low` to `high`. NaN where nobody upholds any."""
    order = np.lexsort((-votes.wishes, votes.places))
    places, wishes, weights, pooled = (column[order] for column in votes)
    firsts, ends = np.searchsorted(places, places), np.searchsorted(places, places, side="right")

    def supporters(members: Array) -> Array:
        """For each wish, the weight of the members who want at least that, and of those who want less."""
        sums = np.pad(np.cumsum(weights * members[:, None], axis=0), ((1, 0), (0, 0)))
        return np.array([sums[1:, 1] - sums[firsts, 1], sums[ends, 0] - sums[1:, 0]])

    pool = supporters(pooled)
    more, less = supporters(~pooled) + pool / pool.sum(axis=0).clip(min=1)
    earned = low[places] + (high - low)[places] * more / (more + less).clip(min=NOTHING)
    upheld = np.where(less > NOTHING, np.minimum(wishes, earned), wishes)
    result = np.full(len(low), np.nan)
    if len(starts := np.unique(firsts)):
        result[places[starts]] = np.fmax.reduceat(np.where(more > NOTHING, upheld, np.nan), starts)
    return result
