"""Look at the robot's topics and say what to change.

It reports types, quality of service, rates, the lidar's mounting, returns from the robot's own parts, the
base's measured response, and the clock. It publishes nothing. Beside running nodes it takes their settings;
options go on top. The exit status is 1 if something must be fixed.
"""

import argparse
import os
import textwrap
from pathlib import Path
from typing import Any

from ddl_ros.bringup.plan import ARGUMENTS, PARAMETER_OF, read_parameter_file
from ddl_ros.ros.blocking_client import Client
from ddl_ros.runtime.settings.node_settings import parse_parameters
from ddl_ros.ui.doctor.checks import FIX, OK, Diagnosis, diagnose
from ddl_ros.ui.doctor.probe import examine
from ddl_ros.ui.options import add_namespace_option

OPTIONS = ("robot", "scan", "odom", "cmd_vel", "teleop", "bumper", "knowledge")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_namespace_option(parser)
    for name in (*OPTIONS, "params_file"):
        parser.add_argument(f"--{name.replace('_', '-')}", default="", help=ARGUMENTS[name])
    parser.add_argument("--seconds", type=float, default=4.0, help="how long to listen (default: 4)")


def run(arguments: argparse.Namespace) -> int:
    given = _given(arguments)
    parse_parameters(given)  # a mistake is better told before the wait
    print(f"Listening in domain {os.environ.get('ROS_DOMAIN_ID', 0)} ...", flush=True)
    with Client(arguments.namespace) as client:
        findings = diagnose(examine(client, given, arguments.seconds))
        findings.append(Diagnosis(FIX if client.transport.error else OK, "network", client.transport.words))
    for grade, subject, words in findings:
        print(textwrap.fill(f"{grade:5}{subject:10}{words}", 110, subsequent_indent=" " * 15))
    faults = sum(finding.grade == FIX for finding in findings)
    print(f"{faults} to fix." if faults else "Ready to teach.")
    return 1 if faults else 0


def _given(arguments: argparse.Namespace) -> dict[str, Any]:
    file = Path(arguments.params_file).expanduser()
    in_file = (
        read_parameter_file(file, arguments.namespace)["policy_executor"] if arguments.params_file else {}
    )
    options = {PARAMETER_OF.get(name, name): value for name in OPTIONS if (value := getattr(arguments, name))}
    return {**in_file, **options}
