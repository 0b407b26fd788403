"""The methods that a study compares, and one seed's session under one of them."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ddl_ros.control.controllers import controller_for
from ddl_ros.data.outcomes import outcomes_of
from ddl_ros.policy.policy import Policy
from ddl_ros.sim.scenario import Scenario
from ddl_ros.sim.studies.baselines import Regression, RegressionController, cloned_network, softmax_neighbours
from ddl_ros.sim.studies.fairness import fairness
from ddl_ros.sim.studies.session import Session, Shown, Trial, demonstration_times, settings_of

SAME_CONTACT = 1.5  # s within which an estimated contact is taken to be a true one


@dataclass(frozen=True)
class Contender:
    policy: str = "paper"
    """The `method` setting. Without critiques, the paper's is the plain nearest neighbour."""
    critiques: str = "none"
    """"stretches", "whole runs" or "none"."""
    keeps: Callable[[Shown], bool] = lambda shown: True
    regression: Callable[[Policy], Regression] | None = None


def methods_of(scenario: Scenario) -> dict[str, Contender]:
    def by(name: str) -> Contender:
        return Contender(keeps=lambda shown: shown.demonstration.teacher == name)

    return {
        "default": Contender("default", "stretches"),
        "whole_runs": Contender("default", "whole runs"),
        "uncritiqued": Contender("default"),
        "paper": Contender("paper", "stretches"),
        "pooled": Contender(),
        "softmax": Contender(regression=softmax_neighbours),
        "mlp": Contender(regression=cloned_network),
        "filtered": Contender(keeps=lambda shown: shown.clean),
        **{f"only:{teacher.name}": by(teacher.name) for teacher in scenario.demonstrators},
    }


def hold_session(
    scenario: Scenario, name: str, seed: int, shown: list[Shown], changes: Mapping[str, Any], fresh_runs: int
) -> dict[str, Any]:
    """Teach, critique and evaluate. Gives what happened as plain data."""
    method = methods_of(scenario)[name]
    settings = settings_of(scenario, {**changes, "method": method.policy})
    session = Session(scenario, settings, seed, shown, method.keeps)
    whole_runs = method.critiques == "whole runs"
    watched = [session.watch(whole_runs) for _ in range(scenario.watched_runs * (method.critiques != "none"))]
    controller: Any = controller_for
    if method.regression:
        controller = functools.partial(RegressionController, regression=method.regression(session.policy))
    return {
        "method": name,
        "seed": seed,
        "demonstration_s": demonstration_times(shown),
        "reputations": session.knowledge.reputations,
        "watched": [measured(trial, session) for trial in watched],
        "fresh": [measured(trial, session) for trial in session.evaluate(fresh_runs, controller)],
    }


def measured(trial: Trial, session: Session) -> dict[str, Any]:
    """One run's figures. Goal and contacts are the simulator's truth, not the robot's estimate."""
    run, sight, policy = trial.run, trial.sight, session.policy
    outcomes = outcomes_of(run)
    teachers = np.array([source.teacher for source in policy.sources])[policy.source_of[run.pairs]]
    metres = np.hypot(*np.diff(sight.poses[:, :2], axis=0, prepend=sight.poses[:1, :2]).T)
    matches = np.abs(sight.times[sight.contacts][:, None] - run.times[run.contacts]) < SAME_CONTACT
    return {
        "clean": sight.clean,
        "arrived": sight.arrived,
        "duration_s": sight.duration,
        "contacts": len(matches),
        "contacts_missed": int((~matches.any(axis=1)).sum()),
        "false_alarms": int((~matches.any(axis=0)).sum()),
        "interventions": outcomes.interventions,
        "jerk": outcomes.jerk,
        "switches": int((teachers[1:] != teachers[:-1]).sum()),
        "share": {
            teacher.name: float(metres[teachers == teacher.name].sum() / max(metres.sum(), 1e-9))
            for teacher in session.scenario.teachers
        },
        "satisfaction": {critic.teacher.name: critic.satisfaction(sight) for critic in session.critics},
        "unease": {critic.teacher.name: critic.unease(sight) for critic in session.critics},
        **fairness(trial, session),
    }
