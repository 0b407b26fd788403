"""One run: a command for each scan, the reason to end, and the report."""

from __future__ import annotations

import math

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.control.controller import Choice, Controller, Situation
from ddl_ros.control.controllers import controller_for
from ddl_ros.control.ego_motion import EgoMotion, Motion
from ddl_ros.control.given_goal import GivenGoal
from ddl_ros.control.guard import Guard
from ddl_ros.control.path_tracking_controller import PathTrackingController
from ddl_ros.control.run_log import RunLog, TickRow
from ddl_ros.data.entries import MAX_TICKS, Run, new_id
from ddl_ros.errors import Refusal
from ddl_ros.localisation.estimate import Step
from ddl_ros.localisation.mounting import Misalignment
from ddl_ros.perception.footprint import Footprint
from ddl_ros.perception.ghosts import GhostFilter
from ddl_ros.perception.obstacles import ObstacleMemory, Obstacles
from ddl_ros.perception.self_filter import own_ranges, without_own_parts
from ddl_ros.perception.view import Coverage
from ddl_ros.policy.policy import Policy
from ddl_ros.robot.kinematics import LONGEST_STEP, STOP, Twist2D
from ddl_ros.robot.response import Response
from ddl_ros.robot.se2 import Pose2D
from ddl_ros.schema import flatten

HEADWAY = 0.2  # m that the robot must gain every `run.stuck_after` seconds
REROUTED = 1.0  # m by which the way grows from one scan to the next when another has been chosen
LOST_GRACE = 0.3  # s for which the robot drives on without knowing where it is,
LOST_WAIT = 3.0  # s, and after which it gives up waiting for that to pass
SEARCHING = 15  # scans in which the standing robot may fail to find itself, as when someone is in the way
SLOWEST = 0.25  # share of the teachers' mean speed that a run's time limit allows for
BRAKED = 0.7  # the guard has intervened when it leaves a command less than this share of its speed


