"""Routes for scripted teachers, who know the map."""

import functools

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from ddl_ros.arrays import Array

MOVES = [(0, 1), (1, 0), (1, 1), (1, -1), (1, 2), (1, -2), (2, 1), (2, -1)]  # in rows and columns


class Planner:
    """The cheapest way over a grid of points, where a step costs more the nearer an obstacle is."""

    def __init__(self, points: Array, gaps: Array, wanted_gap: float, narrowest: float) -> None:
        costs = 1 + 20 * (1 - gaps / wanted_gap).clip(min=0) ** 2 + 1000 * (gaps < narrowest)
        nodes = np.arange(points.size).reshape(points.shape)
        beyond = np.pad(nodes, 2, constant_values=-1)
        starts = np.tile(nodes.ravel(), len(MOVES))
        ends = np.ravel([np.roll(beyond, (-up, -right), (0, 1))[2:-2, 2:-2] for up, right in MOVES])
        starts, ends = starts[ends >= 0], ends[ends >= 0]
        lengths = np.abs(points.take(starts) - points.take(ends)) * (costs[starts] + costs[ends]) / 2
        graph = csr_matrix((lengths, (starts, ends)), (points.size, points.size))
        self._points = points
        self.toward = functools.cache(
            lambda goal: dijkstra(graph, False, self._node(goal), return_predecessors=True)
        )
        """Each point's cost to a goal, and the next point on its way."""

    def route(self, start: complex, goal: complex) -> list[tuple[float, float]]:
        nodes, following = [self._node(start)], self.toward(goal)[1]
        while following[nodes[-1]] >= 0:
            nodes.append(following[nodes[-1]])
        return [(point.real, point.imag) for point in self._points.take(nodes)]

    def _node(self, point: complex) -> int:
        return int(np.abs(self._points - point).argmin())
