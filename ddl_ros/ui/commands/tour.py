"""Watch scripted teachers teach a simulated robot, from start to finish, over ROS.

This is what `make demo` runs. It starts the same nodes as `ddl teach`, in a domain of their own and in
lock-step, and the teachers and critics of the scenario use the same topics and services as people would.
"""

import os
from argparse import ArgumentParser, Namespace

from ddl_ros.bringup.domain_isolation import MIDDLEWARE, require_middleware
from ddl_ros.errors import Refusal


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "scenario", nargs="?", default="school_errand", help="a file or a name (default: school_errand)"
    )
    parser.add_argument(
        "--demonstrations", type=int, default=1, metavar="N", help="from each teacher (default: 1)"
    )
    parser.add_argument("--runs", type=int, default=8, metavar="N", help="that are critiqued (default: 8)")
    parser.add_argument(
        "--trials", type=int, default=1, metavar="N", help="runs before and after (default: 1)"
    )
    parser.add_argument("--no-saboteur", action="store_true", help="leave out the critic who means harm")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--knowledge", metavar="FILE", help="a new file to keep the result in (default: one in ~/.ros/ddl)"
    )


def run(arguments: Namespace) -> None:
    print("Starting the nodes ...", flush=True)
    require_middleware()
    os.environ.update(MIDDLEWARE)  # importing rclpy loads it, and the teachers are in this process
    from ddl_ros.ui.tour.narration import tour  # takes seconds, which `--help` should not

    if min(arguments.demonstrations, arguments.trials) < 1 or min(arguments.runs, arguments.seed) < 0:
        raise Refusal("--demonstrations and --trials must be at least 1, and --runs and --seed at least 0")
    tour(arguments)
