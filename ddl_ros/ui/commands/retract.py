"""Take a critique back. Confidences and reputations become what they would be without it.

Its number is in the answer that it got. `ddl restore critique NUMBER` undoes this.
"""

from argparse import ArgumentParser, Namespace

from ddl_ros.data.entries import SetAside
from ddl_ros.ui.options import add_knowledge_option
from ddl_ros.ui.writer import amend


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("critique", metavar="NUMBER", help="the critique's number or ID")
    add_knowledge_option(parser)


def run(arguments: Namespace) -> None:
    amend(arguments.knowledge, [SetAside(subject="critique", name=arguments.critique)])
