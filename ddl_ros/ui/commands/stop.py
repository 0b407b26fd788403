"""Stop the run under way."""

import argparse

from std_srvs.srv import Trigger

from ddl_ros.nodes.client import Client
from ddl_ros.ui.options import add_namespace_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_namespace_option(parser)


def run(arguments: argparse.Namespace) -> None:
    with Client(arguments.namespace) as client:
        print(client.call(Trigger, "ddl/stop", Trigger.Request()).message)
