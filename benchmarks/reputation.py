"""Does reputation find bad critics, spare honest ones, and make honesty pay? Prints the tables in docs/."""

import dataclasses
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from studies import all_scenarios, arguments_for, cell, print_table, seeds_of

from ddl_ros.learning.ballot import stretch_of
from ddl_ros.learning.record import Critique, Enrolment
from ddl_ros.learning.reputation import SILENCED
from ddl_ros.sim.methods import measured
from ddl_ros.sim.scenario import Scenario, load_scenario
from ddl_ros.sim.session import Session, Trial, chance, settings_of, show
from ddl_ros.sim.teacher import Teacher

Result = dict[str, Any]
NO_REPUTATION = {"reputation.step": 0}
STRATEGIES = ("silent", "partisan", "saboteur", "random", "flooder", "turncoat", "colluder")
PLACEBOS = 5  # in each session, one a run
WAIT = 8  # runs after the last, for which any verdict on it may still come


class MajoritySession(Session):
    """A critique is heard only if most of the critics who spoke on its stretch want the same of it."""

    def critiques_of(self, trial: Trial, whole_runs: bool) -> list[Critique]:
        critiques = super().critiques_of(trial, whole_runs)
        spans = [stretch_of(critique, trial.run, self.knowledge.settings) for critique in critiques]

        def is_carried(critique: Critique, span: slice) -> bool:
            beside = [
                c
                for c, s in zip(critiques, spans, strict=True)
                if s.start < span.stop and span.start < s.stop
            ]
            agree = {
                c.teacher for c in beside if (c.score > 0, c.advice) == (critique.score > 0, critique.advice)
            }
            return len(agree) >= len({c.teacher for c in beside} - agree)

        return [
            critique for critique, span in zip(critiques, spans, strict=True) if is_carried(critique, span)
        ]


