"""Do disagreeing teachers get a fair compromise that beats the baselines? Prints the tables in docs/."""

import dataclasses
from collections.abc import Iterator
from typing import Any

import numpy as np
from sessions import Results, Sessions, all_playing, means, sessions_for, with_teachers
from studies import all_scenarios, arguments_for, cell, print_table, seeds_of

from ddl_ros.sim.scenario import Scenario
from ddl_ros.sim.studies.study import study
from ddl_ros.sim.teacher_spec import Teacher

NO_GUARD = {"guard.enabled": False}
SEEDS, RUNS, LAY_RUNS = 3, 5, 12
ABLATIONS: dict[str, dict[str, Any]] = {
    "nothing": {},
    "confidences": {"policy.doubt": 0},
    "advice on speed": {"credit.pace_step": 1},
    "advice on the path": {"credit.shift_step": 0, "credit.room": 0},
    "spread to like ways and like room": {"credit.spread": 0},
}


def clean(results: Results) -> str:
    flags = [run["clean"] for each in results for run in each["watched"] + each["fresh"]]
    return f"{sum(flags)} of {len(flags)}"


def worse_off(results: Results) -> np.ndarray:
    """The least of the teachers' mean satisfactions, with a row for each session."""
    return np.array(
        [[min(means([each], "satisfaction", name).item() for name in each["critics"])] for each in results]
    )


def steady(sessions: Sessions, school: Scenario) -> Iterator[list[str]]:
    """Bold demonstrates at 0.9 m/s and calm at 0.3, and their wishes are the same everywhere."""

    def wishing(bold: float, calm: float) -> Scenario:
        changes = {"bold": (0.9, bold), "calm": (0.3, calm)}
        fields = {
            name: {"speed": speed, "wish": wish, "tight_wish": None}
            for name, (speed, wish) in changes.items()
        }
        return dataclasses.replace(with_teachers(school, **fields), demonstrations=1)

    apart = wishing(0.9, 0.3)
    two_more = (dataclasses.replace(apart.teacher("calm"), name=name) for name in ("calm 2", "calm 3"))
    cases = {
        "0.9 and 0.3": (apart, 0.52),
        "0.9, and three at 0.3": (with_teachers(apart, *two_more), 0.39),
        "both 0.4": (wishing(0.4, 0.4), 0.4),
        "both 0.9": (wishing(0.9, 0.9), 0.9),
        "0.9 and 0.3, and drag": (with_teachers(apart, Teacher(name="drag", critic="drag")), 0.43),
    }
    for label, (scenario, fair) in cases.items():
        results = sessions([scenario], SEEDS, 7)
        speeds = np.array([[run["speed"] for run in each["watched"] + each["fresh"]] for each in results])
        yield [
            label,
            f"{fair:.2f}",
            ", ".join(f"{speed:.2f}" for speed in speeds.mean(axis=0)[:5]),
            f"{speeds[:, 4:].min():.2f} to {speeds[:, 4:].max():.2f}",
            f"{(means(results, 'duration_s')[:, 0] / [each['best_time'] for each in results]).mean():.2f}",
            f"{min(min(each['reputations'].values()) for each in results):.2f}",
        ]


def fair(sessions: Sessions, scenarios: dict[str, Scenario]) -> Iterator[list[str]]:
    for name, group in {
        **{name: [each] for name, each in scenarios.items()},
        "all": [*scenarios.values()],
    }.items():
        honest = sessions(group, SEEDS, RUNS)
        lay = sessions([all_playing(each, "lay") for each in group], SEEDS, LAY_RUNS)
        yield [
            name,
            f"{np.mean([each['watched'][0]['fair_plan'] for each in honest]):.0%}",
            *(
                f"{means(each, 'fair_plan').mean():.0%} / {means(each, 'fair_speed').mean():.0%}"
                for each in (honest, lay)
            ),
            clean([*honest, *lay]),
            clean(sessions(group, SEEDS, RUNS, changes=NO_GUARD)),
            f"{min(min(each['reputations'].values()) for each in [*honest, *lay]):.2f}",
        ]


def rivals(sessions: Sessions, scenarios: dict[str, Scenario]) -> Iterator[list[str]]:
    for name, scenario in scenarios.items():
        by_speed = sorted(scenario.demonstrators, key=lambda teacher: teacher.speed)
        held = (
            sessions([scenario], SEEDS, RUNS),
            sessions([scenario], SEEDS, RUNS, changes={"method": "paper"}),
            *(sessions([scenario], SEEDS, 0, only=by_speed[end].name) for end in (-1, 0)),
        )
        yield [name, *(cell(worse_off(each), ".2f") for each in held)]


def ablation(sessions: Sessions, school: Scenario) -> Iterator[list[str]]:
    for label, changes in ABLATIONS.items():
        results = sessions([school], SEEDS, RUNS, changes=NO_GUARD | changes)
        yield [
            label,
            clean(results),
            f"{means(results, 'fair_speed').mean():.0%}",
            cell(worse_off(results), ".2f"),
        ]


def main() -> None:
    arguments = arguments_for(__doc__, ("steady", "fair", "rivals", "baselines", "ablation"))
    sessions, scenarios = sessions_for(arguments), all_scenarios()
    school = scenarios["school_run"]

    def baselines() -> Iterator[list[str]]:
        scenario, seeds = dataclasses.replace(school, watched_runs=RUNS), seeds_of(arguments, SEEDS)
        held = study(
            scenario, seeds, (), NO_GUARD, results=arguments.results, fresh_runs=2, jobs=arguments.jobs
        )
        for method in dict.fromkeys(each["method"] for each in held):
            own = [
                {**each, "watched": [], "critics": each["reputations"]}
                for each in held
                if each["method"] == method
            ]
            yield [method, clean(own), cell(worse_off(own), ".2f"), f"{means(own, 'jerk').mean():.1f}"]

    tables = {
        "steady": (
            "Steady wishes, on the school run",
            (
                "Wishes, m/s",
                "Fair",
                "Runs 1 to 5",
                "Runs 5 to 9",
                "Time to the fastest's",
                "Least reputation",
            ),
            steady(sessions, school),
        ),
        "fair": (
            "Wishes that vary: share of the route within 10% of the fair speed, as learned / as driven",
            (
                "Scenario",
                "First run",
                f"After {RUNS}",
                f"After {LAY_RUNS}, lay",
                "Clean",
                "Clean, guard off",
                "Least reputation",
            ),
            fair(sessions, scenarios),
        ),
        "rivals": (
            "The worse-off teacher's satisfaction",
            ("Scenario", "Default", "Paper", "The fastest alone", "The slowest alone"),
            rivals(sessions, scenarios),
        ),
        "baselines": ("The school run, guard off", ("Method", "Clean", "Worse-off", "Jerk"), baselines()),
        "ablation": (
            "Ablation, likewise",
            ("Without", "Clean", "Fair speed", "Worse-off"),
            ablation(sessions, school),
        ),
    }
    for part in arguments.parts:
        print_table(*tables[part])


if __name__ == "__main__":
    main()
