"""The whole network from above: its walls, its paths in their teachers' colours, and its places."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.client.model.state import ClientState
from ddl_ros.client.model.wording import sentence
from ddl_ros.data.floor_plan import FloorPlan, corners_of
from ddl_ros.ui.panel.widgets.canvas import Brush, Canvas
from ddl_ros.ui.panel.widgets.qt import Qt
from ddl_ros.ui.panel.widgets.style import ACCENT, GOOD, INK, LINE, MUTED, PAPER, WALL

AROUND = 1.5  # m around the paths that are in the picture
MARGIN, FOOT = 14, 26  # px; the foot holds the legend
NEAR = 24  # px from a place within which a click picks it
LONGEST_LABEL = 130  # px
ARROW = np.array([5, -3 + 3.5j, -3 - 3.5j])
HALO = "#d0ffffff"


class NetworkView(Canvas):
    def __init__(self, situation: ClientState, on_pick: Callable[[int], None]) -> None:
        """`on_pick` gets a place's position in the plan's list."""
        super().__init__()
        self._situation, self._on_pick = situation, on_pick
        self._backdrop: tuple[object, Any] = None, None
        self._centre, self._scale = 0j, 1.0
        self._picked, self._run, self._pair = "", "", -1
        self.setMinimumSize(260, 160)
        self.setAccessibleName("Plan of the places that the robot has been taught")

    def refresh(self, picked: str) -> None:
        situation, run = self._situation, self._situation.run
        if run.id != self._run or situation.recorder:
            self._run, self._pair = run.id, -1
        if situation.is_running and not run.activity:
            self._pair = run.pair
        self._picked = picked
        self.update_for(situation.plan, situation.teachers, picked, self._pair, situation.is_running)

    def placed(self, points: Array | complex) -> Any:
        return complex(self.width(), self.height() - FOOT) / 2 + np.conj(points - self._centre) * self._scale

    def mousePressEvent(self, event: Any) -> None:
        plan = self._situation.plan
        if isinstance(plan, FloorPlan) and plan.places:
            click = complex(event.pos().x(), event.pos().y())
            gaps = np.abs(self.placed(np.array([place.position for place in plan.places])) - click)
            if gaps.min() < NEAR:
                self._on_pick(int(gaps.argmin()))

    def draw(self, brush: Brush) -> None:
        plan = self._situation.plan
        if isinstance(plan, str):
            brush.text(complex(self.width(), self.height()) / 2, sentence(plan), anchor=0.5)
        else:
            self._draw_ground(brush, plan)
            self._draw_places(brush, plan)
            if self._situation.is_running and (robot := plan.position_of(self._pair)) is not None:
                for colour, width in ((PAPER, 17), (GOOD, 13)):
                    brush.dots([self.placed(robot)], colour, width)
                self._write(brush, self.placed(robot), plan.clear_side(robot), "Robot", GOOD)
        right, bottom = self.width() - 1, 1j * (self.height() - 1)
        brush.line([1 + 1j, right + 1j, right + bottom, 1 + bottom, 1 + 1j], LINE)

    def _draw_ground(self, brush: Brush, plan: FloorPlan) -> None:
        """Walls and paths are many and seldom change, so they are drawn once and kept."""
        key = plan, self._situation.teachers, self.width(), self.height()
        if key != self._backdrop[0]:
            low, high = corners_of(plan.points, AROUND)
            self._centre, span = (low + high) / 2, high - low
            self._scale = min(
                (self.width() - 2 * MARGIN) / span.real, (self.height() - 2 * MARGIN - FOOT) / span.imag
            )
            image = self.paper()
            with Brush(image) as ground:
                ground.dots(self.placed(plan.walls), WALL, max(2, 1.4 * plan.grain * self._scale))
                for teacher, path in plan.paths():
                    ground.line(self.placed(path), self._situation.colour(teacher) if teacher else MUTED, 2)
                for at, way in plan.arrows.tolist():
                    ground.shape(self.placed(at) + way.conjugate() * ARROW, INK)
                self._draw_legend(ground, plan)
            self._backdrop = key, image
        brush.painter.drawPixmap(0, 0, self._backdrop[1])

    def _draw_places(self, brush: Brush, plan: FloorPlan) -> None:
        for place in plan.places:
            colour, size = (ACCENT, 14) if place.name == self._picked else (INK, 9)
            self._write(
                brush, self.placed(place.position), plan.clear_side(place.position), place.label, colour
            )
            brush.dots([self.placed(place.position)], colour, size)

    def _write(self, brush: Brush, at: complex, side: complex, name: str, colour: str) -> None:
        metrics, beside = brush.painter.fontMetrics(), at + 14 * side.conjugate()
        words = metrics.elidedText(name, Qt.TextElideMode.ElideRight, LONGEST_LABEL)
        width = metrics.horizontalAdvance(words)
        left = min(max(beside.real - width * (1 - side.real) / 2, 4), self.width() - width - 4)
        brush.box(left - 2, beside.imag - 7, left + width + 2, beside.imag + 7, HALO)
        brush.text(complex(left, beside.imag), words, colour)

    def _draw_legend(self, brush: Brush, plan: FloorPlan) -> None:
        notes = ["Arrows: one-way."] * bool(len(plan.arrows))
        notes += ["Parts that are not joined lie side by side."] * bool(plan.parts.any())
        for line, note in enumerate(notes):
            brush.text(complex(10, 14 + 14 * line), note)
        colours = {teacher: self._situation.colour(teacher) for teacher in plan.teachers if teacher}
        self.draw_legend(brush, self._scale, "Shown by", colours)
