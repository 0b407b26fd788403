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


def place_option(typed: str) -> str:
    """The type of an option that names a place, or none."""
    from ddl_ros.data.entries import place_name  # `ddl status` does without NumPy

    return typed and place_name(typed)


def add_namespace_option(parser: ArgumentParser) -> None:
    parser.add_argument("--namespace", default="", help="the robot's namespace")
