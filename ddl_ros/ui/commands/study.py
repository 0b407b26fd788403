"""Rehearse a scenario with scripted teachers, without ROS, and compare methods."""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import Any

from ddl_ros.errors import Refusal
from ddl_ros.paths import knowledge_path
from ddl_ros.sim.scenario import load_scenario
from ddl_ros.sim.studies.statistics import figures
from ddl_ros.sim.studies.study import study


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("scenario", help="a scenario file, or a shipped one such as school_run")
    parser.add_argument("--seeds", type=int, default=5, metavar="N", help="sessions for each method (5)")
    parser.add_argument("--first-seed", type=int, default=0, metavar="N", help="(0)")
    parser.add_argument("--runs", type=int, default=10, metavar="N", help="fresh runs after a session (10)")
    parser.add_argument("--methods", nargs="+", default=[], metavar="NAME", help="which to compare (all)")
    parser.add_argument("--no-guard", action="store_true", help="drive without the guard")
    parser.add_argument("--jobs", type=int, default=-1, metavar="N", help="processes (one for each core)")
    parser.add_argument(
        "--results",
        type=Path,
        metavar="DIR",
        help="where sessions are saved and resumed from (under ROS_HOME)",
    )
    parser.add_argument("--json", action="store_true", help="print every figure, as JSON")


def run(arguments: argparse.Namespace) -> None:
    if min(arguments.seeds, arguments.runs) < 1 or arguments.first_seed < 0 or not arguments.jobs:
        raise Refusal("--seeds, --runs and --jobs must be at least 1, and --first-seed at least 0")
    scenario = load_scenario(arguments.scenario)
    scenario.require_teachers()
    sessions = study(
        scenario,
        range(arguments.first_seed, arguments.first_seed + arguments.seeds),
        arguments.methods,
        {"guard.enabled": False} if arguments.no_guard else {},
        results=arguments.results or knowledge_path("").parent / "studies",
        fresh_runs=arguments.runs,
        jobs=arguments.jobs,
    )
    result = figures(sessions)
    print(json.dumps(result, indent=2) if arguments.json else "\n".join(_lines(result)))


def _lines(result: dict[str, Any]) -> list[str]:
    methods = result["methods"]
    lines = [f"{'method':18}{'clean runs':22}{'duration, s':24}switches   jerk"]
    for name, method in methods.items():
        clean, duration = _estimate(method, "clean_share", ".0%"), _estimate(method, "duration_s", ".1f")
        lines.append(f"{name:18}{clean:22}{duration:24}{method['switches']:8.1f}{method['jerk']:7.1f}")
    if "default" not in methods:
        return lines
    default = methods["default"]
    lines += ["", f"{'teacher':18}demonstration, s   share of driving   satisfaction   reputation   silenced"]
    for name, teacher in result["teachers"].items():
        lines.append(
            f"{name:18}{_estimate(teacher, 'demonstration_s', '.1f'):>16}{default['share'][name]:19.0%}"
            f"{default['satisfaction'][name]:15.2f}{teacher['reputation']:13.2f}{teacher['silenced_share']:11.0%}"
        )
    lines += ["", f"{'watched run':18}{'clean runs':22}duration, s"]
    for number, point in enumerate(default["learning_curve"], 1):
        if number <= 3 or number % 5 == 0:
            clean, duration = _estimate(point, "clean_share", ".0%"), _estimate(point, "duration_s", ".1f")
            lines.append(f"{number:<18}{clean:22}{duration}")
    return lines


def _estimate(row: dict[str, Any], name: str, form: str) -> str:
    interval = row.get(f"{name}_interval")
    if row[name] is None:
        return "-"
    return f"{row[name]:{form}}" + (f" ({interval[0]:{form}} to {interval[1]:{form}})" if interval else "")
