"""Sessions with all kinds of scripted critics, under the default method and its rivals. They are saved."""

import argparse
import dataclasses
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from studies import seeds_of

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Critique, Enrolment, Run
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.learning.methods.context import Context
from ddl_ros.learning.methods.default import DefaultMethod
from ddl_ros.sim.scenario import Scenario
from ddl_ros.sim.studies.methods import measured
from ddl_ros.sim.studies.session import Session, Shown, Trial, chance, demonstration_times, settings_of, show
from ddl_ros.sim.teacher_spec import Teacher
from ddl_ros.store.fingerprint import CORE, fingerprint

Result = dict[str, Any]
Results = Sequence[Result]
Sessions = Callable[..., Results]
FRESH_RUNS = 2
PLACEBO_SECONDS = 5
PLACEBO_RUNS = 4  # that follow the last placebo


class EqualSay(DefaultMethod):
    """No reputation: everyone counts the same, for ever."""

    def give_verdicts(self, context: Context, run: Run) -> None:
        """There are none."""


def with_teachers(scenario: Scenario, *more: Teacher, **changed: Mapping[str, Any]) -> Scenario:
    """With more teachers, and with changes to some of its own, by name."""
    teachers = (dataclasses.replace(each, **changed.get(each.name, {})) for each in scenario.teachers)
    return dataclasses.replace(scenario, teachers=(*teachers, *more))


def all_playing(scenario: Scenario, critic: str) -> Scenario:
    return with_teachers(scenario, **{each.name: {"critic": critic} for each in scenario.teachers})


def sessions_for(arguments: argparse.Namespace) -> Sessions:
    parallel, folder = Parallel(arguments.jobs), arguments.results / "sessions"
    folder.mkdir(parents=True, exist_ok=True)

    def sessions(scenarios: Sequence[Scenario], seeds: int, watched: int, **options: Any) -> Results:
        """Each scenario with each seed, in that order. `options` are those of `hold`."""
        every = ((each, seed) for each in scenarios for seed in seeds_of(arguments, seeds))
        return parallel(delayed(_saved)(folder, *each, watched, **options) for each in every)

    return sessions


def means(results: Results, figure: str, teacher: str = "", runs: str = "fresh") -> Array:
    """A row for each session."""
    values = ([run[figure][teacher] if teacher else run[figure] for run in each[runs]] for each in results)
    return np.array([[np.mean(each)] for each in values])


def hold(
    scenario: Scenario,
    seed: int,
    watched: int,
    changes: Mapping[str, Any] | None = None,
    only: str = "",
    reputation: bool = True,
    placebos: bool = False,
) -> Result:
    """`changes` are to the settings. With `only`, the robot learns from that teacher's driving alone."""
    shown = [each for teacher in scenario.demonstrators for each in _shown(scenario, teacher, seed)]
    settings = settings_of(scenario, changes)
    session = Session(scenario, settings, seed, shown, lambda each: each.demonstration.teacher == only)
    if not reputation:
        session.knowledge.state.method = EqualSay()

    def figures(trial: Trial) -> dict[str, Any]:
        return {**measured(trial, session), "speed": _typical_speed(trial)}

    return {
        "watched": [figures(session.watch()) for _ in range(watched)],
        "fresh": list(map(figures, session.evaluate(FRESH_RUNS))),
        "critics": {each.name: each.critic for each in scenario.teachers},
        "reputations": session.knowledge.reputations,
        "verdicts": [verdict.explanation for verdict in session.knowledge.verdicts],
        "best_time": min(demonstration_times(shown).values()),
        "placebos": _placebos_that_counted(session) if placebos else [],
    }


def _saved(folder: Path, scenario: Scenario, seed: int, watched: int, **options: Any) -> Result:
    """A session is held once, for all tables and for a benchmark that is taken up again."""
    inputs = repr((scenario, seed, watched, sorted(options.items()))).encode() + Path(__file__).read_bytes()
    file = folder / f"{fingerprint(inputs, *CORE, 'sim')}.json"
    if not file.exists():
        file.write_text(json.dumps(hold(scenario, seed, watched, **options)))
    return json.loads(file.read_text())


_SHOWN: dict[str, list[Shown]] = {}


def _shown(scenario: Scenario, teacher: Teacher, seed: int) -> list[Shown]:
    """How someone critiques has no bearing on how they drive."""
    driver = dataclasses.replace(teacher, critic=None, wish=None, tight_wish=None)
    alone = dataclasses.replace(scenario, teachers=(driver,))
    if (key := repr((alone, seed))) not in _SHOWN:
        _SHOWN[key] = show(alone, seed)
    return _SHOWN[key]


def _typical_speed(trial: Trial) -> float:
    """The median over the distance."""
    sight = trial.sight
    return float(np.median(np.interp(np.linspace(0, sight.along[-1], 200), sight.along, sight.speeds)))


def _placebos_that_counted(session: Session) -> list[bool]:
    """Whether each placebo critique moved its author's reputation.

    The session's runs are told again, and after each but the last few a newcomer praises or blames a stretch
    at random. The runs stay as they were, so that changes no driving, while the others' critiques do.
    """
    knowledge, rng = Knowledge(session.knowledge.settings), chance(session.seed, "placebo")
    knowledge.apply(Enrolment(teacher="placebo"))
    numbers, last = [], len(session.knowledge.history.runs) - PLACEBO_RUNS
    for entry in (each for each in session.record if not isinstance(each, Critique)):
        knowledge.apply(entry)
        if isinstance(entry, Run) and len(knowledge.history.runs) <= last:
            start = rng.uniform(0, 0.8 * entry.duration)
            stretch = {"start": start, "end": start + PLACEBO_SECONDS}
            critique = Critique(teacher="placebo", run=entry.id, score=rng.choice([-1, 1]), **stretch)
            numbers.append(knowledge.apply(critique).number)
    moved = {verdict.critique for verdict in knowledge.verdicts if verdict.result}
    return [number in moved for number in numbers]
