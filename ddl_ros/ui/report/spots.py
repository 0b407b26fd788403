"""The few parts of a stretch that deserve attention, each with its reasons in words."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.ui.report.cells import Clash
from ddl_ros.words import counted, listed

MOST_SPOTS = 3
WORTH_TELLING = 0.25  # of a score for which 1 is one full reason
WIDE_APART = 1.0  # m between two teachers' paths that is a full reason
UNLIKE_SPEEDS = 4.0  # the ratio of two teachers' speeds that is one
DISTRUSTED = -0.5  # confidence
AROUND = 3  # cells to either side of a spot that are taken to be about the same thing


@dataclass(frozen=True)
class Spot:
    cells: slice
    peak: int
    reasons: list[str]


@dataclass(frozen=True)
class Reason:
    weights: Array
    """For each cell."""
    words: Callable[[int], str]
    """What to say of a cell."""


def disagreements(
    clashes: Sequence[Clash], critiqued: int, speeds: Mapping[str, Array], positions: Mapping[str, Array]
) -> list[Spot]:
    """Where teachers contradict each other, drive furthest apart, or differ most in speed.

    `critiqued` counts the runs among which the clashes were found. NaN marks where a teacher did not drive.
    """
    reasons = [_contradiction(clashes, critiqued)] if clashes else []
    if len(positions) > 1:
        gaps, who = _widest(positions, lambda one, other: np.abs(one - other))
        reasons.append(
            Reason(
                (gaps / WIDE_APART).clip(max=2),
                lambda cell: f"The paths of {listed(who[cell])} are {gaps[cell]:.1f} m apart.",
            )
        )
    if len(speeds) > 1:
        ratios, whose = _widest(speeds, lambda one, other: np.abs(np.log(one / other)))

        def words(cell: int) -> str:
            paces = (f"{name} at {speeds[name][cell]:.2f} m/s" for name in whose[cell])
            return f"They drive at different speeds: {listed(paces)}."

        reasons.append(Reason((ratios / math.log(UNLIKE_SPEEDS)).clip(max=1), words))
    return _spots(reasons)


def needs(demonstrations: Array, confidence: Array, mishaps: Mapping[str, Array], runs: int) -> list[Spot]:
    """Where recent runs go wrong, nothing shown is trusted, or there is only one demonstration to go by."""

    def mishap(kind: str, weight: float, what: str) -> Reason:
        return Reason(
            weight * mishaps[kind] / max(runs, 1),
            lambda cell: f"{what} in {mishaps[kind][cell]} of the latest {counted(runs, 'run')}.",
        )

    return _spots(
        [
            mishap("failures", 5, "The robot got stuck, got lost or was taken over here"),
            mishap("contacts", 3, "The robot touched something here"),
            mishap("interventions", 1, "The robot had to brake for safety here"),
            Reason(
                0.5 * (confidence < DISTRUSTED),
                lambda _: "The teachers have marked down every demonstration of this stretch.",
            ),
            Reason(1.0 * (demonstrations == 0), lambda _: "No demonstration in use passes here."),
            Reason(
                0.3 * (demonstrations == 1),
                lambda _: "Only one demonstration passes here, so there is nothing to choose from.",
            ),
        ]
    )


def _spots(reasons: Sequence[Reason]) -> list[Spot]:
    """The peaks of the summed weights, highest first, each as wide as the score stays near its height."""
    spots: list[Spot] = []
    scores = np.sum([reason.weights for reason in reasons], axis=0)
    while len(spots) < MOST_SPOTS and scores.max() >= WORTH_TELLING:
        top = int(scores.argmax())
        low = np.flatnonzero(scores < 0.8 * scores[top])
        first, end = int(low[low < top].max(initial=-1)) + 1, int(low[low > top].min(initial=len(scores)))
        highest = first + np.flatnonzero(scores[first:end] == scores[top])
        peak = int(highest[len(highest) // 2])
        ranked = sorted(reasons, key=lambda reason: -reason.weights[peak])
        told = [each for each in ranked if each is ranked[0] or each.weights[peak] >= WORTH_TELLING / 2]
        main, *more = (reason.words(peak) for reason in told)
        said = {words for spot in spots for words in spot.reasons}
        spots.append(Spot(slice(first, end), peak, [main, *(words for words in more if words not in said)]))
        scores[max(0, first - AROUND) : end + AROUND] = 0
    return spots


def _widest(
    values: Mapping[str, Array], difference: Callable[[Array, Array], Array]
) -> tuple[Array, list[tuple[str, str]]]:
    """In each cell, the greatest difference between two teachers, and who they are."""
    couples = list(itertools.combinations(values, 2))
    differences = np.nan_to_num([difference(values[one], values[other]) for one, other in couples])
    return differences.max(axis=0), [couples[row] for row in differences.argmax(axis=0)]


def _contradiction(clashes: Sequence[Clash], critiqued: int) -> Reason:
    by_run: dict[int, Array] = {}
    for clash in clashes:
        by_run[clash.run] = by_run.get(clash.run, False) | clash.cells
    counts = np.sum([*by_run.values()], axis=0)

    def words(cell: int) -> str:
        latest = [clash for clash in clashes if clash.cells[cell]][-1]
        one, other = (
            f"{listed(name for name, cells in side.items() if cells[cell])} said \u201c{word}\u201d"
            for word, side in zip(latest.words, latest.sides, strict=True)
        )
        return (
            f"Their critiques clashed in {counts[cell]} of {counted(critiqued, 'critiqued run')}. "
            f"In run {latest.run}, {one} and {other}."
        )

    return Reason(3 * counts / critiqued, words)
