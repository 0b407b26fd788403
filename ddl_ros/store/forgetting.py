"""Erasing one teacher from a knowledge file. It is written anew, so that nothing stays in free pages."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import (
    FORGOTTEN,
    Amendment,
    Critique,
    Demonstration,
    Entry,
    Erased,
    SetAside,
)
from ddl_ros.knowledge.amendments import END_FIELDS
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.policy.route_alignment import ROUTE_GAP
from ddl_ros.store.erasures import mark_of, teacher_of, without_name
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.store.rewriting import rewrite


@dataclass(frozen=True)
class Traces:
    """How much of a teacher a file holds."""

    demonstrations: int
    critiques: int
    mentions: int
    """Other teachers' comments, and names of their bags, in which the name occurs as a word."""


def traces_of(file: KnowledgeFile, teacher: str) -> Traces:
    history = file.knowledge.history
    return Traces(
        sum(source.teacher == teacher for source in history.demonstrations),
        sum(critique.teacher == teacher for critique in history.critiques),
        sum(
            teacher_of(entry) != teacher and without_name(entry, teacher) is not entry
            for entry in file.entries(with_views=())
        ),
    )


def forget(file: KnowledgeFile, teacher: str) -> None:
    """Replace the file, in one step. The caller took its writer's lock before opening it to read."""
    erasures = [*file.erasures, mark_of(teacher)]
    rewrite(file.path, _remains(file, teacher), file.path, file.settings, erasures=erasures)


def _remains(file: KnowledgeFile, teacher: str) -> Iterator[Entry]:
    history, driven = file.knowledge.history, _driven(file, teacher)
    sources = {source.id: source for source in history.demonstrations}
    theirs, names = {f"teacher {teacher}"}, _place_names(file.knowledge, teacher)
    for entry in file.entries(with_views=()):
        source = sources.get(entry.id)
        if source and source.teacher in (teacher, FORGOTTEN):
            theirs.add(f"demonstration {history.numbers[entry.id]}")
            yield Erased(driven=driven[source.rows])
        elif isinstance(entry, Critique) and entry.teacher == teacher:
            theirs.add(f"critique {history.numbers[entry.id]}")
            yield Erased()
        elif isinstance(entry, Demonstration):
            yield without_name(replace(entry, **names[entry.id]), teacher)
        elif isinstance(entry, Amendment):
            if entry.demonstration in names and (entry.kept or entry.one_way is not None):
                yield replace(entry, from_place=None, to_place=None)
        elif not (
            history.key(entry) in theirs if isinstance(entry, SetAside) else teacher_of(entry) == teacher
        ):
            yield without_name(entry, teacher)


def _place_names(knowledge: Knowledge, teacher: str) -> dict[str, dict[str, Any]]:
    """What each demonstration that stays calls its ends, by ID.

    A name belongs to its place, whoever gave it and through whichever demonstration. So the names go into the
    demonstrations themselves, and one that only the teacher's bore passes to another at that place.
    """
    sources = knowledge.history.demonstrations
    names = {
        source.id: {field: getattr(source, field) for field in END_FIELDS}
        for source in sources
        if source.teacher not in (teacher, FORGOTTEN)
    }
    for place in knowledge.places:
        ends = [end for end in place.ends if sources[end.source].id in names]
        if place.is_named and ends and all(end.name != place.name for end in ends):
            names[sources[ends[0].source].id][END_FIELDS[ends[0].is_last]] = place.name
    return names


def _driven(file: KnowledgeFile, teacher: str) -> Array:
    """The progress and speed of every pair, shape (n, 2). Pairs that no run used have no speed."""
    knowledge = file.knowledge
    pairs, used = knowledge.pairs, np.zeros(knowledge.pair_count, bool)
    for run in knowledge.history.runs:
        used[run.pairs] = True
    progress = _measured_anew(file, teacher)
    driven = np.zeros((len(pairs), 2), np.float32)
    for source in knowledge.history.demonstrations:
        if len(ids := source.first + np.flatnonzero(used[source.rows])):
            driven[source.rows, 0] = np.interp(np.arange(source.first, source.rows.stop), ids, progress[ids])
            driven[ids, 1] = pairs.speeds[ids]
    return driven


def _measured_anew(file: KnowledgeFile, teacher: str) -> Array:
    """Each pair's progress once the teacher is gone, whose demonstration may have measured out the route."""
    old, rest = file.knowledge.pairs.progress, Knowledge(file.settings)
    if not file.settings.perception.progress_weight:
        return old
    names = _place_names(file.knowledge, teacher)
    for entry in file.entries(with_views=Demonstration):
        if isinstance(entry, Demonstration) and entry.teacher != teacher:
            rest.apply(replace(entry, **names[entry.id]))
    history = file.knowledge.history
    kept = [source for source in history.demonstrations if source.teacher not in (teacher, FORGOTTEN)]
    new: Array = old - old.max(initial=0) - ROUTE_GAP  # a route that nobody else drove goes before them all
    if kept:
        before = np.concatenate([old[source.rows] for source in kept])
        order = np.argsort(before, kind="stable")
        before, leads = before[order], (rest.pairs.progress - before)[order]
        following = np.searchsorted(before, old).clip(max=len(before) - 1)
        nearest = np.where(
            old - before[following - 1] < before[following] - old, (following - 1).clip(min=0), following
        )
        new = np.where(np.abs(before[nearest] - old) < ROUTE_GAP / 2, old + leads[nearest], new)
    return new
