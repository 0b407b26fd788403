"""Outcomes, run by run. Picking a run shows it."""

from __future__ import annotations

from ddl_ros.client.model.actions import ClientSession
from ddl_ros.client.model.wording import ENDING_WORDS
from ddl_ros.ui.panel.widgets.charts import RunChart, colour_of
from ddl_ros.ui.panel.widgets.table import Column, Table
from ddl_ros.ui.panel.widgets.tabs.history import HistoryTab


class RunsTab(HistoryTab):
    def __init__(self, session: ClientSession) -> None:
        super().__init__(session)
        columns = [
            Column("Run", 42, lambda run: run.number),
            Column("Outcome", 122, lambda run: ENDING_WORDS.get(run.ending, run.ending), colour_of),
            Column("Time", 60, lambda run: f"{run.duration:.1f} s"),
            Column("Contacts", 64, lambda run: run.contacts),
            Column("Brakes", 40, lambda run: run.interventions),
        ]
        self.table = Table(
            columns,
            on_pick=lambda run: session.review.show("run", run.number),
            is_void=lambda run: self._logbook.is_aside("run", run.number),
        )
        self._chart = RunChart(session.situation)
        self.fill((self._chart, 1), (self.table, 1))

    def _fill_in(self) -> None:
        self.table.show_items(list(self._logbook.runs.values()))
        self._chart.update()

    def _follow(self) -> None:
        self.table.pick(self._session.review.run)
