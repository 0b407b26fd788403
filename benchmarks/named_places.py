"""Does it go to any named place, from anywhere, on the imperfect robot?

Three scripted teachers, one with each kind of controls, show it nine places in the Willow Garage building.
Each place gets one drive, from a place that was shown before. All settings are the defaults.
"""

import argparse
import cmath
import itertools
import math
import resource
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from changing_building import moved_things
from joblib import Parallel, delayed
from route_planner import Planner
from scipy.ndimage import distance_transform_edt
from studies import REAL_BUILDINGS, print_table

from ddl_ros.control.errand import Errand
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.policy.policy import Policy
from ddl_ros.sim.demonstration import demonstrate
from ddl_ros.sim.scenario import Scenario, load_scenario
from ddl_ros.sim.studies.session import Session, chance, drive, recorded, settings_of, show
from ddl_ros.sim.teacher_spec import CONTROLS, Teacher
from ddl_ros.sim.world.pedestrians import PasserBy

PLACES = 9
CENTRE, RADIUS = 28 + 24j, 14.0  # m; of the part of the building that they lie in
APART, ROOMY = 6.0, 0.6  # m between two places, and from a place to any wall
THERE = 0.3  # m from where a teacher stood at a place


@dataclass(frozen=True)
class Taught:
    scenario: Scenario
    policy: Policy
    spots: dict[str, list[complex]]
    """Where the teachers truly stood at each place."""
    driven: list[tuple[str, str]]
    routes: list[list[tuple[float, float]]]
    path: np.ndarray
    """All that the teachers truly drove."""

    def is_at(self, place: str, pose) -> bool:
        return min(abs(complex(*pose[:2]) - spot) for spot in self.spots[place]) < THERE


def building(seed: int, changing: bool = False) -> Taught:
    scenario, rng = (
        load_scenario(REAL_BUILDINGS["willow"], {"robot": {"radius": 0.17, "lidar": {"noise": 0.02}}}),
        chance(seed, "places"),
    )
    grid = scenario.grid
    gaps = (
        distance_transform_edt(scenario.walls.squares[0, 1:-1, 1:-1] > 0)[80:400, 120:440] * grid.resolution
    )
    points = grid.resolution * (np.arange(120, 440) + 0.5 + 1j * (np.arange(80, 400)[:, None] + 0.5))
    planner, spots = Planner(points, gaps.ravel(), 0.7, 0.42), []
    reachable = planner.toward(complex(*scenario.start[:2]))[0] < 90
    for spot in rng.permutation(
        points.ravel()[reachable & (gaps.ravel() > ROOMY) & (np.abs(points.ravel() - CENTRE) < RADIUS)]
    ):
        if len(spots) < PLACES and all(abs(spot - other) > APART for other in spots):
            spots.append(spot)
    driven = [(int(rng.integers(place)), place) for place in range(1, len(spots))]
    routes = [planner.route(spots[start], spots[end]) for start, end in driven]
    if changing:
        things = [thing for route in routes for thing in moved_things(scenario, route, rng, 6, routes)]
        people = [PasserBy(tuple(route[::way][::5]), pause=20) for route in routes[:4] for way in (1, -1)]
        scenario = replace(scenario, furniture=tuple(things), passers_by=tuple(people))

    knowledge, stood, path = Knowledge(settings_of(scenario)), {}, []
    for number, (route, ends) in enumerate(zip(routes, driven, strict=True)):
        teacher = Teacher(f"teacher {number % 3}", tuple(route[3:-3:3]), controls=CONTROLS[number % 3])
        heading = cmath.phase(complex(*route[8]) - complex(*route[0]))
        task = replace(scenario, start=(*route[0], heading), goal=route[-1], teachers=(teacher,))
        attempt = next(each for each in (demonstrate(task, teacher, rng) for _ in range(9)) if each.arrived)
        names = [f"place {end}" for end in ends]
        knowledge.apply(
            recorded(attempt, teacher.name, knowledge.settings, from_place=names[0], to_place=names[1])
        )
        for name, pose in zip(names, (attempt.ticks[0].pose, attempt.rest), strict=True):
            stood.setdefault(name, []).append(pose.position)
        path += [tick.pose.position for tick in attempt.ticks]
    return Taught(
        scenario,
        knowledge.policy(),
        stood,
        [(f"place {a}", f"place {b}") for a, b in driven],
        routes,
        np.array(path),
    )


def corridor(seed: int, one_sided: bool = False) -> Taught:
    """Ten identical doors, and a lidar that sees neither end of the corridor from most of them.

    It also looks the same the other way round, unless it is `one_sided`, with the doors on the right shut.
    """
    scenario = replace(load_scenario("corridor"), demonstrations=1, passers_by=())
    if one_sided:
        scenario = replace(scenario, map=str(Path(__file__).with_name("courses") / "doors_on_one_side.yaml"))
    shown = show(scenario, seed)
    policy = Session(scenario, settings_of(scenario), seed, shown).policy
    path = np.concatenate([each.poses[:, :2] @ (1, 1j) for each in shown])
    return Taught(scenario, policy, {"": [complex(*each.poses[-1, :2]) for each in shown]}, [], [], path)


