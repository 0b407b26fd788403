"""A panel's copy of the history, kept current by the rows that knowledge_base sends."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

from ddl_ros.runtime.history_rows import (
    AsideRow,
    CritiqueRow,
    DemonstrationRow,
    Row,
    RunRow,
    VerdictRow,
    WishesRow,
)


class Logbook:
    def __init__(self) -> None:
        self.demonstrations: dict[int, DemonstrationRow] = {}
        self.runs: dict[int, RunRow] = {}
        self.critiques: dict[int, CritiqueRow] = {}
        self.verdicts: list[VerdictRow] = []
        self.wishes: WishesRow | None = None
        self.version = 0
        """Goes up with every change."""
        self.on_rows: Callable[[Sequence[Row], bool], None] = lambda *_: None
        """Gets all that is taken, once it has been."""
        self._runs_by_id: dict[str, RunRow] = {}
        self._critiques_by_id: dict[str, CritiqueRow] = {}
        self._critiques_of: dict[str, dict[int, CritiqueRow]] = {}
        self._aside: dict[str, AsideRow] = {}

    def take(self, rows: Sequence[Row], afresh: bool = False) -> None:
        if afresh:
            self.demonstrations, self.runs, self.critiques, self._critiques_of = {}, {}, {}, {}
            self._runs_by_id, self._critiques_by_id = {}, {}
            self.wishes = None
        for row in rows:
            if isinstance(row, DemonstrationRow):
                self.demonstrations[row.number] = row
            elif isinstance(row, RunRow):
                self.runs[row.number] = self._runs_by_id[row.id] = row
            elif isinstance(row, CritiqueRow):
                self.critiques[row.number] = self._critiques_of.setdefault(row.run, {})[row.number] = row
                self._critiques_by_id[row.id] = row
            elif isinstance(row, VerdictRow):
                self.verdicts.append(row)
            elif isinstance(row, AsideRow):
                self._aside[row.key] = row
            elif isinstance(row, WishesRow):
                self.wishes = row
            else:
                self.verdicts, self._aside, self.wishes = [], {}, None
        self.version += 1
        self.on_rows(rows, afresh)

    def rows(self) -> list[Row]:
        """What another logbook would have to take to be like this one."""
        rows: list[Row] = [*self.demonstrations.values(), *self.runs.values(), *self.critiques.values()]
        return [*rows, *self.verdicts, *self._aside.values(), *filter(None, [self.wishes])]

    def run(self, id: str) -> RunRow | None:
        return self._runs_by_id.get(id)

    def critique(self, id: str) -> CritiqueRow | None:
        return self._critiques_by_id.get(id)

    @property
    def latest_run(self) -> RunRow | None:
        return self.runs.get(len(self.runs))

    def is_aside(self, subject: str, name: str | int) -> bool:
        return f"{subject} {name}" in self._aside

    def critiques_of(self, run_id: str) -> list[CritiqueRow]:
        """Those that stand."""
        return [
            critique
            for critique in self._critiques_of.get(run_id, {}).values()
            if not (self.is_aside("critique", critique.number) or self.is_aside("teacher", critique.teacher))
        ]

    def yet_to_vote(self, run_id: str, teachers: Iterable[str]) -> list[str]:
        voted = {critique.teacher for critique in self.critiques_of(run_id)}
        return [name for name in teachers if name not in voted and not self.is_aside("teacher", name)]

    def reputations(self) -> dict[str, dict[int, float]]:
        """For each teacher whose reputation has moved: what it was after each run that moved it."""
        courses: dict[str, dict[int, float]] = {}
        for verdict in self.verdicts:
            if verdict.change:
                courses.setdefault(verdict.teacher, {})[verdict.run] = verdict.reputation
        return courses
