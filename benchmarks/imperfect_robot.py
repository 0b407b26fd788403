"""Does it get there cleanly on an imperfect robot, in a building that changes?

For each line, map and seed, one scripted teacher gives one or two demonstrations, and nobody critiques.
All settings are the defaults. Contacts, paths and the goal are the simulator's truth.
"""

import argparse
import os
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from changing_building import with_box, with_furniture, with_people
from joblib import Parallel, delayed
from studies import print_table

from ddl_ros.robot.model import Robot
from ddl_ros.schema import changed, parse
from ddl_ros.sim.scenario import Scenario, load_scenario
from ddl_ros.sim.studies.session import Session, Shown, chance, drive, settings_of, show
from ddl_ros.sim.teacher_spec import CONTROLS
from ddl_ros.sim.world.polyline import Polyline

PUBLIC = [Path(__file__).parent / "scenarios" / f"{name}.yaml" for name in ("willow", "depot")]
MAPS = [
    "school_run",
    "left_right",
    "five_teachers",
    "bad_demonstrator",
    *(PUBLIC if os.environ.get("DDL_PUBLIC_DATA") else ()),
]
NOISE = 0.02  # m
AT_THE_GOAL = 0.3  # m from where a demonstration truly ended
BURGER = {"model": "turtlebot3_burger"}


@dataclass(frozen=True)
class Line:
    controls: tuple[str, ...] = CONTROLS
    robot: dict = field(default_factory=dict)
    delay: float = 0.15
    building: str = ""
    maps: tuple = tuple(MAPS)


LINES = {
    "stick": Line(("stick",)),
    "keys": Line(("keys",)),
    "stop_and_turn": Line(("stop_and_turn",)),
    "0.3 s of delay": Line(delay=0.3),
    "Burger": Line(robot=BURGER),
    "Burger in the depot": Line(robot=BURGER, maps=tuple(PUBLIC[1:])),
    "180 degree lidar": Line(robot={"lidar": {"span": np.pi, "beams": 181}}),
    "25 things moved": Line(building="furniture"),
    "three people": Line(building="people"),
    "box": Line(building="box"),
}


def scenario_for(line: Line, name: str | Path, seed: int) -> Scenario:
    scenario, rng = load_scenario(name), chance(seed, "scenario", Path(name).stem)
    robot = parse(Robot, line.robot) if "model" in line.robot else changed(scenario.robot, line.robot)
    controls = line.controls[seed % len(line.controls)]
    teacher = replace(
        min(scenario.demonstrators, key=lambda teacher: teacher.speed),
        controls=controls,
        speed=rng.uniform(0.4, 0.8) if controls == "stick" else 0.5,
        lookahead=0.6,
        demonstrations=1 + seed % 2,
    )
    scenario = replace(
        scenario,
        robot=changed(robot, {"lidar.noise": NOISE}),
        teachers=(teacher,),
        imperfections=replace(scenario.imperfections, delay=line.delay),
    )
    change = {"furniture": with_furniture, "people": with_people}.get(line.building)
    return change(scenario, rng) if change else scenario


def turning(poses: np.ndarray) -> float:
    """Radians a metre."""
    return np.abs(np.diff(np.unwrap(poses[:, 2]))).sum() / np.hypot(*np.diff(poses[:, :2], axis=0).T).sum()


def meant_path(session: Session, shown: list[Shown], number: int) -> np.ndarray:
    """A demonstration's smoothed path, on the map: each waypoint as it lies from the scan's true pose."""
    source, pairs, each = session.policy.sources[number], session.policy.pairs, shown[number]
    scenario = session.scenario
    age = (
        scenario.imperfections.scan_age
        + min(scenario.robot.lidar.span / (2 * np.pi), 1) / scenario.robot.lidar.rate / 2
    )
    ticks = np.arange(source.count) - age * scenario.robot.lidar.rate
    x, y, yaw = (
        np.interp(ticks, np.arange(len(each.poses)), column)
        for column in (*each.poses.T[:2], np.unwrap(each.poses[:, 2]))
    )
    own = pairs.poses[source.rows]
    points = (
        x
        + 1j * y
        + (pairs.waypoints[source.rows] - own[:, 0] - 1j * own[:, 1]) * np.exp(1j * (yaw - own[:, 2]))
    )
    return Polyline(points[pairs.legs[source.rows] >= 0]).points


