"""The default way of driving: stay with one demonstration, and steer back to its path.

A copied command is right only where the teacher stood, so plain look-up drifts off. Here the robot matches
its scan with the pair's, and adds the turn that makes up for the difference. That holds it to the path at
any speed, which is what lets advice change a pair's pace, or move its path aside.
"""

from __future__ import annotations

import math

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.learning.motion import TURN_RADIUS, Command, rate
from ddl_ros.learning.pilot import Choice, Pilot
from ddl_ros.learning.policy import Policy
from ddl_ros.perception.offset import COARSE_TO_FINE, FINE, Offset, contour_of, refine
from ddl_ros.perception.view import BIN

SETTLING_TIME = 0.6  # s of driving over which the robot aims to be back on the path,
SETTLING_DISTANCE = 0.4  # m, or at least this far ahead
STEEPEST_RETURN = 0.5  # rad
GOOD_FIT = 0.6
HANDOVER = (0.5, 0.4)  # m and rad by which another demonstration's path may differ from the robot's
HANDOVER_PAUSE = 3  # scans from one search for a better demonstration to the next


def pilot_for(policy: Policy) -> Pilot:
    return Pilot(policy) if policy.settings.method == "paper" else TrackingPilot(policy)


class TrackingPilot(Pilot):
    def __init__(self, policy: Policy) -> None:
        super().__init__(policy)
        self._settings = policy.settings.policy
        self._top_speed = math.hypot(*np.maximum(np.abs(policy.lowest), policy.highest)[:2])
        self._top_turn = max(-policy.lowest[2], policy.highest[2])
        self._offset, self._contour, self._pause = Offset(), np.zeros(0), 0
        self._astray = self._curvature = 0.0

    def choose(self, view: Array, velocity: Command, elapsed: float, goal_bearing: float) -> Choice:
        moved = rate(*velocity) * elapsed
        heading = self._offset.heading + velocity[2] * elapsed - self._curvature * moved
        self._offset = self._offset._replace(heading=heading)
        self._astray += math.hypot(*velocity[:2]) * elapsed * math.sin(heading)
        self._contour = contour_of(view)

        # The view is looked up as it would be with the teacher's heading.
        bins = (
            round(self._settings.facing * heading / BIN) % len(view)
            if abs(self._curvature) < 0.99 / TURN_RADIUS
            else 0
        )
        choice = self._look(np.concatenate([view[-bins:], view[:-bins]]), moved, goal_bearing + heading)
        forward, left, turn = choice.command
        direction, speed = _direction(choice.command), rate(*choice.command)
        along_path = self._offset.position * direction.conjugate()
        self._astray, self._curvature = along_path.imag, turn / speed
        self._correct(float(self.policy.pairs.progress[choice.pair]) + along_path.real, elapsed)

        _, pace, shift = self.policy.adjustments[choice.pair].tolist()
        pace = min(pace, math.log(max(self._top_speed / speed, 1)))
        if pace > 0 and self._settings.bends:
            coming = self.policy.pairs.commands[choice.pair : self.policy.ahead(choice.pair, 0.5) + 1, 2]
            pace = min(
                pace,
                math.log(
                    max(self._settings.bends * self._top_turn / (float(np.abs(coming).max()) + 1e-6), 1)
                ),
            )
        factor = math.exp(pace)
        reach = max(SETTLING_DISTANCE, SETTLING_TIME * speed * factor)
        ahead = self.policy.ahead(choice.pair, reach)
        aim = float(self.policy.adjustments[ahead, 2])
        approach = max(-STEEPEST_RETURN, min((self._astray - aim) * abs(direction) / reach, STEEPEST_RETURN))
        turn -= self._settings.steering * 2 * speed / reach * (self._offset.heading + approach)
        return Choice((factor * forward, factor * left, factor * turn), *choice[1:4], pace, shift)

    def _find(self) -> int:
        """Confidence decides whose demonstration drives; distance alone decides which of its pairs."""
        policy, vector = self.policy, self.vector
        if self._row < 0:
            row, _ = policy.nearest_around(vector, policy.index.nearest(vector)[0])
            self._offset = self._match(row, Offset(), afresh=True)
            return row

        row, cost = policy.nearest_around(vector, self._row)
        self._offset = self._match(row, self._offset, afresh=self._offset.fit < GOOD_FIT)
        self._pause -= 1
        if self._pause <= 0:
            self._pause = HANDOVER_PAUSE
            to_beat = cost - self._settings.loyalty**2
            rival, _ = policy.index.nearest(vector, to_beat)
            if rival >= 0:
                rival, cost = policy.nearest_around(vector, rival)
                if cost < to_beat:
                    offset = self._match(rival, self._offset, afresh=True)
                    near = abs(offset.position) < HANDOVER[0] and abs(offset.heading) < HANDOVER[1]
                    if (near and offset.fit > GOOD_FIT) or offset.fit > self._offset.fit + 0.1:
                        row, self._offset = rival, offset
        return row

    def _match(self, row: int, last: Offset, afresh: bool) -> Offset:
        pairs, pair = self.policy.pairs, self.policy.ids[row]
        lead = self.progress - float(pairs.progress[pair])
        guess = Offset(complex(lead, self._astray) * _direction(pairs.commands[pair].tolist()), last.heading)
        return refine(
            guess, self._contour, pairs.contours[pair].astype(np.float32), COARSE_TO_FINE if afresh else FINE
        )


def _direction(command: Command) -> complex:
    """Of travel, in the base frame; 0 for a turn on the spot."""
    velocity = complex(command[0], command[1])
    return velocity / abs(velocity) if velocity else 0j
