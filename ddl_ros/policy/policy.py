"""The pairs, made ready for driving."""

from __future__ import annotations

import functools
import math
import statistics
from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from ddl_ros.arrays import Array
from ddl_ros.data.settings import Settings
from ddl_ros.errors import Refusal
from ddl_ros.localisation.mounting import Misalignment
from ddl_ros.perception.features import Perception
from ddl_ros.policy.nearest_neighbour import Index
from ddl_ros.policy.network.network import Network
from ddl_ros.policy.pairs import CONFIDENCE, Pairs, Source
from ddl_ros.robot.kinematics import Limits
from ddl_ros.robot.response import Response

SURVEY = 20_000  # most pairs that are compared when the robot does not know where it is
LATE_START = 0.1  # as a distance; runs tend to start where demonstrations did


def penalty(confidence: Array, settings: Settings) -> Array:
    """The paper's rule 2: a less trusted pair seems further away. No pair ever seems nearer than it is.

    By default an untried pair is doubted a little too, so that it does not oust one that was praised.
    """
    if settings.method == "paper":
        return -(settings.paper.doubt**2) * np.expm1(np.minimum(confidence, 0))
    return settings.policy.doubt**2 * expit(-1 - confidence)


class Policy:
    """Finds the pair for a situation. Adjustments change in place; new pairs make a new policy."""

    def __init__(
        self, settings: Settings, sources: Sequence[Source], pairs: Pairs, adjustments: Array
    ) -> None:
        self.settings, self.sources, self.pairs = settings, tuple(sources), pairs
        in_use = [source for source in sources if not source.aside]
        if not in_use:
            raise Refusal("there is no demonstration to drive by yet")
        self.perception = Perception(settings.perception, [source.coverage for source in in_use])
        self.source_of = np.repeat(np.arange(len(sources), dtype=np.int32), [s.count for s in sources])
        self.fixed_returns: Array = np.max([source.fixed_returns for source in in_use], axis=0)
        self.longest_demonstration = max(source.duration for source in in_use)
        self._routes = np.array([source.route for source in sources])
        self._spans = _spans(in_use, pairs, 1 + self._routes.max())
        self._ends = np.zeros(len(self._spans))
        lasts = [source.kept_rows.stop - 1 for source in in_use]
        np.maximum.at(self._ends, [source.route for source in in_use], pairs.progress[lasts])

        # A look-up that finds "stand still" would never leave it.
        used = np.zeros(len(pairs), bool)
        for source in in_use:
            used[source.kept_rows] = True
        self.ids = ids = np.flatnonzero((pairs.speeds > 0) & used)
        """The pair in each row of the index."""
        self.index = Index(pairs.progress[ids], self._vectors_of, self.perception.size)
        self._bounds = np.searchsorted(ids, [*(source.first for source in sources), len(pairs)]).tolist()
        self.limits = Limits.of(pairs.commands[used], settings.robot)
        self.mean_speed = float(pairs.speeds[ids].mean())
        self._in_use = [number for number, source in enumerate(sources) if not source.aside]
        self.revision = 0
        """Counts the changes to the adjustments."""

        self.adjustments = np.zeros((len(pairs), 3), np.float32)
        self.adjust(np.arange(len(pairs)), adjustments)

    @functools.cached_property
    def network(self) -> Network:
        """Only where the robot follows paths. It takes a while to make."""
        return Network(self.sources, self.pairs, self.ids, self.perception.horizon)

    @property
    def has_several_routes(self) -> bool:
        return len(self._spans) > 1

    def adjust(self, ids: Array, adjustments: Array) -> None:
        """Take over the changes that critiques made. Pairs newer than this policy are passed over."""
        known = ids < len(self.pairs)
        self.revision += 1
        self.adjustments[ids[known]] = adjustments[known]
        rows = np.searchsorted(self.ids, ids[known]).clip(max=len(self.ids) - 1)
        self.index.penalise(rows, penalty(self.adjustments[self.ids[rows], CONFIDENCE], self.settings))

    def vector_of(self, pair: int) -> Array:
        return self.index.vectors(int(self.ids.searchsorted(pair)))

    def penalty_of(self, pair: int) -> float:
        return float(self.index.penalties[self.ids.searchsorted(pair)])

    def response(self, environment: str) -> Response:
        """The base's, as the latest demonstrations in this kind of world showed it."""
        shown = [source.response for source in self._taught_in(environment) if source.response][-5:]
        if not shown:
            return Response()
        delay, lag, scan_age, _ = np.median(shown, axis=0).tolist()
        return Response(delay, lag, scan_age, measured=True)

    def misalignment(self, environment: str) -> Misalignment:
        """The lidar's, as the latest demonstrations in this kind of world showed it."""
        found = [source.misalignment for source in self._taught_in(environment)[-5:]]
        return Misalignment(*next(filter(any, reversed(found)), ()))

    def _taught_in(self, environment: str) -> list[Source]:
        return [
            self.sources[number] for number in self._in_use if self.sources[number].environment == environment
        ]

    def locate(self, vector: Array, leaving: int | None = None) -> float:
        """The progress at which the surroundings look most like this; NaN if there is nowhere to look.

        At the start of a run, that is where the demonstrations started unless another place fits clearly
        better. Later it is on any route but that of the pair which the robot is `leaving`: within a route,
        places that look the same are told apart by progress alone.
        """
        stride, size = 1 + len(self.ids) // SURVEY, self.perception.size
        rows = np.union1d(np.arange(0, len(self.ids), stride), np.clip(self._bounds, 0, len(self.ids) - 1))
        routes = self._routes[self.source_of[self.ids[rows]]]
        if leaving is not None:
            elsewhere = routes != self._routes[self.source_of[leaving]]
            rows, routes = rows[elsewhere], routes[elsewhere]
        differences = np.sort(np.abs(self.index.vectors(rows)[:, :size] - vector[:size]), axis=1)
        distances = np.linalg.norm(differences[:, : size - size // 5], axis=1)  # less what a person hides
        progress = self.pairs.progress[self.ids[rows]]
        if leaving is None:
            distances += LATE_START * np.abs(progress - self._spans[routes, 0]).clip(max=1)
        if not len(rows):
            return math.nan
        # Looks alone tell the place on each route. Confidence has a say only in which route it is.
        order = distances.argsort(kind="stable")
        places = order[np.unique(routes[order], return_index=True)[1]]
        return float(progress[places[np.argmin(distances[places] ** 2 + self.index.penalties[rows[places]])]])

    def span(self, pair: int) -> tuple[float, float]:
        """The progress at the start and at the goal of a pair's route."""
        start, goal = self._spans[self.sources[self.source_of[pair]].route].tolist()
        return start, goal

    def end(self, pair: int) -> float:
        """The progress beyond which no demonstration of a pair's route went."""
        return float(self._ends[self.sources[self.source_of[pair]].route])

    def _vectors_of(self, rows: Array) -> Array:
        pairs, ids = self.pairs, self.ids[rows]
        return self.perception.vectors(pairs.ranges[ids], pairs.progress[ids], pairs.goal_bearings[ids])


def _spans(sources: Sequence[Source], pairs: Pairs, count: int) -> Array:
    """Where each route's demonstrations typically began and ended, shape (routes, 2)."""
    routes: dict[int, list[Source]] = {}
    for source in sources:
        routes.setdefault(source.route, []).append(source)
    spans = np.zeros((count, 2))
    for route, members in routes.items():
        whole = [source for source in members if source.ends_at_goal]
        firsts, lasts = np.array([pairs.progress[source.kept_rows][[0, -1]] for source in whole or members]).T
        spans[route] = statistics.median_low(firsts), statistics.median_high(lasts) if whole else np.inf
    return spans
