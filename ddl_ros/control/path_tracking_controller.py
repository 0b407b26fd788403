"""The default way of driving: the look-up says whose demonstration drives, and the robot follows its path."""

from __future__ import annotations

import math

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.control.controller import Choice, Situation
from ddl_ros.control.leg_follower import THERE, LegFollower
from ddl_ros.control.localiser import MISMATCH, SUSPECT, Fix, Localiser
from ddl_ros.control.trajectory import FIRMNESS
from ddl_ros.perception.features import sector_ranges
from ddl_ros.perception.view import BIN
from ddl_ros.policy.policy import Policy
from ddl_ros.robot.kinematics import STOP, Twist2D
from ddl_ros.robot.se2 import wrapped

REVIEW_PERIOD = 0.3  # s from one search for a better demonstration to the next
SEARCH_PERIOD = 0.7  # s, likewise for a better pose
PROBATION = 2.0  # m into a run within which that may lie anywhere
NEAR = (0.4, 0.6)  # m and rad from a teacher's path within which the robot will change over to it
REACHABLE = (1.2, 1.6)  # and when the one that it follows is about to end, or has been corrected
LAST_STRETCH = 0.6  # m
TOO_DOUBTFUL = (1.0, 0.3)  # m of doubt with which the robot drives no further, and claims no goal
COLLAPSE = 0.6  # by which the score falls within a metre when the robot has been carried off
SURE = 0.4  # the least score with which it claims a goal
AT_THE_END = 0.2  # m from a path's end within which the robot has reached it
FACING = (0.3, 0.05)  # rad off the teacher's last heading at which the robot turns to it, and is done


