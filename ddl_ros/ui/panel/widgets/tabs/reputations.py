"""Reputations over time, and the reason for every move."""

from __future__ import annotations

from types import SimpleNamespace

from ddl_ros.client.model.actions import ClientSession
from ddl_ros.ui.panel.widgets.charts import ReputationChart
from ddl_ros.ui.panel.widgets.parts import text_box, write
from ddl_ros.ui.panel.widgets.table import Column, Table
from ddl_ros.ui.panel.widgets.tabs.history import HistoryTab

MOST_REASONS = 200


class ReputationsTab(HistoryTab):
    def __init__(self, session: ClientSession) -> None:
        super().__init__(session)
        columns = [
            self._teacher_column(150),
            Column("Reputation", 80, lambda row: f"{row.reputation:.2f}"),
            Column(
                "Weight of vote",
                60,
                lambda row: f"\N{MULTIPLICATION SIGN} {row.weight:.2f}" if row.weight else "none",
            ),
        ]
        self.table = Table(columns, on_pick=lambda _: self._explain(), is_void=lambda row: not row.weight)
        self._chart, self.reasons = ReputationChart(session.situation), text_box(lines=5)
        self.fill((self._chart, 1), (self.table, 1), self.reasons)

    def _fill_in(self) -> None:
        standings = enumerate(self._situation.standings, 1)
        self.table.show_items(
            [SimpleNamespace(number=number, **vars(each)) for number, each in standings][::-1]
        )
        self._chart.update()
        self._explain()

    def _explain(self) -> None:
        """The picked teacher's verdicts, or else everyone's, newest first."""
        picked = self.table.picked
        verdicts = [each for each in self._logbook.verdicts if not picked or each.teacher == picked.teacher]
        reasons = "\n\n".join(verdict.explanation for verdict in verdicts[: -MOST_REASONS - 1 : -1])
        write(self.reasons, reasons or "No verdict yet. Later runs show whether a critique was right.")
