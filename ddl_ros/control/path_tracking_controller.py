"""The default way of driving: the graph chooses the way, and the look-up whose path to follow on it."""

from __future__ import annotations

import math

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.control.controller import Choice, Situation
from ddl_ros.control.leg_follower import THERE, LegFollower
from ddl_ros.control.localiser import Localiser
from ddl_ros.control.navigator import Change, Navigator
from ddl_ros.control.place_finder import PlaceFinder
from ddl_ros.control.trajectory import FIRMNESS
from ddl_ros.perception.features import sector_ranges
from ddl_ros.perception.view import BIN
from ddl_ros.policy.network.fix import Fix
from ddl_ros.policy.network.places import Place
from ddl_ros.policy.policy import Policy
from ddl_ros.robot.kinematics import STOP, Twist2D
from ddl_ros.robot.se2 import wrapped

REVIEW_PERIOD = 0.3  # s from one search for a better demonstration to the next
NEAR = 0.4  # m from a teacher's path within which the robot changes over for the sake of confidence,
REACHABLE = 2.0  # and because the way goes on there
TURNING_ROUND = 0.2  # m/s at which it comes up to a change that turns it round, and more for each node before
CREEP, LONGEST_CREEP = 0.25, 60.0  # m/s while it is unsure where it is, and for how many metres at most
STILL_THERE = 0.3  # by which a score may have fallen since the robot was last known to stand there
TURNING_ROOM = 0.8  # m that it creeps after turning round before the way can end again
PATIENCE = 10.0  # s of waiting for a way to clear, before another is taken
AT_THE_END = 0.2  # m from a path's end within which the robot has reached it
FACING = (0.3, 0.05)  # rad off the teacher's last heading at which the robot turns to it, and is done
UNSURE = "several places look like this one, and creeping along has not told them apart"