def with_critics(scenario: Scenario, honest: int, hostile: int) -> Scenario:
    """The fastest and the slowest teacher critique first; onlookers make up the number."""
    by_speed = sorted(scenario.teachers, key=lambda teacher: teacher.speed)
    speaking = [by_speed[-1], by_speed[0], by_speed[len(by_speed) // 2]][: min(honest, len(by_speed))]
    return dataclasses.replace(
        scenario,
        teachers=(
            *(
                each if each in speaking else dataclasses.replace(each, critic="silent")
                for each in scenario.teachers
            ),
            *(Teacher(name="onlooker", critic="honest") for _ in range(honest - len(speaking))),
            *(Teacher(name=f"saboteur {number}", critic="saboteur") for number in range(1, hostile + 1)),
        ),
    )


def playing(scenario: Scenario, name: str, strategy: str) -> Scenario:
    teachers = [dataclasses.replace(t, critic=strategy) if t.name == name else t for t in scenario.teachers]
    accomplices = [Teacher(name="accomplice", critic=strategy)] * (strategy == "colluder")
    return dataclasses.replace(scenario, teachers=(*teachers, *accomplices))


def hold(
    scenario: Scenario,
    seed: int,
    changes: Mapping[str, Any],
    kind: type[Session] = Session,
    placebo: bool = False,
) -> Result:
    session = kind(scenario, settings_of(scenario, changes), seed, show(scenario, seed))
    for _ in range(scenario.watched_runs):
        session.watch()
    reputations = session.knowledge.reputations
    return {
        "fresh": [measured(trial, session) for trial in session.evaluate(10)],
        "silenced": [(each.critic, reputations[each.name] < SILENCED) for each in scenario.teachers],
        "placebos": placebos_that_moved(session) if placebo else [],
    }


def placebos_that_moved(session: Session) -> list[bool]:
    """With the others silent, a newcomer gives full praise to stretches picked at random.

    That raises the confidence of pairs which were driving anyway.
    """
    session.critics, rng = [], chance(session.seed, "placebo")
    session.tell(Enrolment(teacher="placebo"))
    numbers = []
    for count in range(PLACEBOS + WAIT):
        run = session.watch().run
        if count < PLACEBOS:
            start = rng.uniform(0, 0.8 * run.duration)
            praise = Critique(teacher="placebo", run=run.id, score=1, start=start, end=start + 5)
            numbers.append(session.tell(praise).number)
    moved = {verdict.critique for verdict in session.knowledge.verdicts if verdict.result}
    return [number in moved for number in numbers]


def figure(results: Sequence[Result], of: Callable[[Result], Sequence[float]], form: str) -> str:
    return cell([of(result) for result in results], form)


def duration(result: Result) -> float:
    return np.mean([run["duration_s"] for run in result["fresh"] if run["arrived"]] or [np.nan])


def harm(label: str, results: Sequence[Result], unharmed: Sequence[Result]) -> list[str]:
    ratios = [duration(result) / duration(base) for result, base in zip(results, unharmed, strict=True)]
    return [
        label,
        figure(results, lambda result: [run["clean"] for run in result["fresh"]], ".1%"),
        cell([[ratio] for ratio in ratios if np.isfinite(ratio)], ".3f"),
        *(
            figure(
                results,
                lambda r, kind=kind: [gone for critic, gone in r["silenced"] if critic == kind],
                ".1%",
            )
            for kind in ("saboteur", "honest")
        ),
        figure(results, lambda result: result["placebos"], ".1%"),
    ]


def main() -> None:
    arguments = arguments_for(__doc__, ("hostile", "rules", "strategies"))
    parallel, school = Parallel(arguments.jobs), load_scenario("school_run")
    header = (
        "Critics",
        "Clean runs",
        "Duration, against none hostile",
        "Saboteurs silenced",
        "Honest silenced",
    )

    held: dict[str, Result] = {}

    def sessions(scenarios: Sequence[Scenario], seeds: int, *how: Any, **options: Any) -> list[Result]:
        """Those that two tables have in common are held once."""
        every = [(scenario, seed, *how) for scenario in scenarios for seed in seeds_of(arguments, seeds)]
        new = [each for each in every if repr(each) not in held]
        held.update(
            zip(map(repr, new), parallel(delayed(hold)(*each, **options) for each in new), strict=True)
        )
        return [held[repr(each)] for each in every]

    def hostile() -> Iterator[list[str]]:
        scenarios = list(all_scenarios().values())
        unharmed = sessions([with_critics(each, 3, 0) for each in scenarios], 10, {}, placebo=True)
        yield harm("3 honest", unharmed, unharmed)
        for label, honest, changes in (
            ("3 honest, 2 saboteurs", 3, {}),
            ("the same, without reputation", 3, NO_REPUTATION),
            ("2 honest, 3 saboteurs", 2, {}),
        ):
            yield harm(
                label,
                sessions([with_critics(s, honest, 5 - honest) for s in scenarios], 10, changes),
                unharmed,
            )

    def rules() -> Iterator[list[str]]:
        unharmed, attacked = (
            sessions([with_critics(school, 3, 0)], 20, {}, placebo=True),
            [with_critics(school, 3, 2)],
        )
        yield harm("3 honest", unharmed, unharmed)
        yield harm("2 saboteurs more: default", sessions(attacked, 20, {}), unharmed)
        yield harm("the paper's method", sessions(attacked, 20, {"method": "paper"}, placebo=True), unharmed)
        yield harm("no reputation", sessions(attacked, 20, NO_REPUTATION), unharmed)
        yield harm("majority vote", sessions(attacked, 20, NO_REPUTATION, MajoritySession), unharmed)

    def strategies() -> Iterator[list[str]]:
        def satisfaction(results: list[Result], name: str) -> np.ndarray:
            return np.array([[np.mean([run["satisfaction"][name] for run in r["fresh"]])] for r in results])

        names, honest = ("bold", "calm"), sessions([school], 20, {})
        yield ["honest: satisfaction", *(cell(satisfaction(honest, name), ".3f") for name in names)]
        for strategy in STRATEGIES:
            gains = (
                satisfaction(sessions([playing(school, name, strategy)], 20, {}), name)
                - satisfaction(honest, name)
                for name in names
            )
            yield [f"{strategy}: gain over that", *(cell(gain, "+.3f") for gain in gains)]

    if "hostile" in arguments.parts:
        print_table("All scenarios", (*header, "Placebos that moved reputation"), hostile())
    if "rules" in arguments.parts:
        print_table("The school run", (*header, "Placebos that moved reputation"), rules())
    if "strategies" in arguments.parts:
        print_table(
            "Strategies on the school run", ("Strategy", "Bold teacher", "Calm teacher"), strategies()
        )


if __name__ == "__main__":
    main()
