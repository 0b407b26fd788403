"""Taught with one drive of a real robot, does it know its place along the route during another day's?

The recordings are from zaki0929/bagfiles (MIT), under DDL_PUBLIC_DATA. Their reference poses are
model-labelled, by scan matching against one map of the hall, and are no ground truth.
"""

import itertools
import os
from contextlib import ExitStack
from pathlib import Path

import numpy as np
from rosbags.highlevel import AnyReader
from studies import print_table

from ddl_ros.bags.bag import open_bags
from ddl_ros.bags.importing import ImportOptions, read_demonstration
from ddl_ros.control.run_loop import RunLoop
from ddl_ros.data.settings import Settings
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.perception.view import Scan, view_of
from ddl_ros.robot.kinematics import LONGEST_STEP, Twist2D
from ddl_ros.robot.model import Mount, Robot

DATA = Path(os.environ["DDL_PUBLIC_DATA"])
DRIVES = {
    "dec13_before": ("13 December", DATA / "hall/dec13_before.bag"),
    "dec14_before": ("14 December", DATA / "hall/dec14_before.bag"),
    "dec14_after": ("14 December", DATA / "hall/dec14_after.bag"),
    "raspimouse_gamepad": ("17 January", DATA / "bags/raspimouse_gamepad/bagfile.bag"),
    "raspimouse_gamepad_dropouts": ("17 January", DATA / "bags/raspimouse_gamepad_dropouts/bagfile.bag"),
}
ALONG = np.radians(45)  # by which it may head otherwise than the teacher did there
CARRIED = {"dec13_before": slice(798, None), "raspimouse_gamepad": slice(161, 219)}  # scans
ROBOT = Robot(radius=0.08)
BESIDE, WITHIN = 0.7, 0.2  # m from the taught path within which a scan counts, and the error that is allowed


def read(name: str):
    """The drive as a demonstration, and the reference pose of each of its scans."""
    with ExitStack() as stack:
        [bag] = open_bags([DRIVES[name][1]], stack)
        demonstration, _ = read_demonstration(bag, ImportOptions(name, ROBOT))
    poses = np.genfromtxt(DATA / "hall" / f"{name}.poses.csv", delimiter=",", names=True)
    poses["x"][CARRIED.get(name, slice(0))] = np.nan
    with AnyReader([DRIVES[name][1]]) as reader:
        scans = [connection for connection in reader.connections if connection.topic == "/scan"]
        messages = [reader.deserialize(data, each.msgtype) for each, _, data in reader.messages(scans)]
    views = (
        view_of(Scan(m.ranges, m.angle_min, m.angle_increment, m.range_min, m.range_max), Mount())
        for m in messages
    )
    number_of = {view.astype(np.float16).tobytes(): number for number, view in enumerate(views)}
    return demonstration, poses[[number_of[view.tobytes()] for view in demonstration.views]]


def errors_of(taught, taught_at: np.ndarray, replayed, replayed_at: np.ndarray) -> np.ndarray:
    """Metres along the route, for the replayed scans that lie beside it. Infinite where it was lost."""
    knowledge = Knowledge(Settings(robot=ROBOT))
    knowledge.apply(taught)
    policy, errors, loop, last = knowledge.policy(), [], None, 0.0
    on_path = policy.ids[np.isfinite(taught_at["x"][policy.ids])]
    taught_at = taught_at[on_path]
    for time, view, velocity, at in zip(
        replayed.times, replayed.views, replayed.motion, replayed_at, strict=True
    ):
        gaps = np.hypot(taught_at["x"] - at["x"], taught_at["y"] - at["y"])
        follows = (gaps < BESIDE) & (np.cos(taught_at["yaw"] - at["yaw"]) > np.cos(ALONG))
        if not follows.any() or gaps.argmin() in (0, len(gaps) - 1):
            loop = None  # off the route, or carried: the next scan that counts begins a new run
            continue
        if not loop or loop.ending or time - last > LONGEST_STEP:
            loop = RunLoop(policy, replayed.coverage, time_limit=1000)
        last = time
        loop.step(time, view.astype(np.float32), Twist2D(*velocity.tolist()))
        # Where the route was taught twice, before and after the robot was carried, either pass is right.
        same_pass = np.abs(policy.pairs.progress[on_path] - loop.controller.progress) < 2
        nearest = on_path[(gaps + BESIDE * ~same_pass).argmin()]
        errors.append(
            np.inf if loop.choice.lost else abs(loop.controller.progress - policy.pairs.progress[nearest])
        )
    return np.array(errors)


def main() -> None:
    drives, rows, every = {name: read(name) for name in DRIVES}, [], []
    for taught, replayed in itertools.permutations(drives, 2):
        if DRIVES[taught][0] != DRIVES[replayed][0]:
            every.append(errors := errors_of(*drives[taught], *drives[replayed]))
            rows.append([taught, replayed, *figures(errors)])
    rows.append(["All", "", *figures(np.concatenate(every))])
    print_table(
        "Place along the route",
        ["Taught", "Replayed", "Scans", f"Within {WITHIN} m", "Lost", "Median error, cm"],
        rows,
    )


def figures(errors: np.ndarray) -> list[str]:
    shares = (errors < WITHIN).mean(), np.isinf(errors).mean()
    return [str(len(errors)), *(f"{share:.1%}" for share in shares), f"{100 * np.median(errors):.1f}"]


if __name__ == "__main__":
    main()
