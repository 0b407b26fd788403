"""Stop the run under way."""

import argparse

from std_srvs.srv import Trigger

from ddl_ros.nodes.client import Client


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--namespace", default="", help="the robot's namespace")


def run(arguments: argparse.Namespace) -> None:
    with Client(arguments.namespace) as client:
        print(client.call(Trigger, "ddl/stop", Trigger.Request()).message)
