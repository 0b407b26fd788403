"""What the tabs of the history share: they are made again only when in sight, and not too often."""

from __future__ import annotations

import time

from ddl_ros.client.model.actions import ClientSession
from ddl_ros.ui.panel.widgets.parts import Card, button
from ddl_ros.ui.panel.widgets.table import Column, Table

REFILL_PERIOD = 0.25  # s, at least, between two fillings


class HistoryTab(Card):
    table: Table

    def __init__(self, session: ClientSession) -> None:
        super().__init__(role="")
        self._session, self._situation, self._logbook = session, session.situation, session.situation.logbook
        self._filled_with: object = None
        self._filled_at = 0.0

    def bring_forward(self) -> None:
        self.parent().parent().setCurrentWidget(self)

    def refresh(self) -> None:
        if not self.isVisible():
            return
        state = self._logbook.version, self._situation.standings
        if state != self._filled_with and time.monotonic() - self._filled_at > REFILL_PERIOD:
            self._filled_with, self._filled_at = state, time.monotonic()
            self._fill_in()
        self._follow()

    def _fill_in(self) -> None:
        """Show the history as it now is."""

    def _follow(self) -> None:
        """Show what goes with the picked row."""

    def _teacher_column(self, width: int) -> Column:
        return Column(
            "Teacher", width, lambda row: row.teacher, lambda row: self._situation.colour(row.teacher)
        )


class UndoableTab(HistoryTab):
    """Its rows can be set aside and restored."""

    def __init__(self, session: ClientSession, subject: str, verb: str) -> None:
        super().__init__(session)
        self._subject, self._verb = subject, verb
        self.undo = button(verb, self._toggle)

    def _is_aside(self) -> bool:
        return bool(self.table.picked) and self._logbook.is_aside(self._subject, self.table.picked.number)

    def _follow(self) -> None:
        picked = self.table.picked
        self.undo.setEnabled(
            bool(picked) and not self._session.why_not_set_aside(self._subject, picked.number)
        )
        self.undo.setText("Restore" if self._is_aside() else self._verb)

    def _toggle(self) -> None:
        if self.table.picked:
            self._session.set_aside(self._subject, self.table.picked.number, restore=self._is_aside())
