"""The demonstrations: picking one shows it, and it can be set aside or restored."""

from __future__ import annotations

from ddl_ros.client.model.actions import ClientSession
from ddl_ros.runtime.history_rows import DemonstrationRow
from ddl_ros.ui.panel.widgets.parts import label, row
from ddl_ros.ui.panel.widgets.table import Column, Table
from ddl_ros.ui.panel.widgets.tabs.history import UndoableTab


class DemonstrationsTab(UndoableTab):
    def __init__(self, session: ClientSession) -> None:
        super().__init__(session, "demonstration", "Set aside")
        columns = [
            Column("No.", 38, lambda each: each.number),
            self._teacher_column(130),
            Column("Time", 64, lambda each: f"{each.duration:.1f} s"),
            Column("State", 60, self._state),
        ]
        self.table = Table(
            columns, lambda each: session.review.show("demonstration", each.number), is_void=self._is_void
        )
        hint = label("Pick one to see it. The robot does not use what is set aside.", "hint")
        self.fill((self.table, 1), row((hint, 1), self.undo))

    def _fill_in(self) -> None:
        self.table.show_items(list(self._logbook.demonstrations.values()))

    def _follow(self) -> None:
        subject, number = self._session.review.shown or ("", 0)
        self.table.pick(number if subject == "demonstration" else 0)
        super()._follow()

    def _is_void(self, each: DemonstrationRow) -> bool:
        is_aside = self._logbook.is_aside
        return is_aside("demonstration", each.number) or is_aside("teacher", each.teacher)

    def _state(self, each: DemonstrationRow) -> str:
        return "Set aside" if self._is_void(each) else "In use" if each.ends_at_goal else "In use (a part)"
