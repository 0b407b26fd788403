"""Leave a run, a demonstration, a teacher or a critique out of what is learnt.

Nothing is erased: `ddl restore` brings it back. A teacher's link for their phone ends for good.
"""

from argparse import ArgumentParser, Namespace

from ddl_ros.data.entries import SUBJECTS, SetAside
from ddl_ros.runtime.invitations import Invitations
from ddl_ros.ui.options import add_knowledge_option
from ddl_ros.ui.writer import amend


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("subject", choices=SUBJECTS)
    parser.add_argument("name", metavar="WHICH", help="its number or ID, or the teacher's name")
    add_knowledge_option(parser)


def run(arguments: Namespace) -> None:
    amend(arguments.knowledge, [SetAside(subject=arguments.subject, name=arguments.name)])
    if arguments.subject == "teacher":
        Invitations(arguments.knowledge).revoke(arguments.name)
