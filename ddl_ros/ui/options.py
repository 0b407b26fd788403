"""Options that several commands share."""

from argparse import ArgumentParser

from ddl_ros.paths import knowledge_path


def add_knowledge_option(parser: ArgumentParser) -> None:
    """`arguments.knowledge` is then the file's full path."""
    parser.add_argument(
        "--knowledge",
        type=knowledge_path,
        default="",
        metavar="FILE",
        help="the knowledge file (default: $DDL_KNOWLEDGE, or else ~/.ros/ddl/real.ddl)",
    )


def add_namespace_option(parser: ArgumentParser) -> None:
    parser.add_argument("--namespace", default="", help="the robot's namespace")