class PathTrackingController:
    def __init__(self, policy: Policy) -> None:
        self.policy, self._localiser = policy, Localiser(policy)
        self.progress = math.nan
        self.fix: Fix | None = None
        self._follower: LegFollower | None = None
        self._reviewed_at, self._lost, self._facing = -math.inf, "", False
        self._searched_at, self._driven = 0.0, 0.0
        self._usual = 0.0
        """The scores lately."""
        self._back: Fix | None = None
        """Where the correction that is being followed ends, on what it corrected."""

    @property
    def doubt(self) -> float:
        """The standard deviation of the robot's position on the path, in metres; NaN until it is found."""
        return self.fix.estimate.doubt if self.fix else math.nan

    def choose(self, situation: Situation) -> Choice:
        is_due = situation.time - self._reviewed_at >= REVIEW_PERIOD
        self._reviewed_at = situation.time if is_due else self._reviewed_at
        self._localise(situation, is_due)
        if not self.fix or not self._follower:
            pair = int(self.policy.ids[0])
            self.progress = self.policy.pairs.progress.item(pair)
            return Choice(STOP, pair, 0.0, lost=self._lost)
        if is_due and not self._lost and (other := self._better(self.fix, situation.view)):
            self._take(other)

        fix, policy = self.fix, self.policy
        pair, self.progress = fix.leg.pairs.item(fix.station), fix.progress
        differences = self._vector(fix, situation.view) - policy.vector_of(pair)
        _, pace, shift = policy.adjustments[pair].tolist()
        local = policy.atlas.local_map(fix.leg, fix.station)
        command, detour, blocked, left = self._follower.follow(fix.estimate.pose, local, situation)
        choice = Choice(
            command,
            pair,
            float(np.linalg.norm(differences)),
            pace,
            shift,
            self._lost,
            detour=detour,
            blocked=blocked,
        )
        if left < THERE or self._facing:
            return self._at_the_end_of_a_leg(fix, choice, situation)
        return choice

    def _localise(self, situation: Situation, is_due: bool) -> None:
        if not self.fix:
            if is_due and isinstance(found := self._localiser.found(situation.view), Fix):
                self._take(found)
                self._lost = ""
            elif is_due:
                self._lost = str(found)
            return
        self.fix = fix = self._localiser.tracked(self.fix, situation.motion.step, situation.view)
        self._driven += abs(situation.motion.step.pose.position)
        if fix.score < SUSPECT and situation.time - self._searched_at >= SEARCH_PERIOD:
            self._searched_at = situation.time
            if (
                other := self._localiser.recovered(fix, situation.view, self._driven < PROBATION, self._usual)
            ) is not fix:
                self._take(other)
        if not self._lost:
            self._usual += (self.fix.score - self._usual) * min(abs(situation.motion.step.pose.position), 1)
        self._lost = ""
        if self.fix.mismatch > MISMATCH or self.fix.score < self._usual - COLLAPSE:
            self._lost = "the surroundings are unlike anything demonstrated here"
        elif self.fix.estimate.doubt > TOO_DOUBTFUL[0]:
            self._lost = "for too long, the lidar has seen nothing that tells where the robot is"

    def _take(self, fix: Fix) -> None:
        self.fix, self._follower = fix, LegFollower(self.policy, fix.leg, fix.station)

    def _vector(self, fix: Fix, view: Array) -> Array:
        """The view is looked up as it would be with the teacher's heading."""
        turned = wrapped(fix.estimate.pose.yaw - fix.leg.yaws.item(fix.station))
        perception = self.policy.perception
        ranges = sector_ranges(np.roll(view, round(turned / BIN)), perception.settings.sectors)
        return perception.vectors(ranges, fix.progress, 0.0)

    def _better(self, fix: Fix, view: Array) -> Fix | None:
        """The place on another demonstration, if that one should drive from here."""
        policy, source = self.policy, self.policy.sources[fix.leg.source]
        if fix.leg.progress[-1] - fix.progress < LAST_STRETCH and not policy.atlas.following(
            fix.leg, unbroken=True
        ):
            return None if policy.is_goal(fix.leg) else self._onward(fix, view)
        for leg in policy.corrections_at(fix.progress, after=fix.leg.source):
            other = self._reached(fix, leg.pairs[leg.station_at(fix.progress)], view, REACHABLE)
            if other and (back := self._localiser.rejoined(other, fix)):
                self._back = back
                return other
        if source.corrects:
            return None
        # The scan differs from this demonstration's only by where the robot stands, so that costs nothing.
        to_beat = policy.penalty_of(fix.leg.pairs[fix.station]) - policy.settings.policy.loyalty**2
        row = policy.index.nearest(self._vector(fix, view), to_beat)
        if (
            row < 0
            or (rival := policy.source_of[policy.ids[row]]) == fix.leg.source
            or policy.sources[rival].corrects
        ):
            return None
        other = self._reached(fix, policy.ids[row], view, NEAR)
        return other if other and other.leg.progress[-1] - other.progress > LAST_STRETCH else None

    def _onward(self, fix: Fix, view: Array) -> Fix | None:
        """The place on a demonstration that goes on where this one ends."""
        if self._back and self.policy.sources[fix.leg.source].corrects:
            return self._localiser.refreshed(self._back, fix.leg.frame(-1).step_to(fix.estimate.pose), view)
        for pair in self.policy.going_on(fix.leg, fix.progress, LAST_STRETCH):
            if other := self._reached(fix, pair, view, REACHABLE):
                return other
        if self.policy.atlas.following(fix.leg):
            found = self._localiser.found(view, beyond=fix.leg.progress[-1])
            return found if isinstance(found, Fix) and _is_within(found, REACHABLE) else None
        return None

    def _reached(self, fix: Fix, pair: int, view: Array, within: tuple[float, float]) -> Fix | None:
        other = self._localiser.handed_over(fix, pair, view)
        return other if other and _is_within(other, within) else None

    def _at_the_end_of_a_leg(self, fix: Fix, choice: Choice, situation: Situation) -> Choice:
        policy, leg, motion = self.policy, fix.leg, situation.motion
        if following := policy.atlas.following(leg, unbroken=True):
            self._take(fix._replace(leg=following, station=0))
            return choice
        if not policy.sources[leg.source].ends_at_goal or policy.atlas.following(leg):
            return choice._replace(at_end=True)
        pose = fix.estimate.pose.then(motion.ahead)
        if choice.lost or fix.estimate.doubt > TOO_DOUBTFUL[1] or fix.score < SURE:
            return choice._replace(
                lost=choice.lost or "this should be the goal, but what the lidar sees does not show it"
            )
        if (miss := abs(pose.position - leg.points[-1])) > AT_THE_END + 2 * THERE:
            return choice._replace(lost=f"the path has ended {miss:.1f} m to the side of the robot")
        error = wrapped(
            policy.sources[leg.source].final_yaw - pose.yaw - motion.velocity_ahead.turn * motion.response.lag
        )
        self._facing = abs(error) > FACING[self._facing]
        if self._facing:
            return choice._replace(command=Twist2D(turn=FIRMNESS[0] * error))
        return choice._replace(command=STOP, at_goal=True, at_end=True)


def _is_within(fix: Fix, limits: tuple[float, float]) -> bool:
    return abs(fix.offset.position) < limits[0] and abs(fix.offset.yaw) < limits[1]
