"""What the look-up is timed on: pairs from every shipped map, the confidences that a session leaves them
with, and the vectors that the robot looks up on and off the demonstrated paths."""

import itertools
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from ddl_ros.arrays import Array
from ddl_ros.perception.features import sector_ranges
from ddl_ros.perception.view import view_of
from ddl_ros.policy.route_alignment import ROUTE_GAP
from ddl_ros.sim.scenario import load_scenario, shipped_scenarios
from ddl_ros.sim.studies.session import Session, Shown, Trial, chance, settings_of, show

WATCHED_RUNS = 12
QUERIES = 200  # of each kind, on each map
ASTRAY = (0.8, 0.8, 0.8)  # the most m, m and rad by which a query off the paths is displaced


def lookup_data(pairs: int, folder: Path) -> dict[str, Array]:
    """At least so many `vectors` with their `penalties`, and queries `on` and `off` the paths."""
    file = folder / f"lookup-{pairs}.npz"
    if not file.exists():
        names = list(shipped_scenarios())
        maps = Parallel(-1)(delayed(_one_map)(name, -(-pairs // len(names))) for name in names)
        end = 0.0
        for each in maps:  # the routes lie one after another, as they would in one file
            for key in ("vectors", "on", "off"):
                each[key][:, -1] += end
            end = each["vectors"][:, -1].max() + ROUTE_GAP
        folder.mkdir(parents=True, exist_ok=True)
        np.savez(file, **{key: np.concatenate([each[key] for each in maps]) for key in maps[0]})
    return dict(np.load(file))


def _one_map(name: str, pairs: int) -> dict[str, Array]:
    scenario, seeds = load_scenario(name), itertools.count()
    shown: list[Shown] = []
    while sum(each.demonstration.commands.any(axis=1).sum() for each in shown) < pairs:
        shown += show(scenario, next(seeds))
    session = Session(scenario, settings_of(scenario), 0, shown)
    for _ in range(WATCHED_RUNS):
        session.watch()
    [trial] = session.evaluate(1)
    policy = session.policy
    return {
        "vectors": policy.index.vectors(),
        "penalties": policy.index.penalties,
        "on": _queries(session, trial, (0, 0, 0)),
        "off": _queries(session, trial, ASTRAY),
    }


def _queries(session: Session, trial: Trial, astray: tuple[float, float, float]) -> Array:
    rng, perception = chance(0, "queries"), session.policy.perception
    simulator, queries = session.scenario.simulator(rng), []
    while len(queries) < QUERIES:
        tick = rng.integers(len(trial.run))
        simulator.reset(pose=trial.sight.poses[tick] + rng.uniform(-1, 1, 3) * astray)
        if simulator.clearance()[0] > 0:
            view = view_of(simulator.scan(), simulator.robot.mount)
            ranges = sector_ranges(view, perception.settings.sectors)
            queries.append(perception.vectors(ranges, trial.run.progress[tick], 0))
    return np.array(queries)
