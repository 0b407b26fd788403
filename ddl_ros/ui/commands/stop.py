"""Stop the robot: end any run, and send the base a zero.

It needs no node to be alive. The zero goes to the command topics of the latest session on this machine.
"""

import argparse
import dataclasses
from typing import Any

from std_srvs.srv import Trigger

from ddl_ros.errors import Refusal
from ddl_ros.ros.blocking_client import Client
from ddl_ros.ros.clock import spin_for
from ddl_ros.ros.emergency_stop import Halt, notes_of
from ddl_ros.ros.graph import subscribers
from ddl_ros.ros.topics.cmd_vel import CommandTopics
from ddl_ros.runtime.settings.topic_settings import Topics
from ddl_ros.runtime.timeouts import DISCOVERY_TIME
from ddl_ros.ui.options import add_namespace_option

NO_ANSWER = "No executor answered."
EXECUTOR_FIRST = 0.4  # s that the executor gets to end its run as "stopped", before a zero ends it as a fault


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cmd-vel", default="", metavar="TOPIC", help="the base's command topic, if no session has run here"
    )
    add_namespace_option(parser)


def run(arguments: argparse.Namespace) -> None:
    with Client(arguments.namespace) as client:
        node, request = client.node, _Request(client)
        outlets = _outlets(client, arguments.cmd_vel)
        spin_for(
            node,
            client.patience,
            until=lambda: request.answer() or any(subscribers(node, n) for n in outlets),
        )
        spin_for(node, EXECUTOR_FIRST, until=request.answer)
        if not (reached := _send_zeros(client, outlets, request)):
            raise Refusal(
                f"{request.answer() or NO_ANSWER} Nothing listens to {' or '.join(outlets)} in domain "
                f"{client.context.get_domain_id()}, so no base got a zero. Check --namespace and --cmd-vel; "
                "in simulation, first run the `export` line that the launch printed"
            )
        said = request.answer() or NO_ANSWER
        print(said if said == "Stopped the run." else f"{said} Sent a zero on {' and '.join(reached)}.")


class _Request:
    """Calls `ddl/stop` once, as soon as there is an executor."""

    def __init__(self, client: Client) -> None:
        self._service = client.node.create_client(Trigger, "ddl/stop")
        self._future: Any = None

    def answer(self) -> str:
        if self._future is None and self._service.service_is_ready():
            self._future = self._service.call_async(Trigger.Request())
        return self._future.result().message if self._future is not None and self._future.done() else ""


def _send_zeros(client: Client, outlets: dict[str, Topics], request: _Request) -> list[str]:
    """Gives the topics on which they were heard."""
    # With no run left to take it for a takeover, the zero is a teleop's, which a recording keeps.
    node, marked = client.node, not request.answer()
    senders = {
        name: CommandTopics(node, topics, sends=True, marked=marked) for name, topics in outlets.items()
    }
    halts = {name: Halt(node, commands) for name, commands in senders.items()}

    def heard() -> list[str]:
        return [name for name, commands in senders.items() if commands.has_base]

    def is_done() -> bool:
        return bool(request.answer() and heard()) and all(halts[name].has_sent for name in heard())

    spin_for(node, DISCOVERY_TIME, until=is_done)
    return heard()


def _outlets(client: Client, given: str) -> dict[str, Topics]:
    """By name. Behind a multiplexer, the teleop's topic and the base's own are two more ways to the base."""
    known = notes_of(client.node).topics()
    others = [
        dataclasses.replace(known, cmd_vel=name, cmd_vel_type="auto") for name in ("cmd_vel", given) if name
    ]
    return {
        client.node.resolve_topic_name(topics.cmd_vel): dataclasses.replace(
            topics, teleop="", teleop_type="auto"
        )
        for topics in (*others, known.for_teleop(), known)
    }
