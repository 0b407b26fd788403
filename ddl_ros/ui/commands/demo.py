"""Start or stop recording a demonstration.

ddl demo start ana      then drive with any teleop
ddl demo stop           keeps it, without its idle start and end
ddl demo stop --discard

Name its ends with `start --from dock` and `stop --to kitchen`, and `ddl run --to` can go to either.
"""

import argparse

from ddl_ros.errors import Refusal
from ddl_ros.ros.blocking_client import Client
from ddl_ros.srv import StartDemo, StopDemo
from ddl_ros.ui.options import add_namespace_option, place_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    steps = parser.add_subparsers(dest="step", required=True)
    start = steps.add_parser("start", help="start recording under a teacher's name")
    start.add_argument("name", nargs="?", default="", metavar="TEACHER", help="who is about to drive")
    start.add_argument("--teacher", default="", help="the same, as an option")
    start.add_argument(
        "--from", dest="from_place", type=place_option, default="", metavar="PLACE", help="where it begins"
    )
    start.add_argument("--one-way", action="store_true", help="never drive it in the other direction")
    stop = steps.add_parser("stop", help="end the recording and keep it")
    stop.add_argument("--to", type=place_option, default="", metavar="PLACE", help="where it ends")
    stop.add_argument("--discard", action="store_true", help="throw it away instead")
    stop.add_argument("--teacher", default="", help="only if it is this teacher who is recording")
    for step in (start, stop):
        add_namespace_option(step)


def run(arguments: argparse.Namespace) -> None:
    with Client(arguments.namespace) as client:
        if arguments.step == "start":
            request = StartDemo.Request(
                teacher=arguments.teacher or arguments.name,
                from_place=arguments.from_place,
                one_way=arguments.one_way,
            )
            answer = client.call(StartDemo, "ddl/start_demo", request)
        else:
            request = StopDemo.Request(
                discard=arguments.discard, teacher=arguments.teacher, to_place=arguments.to
            )
            answer = client.call(StopDemo, "ddl/stop_demo", request)
    if not answer.success:
        raise Refusal(answer.message)
    print(answer.message)
