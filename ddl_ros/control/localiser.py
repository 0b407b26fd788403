"""Keeps track of the robot on the leg that it follows, and knows when it has lost that."""

from __future__ import annotations

from ddl_ros.arrays import Array
from ddl_ros.control.controller import Situation
from ddl_ros.localisation.scan_matching import BENEFIT, points_of
from ddl_ros.policy.network.fix import Fix, Matcher
from ddl_ros.policy.network.legs import Leg

MISMATCH = 0.6  # share of what the teacher saw that must be contradicted for the robot to be lost
COLLAPSE = 0.6  # by which the score falls within a metre when the robot has been carried off
SUSPECT = 0.6  # the score below which it looks for a pose nearby that fits better,
BETTER = 0.2  # by this much,
SEARCH_PERIOD = 0.5  # s apart
BELIEVED = 0.4  # the least score of a pose that it takes up, or claims a goal by
TOO_DOUBTFUL = (1.0, 0.3)  # m of doubt with which it drives no further, and claims no goal


class Localiser:
    def __init__(self, matcher: Matcher, fix: Fix) -> None:
        self._matcher, self.fix = matcher, fix
        self.lost = ""
        """Why it does not know where the robot is, if so."""
        self._usual, self._searched_at = min(fix.score, 1 - BETTER), -SEARCH_PERIOD

    @property
    def is_sure(self) -> bool:
        return not self.lost and self.fix.estimate.doubt < TOO_DOUBTFUL[1] and self.fix.score > BELIEVED

    def update(self, situation: Situation) -> bool:
        """Take the next scan. Says whether the pose has jumped, as after a slip of the wheels."""
        step, jumped = situation.motion.step, False
        fix = self._matcher.tracked(self.fix, step, situation.view)
        if fix.score < SUSPECT and situation.time - self._searched_at >= SEARCH_PERIOD:
            self._searched_at, other = situation.time, self._matcher.searched(fix, situation.view)
            # A robot that was carried off must not settle for a place that is somewhat alike.
            if jumped := other.score > max(fix.score + BETTER, self._usual - BETTER, BELIEVED):
                fix = other
        self.fix, self.lost = fix, ""
        if fix.mismatch > MISMATCH or fix.score < self._usual - COLLAPSE:
            self.lost = "the surroundings are unlike those demonstrated here, as if the robot had been moved"
        elif fix.estimate.doubt > TOO_DOUBTFUL[0]:
            self.lost = "for too long, the lidar has seen nothing that tells where the robot is"
        else:
            self._usual += (fix.score - self._usual) * min(abs(step.pose.position), 1)
        return jumped

    def on(self, leg: Leg, station: int, view: Array) -> Fix | None:
        """The same pose on another leg of the same stretch, unless the scan speaks against it."""
        if not (rough := self._matcher.carried_over(self.fix, leg, station)):
            return None
        if (
            leg.piece == self.fix.leg.piece
            and abs(rough.estimate.pose.position - self.fix.estimate.pose.position) < 0.05
        ):
            return rough._replace(estimate=self.fix.estimate)
        if len(points_of(view)) < 2 * BENEFIT:
            return rough
        other = self._matcher.searched(rough, view)
        return other if other.score > max(min(self.fix.score, 1 - BETTER) - BETTER, BELIEVED) else None