def trip(taught: Taught, start: complex, place: str, rng: np.random.Generator, case: str) -> dict:
    simulator = taught.scenario.simulator(rng)
    simulator.reset(pose=(start.real, start.imag, rng.uniform(-math.pi, math.pi)))
    return outcome(taught, drive(simulator, taught.policy, lambda _: True, to=place), place, case)


def outcome(taught: Taught, trial, place: str, case: str) -> dict:
    claimed, there = trial.run.ending == "goal", taught.is_at(place, trial.sight.poses[-1])
    result = {
        "clean": claimed and there and trial.sight.clean,
        "wrong": claimed and not there,
        "touched": bool(trial.sight.contacts.any()),
        "lost": trial.run.ending == "lost",
    }
    if not result["clean"]:
        print(
            f"{case}: {trial.run.ending}, {trial.run.reason}; {[key for key in result if result[key]]}",
            flush=True,
        )
    return result | {"metres": np.hypot(*np.diff(trial.sight.poses[:, :2], axis=0).T).sum()}


def trips(seed: int, count: int) -> list[dict]:
    """From place to place, at any heading. Every other trip was not driven whole, or not that way round."""
    taught, results = building(seed), []
    untaught = [ends for ends in itertools.permutations(taught.spots, 2) if ends not in taught.driven]
    for number in range(count):
        rng, options = chance(seed, "trip", number), untaught if number % 2 else taught.driven
        start, end = options[rng.integers(len(options))]
        results.append(trip(taught, taught.spots[start][0], end, rng, f"seed {seed}, trip {number}"))
    return results


def starts(seed: int, count: int, world=building) -> list[dict]:
    """From within a metre of any taught path, with no wall between."""
    taught, results = world(seed), []
    simulator = taught.scenario.simulator(chance(seed))
    for number in range(count):
        rng = chance(seed, "start", number)
        while True:
            near = rng.choice(taught.path)
            start = near + cmath.rect(math.sqrt(rng.random()), rng.uniform(0, math.tau))
            if simulator.clearance((start.real, start.imag, 0))[0] > 0.06 and math.isinf(
                taught.scenario.walls.free_run(near, start)
            ):
                break
        nearest = sorted(taught.spots, key=lambda place: abs(taught.spots[place][0] - start))[:3]
        results.append(trip(taught, start, str(rng.choice(nearest)), rng, f"seed {seed}, start {number}"))
    return results


def errands(seed: int, kilometres: float) -> list[dict]:
    """One errand, with people about and the furniture moved. After a failure, it tries the next place."""
    taught, rng, results, loop = building(seed, changing=True), chance(seed, "errands"), [], None
    simulator, places = taught.scenario.simulator(rng), list(taught.spots)
    simulator.reset(pose=(taught.spots[places[0]][0].real, taught.spots[places[0]][0].imag, 0))
    errand, loops = Errand(taught.policy, list(rng.permutation(places)), laps=1000), []
    while (
        sum(result["metres"] for result in results) < 1000 * kilometres
        and sum(not r["clean"] for r in results[-4:]) < 4
    ):
        trial = drive(
            simulator,
            taught.policy,
            lambda _: True,
            lambda _, loop: loops.__setitem__(slice(None), [loop]),
            to=errand.destination,
            before=loop,
        )
        results.append(outcome(taught, trial, errand.destination, f"seed {seed}, errand {len(results)}"))
        results[-1]["megabytes"] = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        loop = loops[0] if results[-1]["clean"] else None
        errand.arrived(errand.destination)
    early, late = results[len(results) // 4]["megabytes"], results[-1]["megabytes"]
    print(f"seed {seed}: at most {early:.0f} MB after a quarter, and {late:.0f} MB at the end")
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["trips", "starts", "doors", "corridor", "errands"])
    parser.add_argument("--seeds", type=int, default=10, help="Buildings, each with places of its own.")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--share", type=float, default=1.0, help="Of the runs that each gets.")
    arguments = parser.parse_args()
    seeds, share = range(arguments.first_seed, arguments.first_seed + arguments.seeds), arguments.share
    parts = {
        "trips": lambda seed: delayed(trips)(seed, round(30 * share)),
        "starts": lambda seed: delayed(starts)(seed, round(45 * share)),
        "corridor": lambda seed: delayed(starts)(seed, round(2 * share), corridor),
        "doors": lambda seed: delayed(starts)(
            seed, round(5 * share), lambda seed: corridor(seed, one_sided=True)
        ),
        "errands": lambda seed: delayed(errands)(seed, 2.5 * share),
    }
    rows = []
    for part in arguments.parts:
        runs = [run for runs in Parallel(-1)(map(parts[part], seeds)) for run in runs]
        counts = (str(sum(run[key] for run in runs)) for key in ("clean", "lost", "wrong", "touched"))
        rows.append([part, str(len(runs)), *counts, f"{sum(run['metres'] for run in runs) / 1000:.1f}"])
    print_table("Named places", ["Part", "Runs", "Clean", "Lost", "At a wrong place", "Touched", "km"], rows)


if __name__ == "__main__":
    main()
