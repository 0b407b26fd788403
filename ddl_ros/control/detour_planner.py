"""The shortest roomy way past obstacles, within a corridor around the taught path."""

from __future__ import annotations

import functools
from typing import NamedTuple

import numpy as np
from scipy.ndimage import minimum_filter1d
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import cKDTree

from ddl_ros.arrays import Array
from ddl_ros.localisation.local_map import planar
from ddl_ros.policy.network.smoothing import distances_along, even_marks, smoothed, tangents_of

ROW = 2  # points of the path from one row of the lattice to the next
LANE = 0.04  # m from one column to the next
MOVES = ((1, 0), (1, 1), (1, -1), (1, 2), (1, -2), (1, 4), (1, -4), (0, 1), (0, -1))  # rows and columns
COMFORT = 0.3  # m of clearance beyond which more is worth nothing
CRAMPED, ASTRAY = 8.0, 0.7  # extra cost of a metre with no clearance, and of one that is a metre off the path
UNFINISHED = 3.0  # cost for each metre off the path at which a way ends
WRIGGLE = 0.4  # m around the robot within which it may stay as near to things as it already is
STIFFNESS, MOST_SMOOTHING = 0.35, 0.15  # m


class Way(NamedTuple):
    """Columns of evenly spaced points."""

    points: Array
    beside: Array
    """The index of the path's point that each lies beside."""
    clearances: Array


def way_round(
    path: Array,
    start: complex,
    obstacles: Array,
    radius: float,
    margin: float,
    corridor: float,
    must_rejoin: bool,
) -> Way | None:
    """From `start`, beside the path's first point, to its last. Unless it `must_rejoin`, or beside that."""
    rows = np.append(np.arange(0, len(path) - 1, ROW), len(path) - 1)
    offsets = LANE * np.arange(-int(corridor / LANE), int(corridor / LANE) + 1)
    nodes = (path[rows, None] + 1j * tangents_of(path)[rows, None] * offsets).ravel()
    tree = cKDTree(planar(obstacles))

    def clearance(points: Array) -> Array:
        return (
            tree.query(planar(points), distance_upper_bound=radius + COMFORT)[0].clip(max=radius + COMFORT)
            - radius
        )

    room, gaps = clearance(nodes), np.abs(nodes - start)
    first = int((gaps + LANE * (room < margin))[: 3 * len(offsets)].argmin())
    least = np.where(gaps < WRIGGLE, min(margin, room[first]), margin)
    costs = 1 + CRAMPED * np.square(1 - room / COMFORT) + ASTRAY * np.abs(np.tile(offsets, len(rows)))
    tails, heads = _edges(len(rows), len(offsets))
    free = (room >= least)[heads]
    tails, heads = tails[free], heads[free]
    lengths = np.abs(nodes[heads] - nodes[tails]) * (costs[heads] + costs[tails]) / 2 + 1e-4
    graph = csr_matrix((lengths, (tails, heads)), (len(nodes), len(nodes)))
    totals, previous = dijkstra(graph, indices=first, return_predecessors=True)

    totals = totals[-len(offsets) :] + UNFINISHED * np.abs(offsets)
    lane = len(offsets) // 2 if must_rejoin else int(totals.argmin())
    if np.isinf(totals[lane]):
        return None
    chain = [len(nodes) - len(offsets) + lane]
    while chain[-1] != first:
        chain.append(previous[chain[-1]])
    corners = np.append(start, nodes[chain[-2::-1] or chain])
    beside = rows[np.array(chain[::-1] * (1 + (len(chain) < 2))) // len(offsets)]
    along = distances_along(corners)
    marks = even_marks(along)
    points = np.interp(marks, along, corners)
    leeway = ((minimum_filter1d(clearance(points), 3) - margin) / 2).clip(LANE / 4, MOST_SMOOTHING)
    points = smoothed(points, leeway, leeway, STIFFNESS)
    return Way(points, np.interp(marks, along, beside).round().astype(int), clearance(points))


@functools.lru_cache(8)
def _edges(rows: int, columns: int) -> tuple[Array, Array]:
    """The lattice's, by the nodes at their two ends."""
    row, column = np.divmod(np.arange(rows * columns), columns)
    forward, aside = np.array(MOVES).T[..., None]
    inside = (row + forward < rows) & (column + aside >= 0) & (column + aside < columns)
    tails = np.broadcast_to(np.arange(rows * columns), inside.shape)
    return tails[inside], (tails + forward * columns + aside)[inside]
