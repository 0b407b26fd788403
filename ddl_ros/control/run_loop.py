"""One run: a command for each scan, the reason to end, and the report."""

from __future__ import annotations

import bisect
import cmath
import math
from typing import Any

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.control.given_goal import GivenGoal
from ddl_ros.control.guard import Guard
from ddl_ros.control.nearest_pair_controller import Choice, NearestPairController
from ddl_ros.control.path_tracking_controller import controller_for
from ddl_ros.data.entries import MAX_TICKS, Run, new_id
from ddl_ros.errors import Refusal
from ddl_ros.perception.footprint import Footprint
from ddl_ros.perception.ghosts import GhostFilter
from ddl_ros.perception.self_filter import own_ranges, without_own_parts
from ddl_ros.perception.view import BINS, Coverage
from ddl_ros.policy.policy import Policy
from ddl_ros.robot.kinematics import LONGEST_STEP, STOP, Twist2D
from ddl_ros.schema import flatten

FIRST_PERIOD = 0.1  # s, assumed until two scans have been seen
HEADWAY = 0.2  # m that the robot must gain every `run.stuck_after` seconds
ARRIVED = 0.1  # m of progress short of where the demonstrations ended
UNFAMILIAR_GRACE = 0.3  # s for which the robot drives on in a situation that it does not know,
UNFAMILIAR_WAIT = 3.0  # s, and after which it gives up waiting for that to pass
BRAKED = 0.7  # the guard has intervened when it leaves a command less than this share of its speed
MARK_GAP = 1.5  # s; an observer's marks that follow each other sooner are of one contact
EPISODE = 1.0  # s; contacts, or interventions, closer together than this are one


