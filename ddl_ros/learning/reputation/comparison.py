"""Judging a critique by the runs that happen anyway.

A critique claims that its stretch would go better if driven otherwise, or, for praise, that it would go
worse. Passes of that stretch are sorted into those driven like the one critiqued and those driven
otherwise, in just the way that the critique is about, and the two groups are compared by the paper's Pareto
rule. It does not matter whose word brought the change about. So critics of one run each get their own
verdict, the silenced are judged too, and while the driving stays the same there is no verdict at all.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.outcomes import ASPECTS, pareto
from ddl_ros.learning.reputation.run_profile import RunProfile
from ddl_ros.policy.pairs import CONFIDENCE, PACE, SHIFT

OTHERWISE = {PACE: 0.15, SHIFT: 0.04, CONFIDENCE: 0.6}
"""What counts as driven otherwise: a log ratio of speeds, metres aside, a share by other teachers' pairs."""
FAINT = 0.1  # a score below this is too faint to change the driving, and claims nothing
LEAST_PASSES = 2  # driven otherwise; one may be luck
SIGMAS = 1.5
NOISE = 0.1  # the least share by which a measured aspect is taken to vary from pass to pass
CLOSE_CALL = 0.5  # s; with less clearance than the robot covers in this time, having no contact may be luck
COUNTED = ("failures", "contacts", "interventions")


@dataclass(frozen=True)
class Claim:
    cells: Array
    column: int
    """What it is about: `PACE`, `SHIFT` or `CONFIDENCE`."""
    directions: Array
    """For each cell, +1 for faster, left or praise, and -1 for the opposite."""


class Comparison(NamedTuple):
    result: int
    """+1 if the critique was borne out, -1 if it was refuted, and 0 for a trade-off."""
    alike: Array
    otherwise: Array
    """Which passes were driven like the one critiqued, and which otherwise."""
    figures: dict[str, tuple[float, float]]
    """Each aspect that differed beyond noise, with its mean in those two groups."""


def claim_of(marks: Array, profile: RunProfile) -> Claim | None:
    """The main thing that a critique's marks ask for."""
    marks = marks[profile.ticks]
    for column, least in ((PACE, 0), (SHIFT, OTHERWISE[SHIFT] / 2), (CONFIDENCE, FAINT)):
        if (marked := np.abs(marks[:, column]) > least).any():
            return Claim(profile.cells[marked], column, np.sign(marks[marked, column]))
    return None


def weigh(claim: Claim, passes: Array, critiqued: int, aspects: Sequence[str]) -> Comparison | None:
    """The finding, or None while it cannot be given. `passes` has a row a run and a column a claimed cell."""
    driven, then = passes["driven"], passes[critiqued]
    if claim.column == CONFIDENCE:
        departures = passes["teacher"] != then["teacher"]
    else:
        style = "speed" if claim.column == PACE else "left"
        departures = (passes[style] - then[style]) * claim.directions
    departure = (departures * driven).sum(axis=1) / driven.sum(axis=1).clip(min=1) / OTHERWISE[claim.column]
    otherwise = departure >= 1
    if claim.column == CONFIDENCE:
        # Whose pairs drive also varies by chance, so only a lasting change counts. So does only a pass
        # at the same pace: what advice did to the speed is the adviser's doing.
        otherwise[: max(critiqued, np.flatnonzero(~otherwise)[-1])] = False
        otherwise &= np.abs((passes["pace"] - then["pace"]) * driven).mean(axis=1) < OTHERWISE[PACE]
    if otherwise.sum() < LEAST_PASSES:
        return None

    # A pass that was cut short, by a stop or the time limit, is compared as far as it went. One that came to
    # grief before the critique is left out, since whatever caused that may have been mended.
    failed = passes["failures"].any(axis=1)
    telling = failed | (driven.mean(axis=1) >= 0.5)
    telling[:critiqued] &= ~np.any([passes[aspect][:critiqued] for aspect in COUNTED], axis=(0, 2))
    alike, otherwise = telling & (np.abs(departure) < 0.5), telling & otherwise
    passes = passes[:, driven[(alike | otherwise) & ~failed].all(axis=0)]
    if otherwise.sum() < LEAST_PASSES or not alike.any() or not passes.size:
        return None

    gains, figures, leanings = _differences(passes[alike], passes[otherwise], aspects)
    result = pareto(gains)
    if not gains or (result and any(leaning * result < 0 for leaning in leanings)):
        return None
    praise = claim.column == CONFIDENCE and claim.directions[0] > 0
    return Comparison(-result if praise else result, alike, otherwise, figures)


def _differences(
    before: Array, after: Array, aspects: Sequence[str]
) -> tuple[list[float], dict[str, tuple[float, float]], list[float]]:
    """The gains that stand out from the noise, their figures, and the gains that may yet turn out real."""
    gains, figures, leanings = [], {}, []
    for aspect in ("failures", *aspects):
        old, new = _values(before, aspect), _values(after, aspect)
        gain = ASPECTS.get(aspect, -1) * (new.mean() - old.mean())
        mean = (old.sum() + new.sum()) / (len(old) + len(new))
        if aspect in COUNTED:
            variance = mean
        else:
            scatter = (len(old) * old.var() + len(new) * new.var()) / (len(old) + len(new) - 2)
            variance = max(scatter, (NOISE * mean) ** 2)
        by_luck = aspect in COUNTED and gain < 0 and new.sum() < LEAST_PASSES
        if not by_luck and abs(gain) > SIGMAS * math.sqrt(variance * (1 / len(old) + 1 / len(new))):
            gains.append(gain)
            figures[aspect] = float(old.mean()), float(new.mean())
        elif aspect in COUNTED:
            leanings.append(gain)
        if aspect == "failures" and (gains or before["failures"].any() or after["failures"].any()):
            return gains, figures, []  # getting through comes first, and the rest is not comparable

    if "duration" in figures and {"contacts", "interventions"} & set(aspects) - set(figures):
        slower = figures["duration"][1] > figures["duration"][0]
        quick = before if slower else after
        if (quick["clearance"] < CLOSE_CALL * np.exp(quick["speed"])).mean() > 1 / 3:
            leanings.append(1 if slower else -1)
    return gains, figures, leanings


def _values(passes: Array, aspect: str) -> Array:
    """One aspect of each pass."""
    if aspect == "clearance":
        return passes[aspect].min(axis=1)
    return passes[aspect].mean(axis=1) if aspect == "jerk" else passes[aspect].sum(axis=1)
