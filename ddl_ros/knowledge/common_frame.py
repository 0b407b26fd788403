"""Lays demonstrations into one frame, from the progress that they share. No scan is matched.

It is a pose graph with a node for each half metre of each path. A node has a turn and a shift that take its
demonstration's frame to the common one. Turns are solved for first, which leaves both problems linear.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, diags
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import spsolve

from ddl_ros.arrays import Array
from ddl_ros.policy.pairs import Pairs

CELL = 0.5  # m of progress for each node
REACH = 1.5  # m of progress within which two nodes are tied,
EXACT = 0.05  # and within which a bend of the stretch between them does not matter
STIFF_TURN, STIFF_SHIFT = 100.0, 4.0  # weights of a demonstration's own step, against a tie


class Placement(NamedTuple):
    """For each pair that was given: a point p of its frame is at `turns * p + shifts` in its part's."""

    turns: Array
    shifts: Array
    parts: Array


def placement_of(paths: Sequence[Array], pairs: Pairs) -> Placement:
    """Each path is the IDs of an unbroken piece of a demonstration."""
    ids, path_of = np.concatenate(paths), np.repeat(np.arange(len(paths)), [len(path) for path in paths])
    cells = pairs.progress[ids] / CELL
    is_first = (np.diff(np.rint(cells), prepend=np.nan) != 0) | (np.diff(path_of, prepend=-1) != 0)
    node_of = np.cumsum(is_first) - 1
    rows = np.lexsort((np.abs(cells - np.rint(cells)), node_of))[is_first]  # the nearest to each middle
    progress, (x, y, yaws) = pairs.progress[ids[rows]].astype(float), pairs.anchors[ids[rows]].astype(float).T
    anchors, onward = x + 1j * y, np.exp(1j * yaws)

    steps, order = np.flatnonzero(np.diff(path_of[rows]) == 0), progress.argsort(kind="stable")
    near = np.diff(progress[order]) < REACH
    lower, upper = order[:-1][near], order[1:][near]
    gaps = progress[upper] - progress[lower]
    ones, others = np.append(steps, lower), np.append(steps + 1, upper)
    ties, stiff = 1 / (1 + (gaps / EXACT) ** 2), np.ones(len(steps))
    _, parts = connected_components(csr_matrix((np.ones(len(ones)), (ones, others)), (len(rows),) * 2))
    roots = np.unique(parts, return_index=True)[1]

    def solved(factors: Array, differences: Array, stiffness: float, root: complex) -> Array:
        """The z with the least weighted squares of z[other] - factor * z[one] - difference."""
        edges, shape = np.arange(len(ones)), (len(ones), len(rows))
        terms = csr_matrix((np.ones(len(ones)), (edges, others)), shape) - csr_matrix(
            (factors, (edges, ones)), shape
        )
        weighted = terms.conj().T.multiply(np.append(stiffness * stiff, ties))
        held = np.isin(np.arange(len(rows)), roots).astype(complex)
        z: Array = spsolve((weighted @ terms + diags(held)).tocsc(), weighted @ differences + root * held)
        return z

    turns = solved(np.append(stiff, onward[lower] / onward[upper]), np.zeros(len(ones)), STIFF_TURN, 1)
    turns = np.exp(1j * np.angle(turns))
    at_one = np.append(anchors[steps], anchors[lower] + gaps * onward[lower])
    at_other = np.append(anchors[steps], anchors[upper])
    shifts = solved(np.ones(len(ones)), turns[ones] * at_one - turns[others] * at_other, STIFF_SHIFT, 0)
    return Placement(turns[node_of], shifts[node_of], parts[node_of])
