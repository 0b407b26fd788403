"""The scenarios behind the published figures, and what the benchmarks that use them share."""

import argparse
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from ddl_ros.paths import knowledge_path
from ddl_ros.sim.scenario import Scenario, load_scenario, shipped_scenarios
from ddl_ros.sim.studies.statistics import estimate

REAL_BUILDINGS = {path.stem: path for path in sorted(Path(__file__).with_name("scenarios").glob("*.yaml"))}


def arguments_for(description: str, parts: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--parts", nargs="+", choices=parts, default=parts)
    parser.add_argument("--seeds", type=int, help="instead of the published number")
    parser.add_argument("--first-seed", type=int, default=0, help="tuning used seeds from 900")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--results", type=Path, default=knowledge_path("").parent / "studies")
    return parser.parse_args()


def seeds_of(arguments: argparse.Namespace, published: int) -> range:
    return range(arguments.first_seed, arguments.first_seed + (arguments.seeds or published))


def all_scenarios() -> dict[str, Scenario]:
    """The routes through real buildings need their maps, from DDL_PUBLIC_DATA."""
    files = shipped_scenarios()
    if os.environ.get("DDL_PUBLIC_DATA"):
        files |= REAL_BUILDINGS
    else:
        print(f"Leaving out {' and '.join(REAL_BUILDINGS)}: DDL_PUBLIC_DATA is not set.\n")
    return {name: load_scenario(file) for name, file in files.items()}


def cell(by_seed: Sequence[Sequence[float]], form: str) -> str:
    """A mean with its 95% interval."""
    mean, interval = estimate(by_seed)
    if mean is None:
        return "-"
    return f"{mean:{form}}" + (f" ({interval[0]:{form}} to {interval[1]:{form}})" if interval else "")


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """In Markdown, each row as soon as it is known."""
    print(f"{title}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)
    print()
