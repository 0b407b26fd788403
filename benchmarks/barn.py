"""Teaches the robot on some of BARN's worlds, and prints its success and score on others."""

from __future__ import annotations

import argparse
import collections
import json
import statistics
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from barn_course import JACKAL, World, trial
from barn_teachers import demonstrations

from ddl_ros.data.settings import Settings
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.policy.policy import Policy
from ddl_ros.schema import changed
from ddl_ros.sim.studies.session import chance

TEACHING_WORLDS = 100
SETTINGS = changed(
    Settings(robot=JACKAL),
    {
        "perception.progress_weight": 0,
        "perception.goal_weight": 0.25,
        "guard.margin": 0.02,
        "guard.unfamiliar": 0.6,  # every world is new to the robot
    },
)


def teaching_worlds(available: Sequence[int], tested: Sequence[int]) -> list[int]:
    """1, 4, 7, ..., and then 2, 5, 8, ... in place of any that are tested or missing."""
    allowed = [number for number in available if number % 3 and number not in tested]
    return sorted(allowed, key=lambda number: (number % 3, number))[:TEACHING_WORLDS]


def taught(worlds: Sequence[World], seed: int) -> Policy:
    knowledge = Knowledge(SETTINGS)
    for world in worlds:
        for demonstration in demonstrations(world, SETTINGS, seed):
            knowledge.check(demonstration)
            knowledge.apply(demonstration)
    return knowledge.policy()


def measure(folder: Path, numbers: Sequence[int], seeds: Sequence[int]) -> dict[str, Any]:
    """For each seed, teach afresh and drive once through each of the numbered worlds."""
    files = sorted(folder.rglob("world_*.world"))
    if not files:
        raise Refusal(f"there is no world_*.world in {folder}")
    folder = files[0].parent
    available = [int(file.stem.removeprefix("world_")) for file in files if file.parent == folder]
    tested = [World.read(folder, number) for number in numbers]
    teaching = [World.read(folder, number) for number in teaching_worlds(available, numbers)]
    if not teaching:
        raise Refusal(f"{folder} has no world to teach on: each is tested, or a multiple of 3")

    runs = []
    for seed in seeds:
        print(f"seed {seed}: teaching on {len(teaching)} worlds, testing on {len(tested)}", file=sys.stderr)
        policy = taught(teaching, seed)
        for world in tested:
            ending, seconds = trial(world.simulator(JACKAL, chance(seed, "test", world.number)), policy)
            outcome = {"ending": ending, "seconds": round(seconds, 2), "score": world.score(ending, seconds)}
            runs.append({"seed": seed, "world": world.number, **outcome})
    return {
        "success": statistics.fmean(run["ending"] == "success" for run in runs),
        "score": statistics.fmean(run["score"] for run in runs),
        "endings": dict(collections.Counter(run["ending"] for run in runs)),
        "teaching_worlds": [world.number for world in teaching],
        "runs": runs,
    }


def whole_numbers(text: str) -> list[int]:
    numbers = [int(part) for part in text.split(",")]
    if min(numbers) < 0:
        raise ValueError(text)
    return numbers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds BARN's world_*.world and path_files/, at any depth")
    parser.add_argument(
        "--worlds", type=whole_numbers, default=range(0, 300, 6), help="to test on; by default 0,6,...,294"
    )
    parser.add_argument("--seeds", type=whole_numbers, default=[0, 1, 2], help="by default 0,1,2")
    parser.add_argument("--json", action="store_true", help="print the figures and every run as JSON")
    arguments = parser.parse_args()
    try:
        result = measure(arguments.folder, arguments.worlds, arguments.seeds)
    except Refusal as refusal:
        sys.exit(str(refusal))
    endings = ", ".join(f"{count} {ending}" for ending, count in result["endings"].items())
    summary = f"success {result['success']:.1%}, score {result['score']:.3f} ({endings})"
    print(json.dumps(result) if arguments.json else summary)


if __name__ == "__main__":
    main()
