"""What the panel's drawn widgets share. Points on the screen are complex numbers, in pixels."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.ui.panel.widgets.qt import Qt, QtCore, QtGui, QtWidgets
from ddl_ros.ui.panel.widgets.style import BAD, INK, MUTED, PAPER

PIECE = 32  # points of a line that are drawn at once


class Canvas(QtWidgets.QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._showing: object = None

    def update_for(self, *state: object) -> None:
        """Draw again, unless this is the state that was drawn last."""
        if state != self._showing:
            self._showing = state
            self.update()

    def draw(self, brush: Brush) -> None:
        raise NotImplementedError

    def paper(self) -> Any:
        """A blank image of its size."""
        image = QtGui.QPixmap(self.size() * self.devicePixelRatioF())
        image.setDevicePixelRatio(self.devicePixelRatioF())
        image.fill(QtGui.QColor(PAPER))
        return image

    def draw_legend(self, brush: Brush, scale: float, title: str, colours: Mapping[str, str]) -> None:
        """Along the bottom of a view from above, with `scale` pixels a metre."""
        metres, bottom = round_step(40 / scale), self.height() - 14
        brush.box(0, bottom - 12, self.width(), self.height(), PAPER)
        end = complex(self.width() - 12, bottom)
        brush.line([end - metres * scale, end], MUTED, 2)
        at = complex(12, bottom)
        limit = end.real - metres * scale - 6
        limit -= brush.text(complex(limit, bottom), f"{metres:g} m", anchor=1) + 110
        if colours:
            at += brush.text(at, title) + 10
        for teacher, colour in colours.items():
            if at.real < limit:
                brush.line([at, at + 12], colour, 4)
                name = brush.painter.fontMetrics().elidedText(teacher, Qt.TextElideMode.ElideRight, 100)
                at += 30 + brush.text(at + 19, name, INK)

    def paintEvent(self, _: Any) -> None:
        with Brush(self) as brush:
            self.draw(brush)


class Brush:
    def __init__(self, surface: Any) -> None:
        self.painter = QtGui.QPainter(surface)
        self.painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
        font = self.painter.font()
        font.setPixelSize(11)
        self.painter.setFont(font)

    def __enter__(self) -> Brush:
        return self

    def __exit__(self, *_: object) -> None:
        self.painter.end()

    def line(self, points: Array | list[complex], colour: str, width: float = 1) -> None:
        """Qt takes long over a line of many points, so those that add no pixel are left out."""
        self._pen(colour, width)
        corners = np.asarray(points, complex)
        corners = (
            corners[np.diff((corners / 2).round(), prepend=np.inf) != 0] if len(corners) > PIECE else corners
        )
        for start in range(0, len(corners) - 1, PIECE):
            self.painter.drawPolyline(_polygon(corners[start : start + PIECE + 1]))

    def dots(self, points: Array | list[complex], colour: str, width: float) -> None:
        self._pen(colour, width)
        self.painter.drawPoints(_polygon(points))

    def shape(self, points: Array | list[complex], fill: str, outline: str = "") -> None:
        self._pen(outline or "transparent", 1.5)
        self.painter.setBrush(QtGui.QColor(fill))
        self.painter.drawPolygon(_polygon(points))

    def box(self, left: float, top: float, right: float, bottom: float, colour: str) -> None:
        self.painter.fillRect(QtCore.QRectF(left, top, right - left, bottom - top), QtGui.QColor(colour))

    def cross(self, at: complex, size: float = 4) -> None:
        """The mark of a contact."""
        for arm in (size + size * 1j, size - size * 1j):
            self.line([at - arm, at + arm], BAD, 2.2)

    def text(self, at: complex, words: str, colour: str = MUTED, anchor: float = 0) -> float:
        """`anchor` is 0 if `at` is the middle of its left edge, and 1 for the right. Returns its width."""
        metrics = self.painter.fontMetrics()
        width = float(metrics.horizontalAdvance(words))
        self._pen(colour, 1)
        self.painter.drawText(
            QtCore.QPointF(at.real - anchor * width, at.imag + metrics.capHeight() / 2), words
        )
        return width

    def _pen(self, colour: str, width: float) -> None:
        self.painter.setPen(
            QtGui.QPen(
                QtGui.QColor(colour),
                width,
                Qt.PenStyle.SolidLine,
                Qt.PenCapStyle.RoundCap,
                Qt.PenJoinStyle.RoundJoin,
            )
        )


def round_step(least: float) -> float:
    """The first of 1, 2, 5, 10, 20 and so on, scaled as needed, that is at least this much."""
    power = 10.0 ** math.floor(math.log10(max(least, 1e-3)))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)


def _polygon(points: Array | list[complex]) -> Any:
    return QtGui.QPolygonF([QtCore.QPointF(point.real, point.imag) for point in points])
