"""Every critique with its answer. One can be retracted, and restored."""

from __future__ import annotations

from ddl_ros.client.model.actions import ClientSession
from ddl_ros.client.model.wording import answer_to, said, sentence, where
from ddl_ros.runtime.history_rows import CritiqueRow
from ddl_ros.ui.panel.widgets.parts import row, text_box, write
from ddl_ros.ui.panel.widgets.table import Column, Table
from ddl_ros.ui.panel.widgets.tabs.history import UndoableTab

INVITATION = "Pick a critique to read its answer. There, a pair is one instant of a demonstration."


class CritiquesTab(UndoableTab):
    def __init__(self, session: ClientSession) -> None:
        super().__init__(session, "critique", "Retract")
        columns = [
            Column("Run", 38, lambda critique: critique.run_number),
            self._teacher_column(126),
            Column("Said", 84, lambda critique: "Retracted" if self._is_void(critique) else said(critique)),
            Column("About", 60, where),
        ]
        self.table = Table(columns, is_void=self._is_void)
        self.answer = text_box(lines=4)
        self.fill((self.table, 1), row((self.answer, 1), self.undo))

    def _fill_in(self) -> None:
        self.table.show_items(list(self._logbook.critiques.values()))

    def _follow(self) -> None:
        super()._follow()
        critique = self.table.picked
        write(self.answer, self._story(critique) if critique else INVITATION)

    def _is_void(self, critique: CritiqueRow) -> bool:
        return self._logbook.is_aside("critique", critique.number)

    def _story(self, critique: CritiqueRow) -> str:
        lines = [
            f"Retracted, so it no longer counts. It said: {said(critique)}." * self._is_void(critique),
            sentence(answer_to(critique)),
            critique.comment and f"Comment: {critique.comment}",
        ]
        return "\n".join(filter(None, lines))
