"""Copies of a knowledge file: all of it, its demonstrations alone, or what it held after some run."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Iterator
from pathlib import Path

from ddl_ros.data.entries import Critique, Demonstration, Entry, Erased, Run, SetAside
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.amendments import as_amended
from ddl_ros.store.database import become_writer
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.store.rewriting import rewrite


def fork(
    source: Path,
    target: Path,
    *,
    demonstrations_only: bool = False,
    at_run: int | None = None,
    method: str | None = None,
) -> None:
    """Write a new file at `target`. The source may be in use, and is only read."""
    _require_free(target)
    with KnowledgeFile(source) as file:
        runs = len(file.knowledge.history.runs)
        if demonstrations_only:
            entries = _demonstrations(file)
        elif at_run is None:
            entries = file.entries(with_views=())
        elif 0 <= at_run <= runs:
            entries = _up_to(file, at_run)
        else:
            raise Refusal(f"there is no run {at_run}; {source} has {runs}")
        settings = dataclasses.replace(file.settings, method=method or file.settings.method)
        is_whole = not demonstrations_only and at_run is None and settings == file.settings
        with become_writer(target):
            _require_free(target)
            rewrite(file.path, entries, target, settings, file.knowledge if is_whole else None)


def _require_free(target: Path) -> None:
    """SQLite would play a journal that some earlier file left into the new one."""
    for name in (target, f"{target}-journal"):
        if os.path.lexists(name):
            raise Refusal(f"{name} exists, and a fork never overwrites; choose another name")


def _demonstrations(file: KnowledgeFile) -> Iterator[Entry]:
    """They keep their numbers, names, trims and marks, and those that are set aside stay so."""
    history = file.knowledge.history
    numbers = {source.id: number for number, source in enumerate(history.demonstrations, 1)}
    teachers = {source.teacher for source in history.demonstrations}
    for entry in file.entries(with_views=()):
        if entry.id in numbers:
            yield as_amended(entry, history) if isinstance(entry, Demonstration) else entry
        if isinstance(entry, Demonstration) and history.is_aside("demonstration", numbers[entry.id]):
            yield SetAside(subject="demonstration", name=str(numbers[entry.id]))
    for name in history.teachers:
        if name in teachers and history.is_aside("teacher", name):
            yield SetAside(subject="teacher", name=name)


def _up_to(file: KnowledgeFile, last: int) -> Iterator[Entry]:
    """All that came before the report of the next run, except what was already being said about that run."""
    history = file.knowledge.history
    runs = {run.id for run in history.runs[:last]}
    critiques: dict[str, str] = {}  # the new number of each, by what setting it aside is called in the old
    for entry in file.entries(with_views=()):
        if isinstance(entry, Run) and entry.id not in runs:
            return
        if isinstance(entry, Critique) and entry.run not in runs:
            continue
        if isinstance(entry, Critique) or (isinstance(entry, Erased) and entry.driven is None):
            critiques[f"critique {history.numbers[entry.id]}"] = str(len(critiques) + 1)
        elif isinstance(entry, SetAside) and entry.subject == "critique":
            if (key := history.key(entry)) not in critiques:
                continue
            entry = dataclasses.replace(entry, name=critiques[key])
        yield entry
