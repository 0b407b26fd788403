"""Seeded sessions in parallel, saved as they finish so that a study can be resumed."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed
from tqdm import tqdm

from ddl_ros.errors import Refusal
from ddl_ros.schema import flatten, suggestion
from ddl_ros.sim.scenario import Scenario
from ddl_ros.sim.studies.methods import hold_session, methods_of
from ddl_ros.sim.studies.session import settings_of, show
from ddl_ros.store.fingerprint import CORE, fingerprint


def study(
    scenario: Scenario,
    seeds: Sequence[int],
    methods: Sequence[str] = (),
    changes: Mapping[str, Any] | None = None,
    *,
    results: Path,
    fresh_runs: int = 10,
    jobs: int = -1,
) -> list[dict[str, Any]]:
    """One session for each seed and method, all methods by default. `changes` are to the settings.

    A session found under `results` is used again only if scenario, map, settings and code are all the same.
    """
    known = methods_of(scenario)
    for name in methods:
        if name not in known:
            raise Refusal(f"there is no method '{name}'; {suggestion(name, known)}")
    inputs = repr((scenario, flatten(settings_of(scenario, changes)), fresh_runs)).encode()
    folder = results / fingerprint(inputs + scenario.grid.occupancy.tobytes(), *CORE, "sim")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(f"results cannot be saved in {results}: {error.strerror}") from error

    # Files are numbered, not named, as a teacher's name need not be a valid file name.
    files = {
        seed: {name: folder / f"{seed}-{list(known).index(name)}.json" for name in methods or known}
        for seed in seeds
    }
    missing = {
        seed: {name: file for name, file in files[seed].items() if not file.exists()} for seed in seeds
    }
    work = [
        delayed(_hold)(scenario, seed, todo, changes or {}, fresh_runs)
        for seed, todo in missing.items()
        if todo
    ]
    with tqdm(work, total=len(seeds), initial=len(seeds) - len(work), unit="seed", leave=False) as progress:
        Parallel(jobs if len(work) > 1 else 1, pre_dispatch="n_jobs", batch_size=1)(progress)
    return [json.loads(file.read_text()) for seed in seeds for file in files[seed].values()]


def _hold(
    scenario: Scenario, seed: int, files: Mapping[str, Path], changes: Mapping[str, Any], fresh_runs: int
) -> None:
    shown = show(scenario, seed)
    for name, file in files.items():
        unfinished = file.with_suffix(".part")
        unfinished.write_text(json.dumps(hold_session(scenario, name, seed, shown, changes, fresh_runs)))
        unfinished.replace(file)