class RunLoop:
    """Call `step` for each scan and send what it returns, until `ending` is set. Then `report`."""

    def __init__(
        self,
        policy: Policy,
        lidar: Coverage,
        *,
        environment: str = "real",
        goal: tuple[float, float] | None = None,
        time_limit: float = 0.0,
        evaluation: bool = False,
        controller: NearestPairController | None = None,
    ) -> None:
        """`goal` is a position in the odometry's frame; without one, it is where the demonstrations ended."""
        settings = policy.settings
        policy.perception.require(lidar)
        if goal is None and (settings.perception.goal_weight or not settings.perception.progress_weight):
            raise Refusal("with these perception settings, a run needs to be given a goal")
        if not 0 <= time_limit < math.inf or not all(map(math.isfinite, goal or ())):
            raise Refusal(f"a run cannot have time limit {time_limit} and goal {goal}")
        self.id = new_id()
        self.ending = self.reason = ""
        self.choice: Choice | None = None
        """What the policy wanted at the last scan."""
        self.elapsed = 0.0
        self.time_limit = time_limit or settings.run.time_limit or max(30, 3 * policy.longest_demonstration)

        self._policy, self._settings, self._controller = (
            policy,
            settings,
            controller or controller_for(policy),
        )
        self._guard = Guard(settings, lidar, policy.limits) if settings.guard.enabled else None
        self._footprint = Footprint(settings.robot)
        self._own = own_ranges(self._footprint, policy.fixed_returns)
        self._environment, self._evaluation = environment, evaluation
        self._goal = None if goal is None else GivenGoal(*goal)
        self._ghosts = GhostFilter()
        self._started = self._familiar_at = self._marked_at = -math.inf
        self._headway, self._headway_at = -math.inf, 0.0
        self._command, self._share = STOP, 1.0
        self._ticks: list[tuple[Any, ...]] = []
        self._marks: list[float] = []

    @property
    def teacher(self) -> str:
        """Whose demonstration is driving."""
        return self._policy.sources[self._policy.source_of[self.choice.pair]].teacher if self.choice else ""

    @property
    def progress(self) -> float:
        """The share of the route behind the robot, from 0 to 1."""
        if not self.choice:
            return 0.0
        start, goal = self._policy.span(self.choice.pair)
        return (
            1.0
            if self.ending == "goal"
            else min(1, max(0, self._controller.progress - start) / max(goal - start, 1e-3))
        )

    def step(
        self,
        time: float,
        view: Array,
        velocity: Twist2D | None = None,
        touching: bool | None = None,
        pose: tuple[float, float, float] | None = None,
    ) -> Twist2D:
        """The command for this scan. `velocity` and `pose` are from odometry, `touching` from a bumper."""
        if not self._ticks:
            self._started = time
        elapsed = time - self._started - self.elapsed
        if elapsed < -LONGEST_STEP:
            self.end("fault", "the clock jumped back")
        if self._goal is not None and pose is None:
            self.end("fault", "a goal position needs odometry, and there is none")
        if self.ending:
            return STOP
        self.elapsed += max(elapsed, 0.0)
        period = min(max(elapsed, 0.0), LONGEST_STEP)
        velocity, to_goal = velocity or self._command, 0j
        if self._goal is not None and pose is not None:
            to_goal = self._goal.seen_from(pose, velocity, max(elapsed, 0.0))
            self._controller.goal_distance = abs(to_goal)

        view = self._ghosts.filtered(view, complex(*velocity[:2]) * period, velocity[2] * period)
        seen = without_own_parts(view, self._own)
        self.choice = choice = self._controller.choose(seen, velocity, period, cmath.phase(to_goal))
        self._check_ending(choice, abs(to_goal))
        self._command, self._share = choice.command, 1.0
        if self._guard:
            wanted = choice.command if self._is_familiar(choice) else STOP
            self._command, self._share = self._guard.check(wanted, seen, period or FIRST_PERIOD)
        if self.ending:
            self._command = STOP
        row = (
            self.elapsed,
            self._controller.progress,
            self._share,
            bool(touching),
            *self._command,
            *choice[1:],
        )
        self._ticks.append((view.astype(np.float16), row))
        return self._command

    def mark_contact(self) -> None:
        """An observer saw the robot touch something just now."""
        if self.elapsed - self._marked_at > MARK_GAP:
            self._marks.append(self.elapsed)
        self._marked_at = self.elapsed

    def end(self, ending: str, reason: str) -> None:
        """End the run for one of `record.ENDINGS`. The first reason stands."""
        if not self.ending:
            self.ending, self.reason = ending, reason

    def report(self, first: int = 0) -> Run:
        """The run's entry for the record, with its ticks from `first` on.

        Outcomes are measured here, away from the path of a command.
        """
        # The ticks just before `first` tell whether a contact or a braking was already under way.
        since = self._ticks[first - 1][1][0] - EPISODE if first else 0.0
        start = bisect.bisect_left(self._ticks, since, key=lambda tick: tick[1][0])
        views = np.array([view for view, _ in self._ticks[start:]]).reshape(-1, BINS)
        table = np.array([row for _, row in self._ticks[start:]]).reshape(-1, 12)
        times, progress, shares, bumper = table.T[:4]
        clearances = self._footprint.clearances(without_own_parts(views.astype(np.float32), self._own))
        grazing = clearances.min(axis=1) < self._settings.run.contact_clearance
        touching = grazing | (bumper > 0) | np.isin(times, self._marks)
        contacts, interventions = _onsets(times, touching), _onsets(times, shares < BRAKED)
        rows = slice(first - start, None)
        table = table[rows]
        return Run(
            id=self.id,
            robot=self._settings.robot.model,
            environment=self._environment,
            times=times[rows],
            views=views[rows],
            commands=table[:, 4:7],
            pairs=table[:, 7],
            distances=table[:, 8],
            advised=table[:, 10:12],
            progress=progress[rows],
            clearances=clearances[rows],
            contacts=contacts[rows],
            interventions=interventions[rows],
            duration=self.elapsed,
            ending=self.ending or "stopped",
            reason=self.reason,
            evaluation=self._evaluation,
            settings=flatten(self._settings),
        )

    def _check_ending(self, choice: Choice, goal_distance: float) -> None:
        run, progress = self._settings.run, self._controller.progress
        if self._goal is None:
            known = choice.novelty <= self._settings.guard.unfamiliar
            if known and progress >= self._policy.span(choice.pair)[1] - ARRIVED:
                self.end("goal", "reached the place where the demonstrations ended")
        elif goal_distance <= run.goal_tolerance:
            self.end("goal", "reached the given goal")
        if self._settings.perception.progress_weight and progress >= self._policy.end(choice.pair) - ARRIVED:
            if self._goal is not None:
                self.end("lost", f"the demonstrations end here, {goal_distance:.1f} m from the given goal")
            elif math.isinf(self._policy.span(choice.pair)[1]):
                self.end("lost", "the demonstrations break off here, and none of them went on to a goal")
        headway = progress if self._settings.perception.progress_weight else -goal_distance
        if not self._headway - 10 * HEADWAY < headway < self._headway + HEADWAY:
            self._headway, self._headway_at = headway, self.elapsed
        if self.elapsed - self._headway_at > run.stuck_after:
            cause = ": something is in the way" if self._share < BRAKED else ""
            self.end("stuck", f"no headway for {run.stuck_after:g} s{cause}")
        if self.elapsed >= self.time_limit or len(self._ticks) + 1 >= MAX_TICKS:
            self.end("timeout", f"the time limit of {self.time_limit:.0f} s ran out")

    def _is_familiar(self, choice: Choice) -> bool:
        if choice.novelty <= self._settings.guard.unfamiliar:
            self._familiar_at = self.elapsed
        elif self.elapsed - max(self._familiar_at, 0) > UNFAMILIAR_WAIT:
            self.end("lost", "the surroundings are unlike anything demonstrated")
        return self.elapsed - self._familiar_at <= UNFAMILIAR_GRACE


def _onsets(times: Array, active: Array) -> Array:
    ticks = np.flatnonzero(active)
    onsets = np.zeros(len(times), bool)
    onsets[ticks[np.diff(times[ticks], prepend=-np.inf) > EPISODE]] = True
    return onsets
