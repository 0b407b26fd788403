"""A knowledge file becomes a folder of bags and tables."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from ddl_ros.bags import exported
from ddl_ros.bags.tables import write_tables
from ddl_ros.errors import Refusal
from ddl_ros.learning.record import Demonstration, Run
from ddl_ros.store.knowledge_file import KnowledgeFile

FORMATS = ("csv", "mcap")


def export(
    file: KnowledgeFile,
    folder: Path,
    formats: Collection[str] = FORMATS,
    wrote_bag: Callable[[], object] = lambda: None,
) -> None:
    """Fill a new or empty folder. Nothing appears in it unless everything was written."""
    try:
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise Refusal(f"{folder} exists, and an export never overwrites; name a new or empty folder")
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".unfinished_", dir=folder) as unfinished:
            if "csv" in formats:
                write_tables(file, Path(unfinished))
            if "mcap" in formats:
                _write_bags(file, Path(unfinished), wrote_bag)
            for item in list(Path(unfinished).iterdir()):
                item.rename(folder / item.name)
    except OSError as error:
        raise Refusal(f"cannot write to {folder}: {error.strerror}") from error


def _write_bags(file: KnowledgeFile, folder: Path, wrote_bag: Callable[[], object]) -> None:
    history = file.knowledge.history
    for entry in file.entries():
        number = history.numbers.get(entry.id, 0)
        if isinstance(entry, Demonstration):
            # Kept apart, so that importing all demonstrations does not bring back what was set aside.
            kind = "set_aside" if history.demonstrations[number - 1].aside else "demonstrations"
            teacher = re.sub(r"\W+", "_", entry.teacher)[:32].strip("_")
            exported.write(entry, folder / kind / f"{number:04}-{teacher}".rstrip("-"))
            wrote_bag()
        elif isinstance(entry, Run):
            exported.write(entry, folder / "runs" / f"{number:04}-run")
            wrote_bag()
