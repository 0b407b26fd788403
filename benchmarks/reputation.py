"""Does reputation find harmful critics and spare honest ones, and does honesty pay? Prints tables."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from sessions import Results, Sessions, means, sessions_for, with_teachers
from studies import all_scenarios, arguments_for, cell, print_table

from ddl_ros.learning.reputation.ledger import SILENCED
from ddl_ros.sim.scenario import Scenario, load_scenario
from ddl_ros.sim.teacher_spec import Teacher

SABOTEURS = tuple(Teacher(name=f"saboteur {number}", critic="saboteur") for number in (1, 2))
HOSTILE_RUNS, STRATEGY_RUNS = 10, 6
STRATEGIES = ("silent", "partisan", "flooder", "drag", "random", "saboteur", "turncoat")
FEIGNED = {"bold": ("races", 1.8), "calm": ("crawls", 0.15)}  # m/s, in their demonstrations
HARM = (
    "Sessions",
    "Clean runs",
    "Saboteurs silenced",
    "Honest silenced",
    "Least honest reputation",
    "Placebos",
)


def harm(label: str, results: Results) -> list[str]:
    def reputations(critic: str) -> list[float]:
        return [
            each["reputations"][name]
            for each in results
            for name, its in each["critics"].items()
            if its == critic
        ]

    def count(flags: Sequence[bool]) -> str:
        return f"{sum(flags)} of {len(flags)}"

    return [
        label,
        str(len(results)),
        count([run["clean"] for each in results for run in each["watched"] + each["fresh"]]),
        *(count([each < SILENCED for each in reputations(critic)]) for critic in ("saboteur", "honest")),
        f"{min(reputations('honest')):.2f}",
        count([counted for each in results for counted in each["placebos"]]),
    ]


def hostile(sessions: Sessions, scenarios: dict[str, Scenario]) -> Iterator[list[str]]:
    everywhere = []
    for name, scenario in scenarios.items():
        everywhere += (
            results := sessions([with_teachers(scenario, *SABOTEURS)], 3, HOSTILE_RUNS, placebos=True)
        )
        yield harm(name, results)
    yield harm("all", everywhere)
    attacked = [with_teachers(scenarios["school_run"], *SABOTEURS)]
    yield harm("school_run, without reputation", sessions(attacked, 3, HOSTILE_RUNS, reputation=False))


def strategies(sessions: Sessions, school: Scenario, name: str) -> Iterator[list[str]]:
    def held(**changes: Any) -> Results:
        scenario = dataclasses.replace(with_teachers(school, **{name: changes}), watched_runs=STRATEGY_RUNS)
        return sessions([scenario], 4, STRATEGY_RUNS)

    teacher, (verb, speed) = school.teacher(name), FEIGNED[name]
    plays: dict[str, dict[str, Any]] = {
        "honest": {},
        **{strategy: {"critic": strategy} for strategy in STRATEGIES},
    }
    plays[f"{verb}, then honest"] = {"speed": speed, "wish": teacher.wish or teacher.speed}
    honest = held()
    for label, changes in plays.items():
        results, (base, form) = held(**changes), (1, "+.3f") if changes else (0, ".3f")
        gains = (
            means(results, "satisfaction", name, runs) - base * means(honest, "satisfaction", name, runs)
            for runs in ("fresh", "watched")
        )
        reputation = np.mean([each["reputations"][name] for each in results])
        yield [label, *(cell(gain, form) for gain in gains), f"{reputation:.2f}"]


def main() -> None:
    arguments = arguments_for(__doc__, ("hostile", "strategies"))
    sessions = sessions_for(arguments)
    if "hostile" in arguments.parts:
        print_table("With two saboteurs", ("Scenario", *HARM), hostile(sessions, all_scenarios()))
    for name in FEIGNED if "strategies" in arguments.parts else ():
        header = ("Strategy", "Satisfaction", "The same, while watching", "Reputation")
        rows = strategies(sessions, load_scenario("school_run"), name)
        print_table(f"The {name} teacher: gain over honesty", header, rows)


if __name__ == "__main__":
    main()
