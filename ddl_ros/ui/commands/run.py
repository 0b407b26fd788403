"""Let the robot drive. Ctrl-C stops it, and so does any teleop input.

The exit status is 0 if the robot reached the goal, and 1 if the run ended in any other way.
"""

import argparse
import math
import signal
import threading
import time
from typing import Any

from rclpy.action import ActionClient
from unique_identifier_msgs.msg import UUID

from ddl_ros.action import Execute
from ddl_ros.errors import Refusal
from ddl_ros.ros.blocking_client import Client
from ddl_ros.ros.heartbeat import STARTER, Supervisor, starters_goal_id
from ddl_ros.runtime.processes.node_command import ENDING_SIGNALS
from ddl_ros.ui.options import add_namespace_option

LINE_PERIOD = 1.0  # s between lines of progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--teacher", default="", help="who holds the controls; their takeover is kept as a correction"
    )
    parser.add_argument(
        "--goal",
        nargs=2,
        type=float,
        default=[],
        metavar=("X", "Y"),
        help="in metres in the odometry frame (default: where the demonstrations ended)",
    )
    parser.add_argument("--time-limit", type=float, default=0.0, metavar="SECONDS", help="give up after this")
    parser.add_argument("--evaluation", action="store_true", help="record the outcomes and teach nothing")
    add_namespace_option(parser)


def run(arguments: argparse.Namespace) -> int:
    goal = Execute.Goal(
        goal=arguments.goal,
        time_limit=arguments.time_limit,
        evaluation=arguments.evaluation,
        teacher=arguments.teacher,
    )
    with Client(arguments.namespace) as client:
        result = _Onlooker(client).drive(goal)
    if result.ending == "refused":
        raise Refusal(result.reason)
    print(
        f"Run {result.number} ended" if result.number else "The run ended",
        f"({result.ending}): {result.reason}.",
    )
    print(
        f"{result.duration:.1f} s, {result.progress:.0%} of the way, {result.contacts} contacts, "
        f"{result.interventions} guard interventions, least clearance {result.clearance:.2f} m"
    )
    return 0 if result.reached_goal else 1


class _Onlooker:
    """Asks for one run, prints its progress, and cancels it when the process is told to end."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._action = ActionClient(client.node, Execute, "ddl/execute")
        self._supervisor = Supervisor(client.node, STARTER, run="")
        self._heard, self._printed = math.inf, -math.inf

    def drive(self, goal: Any) -> Any:
        client, interrupted = self._client, threading.Event()
        client.wait_for(self._action.server_is_ready, client.missing("ddl/execute"))
        for number in ENDING_SIGNALS:  # from here on, leaving at once would leave the robot driving
            signal.signal(number, lambda *_: interrupted.set())
        accepted = self._action.send_goal_async(goal, self._on_feedback, UUID(uuid=starters_goal_id()))
        client.wait_for(accepted.done, "the executor to accept the run")
        outcome = accepted.result().get_result_async()
        self._heard = time.monotonic()
        client.wait_for(lambda: outcome.done() or interrupted.is_set() or self._is_alone(), "", math.inf)
        if not outcome.done():
            accepted.result().cancel_goal_async()
            client.wait_for(
                outcome.done, "the executor to confirm the stop. Check that the robot stands still", 3
            )
        return outcome.result().result

    def _is_alone(self) -> bool:
        return time.monotonic() - self._heard > self._client.patience

    def _on_feedback(self, message: Any) -> None:
        state, self._heard = message.feedback.state, time.monotonic()
        self._supervisor.run = state.id
        if state.driven_by and self._heard - self._printed >= LINE_PERIOD:
            self._printed = self._heard
            print(f"{state.elapsed:6.1f} s {state.progress:5.0%}  driving as {state.driven_by}", flush=True)
