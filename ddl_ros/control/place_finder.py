"""Finds the robot in the network. Among places that look alike it keeps them all, until only one is left."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ddl_ros.arrays import Array
from ddl_ros.localisation.estimate import Step
from ddl_ros.localisation.scan_matching import BENEFIT, points_of
from ddl_ros.policy.network.fix import Fix
from ddl_ros.policy.network.network import Network
from ddl_ros.robot.se2 import Pose2D

LEADS = (12, 40)  # lookalikes that are matched at least, and at most
AS_ALIKE = (1.5, 0.05)  # factor and addition on the best distance, within which one is matched anyway
BATCH = 6  # are matched with each scan, so that the robot's node is never busy for long
FURTHEST = (1.6, 4.0)  # m from a path: at the start, and later
PLAUSIBLE = 0.55  # the least score of a hypothesis
CREEP_FROM = (0.8, 0.6)  # and the least of the best for the robot to move: anywhere, and at a place
CERTAIN = 0.9  # with which a lone one needs no checking,
CHECKED = (1.0, 0.65)  # or else the metres over which it must keep to this
BEHIND = 0.12  # by which a hypothesis trails the best when it is dropped
FORGIVEN = 0.03  # of that, in each comparison, is put down to chance
AT_A_PLACE = 0.02  # settles a tie, since runs tend to start at one
PARKED = (1.0, 0.4)  # m along the path and beside it, within which a robot stands at a place
REPETITIVE = (2, 0.2)  # so many other places, within this of the best score, show that the building repeats
SAME = (1.0, 0.5)  # m and rad between two hypotheses that are one
BEYOND = 1.0  # m past the end of its path, from where on no scan can bear a hypothesis out or refute it
COMPARING = (0.3, 0.4)  # m and rad between comparisons


@dataclass
class Hypothesis:
    fix: Fix
    trailing: float = 0.0
    """By how much it has fitted worse than the best so far."""


class PlaceFinder:
    """Give it every scan. The robot must stand until there is a `best`, and may creep until it `is_sure`."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self.hypotheses: list[Hypothesis] = []
        self.failure = ""
        """Why the latest search found nothing."""
        self._leads: list[Fix] = []
        self._fixes: list[Fix] = []
        self._step, self._crept = Pose2D(), 0.0
        self._beyond = self._was_beyond = math.inf
        self._repeats = False
        """Whether so many places look like this one that the right one may be missing from the hypotheses."""

    @property
    def best(self) -> Fix | None:
        return self.hypotheses[0].fix if self.hypotheses else None

    @property
    def is_sure(self) -> bool:
        if len(self.hypotheses) != 1 or self._repeats:
            return False
        score = self.hypotheses[0].fix.score
        return score > CERTAIN or (self._crept > CHECKED[0] and score > CHECKED[1])

    @property
    def is_running_out(self) -> bool:
        """Whether, by some hypothesis, the robot has just left what was taught. It must then turn back."""
        return self._beyond > max(BEYOND, self._was_beyond)

    def update(self, step: Step, view: Array) -> None:
        self._was_beyond = math.inf
        if not self.hypotheses:
            self._search(view)
            return
        self._step = self._step.then(step.pose)
        if abs(self._step.position) > COMPARING[0] or abs(self._step.yaw) > COMPARING[1]:
            self._compare(step._replace(pose=self._step), view)
            self._step, self._crept = Pose2D(), self._crept + abs(self._step.position)
            if self._repeats and len(self.hypotheses) == 1 and self._crept > CHECKED[0]:
                self.hypotheses = []  # it searches again, until it has crept to a place that is unique

    def _search(self, view: Array) -> None:
        network = self._network
        if not self._leads:
            self._leads, self._fixes = self._leads_for(view), []
        batch, self._leads = self._leads[:BATCH], self._leads[BATCH:]
        fixes = (network.matcher.searched(lead, view) for lead in batch)
        self._fixes += [fix for fix in fixes if fix.score > PLAUSIBLE and abs(fix.offset) < FURTHEST[0]]
        if self._leads:
            return
        fixes_first = sorted(self._fixes, key=lambda fix: -fix.score - AT_A_PLACE * self._is_at_a_place(fix))
        if not fixes_first or fixes_first[0].score < CREEP_FROM[self._is_at_a_place(fixes_first[0])]:
            self.failure = "the surroundings are unlike anything demonstrated"
            return
        best = fixes_first[0]
        margin = REPETITIVE[1] / (1 + self._repeats)  # having crept onto a path, it can compare more finely
        rivals = [fix for fix in fixes_first[1:] if fix.score > best.score - margin]
        elsewhere = {round(fix.progress / SAME[0]) for fix in rivals if not self._are_one(best, fix)}
        self._repeats = len(elsewhere) >= REPETITIVE[0] and not self._is_at_the_start(best)
        self._keep([Hypothesis(fix, max(best.score - fix.score, 0)) for fix in fixes_first])
        self.failure, self._step, self._crept = "", Pose2D(), 0.0

    def _leads_for(self, view: Array) -> list[Fix]:
        network = self._network
        starts = [end.pair for place in network.places for end in place.ends[:1] if not end.is_last]
        if len(points_of(view)) < BENEFIT:  # with nothing to go by, it can only be where demonstrations begin
            return [network.matcher.guessed(pair, Pose2D()) for pair in starts]
        alike = network.lookalikes.of(view, LEADS[1])
        limit = AS_ALIKE[0] * alike[0].distance + AS_ALIKE[1]
        leads = [each for rank, each in enumerate(alike) if rank < LEADS[0] or each.distance < limit]
        return [
            network.matcher.guessed(pair, offset)
            for pair, offset in [*((pair, Pose2D()) for pair in starts[:1]), *(lead[:2] for lead in leads)]
        ]

    def _compare(self, step: Step, view: Array) -> None:
        for hypothesis in self.hypotheses:
            hypothesis.fix = self._network.matcher.tracked(hypothesis.fix, step, view)
        best = max(hypothesis.fix.score for hypothesis in self.hypotheses)
        for hypothesis in self.hypotheses:
            hypothesis.trailing = max(hypothesis.trailing + best - hypothesis.fix.score - FORGIVEN, 0)
        alive = [each for each in self.hypotheses if abs(each.fix.offset) < FURTHEST[1] and best > PLAUSIBLE]
        self._keep(sorted(alive, key=lambda each: each.trailing > BEHIND / 2))
        beyond = max((abs(each.fix.offset.real) for each in self.hypotheses), default=0.0)
        self._was_beyond, self._beyond = self._beyond + COMPARING[0] / 2, beyond

    def _keep(self, hypotheses: list[Hypothesis]) -> None:
        self.hypotheses = []
        for each in hypotheses:
            if each.trailing < BEHIND and not any(
                self._are_one(each.fix, kept.fix) for kept in self.hypotheses
            ):
                self.hypotheses.append(each)

    def _are_one(self, one: Fix, other: Fix) -> bool:
        """Whether two fixes put the robot in the same spot, going by a stretch that both legs share."""
        near = (
            one.leg.piece == other.leg.piece
            and abs(one.estimate.pose.position - other.estimate.pose.position) < SAME[0]
        )
        moved = one if near else self._network.matcher.carried_over(one, other.leg, other.station)
        step = moved and moved.estimate.pose.step_to(other.estimate.pose)
        return bool(step and abs(step.position) < SAME[0] and abs(step.yaw) < SAME[1])

    def _is_at_the_start(self, fix: Fix) -> bool:
        """Of the first demonstration, and facing as its teacher did."""
        return fix.faces_along and self._is_at_a_place(fix, 1)

    def _is_at_a_place(self, fix: Fix, among: int | None = None) -> bool:
        gaps = (abs(place.progress - fix.progress) for place in self._network.places[:among])
        return min(gaps, default=math.inf) < PARKED[0] and abs(fix.offset.imag) < PARKED[1]
