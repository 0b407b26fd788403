"""The robot from above: its scan, the walls that it has seen, and its path in its teachers' colours."""

from __future__ import annotations

import cmath
from typing import Any

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.client.model.actions import ClientSession
from ddl_ros.client.model.scene import Ground, Scene
from ddl_ros.perception.footprint import Footprint
from ddl_ros.perception.view import DIRECTIONS
from ddl_ros.ui.panel.widgets.canvas import Brush, Canvas
from ddl_ros.ui.panel.widgets.qt import Qt, QtGui
from ddl_ros.ui.panel.widgets.style import ACCENT, INK, LINE, MUTED, PAPER, SELECTION, WALL

NEAR = 3.0  # m around the path that are always in the picture
AHEAD = 4.5  # m around the robot itself, for someone who is driving it
MARGIN = 26  # px


class MapView(Canvas):
    def __init__(self, session: ClientSession) -> None:
        super().__init__()
        self._session = session
        self._backdrop: tuple[object, Any] = None, None
        self._centre, self._scale = 0j, 1.0
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(260, 180)
        self.setAccessibleName("View from above. Arrow keys drive the robot")

    def refresh(self) -> None:
        review, live = self._session.review, self._session.situation.trail.scene
        looked_at = (review.shown, review.playback, review.trouble, review.cursor, review.stretch)
        self.update_for(looked_at if review.shown else live, self.hasFocus())

    def draw(self, brush: Brush) -> None:
        review, situation = self._session.review, self._session.situation
        scene = (
            review.playback.scene(review.cursor, review.stretch) if review.playback else situation.trail.scene
        )
        if (review.shown and not review.playback) or not (len(scene.scan) or len(scene.ground.walls)):
            words = (review.trouble or "Loading …") if review.shown else "No scan yet"
            brush.text(complex(self.width(), self.height()) / 2, words, anchor=0.5)
        else:
            self._draw_ground(brush, scene)
            brush.line(self._placed(scene.stretch), SELECTION, 14)
            for teacher, points in scene.path:
                brush.line(self._placed(points), situation.colour(teacher), 4)
            if scene.path:
                start = self._placed(scene.path[0][1][:1])[0]
                brush.dots([start], MUTED, 9)
                brush.text(start + 14j, "Start", anchor=0.5)
            brush.dots(self._placed(scene.scan), INK, 2.5)
            for contact in self._placed(scene.ground.contacts):
                brush.cross(contact, 5)
            self._draw_robot(brush, scene)
            self._draw_legend(brush, scene)
        right, bottom = self.width() - 1, 1j * (self.height() - 1)
        border = [1 + 1j, right + 1j, right + bottom, 1 + bottom, 1 + 1j]
        brush.line(border, *((ACCENT, 2) if self.hasFocus() else (LINE, 1)))

    def _placed(self, points: Array) -> Array:
        middle = complex(self.width(), self.height()) / 2
        placed: Array = middle + (points - self._centre).conj() * self._scale
        return placed

    def _draw_ground(self, brush: Brush, scene: Scene) -> None:
        """Walls are many and seldom change, so they are drawn once and kept."""
        key: tuple[Ground, int, int] = scene.ground, self.width(), self.height()
        if key != self._backdrop[0]:
            self._frame(scene)
            image = self.paper()
            with Brush(image) as backdrop:
                backdrop.painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing, False)
                backdrop.dots(self._placed(scene.ground.walls), WALL, 3)
            self._backdrop = key, image
        brush.painter.drawPixmap(0, 0, self._backdrop[1])

    def _frame(self, scene: Scene) -> None:
        """Fit the whole path, and the walls near it."""
        ahead = 0 if self._session.review.shown else (AHEAD - NEAR) * (1 + 1j)
        path = np.concatenate(
            [[scene.position - ahead, scene.position + ahead], *(points for _, points in scene.path)]
        )
        low = complex(path.real.min(), path.imag.min()) - NEAR * (1 + 1j)
        high = complex(path.real.max(), path.imag.max()) + NEAR * (1 + 1j)
        self._centre, span = (low + high) / 2, high - low
        self._scale = min((self.width() - MARGIN) / span.real, (self.height() - 2 * MARGIN) / span.imag)

    def _draw_robot(self, brush: Brush, scene: Scene) -> None:
        footprint, facing = Footprint(self._session.keyboard.robot), cmath.exp(1j * scene.heading)
        outline = (footprint.outline * DIRECTIONS)[::6] if footprint.is_round else footprint.corners
        brush.shape(self._placed(scene.position + outline * facing), PAPER, INK)
        size = max(footprint.outline.min(), 7 / self._scale)
        nose = size * np.array([0.9, -0.55 + 0.55j, -0.25, -0.55 - 0.55j])
        brush.shape(self._placed(scene.position + nose * facing), INK)

    def _draw_legend(self, brush: Brush, scene: Scene) -> None:
        teachers = sorted({teacher for teacher, _ in scene.path if teacher})
        colours = {teacher: self._session.situation.colour(teacher) for teacher in teachers}
        self.draw_legend(brush, self._scale, "Driving as", colours)
