"""How near a run came to the speed that the rule would give if it knew the scripted teachers' true wishes."""

from __future__ import annotations

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.learning.wishes.demonstrated import scale_of
from ddl_ros.sim.studies.session import Session, Trial

WITHIN = 0.1  # as a share of the fair speed


def fair_speeds(trial: Trial, session: Session) -> Array:
    """At each tick: the median of the n demonstrators' wishes and n - 1 points spread over the scale."""
    pairs, sources = session.policy.pairs, session.policy.sources
    places = pairs.progress[trial.run.pairs]
    shown: dict[str, list[Array]] = {}
    for source in sources:
        ids = source.first + np.flatnonzero(pairs.speeds[source.rows])
        ids = ids[np.argsort(pairs.progress[ids], kind="stable")]
        speeds = np.interp(places, pairs.progress[ids], np.log(pairs.speeds[ids]))
        shown.setdefault(source.teacher, []).append(speeds)
    means = np.array([np.mean(speeds, axis=0) for speeds in shown.values()])
    wishes = [
        np.log(critic.wishes(trial.sight)) for critic in session.critics if critic.teacher.name in shown
    ]
    phantoms = np.linspace(*scale_of(means.min(axis=0), means.max(axis=0)), len(wishes) + 1)[1:-1]
    return np.exp(np.median([*wishes, *phantoms], axis=0)).clip(max=pairs.speeds.max())


def fairness(trial: Trial, session: Session) -> dict[str, float]:
    """The shares of the distance over which the speed was fair: as learned, and as truly driven.

    The second also counts against the robot where it starts, stops, takes a bend or gives way.
    """
    run, fair = trial.run, fair_speeds(trial, session)
    planned = session.policy.pairs.speeds[run.pairs] * np.exp(run.advised[:, 0])
    return {
        name: trial.sight.by_distance(np.abs(speeds / fair - 1) <= WITHIN)
        for name, speeds in (("fair_plan", planned), ("fair_speed", trial.sight.speeds))
    }
