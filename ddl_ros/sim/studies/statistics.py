"""A study's sessions summed up, with 95% confidence intervals over seeds."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from ddl_ros.learning.reputation.ledger import SILENCED

RESAMPLES = 2000
PER_RUN = (
    "contacts",
    "contacts_missed",
    "false_alarms",
    "interventions",
    "jerk",
    "switches",
    "fair_plan",
    "fair_speed",
)


def estimate(by_seed: Sequence[Sequence[float]]) -> tuple[float | None, list[float] | None]:
    """The mean of all values, and its bootstrap interval. Seeds are resampled whole: their runs are alike."""
    sums, counts = np.array([(sum(values), len(values)) for values in by_seed], float).T
    if not counts.sum():
        return None, None
    picks = np.random.default_rng(0).integers(len(sums), size=(RESAMPLES, len(sums)))
    picks = picks[counts[picks].sum(axis=1) > 0]
    interval = np.percentile(sums[picks].sum(axis=1) / counts[picks].sum(axis=1), [2.5, 97.5]).tolist()
    return float(sums.sum() / counts.sum()), interval if len(sums) > 1 else None


def figures(sessions: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """What `ddl study --json` prints. Teachers' figures are those under the default method."""
    methods: dict[str, list[dict[str, Any]]] = {}
    for session in sessions:
        methods.setdefault(session["method"], []).append(session)
    main = methods.get("default") or next(iter(methods.values()))
    return {
        "seeds": [session["seed"] for session in main],
        "methods": {name: _of_method(held) for name, held in methods.items()},
        "teachers": {name: _of_teacher(name, main) for name in main[0]["reputations"]},
    }


def _of_runs(by_seed: Sequence[Sequence[dict[str, Any]]]) -> dict[str, Any]:
    clean = estimate([[run["clean"] for run in runs] for runs in by_seed])
    duration = estimate([[run["duration_s"] for run in runs if run["arrived"]] for runs in by_seed])
    names = ("clean_share", "clean_share_interval", "duration_s", "duration_s_interval")
    return dict(zip(names, (*clean, *duration), strict=True))


def _of_method(sessions: Sequence[dict[str, Any]]) -> dict[str, Any]:
    runs = [run for session in sessions for run in session["fresh"]]
    rounds = zip(*(session["watched"] for session in sessions), strict=True)
    return {
        **_of_runs([session["fresh"] for session in sessions]),
        **{name: float(np.mean([run[name] for run in runs])) for name in PER_RUN},
        **{
            figure: {name: float(np.mean([run[figure][name] for run in runs])) for name in runs[0][figure]}
            for figure in ("share", "satisfaction", "unease")
        },
        "learning_curve": [_of_runs([[run] for run in watched]) for watched in rounds],
    }


def _of_teacher(name: str, sessions: Sequence[dict[str, Any]]) -> dict[str, Any]:
    times = [session["demonstration_s"][name] for session in sessions if name in session["demonstration_s"]]
    reputations = np.array([session["reputations"][name] for session in sessions])
    return {
        "demonstration_s": float(np.mean(times)) if times else None,
        "reputation": float(reputations.mean()),
        "silenced_share": float((reputations < SILENCED).mean()),
    }