def runs_of(name: str, map_name: str | Path, seed: int, runs: int, before_scan=None) -> list[dict]:
    scenario = scenario_for(LINES[name], map_name, seed)
    shown = show(scenario, seed)
    session = Session(scenario, settings_of(scenario), seed, shown)
    paths, results = [meant_path(session, shown, number) for number in range(len(shown))], []
    for number in range(runs):
        rng = chance(seed, "run", number)
        world = with_box(scenario, paths[0], rng) if LINES[name].building == "box" else scenario
        trial = drive(world.simulator(rng), session.policy, lambda _: True, before_scan)
        run, sight = trial.run, trial.sight
        points, followed = sight.poses[:, 0] + 1j * sight.poses[:, 1], session.policy.source_of[run.pairs]
        errors = np.array(
            [np.abs(paths[source] - at).min() for source, at in zip(followed, points, strict=True)]
        )
        errors = errors[(run.progress > run.progress[0] + 1) & ~run.detours]
        miss = abs(points[-1] - complex(*shown[followed[-1]].poses[-1, :2]))
        results.append(
            {
                "case": f"{name}, {Path(map_name).stem}, seed {seed}, run {number}",
                "clean": sight.clean and miss < AT_THE_GOAL,
                "ending": f"{run.ending}: {run.reason}" + ", with a contact" * bool(sight.contacts.any()),
                "false goal": run.ending == "goal" and miss >= AT_THE_GOAL,
                "square error": np.square(errors).mean() if len(errors) else np.nan,
                "miss": miss if run.ending == "goal" else np.nan,
                "turning": turning(sight.poses) if run.ending == "goal" else np.nan,
                "taught turning": turning(shown[followed[-1]].poses),
                "time": run.duration / shown[followed[-1]].duration if run.ending == "goal" else np.nan,
            }
        )
    return results


def row_of(name: str, runs: list[dict]) -> list[str]:
    column = {key: np.array([run[key] for run in runs]) for key in runs[0]}
    return [
        name,
        f"{column['clean'].sum()} of {len(runs)}",
        str(column["false goal"].sum()),
        f"{100 * np.sqrt(np.nanmean(column['square error'])):.1f}",
        " / ".join(f"{100 * each:.1f}" for each in np.nanpercentile(column["miss"], [50, 95])),
        f"{np.nanmean(column['turning']):.2f} / {column['taught turning'].mean():.2f}",
        f"{np.nanmean(column['time']):.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lines", nargs="*", default=list(LINES), help=", ".join(LINES))
    parser.add_argument("--teachings", type=int, default=50, help="For each line, spread over its maps.")
    parser.add_argument("--runs", type=int, default=4, help="After each teaching.")
    parser.add_argument("--first-seed", type=int, default=0)
    arguments, rows = parser.parse_args(), []
    for name in arguments.lines:
        maps = LINES[name].maps
        work = (
            delayed(runs_of)(name, maps[number % len(maps)], arguments.first_seed + number, arguments.runs)
            for number in range(arguments.teachings)
        )
        runs = [run for runs in Parallel(-1)(work) for run in runs]
        rows.append(row_of(name, runs))
        for run in runs:
            if not run["clean"]:
                print(f"{run['case']}: {run['ending']}", flush=True)
    print_table(
        "On the imperfect robot",
        [
            "Line",
            "Clean",
            "False goals",
            "Off the path, cm RMS",
            "Off the goal, cm: median / 95%",
            "Turning, rad/m: robot / teacher",
            "Time, against the teacher's",
        ],
        rows,
    )


if __name__ == "__main__":
    main()
