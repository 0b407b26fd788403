"""Does reputation find bad critics, spare honest ones, and make honesty pay? Prints the tables in docs/."""

import argparse
import dataclasses
import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import hostile_sessions
import numpy as np
from hostile_sessions import Result, hold, playing, with_critics
from joblib import Parallel, delayed
from studies import all_scenarios, arguments_for, cell, print_table, seeds_of

from ddl_ros.sim.scenario import Scenario, load_scenario
from ddl_ros.store.fingerprint import CORE, fingerprint

STRATEGIES = ("silent", "partisan", "saboteur", "random", "flooder", "turncoat", "colluder")
HARM = ("Critics", "Clean runs", "Duration", "Saboteurs silenced", "Honest silenced", "Placebos that counted")
Results = Sequence[Result]
Sessions = Callable[..., Results]


def saved(scenario: Scenario, seed: int, rule: str, folder: Path) -> Result:
    """A session is held once, for all tables and for a benchmark that is taken up again."""
    inputs = repr((scenario, seed, rule)).encode() + Path(hostile_sessions.__file__).read_bytes()
    file = folder / f"{fingerprint(inputs, *CORE, 'sim')}.json"
    if not file.exists():
        file.write_text(json.dumps(hold(scenario, seed, rule)))
    return json.loads(file.read_text())


def sessions_for(arguments: argparse.Namespace) -> Sessions:
    parallel, folder = Parallel(arguments.jobs), arguments.results / "reputation"
    folder.mkdir(parents=True, exist_ok=True)

    def sessions(scenarios: Sequence[Scenario], seeds: int, rule: str = "default") -> Results:
        every = ((each, seed) for each in scenarios for seed in seeds_of(arguments, seeds))
        return parallel(delayed(saved)(*each, rule, folder) for each in every)

    return sessions


def means(results: Results, figure: str, teacher: str, runs: str = "fresh") -> np.ndarray:
    """A row for each session."""
    return np.array([[np.mean([run[figure][teacher] for run in result[runs]])] for result in results])


def silenced(results: Results, critic: str) -> str:
    return cell(
        [[r["silenced"][name] for name, c in r["critics"].items() if c == critic] for r in results], ".1%"
    )


def harm(label: str, results: Results, unharmed: Results) -> list[str]:
    def duration(result: Result) -> float:
        return np.mean([run["duration_s"] for run in result["fresh"] if run["arrived"]] or [np.nan])

    ratios = [duration(result) / duration(base) for result, base in zip(results, unharmed, strict=True)]
    return [
        label,
        cell([[run["clean"] for run in result["fresh"]] for result in results], ".1%"),
        cell([[ratio] for ratio in ratios if np.isfinite(ratio)], ".3f"),
        silenced(results, "saboteur"),
        silenced(results, "honest"),
        cell([result["placebos"] for result in results], ".1%"),
    ]


def hostile(sessions: Sessions, scenarios: Sequence[Scenario]) -> Iterator[list[str]]:
    for honest in (3, 2):
        unharmed = sessions([with_critics(each, honest, 0) for each in scenarios], 10)
        attacked = [with_critics(each, honest, 5 - honest) for each in scenarios]
        yield harm(f"{honest} honest", unharmed, unharmed)
        yield harm(f"and {5 - honest} saboteurs", sessions(attacked, 10), unharmed)
        if honest == 3:
            yield harm("the same, without reputation", sessions(attacked, 10, "none"), unharmed)


def tastes(sessions: Sessions, scenarios: dict[str, Scenario]) -> Iterator[list[str]]:
    for name, scenario in scenarios.items():
        results = sessions([with_critics(scenario, 2, 0)], 10)
        two = [teacher for teacher, critic in results[0]["critics"].items() if critic == "honest"]
        yield [
            name,
            " / ".join(two),
            " / ".join(f"{np.mean([result['silenced'][each] for result in results]):.0%}" for each in two),
            *(
                " / ".join(f"{means(results, key, each).mean():.0%}" for each in two)
                for key in ("share", "pace")
            ),
        ]


def rules(sessions: Sessions, school: Scenario) -> Iterator[list[str]]:
    unharmed, attacked = sessions([with_critics(school, 3, 0)], 20), [with_critics(school, 3, 2)]
    yield harm("3 honest", unharmed, unharmed)
    for label, rule in (
        ("and 2 saboteurs", "default"),
        ("the same, by the paper's method", "paper"),
        ("without reputation", "none"),
        ("by majority vote", "majority"),
    ):
        yield harm(label, sessions(attacked, 20, rule), unharmed)
    like_calm = dataclasses.asdict(school.teachers[-1])
    demonstrating = {key: like_calm[key] for key in ("route", "speed", "lookahead")} | {"demonstrations": 1}
    insiders = sessions([with_critics(school, 3, 2, **demonstrating)], 20)
    yield harm("by default, if the saboteurs demonstrated too", insiders, unharmed)


def strategies(sessions: Sessions, school: Scenario, name: str) -> Iterator[list[str]]:
    figures = (("satisfaction", name), ("satisfaction", name, "watched"), ("unease", name))
    honest = sessions([school], 20)
    for strategy in ("honest", *STRATEGIES):
        results = sessions([playing(school, name, strategy)], 20)
        base, form = (0, ".3f") if strategy == "honest" else (1, "+.3f")
        gains = (means(results, *figure) - base * means(honest, *figure) for figure in figures)
        gone = np.mean([result["silenced"][name] for result in results])
        yield [strategy, *(cell(gain, form) for gain in gains), f"{gone:.0%}"]


def main() -> None:
    arguments = arguments_for(__doc__, ("hostile", "rules", "strategies"))
    sessions, school = sessions_for(arguments), load_scenario("school_run")
    if "hostile" in arguments.parts:
        scenarios = all_scenarios()
        print_table("All scenarios", HARM, hostile(sessions, list(scenarios.values())))
        header = ("Scenario", "Critics", "Silenced", "On their path", "At their pace")
        print_table("Two honest critics", header, tastes(sessions, scenarios))
    if "rules" in arguments.parts:
        print_table("The school run", HARM, rules(sessions, school))
    for name in ("bold", "calm") if "strategies" in arguments.parts else ():
        header = ("Strategy", "Satisfaction", "The same, while watching", "Unease", "Silenced")
        print_table(f"The {name} teacher: gain over honesty", header, strategies(sessions, school, name))


if __name__ == "__main__":
    main()
