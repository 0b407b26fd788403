"""The pairs, made ready for driving."""

from __future__ import annotations

import itertools
import math
import statistics
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import expit

from ddl_ros.arrays import Array
from ddl_ros.data.settings import Settings
from ddl_ros.errors import Refusal
from ddl_ros.localisation.mounting import Misalignment
from ddl_ros.perception.features import Perception
from ddl_ros.policy.legs import Atlas, Leg
from ddl_ros.policy.nearest_neighbour import Index
from ddl_ros.policy.pairs import CONFIDENCE, Pairs, Source
from ddl_ros.robot.kinematics import Limits
from ddl_ros.robot.response import Response

SURVEY = 20_000  # most pairs that are compared when the robot does not know where it is
SAME_GOAL = 0.5  # m of progress between two ends that are one goal
DISCREDITED = -0.5  # the mean confidence below which a correction no longer overrides what it corrected
TRIED = 4  # routes' starts, or other demonstrations to go on by, that are worth matching a scan with
UNSEEN = 0.1  # the distance that it counts as, to compare only half of two views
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
        lasts = [source.rows.stop - 1 for source in in_use]
        np.maximum.at(self._ends, [source.route for source in in_use], pairs.progress[lasts])

        # A look-up that finds "stand still" would never leave it.
        aside = np.array([source.aside for source in sources])
        self.ids = ids = np.flatnonzero((pairs.speeds > 0) & ~aside[self.source_of])
        """The pair in each row of the index."""
        self.index = Index(pairs.progress[ids], self._vectors_of, self.perception.size)
        self._bounds = np.searchsorted(ids, [*(source.first for source in sources), len(pairs)]).tolist()
        self.limits = Limits.of(pairs.commands[~aside[self.source_of]], settings.robot)
        self.atlas = Atlas(self.sources, pairs)
        self._in_use = [number for number, source in enumerate(sources) if not source.aside]
        self._corrections = [number for number in self._in_use[::-1] if sources[number].corrects]
        self.revision = 0
        """Counts the changes to the adjustments."""

        self.adjustments = np.zeros((len(pairs), 3), np.float32)
        self.adjust(np.arange(len(pairs)), adjustments)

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

    def starts(self, ranges: Array) -> list[int]:
        """The pairs that drive best from the starts of the routes, for those that look most like this."""
        vectors = [
            self.perception.vectors(ranges, self._spans[route, 0], 0)
            for route in np.unique(self._routes[self._in_use])
        ]
        rows = [self.index.nearest(vector) for vector in vectors]
        order = np.argsort(np.linalg.norm(self.index.vectors(np.array(rows)) - vectors, axis=1))
        best = self.ids[rows][order[:TRIED]].tolist()
        return [
            int(self.atlas.legs(self.source_of[pair])[0].pairs[0]) if self._is_at_start(pair) else pair
            for pair in best
        ]

    def lookalikes(self, ranges: Array, count: int, beyond: float) -> list[tuple[int, float]]:
        """Pairs of so many places that look like this from some heading, each with that heading."""
        size, sectors, rows = (
            self.perception.size,
            len(ranges),
            np.arange(0, len(self.ids), 1 + len(self.ids) // SURVEY),
        )
        rows = rows[self.pairs.progress[self.ids[rows]] > beyond]
        turned = np.array([np.roll(ranges, turn) for turn in range(sectors)])
        queries, seen = self.perception.vectors(turned, 0, 0)[:, :size], self.perception.seen(turned)
        taught = self.index.vectors(rows)[:, :size]
        squares = (
            np.square(taught) @ seen.T - 2 * taught @ (seen * queries).T + (seen * queries**2).sum(axis=1)
        )
        squares = (squares + UNSEEN**2 * (1 - seen.mean(axis=1))) / seen.mean(axis=1).clip(min=0.1)
        order = (squares.min(axis=1) + self.index.penalties[rows]).argsort()
        firsts = np.sort(np.unique(self.pairs.progress[self.ids[rows[order]]].round(), return_index=True)[1])
        return [
            (int(self.ids[rows[at]]), math.tau * int(squares[at].argmin()) / sectors)
            for at in order[firsts[:count]]
        ]

    def corrections_at(self, progress: float, after: int) -> Iterator[Leg]:
        """The legs at this place of corrections that are newer than a demonstration, the newest first."""
        for number in itertools.takewhile(lambda number: number > after, self._corrections):
            rows = self.sources[number].rows
            first, last = self.pairs.progress[rows][[0, -1]].tolist()
            if (
                first - SAME_GOAL < progress < last - 2 * SAME_GOAL
                and self.adjustments[rows, CONFIDENCE].mean() > DISCREDITED
            ):
                yield from [
                    leg for leg in self.atlas.legs(number) if leg.progress[-1] > progress and not leg.backward
                ][:1]

    def is_goal(self, leg: Leg) -> bool:
        """Whether a leg ends where its route's demonstrations typically did, or beyond."""
        is_whole = self.sources[leg.source].ends_at_goal and not self.atlas.following(leg)
        return is_whole and leg.progress[-1] > self.span(leg.pairs[-1])[1] - SAME_GOAL

    def going_on(self, leg: Leg, progress: float, metres: float) -> list[int]:
        """The most trusted pairs at this place whose demonstrations go so much further than a leg."""
        pairs = []
        for number in self._in_use:
            first, end = self._bounds[number : number + 2]
            along = self.pairs.progress[self.ids[first:end]]
            if (
                number != leg.source
                and along[0] < progress + metres
                and along[-1] > leg.progress[-1] + metres / 2
            ):
                pairs.append(int(self.ids[first + along.searchsorted(progress)]))
        return sorted(
            pairs, key=lambda pair: (self.sources[self.source_of[pair]].corrects, self.penalty_of(pair))
        )[:TRIED]

    def _is_at_start(self, pair: int) -> bool:
        return bool(
            self.pairs.progress[pair] - self.pairs.progress[self.sources[self.source_of[pair]].first]
            < SAME_GOAL
        )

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
        firsts, lasts = np.array([pairs.progress[source.rows][[0, -1]] for source in whole or members]).T
        spans[route] = statistics.median_low(firsts), statistics.median_high(lasts) if whole else np.inf
    return spans
