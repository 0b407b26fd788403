"""A knowledge file becomes a folder of bags and tables."""

from __future__ import annotations

import re
import shutil
from collections.abc import Callable, Collection
from pathlib import Path

from ddl_ros.bags import mcap_format
from ddl_ros.bags.csv_export import write_tables
from ddl_ros.data.entries import Demonstration, Run
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.amendments import as_amended
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.store.scratch import PREFIX, is_abandoned, scratch_folder

FORMATS = ("csv", "mcap")
MOVING = ".moving"  # in a whole draft: the names of what is being moved out of it
DRAFT = re.compile(rf"{re.escape(PREFIX)}.*|\.unfinished_\w{{8}}")  # the second is an earlier release's


def export(
    file: KnowledgeFile,
    folder: Path,
    formats: Collection[str] = FORMATS,
    wrote_bag: Callable[[], object] = lambda: None,
) -> None:
    """Fill a new or empty folder. Nothing appears in it unless everything was written."""
    try:
        if folder.is_dir():
            _clear_killed_export(folder)
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise Refusal(f"{folder} exists, and an export never overwrites; name a new or empty folder")
        folder.mkdir(parents=True, exist_ok=True)
        with scratch_folder(folder) as draft:
            if "csv" in formats:
                write_tables(file, draft)
            if "mcap" in formats:
                _write_bags(file, draft, wrote_bag)
            names = [item.name for item in draft.iterdir()]
            (draft / MOVING).write_text("\n".join(names))
            try:
                for name in names:
                    (draft / name).rename(folder / name)
            except BaseException:
                _take_back(draft)
                raise
    except OSError as error:
        raise Refusal(f"cannot write to {folder}: {error.strerror}") from error


def _clear_killed_export(folder: Path) -> None:
    """Empty a folder that holds what a killed export left, and nothing else."""
    drafts = [item for item in folder.iterdir() if DRAFT.fullmatch(item.name) and is_abandoned(item)]
    if set(folder.iterdir()) <= {*drafts, *(item for draft in drafts for item in _moved_from(draft))}:
        for draft in drafts:
            _take_back(draft)
            shutil.rmtree(draft)


def _moved_from(draft: Path) -> list[Path]:
    names = (draft / MOVING).read_text().splitlines() if (draft / MOVING).exists() else []
    return [
        item for item in draft.parent.iterdir() if item.name in names and not (draft / item.name).exists()
    ]


def _take_back(draft: Path) -> None:
    for item in _moved_from(draft):
        item.rename(draft / item.name)


def _write_bags(file: KnowledgeFile, folder: Path, wrote_bag: Callable[[], object]) -> None:
    history = file.knowledge.history
    for entry in file.entries():
        number = history.numbers.get(entry.id, 0)
        if isinstance(entry, Demonstration):
            # Kept apart, so that importing all demonstrations does not bring back what was set aside.
            kind = "set_aside" if history.demonstrations[number - 1].aside else "demonstrations"
            teacher = re.sub(r"\W+", "_", entry.teacher)[:32].strip("_")
            mcap_format.write(
                as_amended(entry, history), folder / kind / f"{number:04}-{teacher}".rstrip("-")
            )
            wrote_bag()
        elif isinstance(entry, Run):
            mcap_format.write(entry, folder / "runs" / f"{number:04}-run")
            wrote_bag()
