"""The two small charts: outcomes run by run, and reputations over the runs."""

from __future__ import annotations

import numpy as np

from ddl_ros.client.model.state import ClientState
from ddl_ros.learning.reputation.ledger import START
from ddl_ros.runtime.history_rows import RunRow
from ddl_ros.ui.panel.widgets.canvas import Brush, Canvas, round_step
from ddl_ros.ui.panel.widgets.style import BAD, GOOD, INK, LINE, MUTED, WALL

LEFT, TOP, BOTTOM = 38, 24, 16  # px around a plot
MOST_BARS = 60
KINDS = {"clean": GOOD, "with contact": BAD, "did not arrive": WALL}


class Chart(Canvas):
    def __init__(self, situation: ClientState) -> None:
        super().__init__()
        self._situation, self._top = situation, 1.0
        self.setMinimumHeight(84)
        self.setMaximumHeight(170)

    def _y_of(self, value: float) -> float:
        return float(self.height() - BOTTOM - (self.height() - TOP - BOTTOM) * value / self._top)

    def _draw_axes(self, brush: Brush, top: float, unit: str, right: float, runs: dict[int, float]) -> None:
        """`runs` gives the place of each run that is labelled."""
        self._top = top
        for value in np.arange(0, top * 1.001, round_step(top * 17 / (self.height() - TOP - BOTTOM))):
            brush.line([complex(LEFT, self._y_of(value)), complex(right, self._y_of(value))], LINE)
            brush.text(complex(LEFT - 5, self._y_of(value)), f"{value:g}{unit}", anchor=1)
        brush.text(complex(LEFT - 12, self.height() - 6), "Run", anchor=1)
        step = max(1, round(round_step(len(runs) / 8)))
        for number, x in runs.items():
            if number % step == 0:
                brush.text(complex(x, self.height() - 6), str(number), anchor=0.5)


class RunChart(Chart):
    def draw(self, brush: Brush) -> None:
        runs = list(self._situation.logbook.runs.values())[-MOST_BARS:]
        if not runs:
            brush.text(complex(self.width(), self.height()) / 2, "There has been no run yet.", anchor=0.5)
            return
        at = complex(0, 7)
        at += brush.text(at, "Time taken", INK) + 12
        for words, colour in KINDS.items():
            brush.box(at.real, 3, at.real + 8, 11, colour)
            at += brush.text(at + 12, words) + 22
        pitch = min((self.width() - LEFT - 6) / len(runs), 36)
        places = {run.number: LEFT + pitch * (position + 0.5) for position, run in enumerate(runs)}
        self._draw_axes(brush, max(1, *(run.duration for run in runs)), " s", self.width(), places)
        for run in runs:
            x, half = places[run.number], 0.36 * pitch
            brush.box(x - half, self._y_of(run.duration), x + half, self._y_of(0), colour_of(run))
            if run.contacts:
                brush.cross(complex(x, self._y_of(run.duration) - 5), min(half, 2.5))


def colour_of(run: RunRow) -> str:
    return KINDS["did not arrive" if run.ending != "goal" else "with contact" if run.contacts else "clean"]


class ReputationChart(Chart):
    def draw(self, brush: Brush) -> None:
        situation, right = self._situation, self.width() - 10
        courses, runs = situation.logbook.reputations(), max(len(situation.logbook.runs), 1)
        brush.text(complex(0, 7), "Reputation rises when a teacher's critiques prove right.", MUTED)
        places = {number: LEFT + (right - LEFT) * number / runs for number in range(runs + 1)}
        top = max([2 * START, *(value for course in courses.values() for value in course.values())])
        self._draw_axes(brush, top, "", right, places)
        for teacher in situation.teachers:
            points = [complex(LEFT, self._y_of(START))]
            course = courses.get(teacher, {}).items()
            for x, value in {3 * round(places.get(run, right) / 3): value for run, value in course}.items():
                points += [complex(x, points[-1].imag), complex(x, self._y_of(value))]
            brush.line([*points, complex(right + 2, points[-1].imag)], situation.colour(teacher), 2)
