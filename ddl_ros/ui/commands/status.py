"""Show what a knowledge file holds, its places, and each teacher's reputation.

It reads the file, so it works whether or not the nodes are running.
"""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ddl_ros.runtime.status_text import in_words, teacher_table
from ddl_ros.store.database import read_summary
from ddl_ros.ui.options import add_knowledge_option


def add_arguments(parser: ArgumentParser) -> None:
    add_knowledge_option(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(arguments: Namespace) -> None:
    summary = read_summary(arguments.knowledge)
    if "places" not in summary:  # its last writer knew of none
        summary["places"] = _places_in(arguments.knowledge)
    if arguments.json:
        print(json.dumps({"file": str(arguments.knowledge), **summary}, indent=2))
        return
    print(in_words(arguments.knowledge, summary))
    if names := [place["name"] for place in summary["places"]]:
        print(f"Places: {', '.join(names)}.")
    if summary["set_aside"]:
        print(f"Set aside: {', '.join(summary['set_aside'])}.")
    if summary["teachers"]:
        print(f"\n{teacher_table(summary)}")


def _places_in(path: Path) -> Any:
    from ddl_ros.store.knowledge_file import KnowledgeFile  # a replay takes far longer than all the rest

    with KnowledgeFile(path) as file:
        return file.knowledge.summary()["places"]
