"""The stock widgets, as the panel uses them. None of them takes its text for markup."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from ddl_ros.ui.panel.widgets.qt import Qt, QtCore, QtGui, QtWidgets


def label(text: str = "", role: str = "", wraps: bool = True) -> Any:
    """However long its text, it never widens the window."""
    widget = QtWidgets.QLabel(objectName=role, textFormat=Qt.TextFormat.PlainText, wordWrap=wraps)
    widget.setText(text)
    widget.setMinimumWidth(1)
    return widget


def button(text: str, on_click: Callable[[], object], role: str = "") -> Any:
    """A click leaves the keys with the view, so that it does not interrupt driving."""
    widget = QtWidgets.QPushButton(text, objectName=role, focusPolicy=Qt.FocusPolicy.TabFocus)
    widget.clicked.connect(lambda: on_click())
    return widget


def text_box(lines: int) -> Any:
    widget = QtWidgets.QPlainTextEdit(readOnly=True, focusPolicy=Qt.FocusPolicy.NoFocus)
    widget.setFixedHeight(15 * lines + 10)
    return widget


def write(box: Any, text: str) -> None:
    """Unchanged text keeps its scrolling and selection."""
    if box.property("text") != text:
        box.setProperty("text", text)
        box.setPlainText(text)


def row(*items: Any) -> Any:
    return _filled(QtWidgets.QHBoxLayout(), items)


def column(*items: Any) -> Any:
    return _filled(QtWidgets.QVBoxLayout(), items)


def _filled(layout: Any, items: tuple[Any, ...]) -> Any:
    """An item is a widget, a layout, None for space, or one of the first two with its share of spare room."""
    layout.setSpacing(6)
    layout.setContentsMargins(0, 0, 0, 0)
    for each in items:
        item, share = each if isinstance(each, tuple) else (each, 0)
        if item is None:
            layout.addStretch(1)
        elif isinstance(item, QtWidgets.QLayout):
            layout.addLayout(item, share)
        else:
            layout.addWidget(item, share)
    return layout


class Card(QtWidgets.QFrame):
    def __init__(self, role: str = "card") -> None:
        super().__init__(objectName=role)

    def fill(self, *items: Any) -> None:
        self.setLayout(column(*items))
        self.layout().setContentsMargins(10, 8, 10, 10)


@functools.lru_cache(maxsize=256)
def _dot(colour: str) -> Any:
    image = QtGui.QImage(24, 24, QtGui.QImage.Format.Format_ARGB32_Premultiplied)
    image.fill(Qt.GlobalColor.transparent)
    painter = QtGui.QPainter(image)
    painter.setRenderHint(QtGui.QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QtGui.QColor(colour))
    painter.drawEllipse(QtCore.QRectF(4, 4, 16, 16))
    painter.end()
    return image


def dot(colour: str) -> Any:
    """An icon in a teacher's colour."""
    icon = QtGui.QIcon()
    for mode in (
        QtGui.QIcon.Mode.Normal,
        QtGui.QIcon.Mode.Selected,
    ):  # or Qt would tint the one that is picked
        icon.addPixmap(QtGui.QPixmap.fromImage(_dot(colour)), mode)
    return icon
