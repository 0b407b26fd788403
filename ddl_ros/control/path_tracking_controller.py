"""The default way of driving: stay with one demonstration, and steer back to its path.

A copied command is right only where the teacher stood, so plain look-up drifts off. Here the robot matches
its scan with the pair's, and adds the turn that makes up for the difference. That holds it to the path at
any speed, which is what lets advice change a pair's pace, or move its path aside.
"""

from __future__ import annotations

import functools
import math

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.control.goal_seeking_controller import GoalSeekingController
from ddl_ros.control.nearest_pair_controller import Choice, NearestPairController
from ddl_ros.perception.features import sector_ranges
from ddl_ros.perception.scan_matching import COARSE_TO_FINE, FINE, Offset, contour_of, lines_of, refine
from ddl_ros.perception.view import BIN
from ddl_ros.policy.pairs import SHIFT
from ddl_ros.policy.policy import Policy
from ddl_ros.robot.kinematics import TURN_RADIUS, Twist2D, rate

SETTLING_TIME = 0.6  # s of driving over which the robot aims to be back on the path,
SETTLING_DISTANCE = 0.4  # m, or at least this far ahead
STEEPEST_RETURN = 0.5  # rad
OFF_COURSE = 0.45  # rad of steering error at which the robot slows to half its speed,
LEAST_OFF_COURSE = 0.4  # and the least share of it that is left
BEND = 0.7  # m ahead
SWING_TIME = 0.4  # s within which the base must manage any change of turn rate there
OVERRUN = 0.1  # m past the goal within which it must be able to stop
RECALL = 1.0  # m to either side
GOOD_FIT = 0.6
NEAR = (0.5, 0.4)  # m and rad from a teacher's path within which the robot can be said to be on it
BLOCK = 32  # pairs whose contours are made ready for matching at once
HANDOVER_PAUSE = 3  # scans from one search for a better demonstration to the next


def controller_for(policy: Policy) -> NearestPairController:
    if policy.settings.method == "paper":
        return NearestPairController(policy)
    return (
        PathTrackingController(policy)
        if policy.settings.perception.progress_weight
        else GoalSeekingController(policy)
    )


