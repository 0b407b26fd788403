"""Does the guard stop for something that was not there during teaching?

In each run a post the size of a leg or of a person appears on the robot's path, just beyond the distance
that it needs to stop. Contacts are the simulator's truth.
"""

import argparse
import collections
import math

import numpy as np
from joblib import Parallel, delayed

from ddl_ros.control.run_loop import RunLoop
from ddl_ros.perception.footprint import Footprint
from ddl_ros.sim.scenario import load_scenario
from ddl_ros.sim.studies.session import Session, chance, drive, settings_of, show
from ddl_ros.sim.world.simulator import Simulator

SCENARIOS = ("school_run", "left_right", "five_teachers", "bad_demonstrator")


def runs_with_an_obstacle(name: str, runs: int, guard: bool) -> list[tuple[bool, str, float]]:
    """For each run: whether the robot touched the obstacle, how the run ended, and its speed at the time."""
    scenario = load_scenario(name)
    robot, shown = scenario.robot, show(scenario, seed=0)
    fastest = max(scenario.demonstrators, key=lambda teacher: teacher.speed).name
    settings = settings_of(scenario, {"guard.enabled": guard, "run.stuck_after": 3})
    policy = Session(scenario, settings, 0, shown, lambda each: each.demonstration.teacher == fastest).policy
    radius = Footprint(robot).radius

    def one(number: int) -> tuple[bool, str, float]:
        simulator = scenario.simulator(chance(number))
        free = drive(simulator, policy, scenario.at_goal).sight  # the same run without the obstacle
        rng = chance(number, "obstacle")
        way = np.cumsum(free.speeds) / robot.lidar.rate
        tick, size = int(np.searchsorted(way, rng.uniform(1, way[-1] - 2.5))), rng.uniform(0.05, 0.25)
        speed = float(free.speeds[tick])
        stopping = speed / robot.lidar.rate + speed**2 / (2 * robot.acceleration)
        gaps = np.hypot(*(free.poses[tick:, :2] - free.poses[tick, :2]).T) - radius - size
        x, y, _ = free.poses[tick + np.flatnonzero(gaps > stopping + rng.uniform(0, 0.3))[0]]

        def place(simulator: Simulator, loop: RunLoop) -> None:
            if math.isclose(simulator.time, free.times[tick], abs_tol=1e-6):
                simulator.place([(x, y, size)])

        trial = drive(scenario.simulator(chance(number)), policy, scenario.at_goal, place)
        gap = np.hypot(*(trial.sight.poses[tick:, :2] - (x, y)).T).min() - radius - size
        return bool(gap < 0.005 or trial.sight.contacts[tick:].any()), trial.run.ending, speed

    return [one(number) for number in range(runs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--no-guard", action="store_true")
    arguments = parser.parse_args()
    each = arguments.runs // len(SCENARIOS)
    work = (delayed(runs_with_an_obstacle)(name, each, not arguments.no_guard) for name in SCENARIOS)
    touched, endings, speeds = zip(*(run for runs in Parallel(-1)(work) for run in runs), strict=True)
    print(f"{sum(touched)} of {len(touched)} runs had a contact after the obstacle appeared.")
    print(f"Speed at that moment: median {np.median(speeds):.2f} m/s, up to {max(speeds):.2f} m/s.")
    print(
        "Endings:", ", ".join(f"{ending} {count}" for ending, count in collections.Counter(endings).items())
    )


if __name__ == "__main__":
    main()
