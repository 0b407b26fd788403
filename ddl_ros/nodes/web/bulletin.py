"""What one page is told: how things stand, and whatever it has not yet heard of the history."""

from __future__ import annotations

import itertools
import time
from typing import Any

from ddl_ros.client.model.wording import ADVICE_WORDS, ENDING_WORDS, answer_to, headline, said, where
from ddl_ros.nodes.web.seat import PREFIX, Seat
from ddl_ros.runtime.history_rows import CritiqueRow, RunRow

HEARTBEAT = 0.5  # s; a page takes a few of these missing to mean that it is cut off
MOST_RUNS, MOST_CRITIQUES = 50, 300  # the latest, that a page lists


class Bulletin:
    def __init__(self, seat: Seat) -> None:
        self._seat = seat
        self._state: dict[str, Any] = {}
        self._runs: list[tuple[RunRow, bool]] | None = None
        self._critiques: dict[str, tuple[CritiqueRow, bool]] = {}
        self._version, self._sent = -1, 0.0

    def news(self) -> dict[str, Any] | None:
        """None if there is none, and no heartbeat is due."""
        seat, news = self._seat, {}
        situation, state = seat.situation, self._how_things_stand()
        if state != self._state:
            news["state"] = self._state = state
        if state["ready"] and situation.logbook.version != self._version:
            self._version = situation.logbook.version
            news |= self._history()
        if not news and time.monotonic() - self._sent < HEARTBEAT:
            return None
        self._sent, reading = time.monotonic(), seat.clock.latest(situation.run.id)
        if reading:
            progress = round(min(1.0, max(0.0, situation.run.progress)), 3)
            news["reading"] = {"run": situation.run.id, "progress": progress, **reading._asdict()}
        return news

    def _how_things_stand(self) -> dict[str, Any]:
        seat, session, situation = self._seat, self._seat.session, self._seat.situation
        state = {
            "teacher": session.teacher,
            "advice": ADVICE_WORDS,
            "ready": seat.is_ready,
            "headline": headline(situation),
            "running": situation.is_running,
            "watching": situation.is_watching,
            "run": situation.run.id,
            "why_not": session.why_not_critique() if situation.is_watching else "",
        }
        if seat.invitation.is_operator:
            state["errands"] = {"places": situation.places, "why_not": session.why_not_run()}
        return state

    def _history(self) -> dict[str, Any]:
        logbook, news = self._seat.situation.logbook, {}
        runs = [
            (run, logbook.is_aside("run", run.number))
            for run in itertools.islice(reversed(logbook.runs.values()), MOST_RUNS)
        ]
        if runs != self._runs:
            self._runs, news["runs"] = runs, [self._run(run) for run, _ in runs]
        critiques = {
            row.id: (row, logbook.is_aside("critique", row.number))
            for row in itertools.islice(reversed(logbook.critiques.values()), MOST_CRITIQUES)
        }
        changed = [
            self._critique(*each, order=len(logbook.critiques) - back)
            for back, (id, each) in enumerate(critiques.items())
            if self._critiques.get(id) != each
        ]
        if changed:
            self._critiques, news["critiques"] = critiques, changed
        return news

    def _run(self, run: RunRow) -> dict[str, Any]:
        """Without its `reason`, which can name whoever took over."""
        session = self._seat.session
        return {
            "id": run.id,
            "number": run.number,
            "ending": ENDING_WORDS.get(run.ending, run.ending),
            "duration": run.duration,
            "why_not": session.why_not_critique(session.target_in(run.id)),
        }

    def _critique(self, critique: CritiqueRow, is_retracted: bool, order: int) -> dict[str, Any]:
        """Without its number, which counts everyone's. Its `order` counts only this teacher's."""
        return {
            "id": critique.id,
            "tap": critique.id.removeprefix(PREFIX),
            "order": order,
            "said": said(critique),
            "about": f"run {critique.run_number}, {where(critique)}",
            "comment": critique.comment,
            "answer": self._seat.session.worded(answer_to(critique)),
            "retracted": is_retracted,
        }