class PathTrackingController(NearestPairController):
    def __init__(self, policy: Policy) -> None:
        super().__init__(policy)
        self._settings = policy.settings.policy
        self._offset, self._contour, self._pause = Offset(), np.zeros(0), 0
        self._astray = 0.0
        """Metres to the left of the teacher's path."""
        self._taught: Twist2D = (1.0, 0.0, 0.0)
        """The last pair's command."""
        contours = policy.pairs.contours
        self._lines = functools.lru_cache(4)(lambda block: lines_of(contours[BLOCK * block :][:BLOCK]))

    def choose(self, view: Array, velocity: Twist2D, elapsed: float, goal_bearing: float) -> Choice:
        moved = rate(*velocity) * elapsed
        heading = self._offset.heading + velocity[2] * elapsed - moved * self._taught[2] / rate(*self._taught)
        self._offset = Offset(self._offset.position, heading, self._offset.fit)
        self._astray += math.hypot(*velocity[:2]) * elapsed * math.sin(heading)
        self._contour = contour_of(view)

        # The view is looked up as it would be with the teacher's heading, unless that is what is changing.
        bins = 0 if _is_pivot(self._taught) else round(heading / BIN) % len(view)
        choice = self._look(np.concatenate([view[-bins:], view[:-bins]]), moved, goal_bearing + heading)
        if choice.novelty > self.policy.settings.guard.unfamiliar:
            if _is_near(self._offset):  # close to a wall, a small step aside changes every range
                choice = choice._replace(novelty=0.0)
            elif known := self._recall(view, choice):
                return known

        self._taught = choice.command
        on_path = self._offset.position * _direction(choice.command).conjugate()
        self._astray, ahead = on_path.imag, on_path.real
        if _is_pivot(choice.command):
            ahead = math.copysign(TURN_RADIUS, choice.command[2]) * self._offset.heading
        self._correct(float(self.policy.pairs.progress[choice.pair]) + ahead, elapsed)
        return self._steered(choice)

    def _steered(self, choice: Choice) -> Choice:
        """The pair's command at its advised pace, plus the turn that leads back to its advised path."""
        policy, pair, (forward, left, turn) = self.policy, choice.pair, choice.command
        _, pace, shift = policy.adjustments[pair].tolist()
        if pace > 0:  # the base must manage the bends just ahead, the changes between them, and the stop
            turns = policy.pairs.commands[pair : policy.ahead(pair, BEND) + 1, 2].tolist()
            swing = max(turns) - min(turns) + 1e-6
            to_goal = max(min(policy.span(pair)[1] - self.progress, self.goal_distance), 0) + OVERRUN
            most = min(
                policy.limits.headroom(forward, left, max(map(abs, turns))),
                SWING_TIME * policy.settings.robot.turn_acceleration / swing,
                math.sqrt(2 * policy.settings.robot.acceleration * to_goal) / rate(forward, left, turn),
            )
            pace = min(pace, math.log(max(most, 1)))
        own_speed = rate(forward, left, turn)
        reach = max(SETTLING_DISTANCE, SETTLING_TIME * own_speed * math.exp(pace))
        astray = self._astray - float(policy.adjustments[policy.ahead(pair, reach), SHIFT])
        approach = max(-STEEPEST_RETURN, min(astray / reach, STEEPEST_RETURN)) if forward or left else 0.0
        error = self._settings.steering * (self._offset.heading + approach)
        factor = math.exp(pace) * max(LEAST_OFF_COURSE, 1 / (1 + (error / OFF_COURSE) ** 4))
        turn -= 2 * own_speed / reach * error
        return Choice((factor * forward, factor * left, factor * turn), *choice[1:4], pace, shift)

    def _recall(self, view: Array, choice: Choice) -> Choice | None:
        """In a strange situation that the teacher met near here, do as they did, even if that was to wait."""
        policy, perception = self.policy, self.policy.perception
        pairs = slice(policy.ahead(choice.pair, -RECALL), policy.ahead(choice.pair, RECALL) + 1)
        vector = perception.vectors(sector_ranges(view, perception.settings.sectors), 0, 0)
        taught = perception.vectors(policy.pairs.ranges[pairs], 0, 0)
        best = int(np.linalg.norm(taught - vector, axis=1).argmin())
        known = self._choice_of(pairs.start + best, vector - taught[best])
        if known.distance > choice.distance / 3:
            return None
        self.progress = float(policy.pairs.progress[known.pair])
        self._offset, self._astray = Offset(), 0.0
        return known

    def _find(self) -> int:
        """Confidence decides whose demonstration drives; distance alone decides which of its pairs."""
        policy, vector = self.policy, self.vector
        if self._row < 0:
            row, _ = policy.nearest_around(vector, policy.index.nearest(vector))
            self._offset = self._match(row, Offset(), afresh=True)
            return row

        row, cost = policy.nearest_around(vector, self._row)
        self._offset = self._match(row, self._offset, afresh=self._offset.fit < GOOD_FIT)
        self._pause -= 1
        if self._pause <= 0:
            self._pause = HANDOVER_PAUSE
            if self._offset.fit > GOOD_FIT:  # the scan differs from the pair's only by the offset
                cost -= float(np.square(vector - policy.index.vectors(row))[: policy.perception.size].sum())
            to_beat = cost - self._settings.loyalty**2
            rival = policy.index.nearest(vector, to_beat)
            if rival >= 0:
                rival, cost = policy.nearest_around(vector, rival)
                if cost < to_beat:
                    offset = self._match(rival, self._offset, afresh=True)
                    if _is_near(offset) or offset.fit > self._offset.fit + 0.1:
                        row, self._offset = rival, offset
        return row

    def _match(self, row: int, last: Offset, afresh: bool) -> Offset:
        pairs, pair = self.policy.pairs, self.policy.ids.item(row)
        lead = self.progress - pairs.progress.item(pair)
        guess = Offset(complex(lead, self._astray) * _direction(pairs.commands[pair].tolist()), last.heading)
        lines = self._lines(pair // BLOCK)[pair % BLOCK]
        return refine(guess, self._contour, lines, COARSE_TO_FINE if afresh else FINE)


def _is_near(offset: Offset) -> bool:
    return offset.fit > GOOD_FIT and abs(offset.position) < NEAR[0] and abs(offset.heading) < NEAR[1]


def _is_pivot(command: Twist2D) -> bool:
    """Whether a command is more of a turn on the spot than a drive."""
    return TURN_RADIUS * abs(command[2]) > math.hypot(command[0], command[1])


def _direction(command: Twist2D) -> complex:
    """Of travel, in the base frame; 0 for a turn on the spot."""
    velocity = complex(command[0], command[1])
    return velocity / abs(velocity) if velocity else 0j
