"""Start the nodes that record demonstrations, drive, and learn from critiques.

The same as teach.launch.py, for machines without the `ros2` command. Ctrl-C ends it.
"""

from argparse import ArgumentParser, Namespace

from ddl_ros.bringup.process_launcher import add_launch_arguments, launch


def add_arguments(parser: ArgumentParser) -> None:
    add_launch_arguments(parser)


def run(arguments: Namespace) -> None:
    launch("teach", arguments)
