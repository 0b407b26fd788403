"""Copy a knowledge file, whole or in part, even while it is in use.

The source is only read, and nothing is ever overwritten. To compare two conditions, fork the demonstrations
once for each, and teach each fork.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ddl_ros.runtime.status_text import in_words
from ddl_ros.store.database import read_summary
from ddl_ros.store.forking import fork
from ddl_ros.ui.options import add_knowledge_option


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("new", type=Path, metavar="NEW", help="the file to make")
    add_knowledge_option(parser)
    part = parser.add_mutually_exclusive_group()
    part.add_argument("--demonstrations-only", action="store_true", help="leave out runs and critiques")
    part.add_argument("--at-run", type=int, metavar="N", help="stop after run N and its critiques")
    parser.add_argument(
        "--method", choices=("default", "paper"), help="how the fork learns (default: as the source does)"
    )


def run(arguments: Namespace) -> None:
    target = arguments.new.expanduser().resolve()
    fork(
        arguments.knowledge,
        target,
        demonstrations_only=arguments.demonstrations_only,
        at_run=arguments.at_run,
        method=arguments.method,
    )
    summary = read_summary(target)
    print(f"{in_words(target, summary)} Its method is '{summary['method']}'.")
