"""Show what a knowledge file holds, and each teacher's reputation.

It reads the file, so it works whether or not the nodes are running.
"""

import json
from argparse import ArgumentParser, Namespace

from ddl_ros.runtime.status_text import in_words, teacher_table
from ddl_ros.store.database import read_summary
from ddl_ros.ui.options import add_knowledge_option


def add_arguments(parser: ArgumentParser) -> None:
    add_knowledge_option(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> None:
    summary = read_summary(arguments.knowledge)
    if arguments.json:
        print(json.dumps({"file": str(arguments.knowledge), **summary}, indent=2))
        return
    print(in_words(arguments.knowledge, summary))
    if summary["set_aside"]:
        print(f"Set aside: {', '.join(summary['set_aside'])}.")
    if summary["teachers"]:
        print(f"\n{teacher_table(summary)}")
