"""Which controller drives under which settings."""

from __future__ import annotations

from ddl_ros.control.controller import Controller
from ddl_ros.control.goal_seeking_controller import GoalSeekingController
from ddl_ros.control.nearest_pair_controller import NearestPairController
from ddl_ros.control.path_tracking_controller import PathTrackingController
from ddl_ros.policy.network.places import place_called
from ddl_ros.policy.policy import Policy


def controller_for(policy: Policy, to: str = "", before: Controller | None = None) -> Controller:
    """One that goes `to` a place, from wherever the one `before` has just left the robot."""
    if policy.settings.follows_paths:
        known = before.fix if isinstance(before, PathTrackingController) and before.policy is policy else None
        return PathTrackingController(policy, place_called(to, policy.network.places) if to else None, known)
    return (
        NearestPairController(policy) if policy.settings.method == "paper" else GoalSeekingController(policy)
    )
