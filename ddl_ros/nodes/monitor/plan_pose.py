"""Where the floor plan lies in the odometry's frame, going by the last few metres driven. No ROS."""

from __future__ import annotations

from collections import deque
from typing import Any

import numpy as np

from ddl_ros.data.floor_plan import FloorPlan
from ddl_ros.robot.se2 import Pose2D

SPACING, SAMPLES = 0.1, 60  # m between the positions that are fitted, and how many of them
LEAST_SPAN = 1.0  # m that show which way the plan is turned
JUMP = 1.0  # m by which a step on the plan and one of odometry differ if the robot was put elsewhere


class PlanPose:
    def __init__(self, plan: FloorPlan) -> None:
        self.plan = plan
        self.pose: Pose2D | None = None
        """None until the robot has driven on it."""
        self._samples: deque[tuple[complex, complex]] = deque(maxlen=SAMPLES)
        self._run = ""

    def follow(self, state: Any) -> None:
        """Take a `RunState`. One with an activity is of a robot that need not be on its pair's path."""
        there = self.plan.position_of(state.pair)
        if there is None or len(state.pose) < 2 or state.activity or not state.running:
            return
        here = complex(state.pose[0], state.pose[1])
        if self._samples:
            drawn, driven = abs(there - self._samples[-1][0]), abs(here - self._samples[-1][1])
            if state.id != self._run or abs(drawn - driven) > JUMP:
                self._samples.clear()
            elif driven < SPACING:
                return
        self._run = state.id
        self._samples.append((there, here))
        theres, heres = np.array(self._samples).T
        if np.abs(theres - there).max() >= LEAST_SPAN:
            turn = float(np.angle(np.vdot(theres - theres.mean(), heres - heres.mean())))
            self.pose = Pose2D.at(complex(heres.mean() - theres.mean() * np.exp(1j * turn)), turn)