class PathTrackingController:
    def __init__(self, policy: Policy, place: Place | None = None, known: Fix | None = None) -> None:
        """It goes to `place`, or to the one destination. The robot may be `known` to stand somewhere."""
        self.policy, self.place, self._network = policy, place, policy.network
        self.progress = policy.pairs.progress.item(policy.ids[0])
        self._finder, self._known = PlaceFinder(policy.network), known
        self._localiser: Localiser | None = None
        self._follower: LegFollower | None = None
        self._navigator: Navigator | None = None
        self._turned_at: float | None = None
        """How far it had crept when it turned round."""
        self._gave_up = False
        self._reviewed_at, self._waited, self._crept, self._facing = -math.inf, 0.0, 0.0, False

    @property
    def belief(self) -> Fix | None:
        """Where the robot most likely is."""
        return self._localiser.fix if self._localiser else None

    @property
    def fix(self) -> Fix | None:
        """Where the robot is, once that is sure."""
        return self.belief if self._navigator else None

    def choose(self, situation: Situation) -> Choice:
        if self._localiser and self._localiser.update(situation):
            self._take(self._localiser.fix)
        if not self._navigator:
            self._find(situation)
        localiser, navigator, most = self._localiser, self._navigator, CREEP
        if not localiser:
            failure = self._finder.failure
            return Choice(STOP, int(self.policy.ids[0]), 0.0, lost=failure, searching=True, detour=True)
        if navigator and not localiser.lost:
            most = self._navigate(navigator, localiser, situation)

        fix, policy = localiser.fix, self.policy
        assert self._follower
        local = self._network.atlas.local_map(fix.leg, fix.station)
        command, detour, blocked, left = self._follower.follow(fix.estimate.pose, local, situation, most)
        self.progress, self._waited = fix.progress, (self._waited + situation.period) * blocked
        _, pace, shift = policy.adjustments[fix.pair].tolist()
        distance = float(np.linalg.norm(self._vector(fix, situation.view) - policy.vector_of(fix.pair)))
        choice = Choice(
            command,
            fix.pair,
            distance,
            pace,
            shift,
            localiser.lost,
            detour=detour,
            blocked=blocked,
            against=fix.leg.against,
        )
        if not navigator:
            return self._creeping(fix, choice, left, situation)
        choice = choice._replace(left=navigator.cost(fix))
        return (
            self._at_the_end_of_a_leg(navigator, localiser, choice, situation)
            if left < THERE or self._facing
            else choice
        )

    # Finding itself

    def _find(self, situation: Situation) -> None:
        finder, known, self._known = self._finder, self._known, None
        if (
            known
            and (fix := self._network.matcher.searched(known, situation.view)).score
            > known.score - STILL_THERE
        ):
            self._set_off(fix, situation)
            return
        before = finder.hypotheses[:1]
        finder.update(situation.motion.step, situation.view)
        if not finder.best:
            self._localiser = None
        elif finder.is_sure:
            self._set_off(finder.best, situation)
        elif not before or before[0] is not finder.hypotheses[0]:
            best, is_turning = finder.best, bool(self.belief and not self.belief.faces_along)
            reverses = best.faces_along == is_turning and self._may_reverse(best)
            self._take(best.reversed() if reverses else best, afresh=True)

    def _may_reverse(self, fix: Fix) -> bool:
        return self._network.graph.is_open(fix.leg.reverse, fix.leg.last - fix.station)

    def _creeping(self, fix: Fix, choice: Choice, left: float, situation: Situation) -> Choice:
        """It keeps straight on, and turns round once if the way ends, by any hypothesis."""
        self._crept += abs(situation.motion.step.pose.position)
        if left < THERE or choice.blocked or self._finder.is_running_out:
            if self._turned_at is None and self._may_reverse(fix):
                self._turned_at = self._crept
                self._take(fix.reversed())
            elif self._turned_at is None or self._crept > self._turned_at + TURNING_ROOM or choice.blocked:
                self._gave_up = True
        lost = UNSURE if self._gave_up or self._crept > LONGEST_CREEP else choice.lost
        return choice._replace(lost=lost, detour=True, searching=True, left=-self._crept)

    def _set_off(self, fix: Fix, situation: Situation) -> None:
        self._navigator = navigator = Navigator(
            self.policy, fix, self.place, any_will_do=situation.goal is not None
        )
        self.place = navigator.place
        self._take(navigator.start, afresh=True)
        assert self._localiser
        if (change := navigator.change(navigator.start)) and not change.nodes:
            self._change(navigator, self._localiser, change, situation.view)
        self._consult_look_up(navigator, self._localiser, situation.view, is_first=True)

    # On the way

    def _navigate(self, navigator: Navigator, localiser: Localiser, situation: Situation) -> float:
        """Change to whichever leg is due. Gives the most m/s that the next change allows."""
        if self._waited > PATIENCE:
            self._waited = 0.0
            navigator.give_up_way(localiser.fix)
        change = navigator.change(localiser.fix)
        if situation.time - self._reviewed_at >= REVIEW_PERIOD or (
            change and not change.nodes and situation.period
        ):
            self._reviewed_at = situation.time
            if change and change.nodes <= (self._waited > 0):
                self._change(navigator, localiser, change, situation.view)
            elif not change and not self._facing:
                self._consult_look_up(navigator, localiser, situation.view)
        return TURNING_ROUND * (1 + change.nodes) if change and change.turns_round else math.inf

    def _change(self, navigator: Navigator, localiser: Localiser, change: Change, view: Array) -> None:
        other = localiser.on(change.leg, change.station, view)
        if other and abs(other.offset) < REACHABLE:
            self._take(other)
        else:
            navigator.seal(change, localiser.fix)

    def _consult_look_up(
        self, navigator: Navigator, localiser: Localiser, view: Array, is_first: bool = False
    ) -> None:
        """Change to another demonstration of this stretch if that is trusted more, and leads there too."""
        policy, fix = self.policy, localiser.fix
        # The scan differs from this demonstration's only by where the robot stands, so that costs nothing.
        to_beat = math.inf if is_first else policy.penalty_of(fix.pair) - policy.settings.policy.loyalty**2
        if (row := policy.index.nearest(self._vector(fix, view), to_beat)) < 0:
            return
        leg, station = self._network.atlas.station_of(int(policy.ids[row]))
        if leg.senses[station] != fix.leg.senses[fix.station]:
            leg, station = leg.reverse, leg.last - station
        if (
            leg.source != fix.leg.source
            and abs(leg.progress[station] - fix.progress) < 1
            and navigator.would_do(fix, leg, station)
        ):
            other = localiser.on(leg, station, view)
            if other and abs(other.offset) < max(NEAR, abs(fix.offset)):
                self._take(other)

    def _take(self, fix: Fix, afresh: bool = False) -> None:
        if afresh or not self._localiser:
            self._localiser = Localiser(self._network.matcher, fix)
        self._localiser.fix, self._follower = fix, LegFollower(self.policy, fix.leg, fix.station)

    def _vector(self, fix: Fix, view: Array) -> Array:
        """The view is looked up as it would be with the teacher's heading."""
        taught = fix.leg.yaws.item(fix.station) - math.pi * (fix.leg.against and not fix.leg.reverse.backward)
        turned, perception = wrapped(fix.estimate.pose.yaw - taught), self.policy.perception
        ranges = sector_ranges(np.roll(view, round(turned / BIN)), perception.settings.sectors)
        return perception.vectors(ranges, fix.progress, 0.0)

    def _at_the_end_of_a_leg(
        self, navigator: Navigator, localiser: Localiser, choice: Choice, situation: Situation
    ) -> Choice:
        fix, motion = localiser.fix, situation.motion
        leg, source = fix.leg, self.policy.sources[fix.leg.source]
        if not navigator.arrives_by(leg):
            if (change := navigator.change(fix._replace(station=leg.last))) and not change.nodes:
                self._change(navigator, localiser, change, situation.view)
                return choice
            if following := self._network.atlas.following(leg):
                self._take(fix._replace(leg=following, station=0))
                return choice
            return choice._replace(at_end=True)
        if not navigator.place:
            return choice._replace(at_end=True)
        pose = fix.estimate.pose.then(motion.ahead)
        if not localiser.is_sure:
            return choice._replace(
                lost=choice.lost or "this should be the goal, but what the lidar sees does not show it"
            )
        if abs(pose.position - leg.points[-1]) > AT_THE_END:
            return choice
        yaw = source.final_yaw if not (leg.against or source.kept) else pose.yaw
        error = wrapped(yaw - pose.yaw - motion.velocity_ahead.turn * motion.response.lag)
        self._facing = abs(error) > FACING[self._facing]
        if self._facing:
            return choice._replace(command=Twist2D(turn=FIRMNESS[0] * error))
        return choice._replace(command=STOP, at_goal=True, at_end=True)
