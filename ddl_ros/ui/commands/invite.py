"""Give a teacher a personal link, and its QR code, with which to critique from their phone.

The page is served while a session runs with web:=local or web:=lan. Whoever holds the link is that teacher.
It is shown only now: inviting them again makes a new one, and ends this one. Anyone new is enrolled.
"""

import io
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import segno

from ddl_ros.data.entries import Enrolment, teacher_name
from ddl_ros.nodes.web.exposure import LOOPBACK, address_of
from ddl_ros.runtime.invitations import Invitations
from ddl_ros.runtime.settings.web_settings import WebSettings
from ddl_ros.store.database import read_summary
from ddl_ros.ui.options import add_knowledge_option
from ddl_ros.ui.writer import amend

WHITE_ON_BLACK, AS_BEFORE = "\x1b[97;40m", "\x1b[0m"  # a code must not be inverted by the terminal's theme


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("teacher", metavar="TEACHER")
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--operator", action="store_true", help="the link can also send the robot to a place")
    kind.add_argument("--revoke", action="store_true", help="end their link, and make no new one")
    add_knowledge_option(parser)


def run(arguments: Namespace) -> None:
    teacher, invitations = teacher_name(arguments.teacher), Invitations(arguments.knowledge)
    if arguments.revoke:
        print(f"{invitations.end_link(teacher)}.")
        return
    _enrol(arguments.knowledge, teacher)
    served = invitations.address
    link = (served or address_of(WebSettings())) + invitations.invite(teacher, arguments.operator)
    _print_code(link)
    power = ", and can send the robot to a place" * arguments.operator
    print(f"{link}\n\nWhoever has this link speaks as {teacher}{power}. Any earlier link of theirs is ended.")
    if not served:
        print(
            "No session has served the page yet. This link will open on this machine, under web:=local.\n"
            "For a phone, start the session with web:=lan, and then invite them again."
        )
    elif f"//{LOOPBACK}:" in served:
        print("It opens on this machine only. For a phone, start the session with web:=lan.")


def _enrol(path: Path, teacher: str) -> None:
    if all(each["name"] != teacher for each in read_summary(path)["teachers"]):
        amend(path, [Enrolment(teacher=teacher)])


def _print_code(link: str) -> None:
    code = segno.make_qr(link)
    if "utf" not in (sys.stdout.encoding or "").lower():
        code.terminal(sys.stdout)
        return
    before, after = (WHITE_ON_BLACK, AS_BEFORE) if sys.stdout.isatty() else ("", "")
    code.terminal(drawn := io.StringIO(), compact=True)
    for line in drawn.getvalue().splitlines():
        print(before + line + after)
