"""What the executor holds while a run is under way, and while it waits at that run's place. No ROS."""

from __future__ import annotations

import math
from dataclasses import dataclass, field

from ddl_ros.arrays import Array
from ddl_ros.control.run_loop import RunLoop
from ddl_ros.nodes.policy_executor.itinerary import Itinerary
from ddl_ros.nodes.policy_executor.unresponsive_base import Obedience
from ddl_ros.robot.model import Mount
from ddl_ros.runtime.processes.launch_roster import Company
from ddl_ros.runtime.timeouts import RunWatch


@dataclass
class Driving:
    loop: RunLoop
    itinerary: Itinerary
    watch: RunWatch
    mount: Mount
    company: Company
    obedience: Obedience = field(default_factory=Obedience)
    view: Array | None = None
    """The latest, if it has yet to be answered."""
    checked: bool = False
    """Whether there has been a check since the latest command."""
    error: str = ""
    """What was wrong with the latest scan."""
    leaves_at: float = math.inf
    """When the wait at its place is over. Until then the run is announced and watched as if it drove."""

    @property
    def is_waiting(self) -> bool:
        return math.isfinite(self.leaves_at)

    @property
    def activity(self) -> str:
        if self.is_waiting:
            return f"waiting {self.itinerary.order.wait:g} s at {self.loop.destination or 'the goal'}"
        return self.loop.activity

    def blame_base(self, topic: str) -> None:
        """If the base ignored its commands, no ending that the loop came to is the policy's doing."""
        complaint = self.obedience.complaint(topic)
        if complaint and self.loop.ending in ("goal", "stuck", "lost", "timeout"):
            self.loop.ending, self.loop.reason = "fault", complaint
