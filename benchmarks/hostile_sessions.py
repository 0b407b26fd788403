"""Sessions with hostile critics, under the default rule of reputation and under its rivals."""

import dataclasses
from typing import Any

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Critique, Enrolment, Run, SetAside
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.learning.credit.assignment import stretch_of
from ddl_ros.learning.methods.context import Context
from ddl_ros.learning.methods.default import DefaultMethod
from ddl_ros.learning.methods.verdicts import PATIENCE
from ddl_ros.learning.reputation.ledger import SILENCED
from ddl_ros.policy.pairs import PACE
from ddl_ros.policy.policy import Policy
from ddl_ros.robot.kinematics import rates
from ddl_ros.sim.scenario import Scenario
from ddl_ros.sim.studies.methods import measured
from ddl_ros.sim.studies.session import Session, Trial, chance, settings_of, show
from ddl_ros.sim.teacher_spec import Teacher

Result = dict[str, Any]
FRESH_RUNS = 10
PLACEBO_SECONDS = 5


class EqualSay(DefaultMethod):
    """No reputation: everyone counts the same, for ever."""

    def weights(self, context: Context) -> dict[str, float]:
        return dict.fromkeys(context.history.teachers, 1.0)

    def give_verdicts(self, context: Context, run: Run) -> None:
        """There are no verdicts."""


class MajoritySession(Session):
    """A critique is not heard if most of the critics who spoke on its stretch want something else of it."""

    def critiques_of(self, trial: Trial, whole_runs: bool) -> list[Critique]:
        critiques = super().critiques_of(trial, whole_runs)
        spans = {each: stretch_of(each, trial.run, self.knowledge.settings) for each in critiques}

        def is_carried(critique: Critique) -> bool:
            own, wish = spans[critique], (critique.score > 0, critique.advice)
            beside = [each for each, span in spans.items() if span.start < own.stop and own.start < span.stop]
            agree = {each.teacher for each in beside if (each.score > 0, each.advice) == wish}
            return len(agree) >= len({each.teacher for each in beside} - agree)

        return list(filter(is_carried, critiques))


def with_critics(scenario: Scenario, honest: int, hostile: int, **saboteur: Any) -> Scenario:
    """The fastest and the slowest teacher critique first; an onlooker makes up the number."""
    by_speed = sorted(scenario.teachers, key=lambda teacher: teacher.speed)
    speaking = [by_speed[-1], by_speed[0], by_speed[len(by_speed) // 2]][: min(honest, len(by_speed))]
    teachers = (
        *(t if t in speaking else dataclasses.replace(t, critic="silent") for t in scenario.teachers),
        *(Teacher(name="onlooker", critic="honest") for _ in range(honest - len(speaking))),
        *(Teacher(name=f"saboteur {n + 1}", critic="saboteur", **saboteur) for n in range(hostile)),
    )
    return dataclasses.replace(scenario, teachers=teachers)


def playing(scenario: Scenario, name: str, strategy: str) -> Scenario:
    teachers = [dataclasses.replace(t, critic=strategy) if t.name == name else t for t in scenario.teachers]
    accomplices = [Teacher(name="accomplice", critic=strategy)] * (strategy == "colluder")
    return dataclasses.replace(scenario, teachers=(*teachers, *accomplices))


def hold(scenario: Scenario, seed: int, rule: str) -> Result:
    """`rule` is "default", "paper", "none" or "majority"."""
    settings = settings_of(scenario, {"method": "paper" if rule == "paper" else "default"})
    session = (MajoritySession if rule == "majority" else Session)(
        scenario, settings, seed, show(scenario, seed)
    )
    if rule in ("none", "majority"):
        session.knowledge.state.method = EqualSay()
    watched = [session.watch() for _ in range(scenario.watched_runs)]
    reputations = session.knowledge.reputations

    def figures(trial: Trial) -> dict[str, Any]:
        unease = {critic.teacher.name: critic.unease(trial.sight) for critic in session.critics}
        return {**measured(trial, session), "unease": unease, "pace": pace_shares(trial, session.policy)}

    return {
        "watched": list(map(figures, watched)),
        "fresh": list(map(figures, session.evaluate(FRESH_RUNS))),
        "critics": {each.name: each.critic for each in scenario.teachers},
        "silenced": {name: reputation < SILENCED for name, reputation in reputations.items()},
        "placebos": placebos_that_moved(session),
    }


def pace_shares(trial: Trial, policy: Policy) -> dict[str, float]:
    """The share of the distance that was driven at a speed nearest to each teacher's at that place."""
    progress, speeds = policy.pairs.progress, trial.sight.speeds
    taught: dict[str, list[Array]] = {}
    for source in policy.sources:
        there = np.interp(
            trial.run.progress, progress[source.rows], rates(policy.pairs.commands[source.rows])
        )
        taught.setdefault(source.teacher, []).append(there)
    nearest = np.argmin([abs(np.mean(each, axis=0) - speeds) for each in taught.values()], axis=0)
    shares = np.bincount(nearest, speeds, len(taught)) / max(speeds.sum(), 1e-9)
    return dict(zip(taught, shares.tolist(), strict=True))


def placebos_that_moved(session: Session) -> list[bool]:
    """Whether each placebo critique moved its author's reputation.

    The session's runs are told again, and after each a newcomer praises or blames a stretch at random. The
    runs stay as they were, so that changes no driving, while the others' critiques go on changing it.
    Blame from which advice was inferred is no placebo, and is taken back.
    """
    knowledge, rng = Knowledge(session.knowledge.settings), chance(session.seed, "placebo")
    knowledge.apply(Enrolment(teacher="placebo"))
    numbers = []
    for entry in (each for each in session.record if not isinstance(each, Critique)):
        knowledge.apply(entry)
        if isinstance(entry, Run) and len(knowledge.history.runs) <= session.scenario.watched_runs - PATIENCE:
            start, before = rng.uniform(0, 0.8 * entry.duration), knowledge.adjustments.copy()
            stretch = {"start": start, "end": start + PLACEBO_SECONDS}
            receipt = knowledge.apply(
                Critique(teacher="placebo", run=entry.id, score=rng.choice([-1, 1]), **stretch)
            )
            if (knowledge.adjustments != before)[:, PACE:].any():
                knowledge.apply(SetAside(subject="critique", name=str(receipt.number)))
            elif receipt.pairs:
                numbers.append(receipt.number)
    moved = {verdict.critique for verdict in knowledge.verdicts if verdict.result}
    return [number in moved for number in numbers]
