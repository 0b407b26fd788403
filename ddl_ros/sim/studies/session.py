"""A teaching session without ROS: the product's own recording, driving and learning, around the simulator."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.control.controller import Controller
from ddl_ros.control.controllers import controller_for
from ddl_ros.control.run_loop import RunLoop
from ddl_ros.data.entries import Critique, Demonstration, Enrolment, Entry, Run
from ddl_ros.data.settings import Settings
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.knowledge import Knowledge, Receipt
from ddl_ros.perception.view import coverage_of, view_of
from ddl_ros.policy.policy import Policy
from ddl_ros.recording.demonstration_builder import Recording
from ddl_ros.robot.kinematics import STOP
from ddl_ros.schema import changed
from ddl_ros.sim.demonstration import COAST, Attempt, demonstrate
from ddl_ros.sim.scenario import Scenario
from ddl_ros.sim.teachers.critics import Critic
from ddl_ros.sim.teachers.ground_truth import Onlooker, Sight
from ddl_ros.sim.world.simulator import Simulator


@dataclass(frozen=True)
class Shown:
    """A demonstration, and the truth about it."""

    demonstration: Demonstration
    duration: float
    clean: bool
    poses: Array


@dataclass(frozen=True)
class Trial:
    """A run as the robot reported it, and as it truly went."""

    run: Run
    sight: Sight


def chance(seed: int, *purpose: object) -> np.random.Generator:
    """A generator for one purpose, so that methods meet the same starts, noise and passers-by."""
    return np.random.default_rng([seed, zlib.crc32(repr(purpose).encode())])


def settings_of(scenario: Scenario, changes: Mapping[str, Any] | None = None) -> Settings:
    return changed(changed(Settings(robot=scenario.robot), scenario.settings or {}), changes or {})


def recorded(attempt: Attempt, teacher: str, settings: Settings, **details: Any) -> Demonstration:
    recording = Recording(settings.robot)
    for tick in attempt.ticks:
        recording.add_odometry(tick.time, tick.velocity, tick.odometry)
        recording.add_scan(tick.time, tick.scan)
        recording.add_command(tick.time, tick.command)
    return recording.finish(teacher, environment="builtin", **details)[0]


def show(scenario: Scenario, seed: int) -> list[Shown]:
    """Every teacher's demonstrations. They keep them all, scrapes included, if they got to the goal."""
    shown, settings = [], settings_of(scenario)
    for teacher in scenario.demonstrators:
        wanted = scenario.demonstrations_of(teacher)
        attempts = (demonstrate(scenario, teacher, chance(seed, teacher.name, n)) for n in range(3 * wanted))
        for _, attempt in zip(range(wanted), (each for each in attempts if each.arrived), strict=False):
            poses = np.array([*(tick.pose for tick in attempt.ticks), attempt.rest])
            shown.append(
                Shown(recorded(attempt, teacher.name, settings), attempt.duration, attempt.clean, poses)
            )
        if not shown or shown[-1].demonstration.teacher != teacher.name:
            raise Refusal(f"teacher '{teacher.name}' never gets to the goal; give their route more room")
    return shown


def demonstration_times(shown: Iterable[Shown]) -> dict[str, float]:
    """Each teacher's mean."""
    times: dict[str, list[float]] = {}
    for each in shown:
        times.setdefault(each.demonstration.teacher, []).append(each.duration)
    return {teacher: float(np.mean(durations)) for teacher, durations in times.items()}


def drive(
    simulator: Simulator,
    policy: Policy,
    at_goal: Callable[[tuple[float, float, float]], bool],
    before_scan: Callable[[Simulator, RunLoop], None] | None = None,
    **options: Any,
) -> Trial:
    """One run from where the simulator stands. Like most real robots, this one has no bumper."""
    mount, period = simulator.robot.mount, 1 / simulator.robot.lidar.rate
    loop = RunLoop(policy, coverage_of(simulator.scan(), mount), environment="builtin", **options)
    onlooker = Onlooker()
    while not loop.ending:
        if before_scan:
            before_scan(simulator, loop)
        view = view_of(simulator.scan(), mount)
        command = loop.step(
            simulator.time,
            view,
            simulator.velocity,
            None,
            simulator.odometry,
            simulator.lidar.age - simulator.lidar.sweep / 2,
        )
        time = simulator.time
        if loop.ending:
            simulator.step(STOP, COAST)
        onlooker.look(simulator, time)
        simulator.step(command, period)
    return Trial(loop.report(), onlooker.sight(loop.ending == "goal" and at_goal(simulator.pose)))


class Session:
    def __init__(
        self,
        scenario: Scenario,
        settings: Settings,
        seed: int,
        shown: list[Shown],
        keeps: Callable[[Shown], bool] = lambda shown: True,
    ) -> None:
        """Everyone saw all that was `shown`. The robot learns from what `keeps` picks, or else from all."""
        self.scenario, self.seed = scenario, seed
        self.knowledge = Knowledge(settings)
        self.record: list[Entry] = []
        self.critics = [Critic(teacher, scenario) for teacher in scenario.teachers]
        for each in list(filter(keeps, shown)) or shown:
            self.tell(each.demonstration)
        for teacher in scenario.teachers:
            self.tell(Enrolment(teacher=teacher.name))
        self.policy = self.knowledge.policy()
        self._simulator = scenario.simulator(chance(seed))

    def tell(self, entry: Entry) -> Receipt:
        self.knowledge.check(entry)
        self.record.append(entry)
        return self.knowledge.apply(entry)

    def watch(self, whole_runs: bool = False) -> Trial:
        """The next watched run, and everyone's critiques of it."""
        trial = self._drive("watched", len(self.knowledge.history.runs))
        self.tell(trial.run)
        for critique in self.critiques_of(trial, whole_runs) if len(trial.run) > 1 else ():
            self.tell(critique)
        return trial

    def critiques_of(self, trial: Trial, whole_runs: bool) -> list[Critique]:
        critiques, number = [], len(self.knowledge.history.runs)
        for critic in self.critics:
            rng = chance(self.seed, "critic", critic.teacher.name, number)
            if whole_runs and critic.teacher.critic == "honest":
                critiques += critic.whole_run(trial.sight, trial.run.id, rng)
            else:
                critiques += critic.critiques(trial.sight, trial.run.id, number, rng)
        return critiques

    def evaluate(self, runs: int, controller: Callable[[Policy], Controller] = controller_for) -> list[Trial]:
        """Fresh runs, from which nothing is learned."""
        return [self._drive("fresh", number, controller) for number in range(runs)]

    def _drive(
        self,
        purpose: str,
        number: int,
        controller: Callable[[Policy], Controller] = controller_for,
    ) -> Trial:
        self.policy.adjust(np.arange(self.knowledge.pair_count), self.knowledge.adjustments)
        self._simulator.reset(chance(self.seed, purpose, number))
        return drive(self._simulator, self.policy, self.scenario.at_goal, controller=controller(self.policy))
