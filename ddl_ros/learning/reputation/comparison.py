"""Judging a critique by the runs that happen anyway.

A critique claims that its stretch would go better if driven otherwise, or, for praise, that it would go
worse. Passes of that stretch are sorted into those driven like the one critiqued and those driven
otherwise, in just the way that the critique is about, and the two groups are compared by the paper's Pareto
rule. It does not matter whose word brought the change about. So critics of one run each get their own
verdict, the silenced are judged too, and while the driving stays the same there is no verdict at all.

Only harm is compared. How fast is agreeable is the very thing on which teachers differ, so time counts
only where it is lost by a longer way.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.outcomes import ASPECTS, pareto
from ddl_ros.learning.reputation.claims import Claim, Topic

COUNTED = ("failures", "contacts", "near misses", "interventions")


@dataclass(frozen=True)
class VerdictRules:
    other_speed: float = 0.15
    other_offset: float = 0.04
    other_way: float = 0.6
    """What counts as driven otherwise: a log ratio of speeds, metres aside, a share by other teachers."""
    confounded: float = 0.1
    """The share of a stretch that may also have been driven otherwise in some other respect."""
    least_passes: int = 2
    """Driven otherwise; one may be luck."""
    sigmas: float = 1.5
    noise: float = 0.1
    """The least share by which a measured aspect is taken to vary from pass to pass."""
    shortest_way: float = 2.0
    """Metres below which the lengths of ways are not compared."""


RULES = VerdictRules()


class Comparison(NamedTuple):
    result: int
    """+1 if the critique proved right, -1 if it proved wrong, and 0 for a trade-off."""
    alike: Array
    otherwise: Array
    """Which passes were driven like the one critiqued, and which otherwise."""
    figures: dict[str, tuple[float, float]]
    """Each aspect that differed beyond noise, with its mean in those two groups."""


def weigh(claim: Claim, passes: Array, critiqued: int, aspects: Sequence[str]) -> Comparison | None:
    """None while nothing can be said. `passes` has a row a run and a column a claimed cell."""
    harms = _harms(claim.topic, aspects)
    if not any(passes[harm].any() for harm in harms):
        return None
    departure = _departures(claim, passes, passes[critiqued])
    driven, otherwise = passes["driven"], departure >= 1
    if claim.topic == "way":  # whose pairs drive also varies by chance, so only a lasting change counts
        met = driven.any(axis=1)
        otherwise[: np.flatnonzero(met & ~otherwise).max(initial=critiqued)] = False
    if otherwise.sum() < RULES.least_passes:
        return None
    fair = _is_fair_test(claim, passes, passes[critiqued])

    # A pass that was cut short, by a stop or the time limit, is compared as far as it went. One that came to
    # grief before the critique is left out, since whatever caused that may have been mended.
    failed = passes["failures"].sum(axis=1) > 0
    telling = fair & (failed | (driven.mean(axis=1) >= 0.5))
    telling[:critiqued] &= ~(failed | passes["contacts"].any(axis=1))[:critiqued]
    alike, otherwise = telling & (np.abs(departure) < 0.5), telling & otherwise
    passes = passes[:, driven[(alike | otherwise) & ~failed].all(axis=0)]
    if otherwise.sum() < RULES.least_passes or not alike.any() or not passes.size:
        return None

    gains, figures, leanings = _differences(passes[alike], passes[otherwise], harms)
    result = pareto(gains)
    if not gains or (result and any(leaning * result < 0 for leaning in leanings)):
        return None
    if result < 0 and claim.topic == "speed" and claim.directions[0] < 0:
        return None  # what went wrong at a lower speed did not go wrong because of it
    praise = claim.topic == "way" and claim.directions[0] > 0
    return Comparison(-result if praise else result, alike, otherwise, figures)


def _harms(topic: Topic, aspects: Sequence[str]) -> list[str]:
    """The columns by which a claim is judged. Jerk grows with speed alone, so it judges no claim on speed."""
    columns = {
        "contacts": ["contacts", "near misses"],
        "duration": ["length"] * (topic == "way"),
        "jerk": ["jerk"] * (topic != "speed"),
    }
    return ["failures", *(column for aspect in aspects for column in columns.get(aspect, [aspect]))]


def _departures(claim: Claim, passes: Array, then: Array) -> Array:
    """How far each pass went the way of the claim, where 1 counts as driven otherwise."""
    if claim.topic == "way":
        departures = (passes["teacher"] != then["teacher"]) / RULES.other_way
    elif claim.topic == "speed":
        departures = (passes["planned"] - then["planned"]) * claim.directions / RULES.other_speed
    else:
        departures = (passes["offset"] - then["offset"]) * claim.directions / RULES.other_offset
    driven = passes["driven"]
    means: Array = (departures * driven).sum(axis=1) / driven.sum(axis=1).clip(min=1)
    return means


def _is_fair_test(claim: Claim, passes: Array, then: Array) -> Array:
    """Whether each pass differs in nothing else that could explain the outcome."""
    driven = passes["driven"]
    confounds = {
        "way": passes["teacher"] != then["teacher"],
        "offset": np.abs(passes["offset"] - then["offset"]) > RULES.other_offset,
        "speed": np.abs(passes["planned"] - then["planned"]) > 2 * RULES.other_speed,
    }
    others = np.any([differs for topic, differs in confounds.items() if topic != claim.topic], axis=0)
    fair: Array = (others & driven).sum(axis=1) <= RULES.confounded * driven.sum(axis=1)
    return fair


def _differences(
    before: Array, after: Array, harms: Sequence[str]
) -> tuple[list[float], dict[str, tuple[float, float]], list[float]]:
    """The gains that stand out from the noise, their figures, and the gains that may yet turn out real."""
    gains, figures, leanings = [], {}, []
    for harm in harms:
        old, new = _values(before, harm), _values(after, harm)
        gain = ASPECTS.get(harm, -1) * (new.mean() - old.mean())
        mean = (old.sum() + new.sum()) / (len(old) + len(new))
        if harm in COUNTED:
            variance = mean
        else:
            scatter = (len(old) * old.var() + len(new) * new.var()) / (len(old) + len(new) - 2)
            variance = max(scatter, (RULES.noise * mean) ** 2)
        by_luck = harm in COUNTED and gain < 0 and new.sum() < RULES.least_passes
        by_luck |= harm == "length" and mean < RULES.shortest_way
        if not by_luck and abs(gain) > RULES.sigmas * math.sqrt(variance * (1 / len(old) + 1 / len(new))):
            gains.append(gain)
            figures[harm] = float(old.mean()), float(new.mean())
        elif harm in COUNTED:
            leanings.append(gain)
        if harm == "failures" and (gains or old.any() or new.any()):
            return gains, figures, []  # getting through comes first, and the rest is not comparable
    return gains, figures, leanings


def _values(passes: Array, harm: str) -> Array:
    """One aspect of each pass."""
    if harm == "clearance":
        return passes[harm].min(axis=1)
    return passes[harm].mean(axis=1) if harm == "jerk" else passes[harm].sum(axis=1)
