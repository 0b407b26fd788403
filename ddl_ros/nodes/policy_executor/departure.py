"""From a goal, or the end of an errand's run, until the next run may begin. The robot stands meanwhile."""

from __future__ import annotations

import time

from ddl_ros.control.run_loop import RunLoop
from ddl_ros.errors import Refusal
from ddl_ros.nodes.policy_executor.itinerary import Itinerary
from ddl_ros.perception.view import Scan, coverage_of, view_of
from ddl_ros.policy.policy import Policy
from ddl_ros.robot.model import Mount

LONGEST_SEARCH = 100  # scans, after which a robot that is still in doubt is left to the run's own rules


class Departure:
    def __init__(self, before: RunLoop | None = None) -> None:
        """`before` is the run that has just left the robot where it stands."""
        self.loop: RunLoop | None = None
        self.mount = Mount()
        self._before, self._scans = before, 0
        self._since = time.monotonic()
        self._heard = self._since

    @property
    def waited(self) -> float:
        """Seconds since it began."""
        return time.monotonic() - self._since

    @property
    def stalled(self) -> float:
        """Seconds in which it has got no further."""
        return time.monotonic() - self._heard

    def is_ready(
        self, itinerary: Itinerary, policy: Policy, scan: Scan, placed: Mount | None, usual: Mount
    ) -> bool:
        """Take a scan of the lidar that TF has `placed`, if it has. Refuses a run that cannot begin."""
        if not self.loop:
            self.mount, is_known = placed or usual, bool(placed) or usual != Mount()
            self.loop = itinerary.next_run(policy, coverage_of(scan, self.mount), self._before, is_known)
        self._scans += 1
        is_located = self.loop.locate(view_of(scan, self.mount))
        self._heard = time.monotonic()
        itinerary.require_way_back(self.loop)
        return is_located or self._scans >= LONGEST_SEARCH


def resumed(itinerary: Itinerary | None) -> Itinerary:
    if not itinerary or itinerary.is_done:
        raise Refusal("there is nothing to resume: no run has been cut short since the executor started")
    return itinerary
