"""Which controller drives under which settings."""

from __future__ import annotations

from ddl_ros.control.controller import Controller
from ddl_ros.control.goal_seeking_controller import GoalSeekingController
from ddl_ros.control.nearest_pair_controller import NearestPairController
from ddl_ros.control.path_tracking_controller import PathTrackingController
from ddl_ros.policy.policy import Policy


def controller_for(policy: Policy) -> Controller:
    if policy.settings.method == "paper":
        return NearestPairController(policy)
    return PathTrackingController(policy) if policy.settings.follows_paths else GoalSeekingController(policy)
