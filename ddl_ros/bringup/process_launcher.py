"""Starts the node list as child processes, where there is no `ros2 launch`."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import time
from argparse import ArgumentParser, Namespace
from typing import IO

from ddl_ros.bringup.plan import ARGUMENTS, Plan, plan
from ddl_ros.errors import Refusal
from ddl_ros.runtime.processes.launch_roster import RollCall
from ddl_ros.runtime.processes.node_command import ENDING_SIGNALS, REFUSED, RESTART_DELAY

SHUTDOWN_TIMEOUT = 10.0  # s that a node gets to shut down
LOG_FORMAT = "[{severity}] [{name}] {message}"


def add_launch_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "pairs", nargs="*", metavar="NAME:=VALUE", help="Any option, as ros2 launch spells it."
    )
    for name, meaning in ARGUMENTS.items():
        parser.add_argument(f"--{name.replace('_', '-')}", default="", help=meaning)


def launch(mode: str, arguments: Namespace) -> None:
    """Run the nodes until a signal, or until one of them refuses to work."""
    given = {name: getattr(arguments, name) for name in ARGUMENTS}
    for pair in arguments.pairs:
        name, found, value = pair.partition(":=")
        if not found:
            raise Refusal(f"'{pair}' is not of the form NAME:=VALUE")
        given[name] = value
    planned = plan(mode, given)
    print(planned.advice, flush=True)
    with contextlib.suppress(KeyboardInterrupt), Launched(planned) as launched:
        while True:
            time.sleep(RESTART_DELAY)
            for name, status in launched.ended().items():
                if status == REFUSED:
                    raise Refusal(f"{name} cannot run, for the reason above")
                print(f"{name} ended with status {status}; starting it again.", flush=True)
                launched.start(name)


class Launched:
    """The nodes' processes, as a context manager. Within it every ending signal acts like Ctrl-C."""

    def __init__(self, planned: Plan, log: IO[bytes] | None = None) -> None:
        self._commands = {node.name: node.command() for node in planned.nodes}
        self._environment = {"RCUTILS_CONSOLE_OUTPUT_FORMAT": LOG_FORMAT, **os.environ, **planned.environment}
        self._log = log
        self._processes: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> Launched:
        self._handlers = {
            number: signal.signal(number, signal.default_int_handler) for number in ENDING_SIGNALS
        }
        self._roll_call = RollCall()
        self._environment |= self._roll_call.environment
        with contextlib.ExitStack() as on_error:
            on_error.push(self)
            for name in self._commands:
                self.start(name)
            on_error.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        for number in ENDING_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        for process in self._processes.values():
            process.terminate()
            process.send_signal(signal.SIGCONT)
        self._roll_call.close()
        for process in self._processes.values():
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(SHUTDOWN_TIMEOUT)
            process.kill()
        for number, handler in self._handlers.items():
            signal.signal(number, handler)

    def start(self, name: str) -> None:
        self._processes[name] = subprocess.Popen(
            self._commands[name], env=self._environment, stdout=self._log, stderr=self._log
        )

    def ended(self) -> dict[str, int]:
        """The exit status of each node that is no longer running."""
        return {name: status for name, each in self._processes.items() if (status := each.poll()) is not None}
