"""The panel's options, which are the same for `ddl panel` and after rqt's `--args`."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ddl_ros.client.model.actions import PERMISSIONS
from ddl_ros.data.entries import teacher_name
from ddl_ros.errors import Refusal
from ddl_ros.ui.options import add_namespace_option


def add_panel_options(parser: ArgumentParser) -> None:
    parser.add_argument("--teacher", default="", metavar="NAME", help="who sits at this panel")
    parser.add_argument(
        "--participant",
        action="store_true",
        help="lock the panel to that teacher, who can then only critique and stop, and hide authorship, "
        "reputations and others' votes",
    )
    parser.add_argument(
        "--allow",
        nargs="+",
        default=[],
        choices=PERMISSIONS,
        metavar="WHAT",
        help="what else the participant may do. "
        + "; ".join(f"{name}: {meaning}" for name, meaning in PERMISSIONS.items()),
    )
    add_namespace_option(parser)


def panel_options(arguments: Namespace) -> dict[str, Any]:
    """The arguments for a `Panel`, checked."""
    if arguments.participant and not arguments.teacher:
        raise Refusal("--participant needs --teacher NAME, to say whom the panel is locked to")
    if arguments.allow and not arguments.participant:
        raise Refusal("--allow is only for --participant; any other panel can do everything")
    teacher = teacher_name(arguments.teacher) if arguments.teacher else ""
    return {
        "teacher": teacher,
        "participant": arguments.participant,
        "namespace": arguments.namespace,
        "allowed": arguments.allow,
    }
