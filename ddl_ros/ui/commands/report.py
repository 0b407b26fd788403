"""Show what the robot has learnt, as one web page.

The page has the learning curve, the best runs, who drives where, where the teachers disagree, where more
demonstrations are needed, and why each reputation moved. It needs no network, and can be sent as it is.
The knowledge file is only read, so this also works during a session.

With several files, as in `ddl report monday.ddl tuesday.ddl`, it compares them side by side.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ddl_ros.paths import knowledge_path


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("files", nargs="*", metavar="FILE", help="knowledge files")
    parser.add_argument(
        "--knowledge",
        action="extend",
        nargs="+",
        default=[],
        metavar="FILE",
        help="the same (default: $DDL_KNOWLEDGE, or else ~/.ros/ddl/real.ddl)",
    )
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="default: ./NAME_report.html, or ./comparison.html"
    )


def run(arguments: Namespace) -> None:
    from ddl_ros.ui.report.saving import save_comparison, save_report  # takes a second, unlike `--help`

    first, *others = map(knowledge_path, [*arguments.knowledge, *arguments.files] or [""])
    name = "comparison.html" if others else f"{first.stem}_report.html"
    output = (arguments.output or Path(name)).expanduser().resolve()
    if others:
        save_comparison([first, *others], output)
    else:
        save_report(first, output)
    print(f"Wrote {output}\nOpen it in a browser: {output.as_uri()}")
