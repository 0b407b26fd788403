"""The speed that a teacher would like, inferred from what they said about the speeds that they saw.

Speeds are logarithms of m/s. The prior is centred on their demonstration. Each remark is a step in the
log-likelihood: the wish lies below, or above, some edge. The wish is the posterior's median.

Every operation here is monotone. More evidence for "below", or less for "above", multiplies the posterior
by a falling function, so no wish can rise. That is why `slower` never makes the robot faster anywhere.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field

import numpy as np
from scipy.special import expit, logit

from ddl_ros.arrays import Array
from ddl_ros.data.settings import Settings
from ddl_ros.learning.remarks import Remarks
from ddl_ros.learning.route_grid import CELL

EDGES, SPACING = 128, 0.04  # of the grid of speeds, which ends a little above the robot's top speed
QUARTILES = np.array([0.25, 0.5, 0.75])


@dataclass(frozen=True)
class BeliefRules:
    noticed: float = 0.06
    """The least log ratio between speed and wish of which someone complains."""
    tolerated: float = 0.11
    """The greatest that they still praise."""
    complaint: float = 4.5
    praise: float = 2.5
    """The log-likelihood ratio of one of each. It is finite, since people slip."""
    repeats: float = 3.0
    """How many remarks' worth the same one can come to, so that a change of mind is soon believed."""
    fades: tuple[float, float] = (0.5, 0.85)
    """The share of earlier evidence that is left after a complaint, and after praise, to the contrary."""
    prior: float = 0.5
    """The prior's scale, as a share of the logarithm of `credit.pace_step`."""
    rooms: tuple[float, ...] = (0.15, 0.3, 0.5, 0.75, 1.0)
    """The clearances, in metres, round which places are grouped as having like room."""
    alike: float = 8.0
    """The weight of evidence on a whole group; a place has its share of that."""
    group_lengths: tuple[float, float] = (15.0, 40.0)
    """The least and the most metres of route that a group counts as, for that share."""
    as_shown: float = 0.97
    """The prior chance that a teacher wants just what they demonstrated, wherever there is such room."""


RULES = BeliefRules()


