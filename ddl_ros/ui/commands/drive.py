"""Start the nodes that drive with a knowledge file, and learn nothing.

The same as drive.launch.py, for machines without the `ros2` command. Ctrl-C ends it.
"""

from argparse import ArgumentParser, Namespace

from ddl_ros.bringup.process_launcher import add_launch_arguments, launch


def add_arguments(parser: ArgumentParser) -> None:
    add_launch_arguments(parser)


def run(arguments: Namespace) -> None:
    launch("drive", arguments)
