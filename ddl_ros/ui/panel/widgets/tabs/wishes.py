"""Each teacher's wish and the speed that the robot drives, along the route."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

import numpy as np

from ddl_ros.client.model.actions import ClientSession
from ddl_ros.client.model.state import ClientState
from ddl_ros.ui.panel.widgets.canvas import Brush, Canvas, round_step
from ddl_ros.ui.panel.widgets.parts import text_box, write
from ddl_ros.ui.panel.widgets.style import INK, LINE
from ddl_ros.ui.panel.widgets.tabs.history import HistoryTab

LEFT, RIGHT, TOP, BOTTOM = 50, 16, 24, 18  # px around the plot
LABEL_GAP = (50, 17)  # px between two labels, across and up
NO_WISHES = "Wishes show here once there is a route that was taught for the default method."


class WishesChart(Canvas):
    def __init__(self, situation: ClientState) -> None:
        super().__init__()
        self._situation = situation
        self.setMinimumHeight(110)

    def draw(self, brush: Brush) -> None:
        row = self._situation.logbook.wishes
        if not row or not row.metres:
            return
        width, height = max(self.width() - LEFT - RIGHT, 1), max(self.height() - TOP - BOTTOM, 1)
        length = max(row.metres[-1], 1.0)
        top = 1.05 * max([*row.speeds, *(speed or 0 for speeds in row.wishes.values() for speed in speeds)])

        def at(metres: float, speed: float) -> complex:
            return complex(LEFT + width * metres / length, TOP + height * (1 - speed / top))

        def curve(speeds: Sequence[float | None], colour: str, thickness: float) -> None:
            for is_gap, points in itertools.groupby(
                zip(row.metres, speeds, strict=True), lambda each: not each[1]
            ):
                if not is_gap:
                    brush.line([at(metres, speed or 0) for metres, speed in points], colour, thickness)

        for speed in np.arange(0, top, round_step(top * LABEL_GAP[1] / height)):
            brush.line([at(0, speed), at(length, speed)], LINE)
            brush.text(at(0, speed) - 5, f"{speed:g} m/s", anchor=1)
        for metres in np.arange(0, length, round_step(length * LABEL_GAP[0] / width)):
            brush.text(at(metres, 0) + 10j, f"{metres:g} m", anchor=0.5)
        curve(row.speeds, INK, 4)
        legend = complex(0, 7)
        legend += brush.text(legend, "The robot drives", INK) + 14
        for teacher, speeds in row.wishes.items():
            curve(speeds, self._situation.colour(teacher), 1.5)
            legend += brush.text(legend, f"{teacher} wishes", self._situation.colour(teacher)) + 14


class WishesTab(HistoryTab):
    def __init__(self, session: ClientSession) -> None:
        super().__init__(session)
        self.chart, self.outlook = WishesChart(session.situation), text_box(lines=3)
        self.fill((self.chart, 1), self.outlook)

    def _fill_in(self) -> None:
        self.chart.update()
        write(self.outlook, self._logbook.wishes.outlook if self._logbook.wishes else NO_WISHES)
