"""Does the guard stop for something that was not there during teaching?

In each run a post the size of a leg or of a person appears on the robot's path, up to 0.3 m beyond where
the robot would come to rest if the next scan that shows it were answered with a stop. The robot is the
imperfect one, with up to 0.4 s of latency in all. Contacts are the simulator's truth.
"""

import argparse
import math
from dataclasses import replace

import numpy as np
from joblib import Parallel, delayed

from ddl_ros.control.run_loop import RunLoop
from ddl_ros.perception.footprint import Footprint
from ddl_ros.schema import changed
from ddl_ros.sim.scenario import load_scenario
from ddl_ros.sim.studies.session import Session, chance, drive, settings_of, show
from ddl_ros.sim.world.simulator import Simulator

SCENARIOS = ("school_run", "left_right", "five_teachers", "bad_demonstrator")
SPEEDS = (0.4, 0.8, 1.2, 1.2, 1.2)  # m/s at which the teacher drives
LATENCIES = (0.3, 0.4, 0.4)  # s: the scan's age, the command's delay and the motors' lag together
WATCHED = 4.0  # s after the post appears


def runs_with_an_obstacle(seed: int, runs: int, guard: bool) -> list[tuple[bool, float]]:
    """For each run: whether the robot touched anything, and its speed when the post appeared."""
    scenario, latency = load_scenario(SCENARIOS[seed % len(SCENARIOS)]), LATENCIES[seed % len(LATENCIES)]
    flaws, speed = scenario.imperfections, SPEEDS[seed % len(SPEEDS)]
    teacher = min(scenario.demonstrators, key=lambda teacher: teacher.speed)
    scenario = replace(
        scenario,
        robot=changed(scenario.robot, {"max_speed": 1.2, "lidar.noise": 0.02}),
        teachers=(replace(teacher, speed=speed, lookahead=0.5 + speed / 2, demonstrations=1),),
        imperfections=replace(flaws, delay=latency - flaws.lag - flaws.scan_age),
        passers_by=(),
    )
    robot, settings = scenario.robot, settings_of(scenario, {"guard.enabled": guard})
    policy = Session(scenario, settings, seed, show(scenario, seed)).policy
    free = drive(scenario.simulator(chance(seed)), policy, scenario.at_goal).sight
    path, radius = free.poses[:, :2] @ (1, 1j), Footprint(robot).radius
    way = np.cumsum(free.speeds) / robot.lidar.rate

    def one(number: int) -> tuple[bool, float]:
        rng, placed = chance(seed, "obstacle", number), []
        due, size = rng.uniform(1, min(way[-1] - 3, 8)), rng.uniform(0.05, 0.25)

        def place(simulator: Simulator, loop: RunLoop) -> None:
            here = int(np.abs(path - simulator.pose.position).argmin())
            if not placed and way[here] >= due:
                speed = float(free.speeds[here])
                # The beam that passes the post may have just gone by.
                stopping = speed * (latency + 1 / robot.lidar.rate) + speed**2 / (2 * robot.acceleration)
                gaps = np.abs(path[here:] - simulator.pose.position) - radius - size
                post = path[here + np.flatnonzero(gaps > stopping + rng.uniform(0, 0.3))[0]]
                simulator.place([(post.real, post.imag, size)])
                placed.extend([simulator.time, speed])
            elif placed and simulator.time > placed[0] + WATCHED:
                loop.end("stopped", "seen enough")

        sight = drive(scenario.simulator(rng), policy, scenario.at_goal, place).sight
        return bool(sight.contacts.any()), placed[1] if placed else math.nan

    return [one(number) for number in range(runs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--teachings", type=int, default=40)
    parser.add_argument("--runs", type=int, default=25, help="After each teaching.")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--no-guard", action="store_true")
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.teachings)
    work = (delayed(runs_with_an_obstacle)(seed, arguments.runs, not arguments.no_guard) for seed in seeds)
    touched, speeds = np.array([run for runs in Parallel(-1)(work) for run in runs]).T
    print(f"{touched.sum():.0f} of {np.isfinite(speeds).sum()} runs with a post had a contact.")
    print(f"Speed when it appeared: median {np.nanmedian(speeds):.2f} m/s, up to {np.nanmax(speeds):.2f}.")
    print(f"Above 1 m/s in {(speeds > 1).sum()} runs.")


if __name__ == "__main__":
    main()
