"""Does the merged policy drive better than its teachers and the baselines? Prints the tables in docs/."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from unittest import mock

import numpy as np
from joblib import Parallel, delayed
from studies import all_scenarios, arguments_for, cell, print_table, seeds_of

from ddl_ros.sim.scenario import Scenario
from ddl_ros.sim.studies.methods import hold_session
from ddl_ros.sim.studies.session import show
from ddl_ros.sim.studies.statistics import figures
from ddl_ros.sim.studies.study import study

NO_GUARD = {"guard.enabled": False}
DISAGREEING = ("school_run", "five_teachers", "willow", "depot")
ABLATED = ("five_teachers", "bad_demonstrator")
ABLATIONS: dict[str, dict[str, Any]] = {
    "nothing": {},
    "steering back to the path": {"policy.steering": 0},
    "confidences": {"policy.doubt": 0},
    "advice on speed": {"credit.pace_step": 1},
    "advice on the path": {"credit.shift_step": 0, "credit.room": 0},
    "reach beyond the pairs used": {"credit.spread": 0},
    "loyalty": {"policy.loyalty": 0},
    "slowing off course and for bends": {
        "ddl_ros.control.path_tracking_controller.LEAST_OFF_COURSE": 1,
        "ddl_ros.control.path_tracking_controller.SWING_TIME": 100,
    },
    "blame back to the handover": {"ddl_ros.learning.credit.assignment.LED_THERE": 0},
    "allowance for reaction time": {"credit.reaction_time": 0.1},
}
"""What is taken away, as changes to settings or to constants."""

Sessions = Sequence[dict[str, Any]]


def clean(sessions: Sessions) -> str:
    return cell([[run["clean"] for run in session["fresh"]] for session in sessions], ".1%")


def slowness(sessions: Sessions) -> str:
    """Duration as a multiple of the fastest teacher's mean demonstration time."""
    best = min(teacher["demonstration_s"] or np.inf for teacher in figures(sessions)["teachers"].values())
    return cell([[run["duration_s"] / best for run in s["fresh"] if run["arrived"]] for s in sessions], ".2f")


def mean(sessions: Sessions, name: str) -> float:
    return float(np.mean([run[name] for session in sessions for run in session["fresh"]]))


def ablated(scenario: Scenario, seed: int, changes: Mapping[str, Any]) -> dict[str, Any]:
    constants = {name: value for name, value in changes.items() if name.startswith("ddl_ros.")}
    settings = {name: value for name, value in changes.items() if name not in constants}
    with contextlib.ExitStack() as patches:
        for name, value in constants.items():
            patches.enter_context(mock.patch(name, value))
        return hold_session(scenario, "default", seed, show(scenario, seed), NO_GUARD | settings, 10)


def main() -> None:
    arguments, scenarios = arguments_for(__doc__, ("default", "baselines", "ablation")), all_scenarios()

    def held(name: str, methods: Sequence[str], changes: Mapping[str, Any]) -> Sessions:
        seeds = seeds_of(arguments, 20)
        return study(scenarios[name], seeds, methods, changes, results=arguments.results, jobs=arguments.jobs)

    def default() -> Iterator[list[str]]:
        for name in scenarios:
            guarded, unguarded = held(name, ["default"], {}), held(name, ["default"], NO_GUARD)
            yield [name, clean(guarded), slowness(guarded), clean(unguarded), slowness(unguarded)]

    def teachers() -> Iterator[list[str]]:
        for name in scenarios:
            result = figures(held(name, ["default"], {}))
            method = result["methods"]["default"]
            yield [
                name,
                ", ".join(f"{who} {each['demonstration_s']:.0f}" for who, each in result["teachers"].items()),
                " / ".join(f"{share:.0%}" for share in method["share"].values()),
                " / ".join(f"{value:.2f}" for value in method["satisfaction"].values()),
                " / ".join(f"{each['silenced_share']:.0%}" for each in result["teachers"].values()),
                f"{method['switches']:.1f}",
                f"{method['jerk']:.1f}",
            ]

    def baselines(name: str) -> Iterator[list[str]]:
        sessions = held(name, (), NO_GUARD)
        for method in dict.fromkeys(session["method"] for session in sessions):
            own = [session for session in sessions if session["method"] == method]
            yield [
                method,
                clean(own),
                slowness(own),
                *(f"{mean(own, key):.1f}" for key in ("switches", "jerk")),
            ]
        contacts, missed, false = (
            mean(sessions, key) for key in ("contacts", "contacts_missed", "false_alarms")
        )
        print(f"\nThe contact estimate missed {missed / contacts:.0%}, with {false:.2f} false alarms a run.")

    def ablation() -> Iterator[list[str]]:
        for label, changes in ABLATIONS.items():
            row = [label]
            for name in ABLATED:
                work = (delayed(ablated)(scenarios[name], seed, changes) for seed in seeds_of(arguments, 4))
                sessions = Parallel(arguments.jobs)(work)
                row += [clean(sessions), slowness(sessions), f"{mean(sessions, 'switches'):.1f}"]
            yield row

    if "default" in arguments.parts:
        header = ("Scenario", "Clean, guard on", "Time, guard on", "Clean, guard off", "Time, guard off")
        print_table("The default method", header, default())
        header = ("Scenario", "Demonstration, s", "Share", "Satisfaction", "Silenced", "Switches", "Jerk")
        print_table("The teachers, with the guard on", header, teachers())
    for name in (name for name in DISAGREEING if name in scenarios and "baselines" in arguments.parts):
        print_table(f"{name}, guard off", ("Method", "Clean", "Time", "Switches", "Jerk"), baselines(name))
    if "ablation" in arguments.parts:
        columns = (f"{name}: {figure}" for name in ABLATED for figure in ("clean", "time", "switches"))
        print_table("Ablation, guard off", ("Without", *columns), ablation())


if __name__ == "__main__":
    main()
