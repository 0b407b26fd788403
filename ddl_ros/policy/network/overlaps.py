"""Where a new demonstration goes along the same way as an earlier one, or as itself.

A scan that looks like a known place is only a lead. From there the demonstration is followed on the other's
maps, forward and back, until the two ways part. Corridors that merely look alike give themselves away where
they end: the ways go on together, and the scans no longer agree.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.localisation.estimate import Step
from ddl_ros.localisation.scan_matching import BENEFIT, points_of
from ddl_ros.policy.network.fix import Fix, Matcher
from ddl_ros.policy.network.lookalikes import Lookalikes
from ddl_ros.policy.network.smoothing import SPACING
from ddl_ros.robot.se2 import Pose2D

SAMPLING = 0.4  # m of path between the scans that are followed
PROBING = 2.0  # m between those that are looked up,
LEADS = (4, 10)  # for so many places each; and at a demonstration's ends
UNLIKE = 0.45  # the distance of a lookalike that is not worth matching
BESIDE, PAST = 1.2, 0.5  # m to the side of a path, and beyond its end, within which a way is the same
CLOSE = 0.8  # m from it within which the scans must agree
AROUND = 3.5  # m from it within which a way may be another one round the same obstacle,
ROUNDABOUT = 1.7  # if it is at most so many times as long
PROMISING, AGREED, CONTRADICTED = 0.75, 0.8, 0.6  # scores: of a lead, of an overlap's mean, of a bad scan
EXPECTED = 0.5  # the mean that is enough where a name or a takeover says that it is the same place
SHORT, AGREED_BRIEFLY = 2.0, 0.88  # m; a shorter overlap counts only at an end, and with this mean
CONTRADICTION = 3  # bad scans in a row, at the end of an overlap, that refute it
FALL = 0.25  # below an overlap's usual score, at which their mean refutes it where the demonstration ends
GIVEN_UP = 8  # bad scans in a row after which it is followed no further
PINNED = 0.2  # m of doubt; an overlap that never has less could lie anywhere along a corridor
TIE = 0.97  # of an overlap's merit, from which on a rival makes it ambiguous
OUTSHONE = (5, 0.1)  # so many scans that score this much better in another place refute one of any length
DRIFT = (1.0, 0.06)  # m, and share of the way between, by which a demonstration's own poses can be off
RETURN = 3.0  # m of path after which a demonstration can meet itself


@dataclass(frozen=True)
class Samples:
    """Some scans of the new demonstration, in order."""

    rows: Array
    along: Array
    pieces: Array
    poses: list[Pose2D]
    views: Array

    def is_end(self, sample: int) -> bool:
        return bool((self.pieces[max(sample - 1, 0) : sample + 2] == self.pieces[sample]).sum() < 3)

    def could_meet(self, one: int, other: int, gap: float) -> bool:
        """Whether, going by its own poses, the demonstration can have been within `gap` of itself there."""
        apart = abs(self.poses[one].position - self.poses[other].position)
        slack = gap + DRIFT[0] + DRIFT[1] * abs(self.along[one] - self.along[other])
        return bool(apart < slack or self.pieces[one] != self.pieces[other])


@dataclass(frozen=True)
class Overlap:
    fixes: dict[int, Fix]
    """For consecutive samples: where each lies on the other way."""
    is_own: bool
    """Whether that way is an earlier part of the same demonstration."""
    is_expected: bool

    @property
    def merit(self) -> float:
        return (
            sum(fix.score - CONTRADICTED for fix in self.fixes.values() if _is_beside(fix)) + self.is_expected
        )


class OverlapSearch:
    """`known` and `own` are the matchers and the place recognition of the network, and of the new pairs."""

    def __init__(self, samples: Samples, known: tuple[Matcher, Lookalikes] | None, own: Matcher) -> None:
        self._samples, self._known, self._own = samples, known, own
        self._found: list[Overlap] = []

    def overlaps(self, expected: Sequence[tuple[int, int]]) -> list[Overlap]:
        """The best first. `expected` are samples, each with a known pair that should be of the same place."""
        samples = self._samples
        for sample, pair in expected if self._known else ():
            assert self._known
            matcher, view = self._known[0], samples.views[sample]
            guesses = [matcher.guessed(pair, Pose2D(yaw=yaw)) for yaw in np.arange(8) * np.pi / 4]
            for guess in sorted(guesses, key=lambda guess: -matcher.searched(guess, view).score):
                if self._follow(sample, guess, is_expected=True):
                    break
        ends = [sample for sample in range(len(samples.rows)) if samples.is_end(sample)]
        for sample in [*ends, *np.unique(samples.along // PROBING, return_index=True)[1].tolist()]:
            if sample in ends or not any(sample in overlap.fixes for overlap in self._found):
                for guess, is_own in self._leads(sample, LEADS[sample in ends]):
                    self._follow(sample, guess, is_own)
        fitting = [each for each in self._found if not any(_outshines(rival, each) for rival in self._found)]
        ranked = sorted(fitting, key=lambda overlap: -overlap.merit)
        return [overlap for overlap in ranked if not any(self._refutes(rival, overlap) for rival in ranked)]

    def _leads(self, sample: int, count: int) -> Iterator[tuple[Fix, bool]]:
        samples = self._samples
        if self._known:
            matcher, lookalikes = self._known
            for pair, offset, distance in lookalikes.of(samples.views[sample], count):
                if distance < UNLIKE:
                    yield matcher.guessed(pair, offset), False
        earlier = np.flatnonzero(samples.along < samples.along[sample] - RETURN)
        met = [
            other
            for other in earlier.tolist()
            if samples.could_meet(sample, other, BESIDE) and not self._is_straight(other, sample)
        ]
        if met:
            own = Lookalikes(self._own.atlas.pairs, samples.rows[met], self._own.horizon)
            for pair, offset, distance in own.of(samples.views[sample], count):
                if distance < UNLIKE:
                    yield self._own.guessed(pair, offset), True

    def _is_straight(self, one: int, other: int) -> bool:
        """Whether two samples are near each other merely because little way lies between them."""
        samples = self._samples
        apart = abs(samples.poses[one].position - samples.poses[other].position)
        return bool(
            samples.pieces[one] == samples.pieces[other]
            and apart > 0.6 * (samples.along[other] - samples.along[one])
        )

    def _follow(self, sample: int, guess: Fix, is_own: bool = False, is_expected: bool = False) -> bool:
        """Follow a lead, and keep what overlap it gives."""
        matcher = self._own if is_own or not self._known else self._known[0]
        view = self._samples.views[sample]
        if len(points_of(view)) < BENEFIT and not is_expected:
            return False
        lead = matcher.searched(guess, view)
        if (
            lead.score < (EXPECTED if is_expected else PROMISING)
            or not _is_beside(lead)
            or self._is_known(sample, lead, is_own)
        ):
            return False
        if is_own and not self._is_earlier(sample, lead):
            return False
        arms = [list(self._arm(matcher, sample, lead, way, is_own)) for way in (-1, 1)]
        usual = float(np.median([lead.score, *(fix.score for arm in arms for _, fix in arm)]))
        if any(_ends_in_contradiction(arm, 0 if is_expected else usual, self._samples) for arm in arms):
            return False
        fixes = dict(sorted([*arms[0], (sample, lead), *arms[1]]))
        kept = [
            Overlap(part, is_own, is_expected)
            for part in self._parts(fixes)
            if self._is_agreed(part, is_expected)
        ]
        self._found += kept
        return bool(kept)

    def _is_known(self, sample: int, lead: Fix, is_own: bool) -> bool:
        fixes = (overlap.fixes.get(sample) for overlap in self._found if overlap.is_own == is_own)
        return any(
            fix and fix.leg is lead.leg and abs(fix.station - lead.station) * SPACING < PAST for fix in fixes
        )

    def _is_earlier(self, sample: int, fix: Fix) -> bool:
        return bool(self._samples.along[sample] - self._own.atlas.pairs.progress[fix.pair] > RETURN / 2)

    def _arm(
        self, matcher: Matcher, sample: int, fix: Fix, way: int, is_own: bool
    ) -> Iterator[tuple[int, Fix]]:
        samples, bad = self._samples, 0
        while (
            0 <= sample + way < len(samples.rows) and samples.pieces[sample + way] == samples.pieces[sample]
        ):
            step, sample = Step(samples.poses[sample].step_to(samples.poses[sample + way])), sample + way
            fix = matcher.tracked(fix, step, samples.views[sample])
            if fix.score < CONTRADICTED and abs(fix.offset) < BESIDE:
                fix = max(fix, matcher.searched(fix, samples.views[sample]), key=lambda each: each.score)
            bad = bad + 1 if fix.score < CONTRADICTED else 0
            is_past = fix.station in (0, fix.leg.last) and abs(fix.offset.real) > PAST
            if abs(fix.offset) > AROUND or is_past or (is_own and not self._is_earlier(sample, fix)):
                return
            yield sample, fix
            if bad >= GIVEN_UP and abs(fix.offset) < CLOSE:
                return

    def _parts(self, fixes: dict[int, Fix]) -> Iterator[dict[int, Fix]]:
        """The runs of samples that share the way, with any ways round an obstacle between them."""
        beside = [sample for sample, fix in fixes.items() if _is_beside(fix)]
        first, along = beside[0], self._samples.along
        for last, following in itertools.pairwise([*beside, None]):
            assert last is not None
            if following is not None:
                direct = abs(fixes[following].station - fixes[last].station) * SPACING
                if following == last + 1 or along[following] - along[last] < ROUNDABOUT * direct + SAMPLING:
                    continue
            yield self._without_forks({sample: fixes[sample] for sample in range(first, last + 1)})
            first = following or 0

    def _without_forks(self, fixes: dict[int, Fix]) -> dict[int, Fix]:
        """Where the two ways part, the overlap ends as they begin to."""
        samples = list(fixes)
        for _ in range(2):
            samples.reverse()
            while len(samples) > 1 and not self._samples.is_end(samples[-1]):
                if abs(fixes[samples[-1]].offset.imag) < abs(fixes[samples[-2]].offset.imag) + SAMPLING / 4:
                    break
                samples.pop()
        return {sample: fixes[sample] for sample in samples}

    def _is_agreed(self, fixes: dict[int, Fix], is_expected: bool) -> bool:
        beside = [fix for fix in fixes.values() if _is_beside(fix)]
        mean, ends = sum(fix.score for fix in beside) / max(len(beside), 1), (min(fixes), max(fixes))
        if is_expected:
            return mean > EXPECTED
        if min((fix.estimate.doubt for fix in beside), default=PINNED) >= PINNED:
            return False
        if self._samples.along[ends[1]] - self._samples.along[ends[0]] >= SHORT:
            return mean > AGREED
        leg = fixes[ends[0]].leg
        at_its_end = any(
            min(fixes[end].station, leg.last - fixes[end].station) * SPACING < BESIDE for end in ends
        )
        return mean > AGREED_BRIEFLY and (at_its_end or any(map(self._samples.is_end, ends)))

    def _refutes(self, rival: Overlap, overlap: Overlap) -> bool:
        """Whether two overlaps cannot both be true, and the rival is about as good or better."""
        if rival is overlap or rival.merit < TIE * overlap.merit:
            return False
        samples, others = list(overlap.fixes), list(rival.fixes)
        if (
            rival.is_own == overlap.is_own
            and len(shared := sorted({*samples} & {*others})) > len(samples) / 2
        ):
            gaps = [abs(overlap.fixes[sample].progress - rival.fixes[sample].progress) for sample in shared]
            if np.median(gaps) > BESIDE:  # the same scans in two places
                return True
        if rival.is_own or overlap.is_own:
            return False
        middle = samples[len(samples) // 2]
        if self._lie_otherwise(overlap, middle, rival, min(others, key=lambda other: abs(other - middle))):
            return True
        other = min(
            others, key=lambda sample: abs(rival.fixes[sample].progress - overlap.fixes[middle].progress)
        )
        gap = abs(rival.fixes[other].progress - overlap.fixes[middle].progress)
        return gap < SAMPLING and not self._samples.could_meet(middle, other, BESIDE)  # two places in one

    def _lie_otherwise(self, overlap: Overlap, sample: int, rival: Overlap, other: int) -> bool:
        """Whether two spots lie differently to each other in the new demonstration and in a known one."""
        samples, fix, theirs = self._samples, overlap.fixes[sample], rival.fixes[other]
        if fix.leg is not theirs.leg or samples.pieces[sample] != samples.pieces[other]:
            return False
        new = samples.poses[sample].step_to(samples.poses[other])
        known = fix.estimate.pose.step_to(theirs.estimate.pose)
        way = abs(samples.along[sample] - samples.along[other]) + SPACING * abs(fix.station - theirs.station)
        return bool(abs(new.position - known.position) > DRIFT[0] + DRIFT[1] * way)


def _outshines(rival: Overlap, overlap: Overlap) -> bool:
    """Whether the rival has some of the same scans in another place, where they fit clearly better."""
    if rival.is_own != overlap.is_own:
        return False
    both = [(rival.fixes[sample], fix) for sample, fix in overlap.fixes.items() if sample in rival.fixes]
    leads = [one.score - other.score for one, other in both if abs(one.progress - other.progress) > BESIDE]
    least = 1 if rival.is_expected else OUTSHONE[0]
    return len(leads) >= least and min(leads) > 0 and sum(leads) > OUTSHONE[1] * len(leads)


def _is_beside(fix: Fix) -> bool:
    return abs(fix.offset.imag) < BESIDE and abs(fix.offset.real) < PAST


def _ends_in_contradiction(arm: list[tuple[int, Fix]], usual: float, samples: Samples) -> bool:
    close = [(sample, fix.score) for sample, fix in arm if abs(fix.offset) < CLOSE][-CONTRADICTION:]
    if len(close) < CONTRADICTION:
        return False
    scores = [score for _, score in close]
    has_fallen = samples.is_end(close[-1][0]) and sum(scores) / len(scores) < usual - FALL
    return has_fallen or max(scores) < CONTRADICTED
