"""The places: the plan shows while this tab does, and a place can be named or driven to."""

from __future__ import annotations

from typing import NamedTuple

from ddl_ros.client.model.actions import ClientSession
from ddl_ros.data.entries import MAX_NAME
from ddl_ros.data.floor_plan import FloorPlan, PlaceMark
from ddl_ros.ui.panel.widgets.network_view import NetworkView
from ddl_ros.ui.panel.widgets.parts import button, label, row
from ddl_ros.ui.panel.widgets.qt import QtWidgets
from ddl_ros.ui.panel.widgets.table import Column, Table
from ddl_ros.ui.panel.widgets.tabs.history import HistoryTab


class ListedPlace(NamedTuple):
    number: int
    mark: PlaceMark


class PlacesTab(HistoryTab):
    def __init__(self, session: ClientSession) -> None:
        super().__init__(session)
        self._plan: FloorPlan | str = ""
        self.table = Table([Column("Place", 200, lambda each: each.mark.label)])
        self.view = NetworkView(self._situation, lambda position: self.table.pick(position + 1))
        """For the panel to put where there is room."""
        self.name = QtWidgets.QLineEdit(
            placeholderText="New name", maxLength=MAX_NAME, accessibleName="New name"
        )
        self.name.returnPressed.connect(self._rename)
        self.rename, self.go = button("Rename", self._rename), button("Go there", self._go, "main")
        self.hint = label(role="hint", wraps=False)
        self.fill((self.table, 1), row((self.name, 1), self.rename, self.go), self.hint)
        for control in (self.name, self.rename, self.go, self.hint):
            control.setHidden(bool(self._situation.participant))

    def refresh(self) -> None:
        self.view.setVisible(self.isVisible())
        if not self.isVisible():
            return
        if (plan := self._situation.plan) is not self._plan:
            self._plan, places = plan, [] if isinstance(plan, str) else plan.places
            self.table.show_items([ListedPlace(*each) for each in enumerate(places, 1)][::-1])
        picked, why_not = self.table.picked, self._session.why_not_run()
        self.rename.setEnabled(bool(picked and self.name.text().strip()))
        self.go.setEnabled(bool(picked) and not why_not)
        hint = f"{why_not}." if why_not else "The robot moves as soon as you press Go there."
        self.hint.setText(hint if picked else "Pick a place, here or on the plan.")
        self.view.refresh(picked.mark.name if picked else "")

    def _rename(self) -> None:
        if self.table.picked and self._session.name_place(self.table.picked.mark, self.name.text()):
            self.name.clear()

    def _go(self) -> None:
        if self.table.picked:
            self._session.run([self.table.picked.mark.name])
