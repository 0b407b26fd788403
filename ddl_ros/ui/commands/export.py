"""Write a knowledge file out as CSV tables and MCAP bags.

The tables hold demonstrations, pairs, runs and their ticks, critiques, verdicts and reputations. Each
demonstration and each run also becomes a bag of standard messages. Nothing is ever overwritten.
"""

import argparse
from pathlib import Path

from tqdm import tqdm

from ddl_ros.bags.exporting import FORMATS, export
from ddl_ros.data.entries import FORGOTTEN
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.options import add_knowledge_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, help="a new or empty folder (default: ./NAME_export)")
    add_knowledge_option(parser)
    parser.add_argument("--format", choices=FORMATS, help="write only tables, or only bags")


def run(arguments: argparse.Namespace) -> None:
    path = arguments.knowledge
    folder = (arguments.folder or Path(f"{path.stem}_export")).expanduser().resolve()
    formats = [arguments.format] if arguments.format else FORMATS
    with KnowledgeFile(path) as file:
        history = file.knowledge.history
        bags = len(history.demonstrations) + len(history.runs)
        with tqdm(total=bags, unit="bag", leave=False, delay=1, disable=None) as bar:
            export(file, folder, formats, bar.update)
    demonstrations = [source for source in history.demonstrations if source.teacher != FORGOTTEN]
    critiques = sum(critique.teacher != FORGOTTEN for critique in history.critiques)
    print(
        f"Exported {path} to {folder} as {' and '.join(map(str.upper, formats))}: "
        f"demonstrations {len(demonstrations)}, pairs {sum(source.count for source in demonstrations)}, "
        f"runs {len(history.runs)}, critiques {critiques}"
    )
