"""The way to a destination: which demonstration leads there from here, and where to change to the next."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ddl_ros.errors import Refusal
from ddl_ros.policy.network.fix import Fix
from ddl_ros.policy.network.graph import CELL, CHANGE, TURN_ROUND, Ways
from ddl_ros.policy.network.legs import Leg
from ddl_ros.policy.network.places import Place
from ddl_ros.policy.policy import Policy
from ddl_ros.words import listed

AS_GOOD = 2 * CHANGE + 1.0  # m by which a demonstration's way may be longer, for the look-up to choose it
LOOK_AHEAD = 3  # nodes
BLOCKAGE = (1, 2)  # nodes ahead of a waiting robot whose cells are taken to be blocked


class Change(NamedTuple):
    """To another leg."""

    leg: Leg
    station: int
    nodes: int
    """How many nodes ahead it is due."""
    turns_round: bool


class Navigator:
    def __init__(self, policy: Policy, fix: Fix, place: Place | None, any_will_do: bool = False) -> None:
        """Without a `place`, it is the one destination within reach; with `any_will_do`, the furthest."""
        self._policy, self._network, self._graph = policy, policy.network, policy.network.graph
        self._blocked: set[int] = set()
        self._sealed: set[int] = set()
        self._changing = True
        self._ways = Ways(np.zeros(0), np.zeros(0))
        self.place = place or self._only_destination(fix, any_will_do)
        """None if all that the robot can follow from here breaks off."""
        self._aim(self._network.arrivals([self.place]) if self.place else self._network.loose_ends())
        self.start = fix
        """Where to begin, which for a round trip is the earliest pass of the robot's spot."""
        if self.place and (not place or self.cost(fix) < TURN_ROUND + 4 * CELL):
            self._try_round_trip(fix, self.place, only_from_there=bool(place))
        if math.isinf(self.cost(self.start)):
            raise Refusal(f"no taught way leads from here to {self.place.name if self.place else 'anywhere'}")

    def cost(self, fix: Fix) -> float:
        """Metres to go, as the graph counts them."""
        return float(self._ways.costs[self._graph.node(fix.leg, fix.station)])

    def arrives_by(self, leg: Leg) -> bool:
        return leg in self._arrivals

    def would_do(self, fix: Fix, leg: Leg, station: int) -> bool:
        """Whether another leg leads there as well as the fix's does, without a change just ahead."""
        node = self._graph.node(leg, station)
        return abs(self._ways.costs[node] - self.cost(fix)) < AS_GOOD and not self._change_from(node)

    def change(self, fix: Fix) -> Change | None:
        """The next, if one is due soon."""
        return self._change_from(self._graph.node(fix.leg, fix.station))

    def seal(self, change: Change, fix: Fix) -> None:
        """That change did not work. It is tried again only if there is no other way."""
        before = set(self._sealed), self._ways
        self._sealed.add(self._graph.node(change.leg, change.station))
        self._plan()
        if math.isinf(self.cost(fix)):
            self._sealed, self._ways = before

    def give_up_way(self, fix: Fix) -> bool:
        """Take another way than the one just ahead, if there is any."""
        nodes, before = [self._graph.node(fix.leg, fix.station)], (set(self._blocked), self._ways)
        while len(nodes) <= BLOCKAGE[-1] and (following := self._next_on_a_leg(nodes[-1])) >= 0:
            nodes.append(following)
        self._blocked.update(nodes[-1:])
        self._plan()
        if len(nodes) == 1 or math.isinf(self.cost(fix)):
            self._blocked, self._ways = before
            return False
        return True

    def _only_destination(self, fix: Fix, any_will_do: bool) -> Place | None:
        costs = {}
        for place in self._network.destinations:
            self._aim(self._network.arrivals([place]))
            if math.isfinite(self.cost(fix)):
                costs[place] = self.cost(fix)
        if len(costs) > 1 and not any_will_do:
            names = listed((place.name for place in costs), len(costs))
            raise Refusal(f"the robot has been shown the way to {names}; say where it is to go, with --to")
        return max(costs, key=costs.__getitem__, default=None)

    def _try_round_trip(self, fix: Fix, place: Place, only_from_there: bool) -> None:
        """The shortest way would leave out a lap or an errand, so such demonstrations are followed whole."""
        network, graph, arrivals = self._network, self._graph, self._arrivals
        sources = [source for source in place.arrivals if network.is_round_trip(source, place)]
        if only_from_there:
            sources = [source for source in sources if network.began_at(source, place)]
        if not sources:
            return
        self._changing = False
        self._aim([network.atlas.legs(source)[-1] for source in sources])
        nodes = graph.beside(graph.node(fix.leg, fix.station))
        fixes = (
            network.matcher.carried_over(fix, *graph.station(node))
            for node in nodes[np.isfinite(self._ways.costs[nodes])].tolist()
        )
        options = [each for each in fixes if each and math.isfinite(self.cost(each))]
        at_the_place = abs(fix.progress - place.progress) < 2 * CELL
        if options:
            self.start = max(options, key=lambda each: (at_the_place or each.faces_along, self.cost(each)))
        else:
            self._changing = True
            self._aim(arrivals)

    def _aim(self, arrivals: list[Leg]) -> None:
        self._arrivals = arrivals
        self._plan()

    def _plan(self) -> None:
        targets = [self._graph.node(leg, leg.last) for leg in self._arrivals]
        self._ways = self._graph.ways_to(
            targets, self._policy.adjustments, self._blocked, self._sealed, self._changing
        )

    def _next_on_a_leg(self, node: int) -> int:
        node = int(self._ways.following[node])
        while self._graph.is_hub(node):
            node = int(self._ways.following[node])
        return node

    def _change_from(self, node: int) -> Change | None:
        for ahead in range(LOOK_AHEAD):
            following = int(self._ways.following[node])
            if following < 0:
                return None
            if self._graph.are_opposite(node, following):
                return Change(*self._graph.station(following), ahead, True)
            if self._graph.is_hub(following):
                turns_round = self._graph.is_hub(int(self._ways.following[following]))
                return Change(*self._graph.station(self._next_on_a_leg(node)), ahead, turns_round)
            node = following
        return None
