"""The network as a directed graph, and the cheapest ways through it.

Its nodes lie along every leg, in each direction that may be driven. A hub joins those of one cell of a
stretch that lead the same way, so a trip can change there from one demonstration to another.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import dijkstra

from ddl_ros.arrays import Array
from ddl_ros.policy.network.legs import Atlas, Leg
from ddl_ros.policy.network.overlaps import BESIDE
from ddl_ros.policy.network.smoothing import SPACING
from ddl_ros.policy.pairs import CONFIDENCE

CELL = 0.5  # m
STRIDE = round(CELL / SPACING)  # stations from one node to the next
CHANGE, TURN_ROUND = 0.3, 1.0  # m that it counts as to leave or join a demonstration, and to turn round
AGAINST = 1.15  # m that a metre against the taught direction counts as,
DISTRUSTED = 2.0  # and one that nobody is trusted on,
CORRECTED = 5.0  # and one that a takeover has corrected
DISCREDITED = -0.5  # the mean confidence below which a correction no longer does
ALL_ROUND = 250  # degrees that a lidar must cover to know a way again from the other direction


class Ways(NamedTuple):
    """For each node: the cost of the best way from it to a target, in metres, and the next node on it."""

    costs: Array
    following: Array


class Graph:
    def __init__(self, atlas: Atlas) -> None:
        self._atlas = atlas
        self._legs = legs = [
            leg
            for number, source in enumerate(atlas.sources)
            if not source.aside
            for leg in atlas.legs(number)
        ]
        stations = [np.append(np.arange(0, leg.last, STRIDE), leg.last) for leg in legs]
        self._firsts = np.cumsum([0, *map(len, stations)])
        self._positions = {leg: position for position, leg in enumerate(legs)}
        self._count = count = int(self._firsts[-1])
        """Of the nodes in the taught direction. As many follow for the other, and then come the hubs."""

        def column(name: str) -> Array:
            return np.concatenate([getattr(leg, name)[at] for leg, at in zip(legs, stations, strict=True)])

        self._stations, self._pairs, progress = np.concatenate(stations), column("pairs"), column("progress")
        self._leg_of = np.repeat(np.arange(len(legs)), np.diff(self._firsts))
        self._source_of = np.array([leg.source for leg in legs])[self._leg_of]
        cells, self._cell_of = np.unique(np.rint(progress / CELL), return_inverse=True)
        senses = column("senses")
        self._hub_of = 2 * count + 2 * np.tile(self._cell_of, 2) + (np.append(senses, -senses) < 0)
        self._size = 2 * count + 2 * len(cells)
        x, y, yaws = atlas.pairs.anchors[self._pairs].T
        self._aside = np.tile(np.abs(((column("points") - x - 1j * y) * np.exp(-1j * yaws)).imag), 2)

        # A step costs the same on every demonstration of a stretch, so only the look-up chooses among them.
        steps, lengths = np.abs(np.diff(progress)), np.diff(self._stations) * SPACING
        self._lengths = (
            np.where((steps < 2 * CELL) & (lengths > 0), np.maximum(steps, lengths / 2), lengths.clip(min=0))
            + 1e-3
        )
        pieces = np.array([leg.piece.start for leg in legs])[self._leg_of]
        self._steps = np.flatnonzero(pieces[1:] == pieces[:-1])
        self._bridges, sources = self._bridges_among(cells), atlas.sources
        marked = np.isin(self._source_of, [number for number, source in enumerate(sources) if source.one_way])
        inner = (
            marked
            & np.roll(marked, 1)
            & np.roll(marked, -1)
            & (self._stations > 0)
            & (np.roll(self._stations, -1) > 0)
        )
        sees_back = np.array([source.coverage.bins.sum() >= ALL_ROUND for source in sources])[self._source_of]
        is_correction = np.array([source.corrects for source in sources])[self._source_of]
        self._reversible = sees_back & ~marked & ~np.isin(self._hub_of[:count], self._hub_of[:count][inner])
        self._corrections = np.unique(self._source_of[is_correction])

    def node(self, leg: Leg, station: int) -> int:
        """The nearest to a station."""
        position, station = (
            self._positions[leg.as_taught or leg],
            leg.last - station if leg.against else station,
        )
        first, end = self._firsts[position : position + 2].tolist()
        return self._count * leg.against + (
            end - 1 if station == leg.last else min(first + round(station / STRIDE), end - 1)
        )

    def station(self, node: int) -> tuple[Leg, int]:
        against, node = divmod(node, self._count)
        leg, station = self._legs[self._leg_of[node]], int(self._stations[node])
        return (leg.reverse, leg.last - station) if against else (leg, station)

    def is_open(self, leg: Leg, station: int) -> bool:
        """Whether a leg may be driven there."""
        return not leg.against or bool(self._reversible[self.node(leg, station) - self._count])

    def is_hub(self, node: int) -> bool:
        return node >= 2 * self._count

    def are_opposite(self, node: int, other: int) -> bool:
        """Whether two nodes are one station of one leg, the two ways round."""
        return abs(node - other) == self._count and not self.is_hub(max(node, other))

    def beside(self, node: int) -> Array:
        """The nodes within a cell of this one, on any leg and in either direction."""
        return np.flatnonzero(np.abs(np.tile(self._cell_of, 2) - self._cell_of[node % self._count]) <= 1)

    def ways_to(
        self,
        targets: Iterable[int],
        adjustments: Array,
        blocked: Collection[int] = (),
        sealed: Collection[int] = (),
        changing: bool = True,
    ) -> Ways:
        """No way passes the cell of a `blocked` node, or joins a demonstration at a `sealed` one."""
        count, steps = self._count, self._steps
        lengths = (self._lengths * self._doubts(adjustments)[1:])[steps]
        passable = ~np.isin(self._cell_of, self._cell_of[np.array(list(blocked), int) % count])
        back = self._reversible[steps] & self._reversible[steps + 1]
        corrected = np.where(self._corrected(adjustments)[steps], CORRECTED, 1)
        edges = [
            (steps, steps + 1, np.where(passable[steps + 1], lengths * corrected, np.inf)),
            (count + steps + 1, count + steps, np.where(passable[steps] & back, AGAINST * lengths, np.inf)),
        ]
        if changing:
            nodes, hubs = np.flatnonzero(self._aside < BESIDE), np.arange(2 * count, self._size)
            costs, apart = CHANGE + self._aside[nodes], np.flatnonzero(self._aside >= BESIDE)
            edges += [
                (nodes, self._hub_of[nodes], costs),
                (self._hub_of[nodes], nodes, np.where(np.isin(nodes, list(sealed)), np.inf, costs)),
                (*self._bridges, CHANGE + CELL + self._aside[self._bridges[0]]),
                (hubs, hubs ^ 1, np.full(len(hubs), TURN_ROUND)),
                (apart, (apart + count) % (2 * count), np.full(len(apart), TURN_ROUND + 2 * CHANGE)),
            ]
        tails, heads, costs = map(np.concatenate, zip(*edges, strict=True))
        usable = np.isfinite(costs)
        backward = csr_matrix((costs[usable], (heads[usable], tails[usable])), (self._size, self._size))
        costs, following, _ = dijkstra(
            backward, indices=list(targets), min_only=True, return_predecessors=True
        )
        return Ways(costs, following)

    def _bridges_among(self, cells: Array) -> tuple[Array, Array]:
        """From legs' ends to the hubs of the next cells, where no leg crosses the edge between the two."""
        ends = np.append(self._firsts[1:] - 1, self._count + self._firsts[:-1]).repeat(2)
        steps, own = np.resize([-1, 1], len(ends)), self._cell_of[ends % self._count]
        low, high = np.sort(self._cell_of[self._steps + np.array([[0], [1]])], axis=0)
        crossed = np.append(low[np.isin(high - low, (1, 2))], low[high - low == 2] + 1)
        adjoins = cells[(own + steps).clip(0, len(cells) - 1)] == cells[own] + steps
        wanted = adjoins & ~np.isin(np.minimum(own, own + steps), crossed)
        return ends[wanted], (self._hub_of[ends] + 2 * steps)[wanted]

    def _doubts(self, adjustments: Array) -> Array:
        """For each node, by how much its cell is avoided: the most trusted demonstration there decides."""
        best = np.full(self._cell_of.max() + 1, -np.inf)
        np.maximum.at(best, self._cell_of, adjustments[self._pairs, CONFIDENCE])
        doubts: Array = DISTRUSTED ** -np.tanh(best[self._cell_of] / 2)
        return doubts

    def _corrected(self, adjustments: Array) -> Array:
        """Whether a later takeover drove through each node's cell, the same way round."""
        hubs, latest = self._hub_of[: self._count], np.full(self._size, -1)
        for number in self._corrections:
            if adjustments[self._atlas.sources[number].rows, CONFIDENCE].mean() > DISCREDITED:
                latest[hubs[self._source_of == number]] = number
        corrected: Array = latest[hubs] > self._source_of
        return corrected