class RunLoop:
    """Call `step` for each scan and send what it returns, until `ending` is set. Then `report`."""

    def __init__(
        self,
        policy: Policy,
        lidar: Coverage,
        *,
        environment: str = "real",
        goal: tuple[float, float] | None = None,
        to: str = "",
        before: RunLoop | None = None,
        time_limit: float = 0.0,
        evaluation: bool = False,
        mounting_is_known: bool = True,
        controller: Controller | None = None,
    ) -> None:
        """It goes `to` a place, to a `goal` in the odometry's frame, or where the demonstrations ended.

        `before` is the run that has just left the robot where it stands.
        Unless the `mounting_is_known`, the lidar is taken to be as askew as it was in the demonstrations.
        """
        settings = policy.settings
        self._misalignment = Misalignment() if mounting_is_known else policy.misalignment(environment)
        lidar = self._misalignment.coverage(lidar)
        policy.perception.require(lidar)
        if goal is None and (settings.perception.goal_weight or not settings.perception.progress_weight):
            raise Refusal("with these perception settings, a run needs to be given a goal")
        if not 0 <= time_limit < math.inf or not all(map(math.isfinite, goal or ())):
            raise Refusal(f"a run cannot have time limit {time_limit} and goal {goal}")
        if to and (goal or not settings.follows_paths):
            raise Refusal("a run to a place needs the default method with a route, and no other goal")
        self.id = new_id()
        self.ending = self.reason = ""
        self.choice: Choice | None = None
        """What the policy wanted at the last scan."""
        self.elapsed = 0.0
        self._limit_is_given = bool(time_limit or settings.run.time_limit)
        self.time_limit = time_limit or settings.run.time_limit or max(30, 3 * policy.longest_demonstration)
        """Unless one was given, it grows by the time spent on detours and in waiting."""

        self._policy, self._settings = policy, settings
        self.controller: Controller = controller or controller_for(
            policy, to, before.controller if before else None
        )
        self._environment, self._evaluation, self._to = environment, evaluation, to
        self._own = own_ranges(Footprint(settings.robot), policy.fixed_returns)
        self._motion = EgoMotion(settings.robot, before.response if before else policy.response(environment))
        self._ghosts, self._obstacles = GhostFilter(), ObstacleMemory(lidar)
        self._guard = Guard(settings, lidar, policy.limits) if settings.guard.enabled else None
        self._goal = None if goal is None else GivenGoal(*goal)
        self._failures = 0
        self._log = RunLog(settings, self._own)
        self._left = self._longest = 0.0
        """Metres to go: now, and at most."""
        self._started = self._found_at = -math.inf
        self._headway, self._trying, self._waited, self._share = -math.inf, 0.0, 0.0, 1.0
        """The progress when headway was last made, and the seconds spent since in trying and in waiting."""

    @property
    def teacher(self) -> str:
        """Whose demonstration is driving."""
        return self._policy.sources[self._policy.source_of[self.choice.pair]].teacher if self.choice else ""

    @property
    def progress(self) -> float:
        """The share of the way that is behind the robot, from 0 to 1."""
        if self.ending == "goal" or not self._longest:
            return float(self.ending == "goal")
        return min(1, max(0, 1 - self._left / self._longest))

    @property
    def destination(self) -> str:
        """The name of the place that the robot is going to, once that is known."""
        place = self.controller.place if isinstance(self.controller, PathTrackingController) else None
        return place.name if place and not self._goal else ""

    @property
    def activity(self) -> str:
        """In words, why the robot is not simply driving its path; or nothing."""
        if not self.choice or self.ending:
            return ""
        if self.choice.lost:
            return f"standing, as {self.choice.lost}"
        if self.choice.searching:
            return "finding out where it is"
        if self.choice.blocked:
            return "waiting, as something is in the way and there is no way past it"
        return "making way for something new" if self.choice.detour else ""

    @property
    def response(self) -> Response:
        """The base's, as measured so far."""
        return self._motion.model.response

    def step(
        self,
        time: float,
        view: Array,
        velocity: Twist2D | None = None,
        touching: bool | None = None,
        pose: Pose2D | None = None,
        age: float = 0.0,
    ) -> Twist2D:
        """The command for a scan that is `age` seconds old, or more.

        `velocity` and `pose` are from odometry, and `touching` is from a bumper.
        """
        if not self._log.rows:
            self._started = time
        elapsed = time - self._started - self.elapsed
        if elapsed < -LONGEST_STEP:
            self.end("fault", "the clock jumped back")
        if self._goal and pose is None:
            self.end("fault", "a goal position needs odometry, and there is none")
        if self.ending:
            return STOP
        elapsed = max(elapsed, 0.0)
        self.elapsed += elapsed

        motion = self._motion.update(self.elapsed, velocity, age)
        step = motion.step.pose
        view = self._ghosts.filtered(self._misalignment.corrected(view), step.position, step.yaw)
        seen = without_own_parts(view, self._own)
        goal = self._goal.seen_from(pose, motion.velocity, elapsed) if self._goal and pose else None
        obstacles = self._obstacles.update(self.elapsed, seen, step)
        situation = Situation(self.elapsed, min(elapsed, LONGEST_STEP), seen, obstacles, motion, goal)

        try:
            self.choice = choice = self.controller.choose(situation)
        except Refusal as refusal:
            self.end("lost", str(refusal))
            return STOP
        self._check_ending(choice, situation)
        command = choice.command if self._may_drive(choice) else STOP
        if self._guard:
            command, self._share = self._guard.check(command, situation)
        command = STOP if self.ending else command
        self._motion.model.sent(self.elapsed, command)
        self._log.rows.append(
            TickRow(
                time=self.elapsed,
                view=view.astype(np.float16),
                command=command,
                pair=choice.pair,
                distance=choice.distance,
                advised=(choice.pace, choice.shift),
                progress=self.controller.progress,
                bumped=bool(touching),
                braked=self._share < BRAKED,
                detour=choice.detour,
                against=choice.against,
            )
        )
        return command

    def locate(self, view: Array) -> bool:
        """Whether the run can begin. Give it the scans of the standing robot until then, and none after.

        Refuses a run that cannot, as when the robot is nowhere that it was taught.
        """
        if not isinstance(self.controller, PathTrackingController):
            return True
        seen = without_own_parts(self._misalignment.corrected(view), self._own)
        still = Motion(Step(), STOP, Pose2D(), STOP, self.response)
        nothing = Obstacles(np.zeros(0, complex), np.zeros(0, bool))
        choice = self.controller.choose(
            Situation(0.0, 0.0, seen, nothing, still, math.inf if self._goal else None)
        )
        self._failures += bool(choice.lost)
        if self._failures > SEARCHING:
            raise Refusal(
                f"{choice.lost}; bring the robot to a taught path, or is the file from another building?"
            )
        return not (choice.lost or choice.searching) or any(choice.command)

    def mark_contact(self) -> None:
        """An observer saw the robot touch something just now."""
        self._log.mark(self.elapsed)

    def end(self, ending: str, reason: str) -> None:
        """End the run for one of `entries.ENDINGS`. The first reason stands."""
        if not self.ending:
            self.ending, self.reason = ending, reason

    def report(self, first: int = 0) -> Run:
        """The run's entry for the record, with its ticks from `first` on."""
        return Run(
            id=self.id,
            robot=self._settings.robot.model,
            environment=self._environment,
            **self._log.columns(first),
            duration=self.elapsed,
            ending=self.ending or "stopped",
            reason=self.reason,
            evaluation=self._evaluation,
            settings=flatten(self._settings),
        )

    def _check_ending(self, choice: Choice, situation: Situation) -> None:
        run, distance = self._settings.run, situation.goal_distance
        if distance <= run.goal_tolerance:
            self.end("goal", "reached the given goal")
        elif choice.at_end and self._goal:
            self.end("lost", f"the demonstrations end here, {distance:.1f} m from the given goal")
        elif choice.at_goal and not self._goal:
            self.end(
                "goal",
                f"reached {self.destination}"
                if self._to
                else "reached the place where the demonstrations ended",
            )
        elif choice.at_end:
            self.end("lost", "the demonstrations break off here, and none of them goes on to a goal")

        if math.isfinite(left := choice.left if self._settings.perception.progress_weight else distance):
            self._headway = -math.inf if left > self._left + REROUTED else self._headway
            self._left, self._longest = left, max(self._longest, left)
        if not self._limit_is_given and self._settings.follows_paths:
            self.time_limit = max(
                self.time_limit,
                self._left / self._policy.mean_speed / SLOWEST + self.elapsed * (self._left == self._longest),
            )
        headway = -self._left
        if headway >= self._headway + HEADWAY:
            self._headway, self._trying, self._waited = headway, 0.0, 0.0
        self._waited += situation.period * choice.blocked
        self._trying += situation.period * (not choice.blocked) / (1 + choice.detour)
        if self._waited > run.wait_for_way:
            self.end("stuck", f"something blocked the way for {run.wait_for_way:g} s, with no way past it")
        if self._trying > run.stuck_after:
            cause = ": something is in the way" if self._share < BRAKED or choice.detour else ""
            self.end("stuck", f"no headway for {run.stuck_after:g} s{cause}")

        self.time_limit += situation.period * (choice.detour and not self._limit_is_given)
        if self.elapsed >= self.time_limit or len(self._log.rows) + 1 >= MAX_TICKS:
            self.end("timeout", f"the time limit of {self.time_limit:.0f} s ran out")

    def _may_drive(self, choice: Choice) -> bool:
        if not choice.lost:
            self._found_at = self.elapsed
        elif self.elapsed - max(self._found_at, 0) > LOST_WAIT:
            self.end("lost", choice.lost)
        # Without the guard, the controllers that cannot be sure of anything are left to drive on.
        return self.elapsed - self._found_at <= LOST_GRACE or not (
            self._guard or self._settings.follows_paths
        )
