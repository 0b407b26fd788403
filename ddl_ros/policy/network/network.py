"""All that driving needs of the demonstrations' geometry."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.policy.network.fix import Matcher
from ddl_ros.policy.network.graph import Graph
from ddl_ros.policy.network.legs import Atlas, Leg
from ddl_ros.policy.network.lookalikes import Lookalikes
from ddl_ros.policy.network.places import Place, destinations_among, places_of
from ddl_ros.policy.network.smoothing import SPACING
from ddl_ros.policy.pairs import Pairs, Source

REVISITED = 2.0  # m by which a demonstration must be longer than the ground that it covers, to pass it twice


class Network:
    def __init__(self, sources: Sequence[Source], pairs: Pairs, ids: Array, horizon: float) -> None:
        """`ids` are the pairs that may drive."""
        self.atlas = Atlas(sources, pairs)
        self.graph = Graph(self.atlas)
        self.matcher = Matcher(
            self.atlas, min(source.coverage.reach for source in sources if not source.aside), horizon
        )
        keys = ids[pairs.keys[ids]]
        self.lookalikes = Lookalikes(pairs, keys if len(keys) else ids, horizon)
        self.places = places_of(sources, pairs)
        self.destinations = destinations_among(self.places, sources, pairs)

    def arrivals(self, places: Iterable[Place]) -> list[Leg]:
        """The legs that end at these places, in the direction that does."""
        ends = [(self.atlas.legs(end.source), end.is_last) for place in places for end in place.ends]
        return [legs[-1] if is_last else legs[0].reverse for legs, is_last in ends if legs]

    def loose_ends(self) -> list[Leg]:
        """The last leg of each piece of every demonstration."""
        in_use = (number for number, source in enumerate(self.atlas.sources) if not source.aside)
        return [leg for number in in_use for leg in self.atlas.legs(number) if not self.atlas.following(leg)]

    def is_round_trip(self, source: int, place: Place) -> bool:
        """Whether a demonstration that ends at a place began there, or passed some way twice to get there."""
        legs = self.atlas.legs(source)
        if len({leg.piece for leg in legs}) != 1:
            return False
        progress = np.concatenate([leg.progress for leg in legs])
        covered = len(np.unique(np.rint(progress / (REVISITED / 4)))) * REVISITED / 4
        return self.began_at(source, place) or len(progress) * SPACING > 1.2 * covered + REVISITED

    def began_at(self, source: int, place: Place) -> bool:
        """Whether a demonstration that ends at a place also left from there."""
        length = SPACING * sum(leg.last for leg in self.atlas.legs(source))
        return length > REVISITED and sum(end.source == source for end in place.ends) == 2

    def is_loop(self, place: Place) -> bool:
        return any(self.began_at(source, place) for source in place.arrivals)
