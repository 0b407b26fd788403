"""Let the robot drive. Ctrl-C stops it, and so does any teleop input.

ddl run --to kitchen lab dock --laps 10 --wait 30     a run to each place in turn
ddl run --resume                                      on to the places that are left

The exit status is 0 if the robot reached every goal, and 1 if a run ended in any other way.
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
from ddl_ros.ui.options import add_namespace_option, place_option
from ddl_ros.words import listed

LINE_PERIOD = 1.0  # s between lines of progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--to", nargs="+", type=place_option, default=[], metavar="PLACE", help="see `ddl places`")
    add("--laps", type=int, default=1, metavar="N", help="go through them all, or round a loop, this often")
    add("--wait", type=float, default=0.0, metavar="SECONDS", help="at each place but the last")
    add("--and-back", action="store_true", help="then return, as an evaluation run, to where it began")
    add("--resume", action="store_true", help="go on with the latest run or errand, which was cut short")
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
    if not 1 <= arguments.laps < 2**32:
        raise Refusal(f"there cannot be {arguments.laps} laps")
    goal = Execute.Goal(
        to=arguments.to,
        laps=arguments.laps if arguments.laps > 1 else 0,
        wait=arguments.wait,
        and_back=arguments.and_back,
        resume=arguments.resume,
        goal=arguments.goal,
        time_limit=arguments.time_limit,
        evaluation=arguments.evaluation,
        teacher=arguments.teacher,
    )
    with Client(arguments.namespace) as client:
        result = _Onlooker(client).drive(goal)
    if result.ending == "refused" and not result.reached:
        raise Refusal(result.reason)
    if len(result.reached) > result.reached_goal:
        got_to = listed(result.reached, 12)
        print(f"The errand ended ({result.ending}): {result.reason}. The robot got to {got_to}.")
    else:
        print(_ending_in_words(result))
    print(
        f"{result.duration:.1f} s, {result.progress:.0%} of the way, {result.contacts} contacts, "
        f"{result.interventions} guard interventions, least clearance {result.clearance:.2f} m"
    )
    return 0 if result.reached_goal else 1


def _ending_in_words(run: Any) -> str:
    return f"{f'Run {run.number}' if run.number else 'The run'} ended ({run.ending}): {run.reason}."


class _Onlooker:
    """Asks for a run or an errand, prints its progress, and cancels it when the process is told to end."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._action = ActionClient(client.node, Execute, "ddl/execute")
        self._supervisor = Supervisor(client.node, STARTER, run="")
        self._heard, self._printed = math.inf, -math.inf
        self._activity = ""
        self._ended: Any = None  # the latest run, until another follows it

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
        if not state.running:
            self._ended = state if state.ending else self._ended
            return
        if self._ended:
            print(_ending_in_words(self._ended), flush=True)
            self._ended = None
        is_due = self._heard - self._printed >= LINE_PERIOD and not state.activity
        if state.driven_by and (is_due or state.activity != self._activity):
            self._printed, self._activity = self._heard, state.activity
            to = f" to {state.destination}" * state.on_errand
            doing = state.activity or f"driving{to} as {state.driven_by}"
            print(f"{state.elapsed:6.1f} s {state.progress:5.0%}  {doing}", flush=True)
