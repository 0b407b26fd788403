"""Show what the robot has learnt, as one web page.

The page has the learning curve, the best runs, who drives where, where the teachers disagree, where more
demonstrations are needed, and why each reputation moved. It needs no network, and can be sent as it is.
The knowledge file is only read, so this also works during a session.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ddl_ros.ui.options import add_knowledge_option


def add_arguments(parser: ArgumentParser) -> None:
    add_knowledge_option(parser)
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="default: ./NAME_report.html")


def run(arguments: Namespace) -> None:
    from ddl_ros.ui.report.saving import save_report  # takes a second, which `--help` should not

    output = (arguments.output or Path(f"{arguments.knowledge.stem}_report.html")).expanduser().resolve()
    save_report(arguments.knowledge, output)
    print(f"Wrote {output}\nOpen it in a browser: {output.as_uri()}")
