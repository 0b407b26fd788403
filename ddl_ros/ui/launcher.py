"""Starts the node list as child processes, where there is no `ros2 launch`."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import IO

from ddl_ros.errors import Refusal
from ddl_ros.nodes.node_list import ARGUMENTS, ESSENTIAL_NODES, Plan, plan

GRACE = 10.0  # s that a node gets for its last act


def add_launch_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "pairs", nargs="*", metavar="NAME:=VALUE", help="Any option, as ros2 launch spells it."
    )
    for name, meaning in ARGUMENTS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", default="", help=meaning)


def launch(mode: str, arguments: Namespace) -> int:
    """Run the nodes until a signal, or until one ends that the others cannot do without."""
    given = {name: getattr(arguments, name) for name in ARGUMENTS}
    for pair in arguments.pairs:
        name, found, value = pair.partition(":=")
        if not found:
            raise Refusal(f"'{pair}' is not of the form NAME:=VALUE")
        given[name] = value
    planned = plan(mode, given)
    print(planned.advice, flush=True)
    with contextlib.suppress(KeyboardInterrupt), started(planned) as processes:
        running = dict(processes)
        while running:
            time.sleep(0.2)
            for name in [name for name, process in running.items() if process.poll() is not None]:
                print(f"{name} has ended, with status {running.pop(name).returncode}", file=sys.stderr)
                if name in ESSENTIAL_NODES:
                    return 1
        return 1
    return 0


@contextlib.contextmanager
def started(planned: Plan, log: IO[bytes] | None = None) -> Iterator[dict[str, subprocess.Popen[bytes]]]:
    """Start the nodes, and end them afterwards. Meanwhile SIGTERM and SIGHUP act like Ctrl-C."""
    environment = {
        "RCUTILS_CONSOLE_OUTPUT_FORMAT": "[{severity}] [{name}] {message}",
        **os.environ,
        **planned.environment,
    }
    endings = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
    handlers = {number: signal.signal(number, signal.default_int_handler) for number in endings}
    processes: dict[str, subprocess.Popen[bytes]] = {}
    try:
        for node in planned.nodes:
            processes[node.name] = subprocess.Popen(node.command(), env=environment, stdout=log, stderr=log)
        yield processes
    finally:
        for number in endings:
            signal.signal(number, signal.SIG_IGN)
        for process in processes.values():
            process.terminate()
        for process in processes.values():
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(GRACE)
            process.kill()
        for number, handler in handlers.items():
            signal.signal(number, handler)
