"""Progress: one coordinate along the task that all demonstrations of it share.

The first demonstration of a route measures it out. Each later one is aligned with it by dynamic time
warping, so that equal progress means the same place whoever drove there and however they weaved.
A demonstration that matches no known route starts a new one, further along the same axis.
"""

from __future__ import annotations

import functools
from dataclasses import dataclass, field

import numpy as np

from ddl_ros.arrays import Array

SPACING = 0.2  # m between the places that are compared
MOST_PLACES = 1500  # longer demonstrations are compared more coarsely
ROUTE_GAP = 50.0  # m of progress left free between routes
UNLIKE = 0.5  # places further apart than this, as vectors, say nothing about each other
HEADINGS = 1 / 8  # share of a turn by which teachers may face differently at one place
WARP = 0.2  # cost of skipping or repeating a place
SAME_END = 4.0  # reward for starting, and for ending, where the route does
LEAST_MATCH = 0.1  # mean reward a place, below which a demonstration is of another route


@dataclass(frozen=True)
class Route:
    start: float
    """Progress at the first place."""
    spacing: float
    places: Array
    """What the first demonstration saw every `spacing` metres, as vectors."""


@dataclass
class Routes:
    known: list[Route] = field(default_factory=list)
    end: float = -ROUTE_GAP

    def place(self, vectors: Array, travelled: Array) -> tuple[int, Array]:
        """The route that a demonstration follows, and the progress at each of its scans."""
        fits = [_align(vectors, travelled, route) for route in self.known]
        index = max(range(len(fits)), key=lambda i: fits[i][0], default=-1)
        if index >= 0 and fits[index][0] >= LEAST_MATCH:
            progress = fits[index][1]
        else:
            index, start = len(self.known), self.end + ROUTE_GAP
            spacing = max(SPACING, travelled[-1] / MOST_PLACES)
            self.known.append(Route(start, float(spacing), _every(spacing, vectors, travelled)))
            progress = start + travelled
        self.end = max(self.end, float(progress[-1]))
        return index, progress

    def opened(self) -> float:
        """The progress at the start of a new stretch. Its maker moves `end` on."""
        self.end += ROUTE_GAP
        self.known.append(Route(self.end, SPACING, np.zeros((0, 0))))
        return self.end

    def route_at(self, progress: float) -> int:
        return max(sum(route.start - ROUTE_GAP / 2 <= progress for route in self.known) - 1, 0)


def _every(spacing: float, vectors: Array, travelled: Array) -> Array:
    marks = np.arange(0, travelled[-1] + 1e-9, spacing)
    return vectors[np.searchsorted(travelled, marks).clip(max=len(vectors) - 1)]


def _align(vectors: Array, travelled: Array, route: Route) -> tuple[float, Array]:
    """How well a demonstration fits a route, and its progress along it. Either may overhang the other."""
    places = _every(route.spacing, vectors, travelled)[: 2 * MOST_PLACES]
    count, known = len(places), route.places
    sectors = known.shape[1]
    turns = range(-round(sectors * HEADINGS), round(sectors * HEADINGS) + 1)
    products = functools.reduce(np.maximum, (places @ np.roll(known, turn, axis=1).T for turn in turns))
    squares = (places**2).sum(axis=1)[:, None] + (known**2).sum(axis=1) - 2 * products
    rewards = np.maximum(UNLIKE - np.sqrt(squares.clip(min=0)), 0)
    same_ends = min(rewards[0, 0], rewards[-1, -1]) / 2  # then it is the same task, by whatever way
    if max(same_ends, rewards.max(axis=1).mean()) < LEAST_MATCH:
        return 0.0, travelled
    rewards[0, 0] *= 1 + SAME_END / UNLIKE
    rewards[-1, -1] *= 1 + SAME_END / UNLIKE

    # Each step takes one place of both, or two of either: neither gets ahead by more than a factor of two.
    rewards = np.pad(rewards, ((2, 0), (count + 2, count)))
    totals, steps = rewards.copy(), np.zeros(rewards.shape, np.int8)
    for row in range(3, len(totals)):
        options = (
            totals[row - 1, 1:-1],
            totals[row - 1, :-2] - WARP,
            totals[row - 2, 1:-1] + rewards[row - 1, 2:] - WARP,
        )
        steps[row, 2:] = np.argmax(options, axis=0)
        totals[row, 2:] += np.max(options, axis=0)
    path = [int(totals[-1].argmax())]
    while len(path) < count:
        here = path[-1]
        path += ([here - 1], [here - 2], [here, here - 1])[steps[-len(path), max(here, 0)]]
    path = path[:count]

    # The path moves in whole places; its lead over the distance travelled is smoothed over two metres.
    marks = np.arange(count) * route.spacing
    lead = (np.array(path[::-1]) - count - 2) * route.spacing - marks
    lead = np.convolve(np.pad(lead, 5, mode="edge"), np.full(11, 1 / 11), mode="valid")
    progress = route.start + travelled + np.interp(travelled, marks, lead)
    return float(max(same_ends, totals[-1].max() / count)), np.maximum.accumulate(progress)