@dataclass
class SpeedBelief:
    remarks: Remarks = field(default_factory=lambda: Remarks.none(5))
    """By cell: the four columns of `Marks.speed`, and the speed that was driven."""
    cells: Array = field(default_factory=lambda: np.zeros(0, np.int64))
    """Those spoken about, in rising order."""
    steps: Array = field(default_factory=lambda: np.zeros((0, EDGES), np.float32))
    """For each of them, the rise in log-likelihood at each edge."""
    leanings: Array = field(default_factory=lambda: np.zeros((0, 2), np.float32))
    """From 0 to 1: how far they have set any upper bound there, and any lower one."""

    def replace(self, run: int, cells: Array, marks: Array, driven: Array, settings: Settings) -> None:
        """This is now all that they say about a run's speed."""
        touched = self.remarks.replace(run, cells, np.column_stack([marks, driven]))
        said = self.remarks.about(touched)
        marks, driven = said.values[:, :4], said.values[:, 4:]
        fading = np.exp(said.later(marks)[:, [3, 2, 0, 1]].reshape(-1, 2, 2) @ np.log(RULES.fades))
        weights = (
            marks
            * np.repeat(fading, 2, axis=1)
            * [RULES.complaint, RULES.praise, RULES.praise, RULES.complaint]
        )
        rows, kinds = np.nonzero(weights > 0)
        bounds = (
            driven[rows, 0]
            + np.array([-RULES.noticed, RULES.tolerated, -RULES.tolerated, RULES.noticed])[kinds]
        )
        edges = np.rint((bounds - _edges(settings)[0]) / SPACING).astype(int).clip(0, EDGES - 1)
        bins, shape = (said.which[rows] * 2 + kinds // 2) * EDGES + edges, (len(said.places), 2, EDGES)
        weights, greatest = weights[rows, kinds], np.zeros(math.prod(shape))
        np.maximum.at(greatest, bins, weights)
        evidence = np.minimum(np.bincount(bins, weights, len(greatest)), RULES.repeats * greatest).reshape(
            shape
        )

        kept = ~np.isin(self.cells, touched)
        self.cells, order = np.unique(np.concatenate([self.cells[kept], said.places]), return_index=True)
        steps, leanings = evidence[:, 1] - evidence[:, 0], (evidence.sum(axis=2) / RULES.praise).clip(max=1)
        self.steps = np.concatenate([self.steps[kept], steps], dtype=np.float32)[order]
        self.leanings = np.concatenate([self.leanings[kept], leanings], dtype=np.float32)[order]

    def quartiles(
        self, spoken: Array, shown: Array, groups: Array, sizes: Array, settings: Settings
    ) -> Array:
        """Of the wish at some places, shape (n, 3).

        `shown` is the first guess at each, `groups` its row of `groups_of`, and `spoken` are the positions
        of `cells` among them. `sizes` counts all the cells of each group.
        """
        scale, edges = max(RULES.prior * math.log(settings.credit.pace_step), 1e-3), _edges(settings)
        if settings.credit.spread and len(spoken):
            shares = groups[spoken] / sizes.clip(*np.divide(RULES.group_lengths, CELL))
            shown = shown + groups @ self._departures(shown[spoken] - edges[0], shares, scale)
        chances = np.tile(QUARTILES, (len(shown), 1))
        chances[spoken] = _posterior(expit((edges - shown[spoken, None]) / scale), self.steps)
        quartiles: Array = shown[:, None] + scale * logit(chances)
        return quartiles

    def _departures(self, shown: Array, shares: Array, scale: float) -> Array:
        """How far the wish is from the demonstration in each group. A lone remark leaves that at 0."""
        rows, edges = np.nonzero(self.steps)
        bins = (edges - np.rint(shown[rows] / SPACING - 0.5).astype(int) + EDGES).clip(0, 2 * EDGES - 1)
        evidence = RULES.alike * self.steps[rows, edges] * shares[rows].T
        steps = np.array([np.bincount(bins, each, 2 * EDGES) for each in evidence])
        departures, slab = SPACING * (np.arange(2 * EDGES) - EDGES - 0.5), 1 - RULES.as_shown
        prior = slab * expit(departures / scale) + RULES.as_shown * (departures > 0)
        medians = _posterior(np.tile(prior, (len(steps), 1)), steps)[:, 1]
        return scale * logit((medians - (medians - slab / 2).clip(0, RULES.as_shown)) / slab)


def groups_of(rooms: Array) -> Array:
    """How much places with these clearances belong to each group, shape (n, groups). Rows sum to 1."""
    return np.column_stack([np.interp(rooms, RULES.rooms, one) for one in np.eye(len(RULES.rooms))])


def _edges(settings: Settings) -> Array:
    return math.log(1.5 * settings.robot.max_speed) + SPACING * np.arange(1 - EDGES, 1)


def _posterior(prior: Array, steps: Array) -> Array:
    """The posterior's quartiles, each as the prior chance of less. `prior` has that for each edge."""
    prior = np.pad(prior, ((0, 0), (1, 1)), constant_values=((0, 0), (0, 1)))
    likelihood = np.pad(np.cumsum(steps, axis=1, dtype=float), ((0, 0), (1, 0)))
    masses = np.diff(prior) * np.exp((likelihood - likelihood.max(axis=1, keepdims=True)).clip(min=-600))
    sums = np.cumsum(masses, axis=1)
    wanted = sums[:, -1:] * QUARTILES
    at = np.arange(len(sums))[:, None], (sums[:, None] < wanted[..., None]).sum(axis=2)
    chances: Array = prior[:, 1:][at] - np.diff(prior)[at] * (sums[at] - wanted) / masses[at]
    return chances.clip(1e-9, 1 - 1e-9)
