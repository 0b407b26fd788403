"""Let someone critique who has given no demonstration.

A kept demonstration enrols its teacher by itself. Until they have proved themselves, those enrolled here
share one teacher's say between them.
"""

from argparse import ArgumentParser, Namespace

from ddl_ros.data.entries import Enrolment
from ddl_ros.ui.options import add_knowledge_option
from ddl_ros.ui.writer import amend


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("teachers", nargs="+", metavar="NAME")
    add_knowledge_option(parser)


def run(arguments: Namespace) -> None:
    amend(arguments.knowledge, [Enrolment(teacher=name) for name in arguments.teachers])
