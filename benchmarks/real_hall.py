"""Taught with one drive of a real robot, does it know its place along the route during another day's?

The recordings are from zaki0929/bagfiles (MIT), under DDL_PUBLIC_DATA. Their reference poses are
model-labelled, by scan matching against one map of the hall, and are no ground truth.
"""

import itertools
import os
from contextlib import ExitStack, suppress
from pathlib import Path

import numpy as np
from rosbags.highlevel import AnyReader
from studies import print_table

from ddl_ros.bags.bag import open_bags
from ddl_ros.bags.importing import ImportOptions, read_demonstration
from ddl_ros.control.run_loop import RunLoop
from ddl_ros.data.settings import Settings
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.perception.view import Scan, view_of
from ddl_ros.policy.network.fix import Fix
from ddl_ros.policy.policy import Policy
from ddl_ros.robot.kinematics import LONGEST_STEP, Twist2D
from ddl_ros.robot.model import Mount, Robot
from ddl_ros.robot.se2 import Pose2D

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
FOUND = 0.3  # m of error that a robot may have once it is sure where it is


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


def learned(*demonstrations) -> Policy:
    knowledge = Knowledge(Settings(robot=ROBOT))
    for demonstration in demonstrations:
        knowledge.apply(demonstration)
    return knowledge.policy()


def positions(poses: np.ndarray) -> np.ndarray:
    return poses["x"] + 1j * poses["y"]


def on_the_map(fix: Fix, policy: Policy, taught_at: np.ndarray) -> complex:
    """Where a fix puts the robot, going by the reference pose of the teacher's scan there."""
    reference, stood = taught_at[fix.pair], Pose2D(*policy.pairs.poses[fix.pair].tolist())
    there = Pose2D(*(float(reference[name]) for name in ("x", "y", "yaw")))
    return there.outward(stood.inward(fix.estimate.pose.position))


def beside_the_route(taught_at: np.ndarray, at: np.void) -> bool:
    gaps = np.nan_to_num(np.abs(positions(taught_at) - positions(at)), nan=np.inf)
    follows = (gaps < BESIDE) & (np.cos(taught_at["yaw"] - at["yaw"]) > np.cos(ALONG))
    return bool(follows.any()) and gaps.argmin() not in (0, len(gaps) - 1)


def errors_of(taught, taught_at: np.ndarray, replayed, replayed_at: np.ndarray) -> np.ndarray:
    """Metres along the route, for the replayed scans that lie beside it. Infinite without a belief."""
    policy, errors, loop, last = learned(taught), [], None, 0.0
    for time, view, velocity, at in zip(
        replayed.times, replayed.views, replayed.motion, replayed_at, strict=True
    ):
        if not beside_the_route(taught_at[policy.ids], at):
            loop = None  # off the route, or carried: the next scan that counts begins a new run
            continue
        if not loop or loop.ending or time - last > LONGEST_STEP:
            loop = RunLoop(policy, replayed.coverage, time_limit=1000)
            with suppress(Refusal):
                while not loop.locate(view.astype(np.float32)):
                    pass
        last = time
        loop.step(time, view.astype(np.float32), Twist2D(*velocity.tolist()))
        if (fix := loop.controller.belief) and not (loop.choice and loop.choice.lost):
            error = (on_the_map(fix, policy, taught_at) - positions(at)) * np.exp(-1j * at["yaw"])
            errors.append(np.nan_to_num(abs(error.real), nan=np.inf))
        else:
            errors.append(np.inf)
    return np.array(errors)


def findings(policy: Policy, taught_at: np.ndarray, replayed, replayed_at: np.ndarray) -> np.ndarray:
    """From every tenth scan: the error in metres once it is sure, or NaN if it is not within 30 scans."""
    errors = []
    for first in np.flatnonzero(np.isfinite(replayed_at["x"]))[::10].tolist():
        loop, error = RunLoop(policy, replayed.coverage, goal=(1e3, 0)), np.nan
        with suppress(Refusal):
            while not loop.locate(replayed.views[first].astype(np.float32)):
                pass
            for row in range(first, min(first + 30, len(replayed))):
                view, velocity = replayed.views[row].astype(np.float32), replayed.motion[row].tolist()
                loop.step(replayed.times[row], view, Twist2D(*velocity), pose=Pose2D())
                if fix := loop.controller.fix:
                    error = abs(on_the_map(fix, policy, taught_at) - positions(replayed_at[row]))
                if fix or loop.ending:
                    break
        errors.append(error)
    return np.array(errors)


def doubled(policy: Policy, taught_at: np.ndarray) -> tuple[float, float]:
    """Shares of the key scans: those whose spot is also in another stretch, and those in a wrong one."""
    ids = policy.ids[policy.pairs.keys[policy.ids] & np.isfinite(taught_at["x"][policy.ids])]
    points, progress = positions(taught_at[ids]), policy.pairs.progress[ids]
    apart, along = np.abs(points - points[:, None]), np.abs(progress - progress[:, None])
    return ((apart < 0.2) & (along > 3)).any(axis=1).mean(), ((along < 0.2) & (apart > 3)).any(axis=1).mean()


def one_network(drives: dict) -> None:
    rows = []
    for number, left_out in enumerate(drives):
        others = [name for name in drives if name != left_out]
        order = [others[at] for at in np.random.default_rng(number).permutation(len(others))]
        policy = learned(*(drives[name][0] for name in order))
        taught_at = np.concatenate([drives[name][1] for name in order])
        errors = findings(policy, taught_at, *drives[left_out])
        counts = len(errors), (errors < FOUND).sum(), np.isnan(errors).sum(), (errors >= FOUND).sum()
        shares = (f"{share:.0%}" for share in doubled(policy, taught_at))
        rows.append([left_out, *shares, *map(str, counts), f"{np.nanmax(errors):.2f}"])
    print_table(
        "The other four drives in one network",
        ["Left out", "Not merged", "Wrongly merged", "Starts", "Found", "Unsure", "Wrong", "Worst, m"],
        rows,
    )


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
    one_network(drives)


def figures(errors: np.ndarray) -> list[str]:
    shares = (errors < WITHIN).mean(), np.isinf(errors).mean()
    return [str(len(errors)), *(f"{share:.1%}" for share in shares), f"{100 * np.median(errors):.1f}"]


if __name__ == "__main__":
    main()
