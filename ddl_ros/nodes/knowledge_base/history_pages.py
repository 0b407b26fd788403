"""Tells panels the history, a bounded page at a time, and then only what has changed. No ROS."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Iterable
from typing import Any, NamedTuple

from ddl_ros.data.entries import FORGOTTEN
from ddl_ros.data.outcomes import outcomes_of
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.runtime.delivery.chunking import CHUNK
from ddl_ros.runtime.history_rows import (
    AsideRow,
    CritiqueRow,
    DemonstrationRow,
    Revision,
    Row,
    RunRow,
    VerdictRow,
    WishesRow,
    for_participant,
    row_as_json,
)

PAGE = 400  # rows; knowledge_base does nothing else while it writes them
REVISED = ("revision", "aside", "verdict")


class Page(NamedTuple):
    """The fields of an answer from ddl_ros/srv/FetchHistory."""

    epoch: str
    position: int
    more: bool
    rows: str


class HistoryPages:
    """Numbers each thing as it becomes news. The rows themselves are made when they are asked for."""

    def __init__(self) -> None:
        self._epoch = ""
        self._positions = itertools.count(1)
        self._news: list[tuple[int, str, Any]] = []
        self._told: dict[str, int] = {}

    def page(self, knowledge: Knowledge, epoch: str, position: int, participant: str = "") -> Page:
        self._catch_up(knowledge)
        position = position if epoch == self._epoch else 0
        first, rows, size = bisect.bisect_left(self._news, (position + 1,)), [], 2
        for place, kind, which in self._news[first : first + PAGE]:
            row = _row(knowledge, kind, which)
            if row := for_participant(row, participant) if row and participant else row:
                text = row_as_json(row)
                if (size := size + len(text) + 1) > CHUNK:
                    break
                rows.append(text)
            position = place
        return Page(self._epoch, position, position < self._news[-1][0], f"[{','.join(rows)}]")

    def _catch_up(self, knowledge: Knowledge) -> None:
        history = knowledge.history
        if self._epoch != knowledge.cursor.epoch:
            self._epoch, self._news, self._told = knowledge.cursor.epoch, [], {}
        told = self._told
        self._add_new("demonstration", len(history.demonstrations))
        for number in self._add_new("run", len(history.runs)):
            waited = history.critiques_of.get(history.runs[number - 1].id, ())
            self._add("critique", (critique for critique in waited if critique <= told.get("critique", 0)))
        self._add_new("critique", len(history.critiques))
        revision = history.revision
        if told.get("revision") != revision:
            told["revision"], told["verdict"] = revision, 0
            self._news = [item for item in self._news if item[1] not in REVISED]
            self._add("revision", [revision])
            self._add("aside", (key for key, aside in history.aside.items() if aside))
        self._add_new("verdict", len(knowledge.verdicts))
        if told.get("wishes") != len(knowledge.state.receipts):  # any entry may bear on them
            told["wishes"] = len(knowledge.state.receipts)
            self._news = [item for item in self._news if item[1] != "wishes"]
            self._add("wishes", [None])

    def _add_new(self, kind: str, count: int) -> range:
        numbers, self._told[kind] = range(self._told.get(kind, 0) + 1, count + 1), count
        self._add(kind, numbers)
        return numbers

    def _add(self, kind: str, things: Iterable[Any]) -> None:
        self._news += [(next(self._positions), kind, which) for which in things]


def _row(knowledge: Knowledge, kind: str, which: Any) -> Row | None:
    """None for what is forgotten."""
    history = knowledge.history
    if kind == "run":
        run = history.runs[which - 1]
        outcomes = outcomes_of(run)
        figures = (outcomes.duration, outcomes.contacts, outcomes.interventions, outcomes.clearance)
        return RunRow(which, run.id, run.ending, run.reason, *figures, run.evaluation)
    if kind == "demonstration" and (source := history.demonstrations[which - 1]).teacher != FORGOTTEN:
        return DemonstrationRow(which, source.teacher, source.count, source.duration, source.ends_at_goal)
    if kind == "critique" and (critique := history.critiques[which - 1]).teacher != FORGOTTEN:
        receipt = knowledge.state.receipts[critique.id]
        return CritiqueRow(
            **vars(critique),
            number=which,
            run_number=receipt.run,
            pending=receipt.pending,
            answer=receipt.text,
        )
    if kind == "verdict":
        verdict = knowledge.verdicts[which - 1]
        moved = float(verdict.change), float(verdict.reputation)
        return VerdictRow(which, verdict.teacher, verdict.run, *moved, verdict.explanation)
    if kind == "wishes" and (overview := knowledge.overview()):
        return WishesRow(overview.metres, overview.speeds, overview.wishes, overview.outlook)
    if kind == "aside":
        subject, _, name = which.partition(" ")
        if subject in ("critique", "demonstration"):
            things = history.critiques if subject == "critique" else history.demonstrations
            name = things[int(name) - 1].teacher
        return AsideRow(which, "" if subject == "run" else name) if name != FORGOTTEN else None
    return Revision() if kind == "revision" else None
