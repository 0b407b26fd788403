"""Turns the keys that are pressed on one widget into driving, for as long as that widget has the focus."""

from __future__ import annotations

from typing import Any

from ddl_ros.ui.panel.model.session import Session
from ddl_ros.ui.panel.widgets.qt import Qt, QtCore

KEYS = {
    **dict.fromkeys((Qt.Key_Up, Qt.Key_W), "forward"),
    **dict.fromkeys((Qt.Key_Down, Qt.Key_S), "back"),
    **dict.fromkeys((Qt.Key_Left, Qt.Key_A), "left"),
    **dict.fromkeys((Qt.Key_Right, Qt.Key_D), "right"),
    Qt.Key_Q: "step left",
    Qt.Key_E: "step right",
}
Event = QtCore.QEvent
PARTINGS = (Event.FocusOut, Event.WindowDeactivate, Event.Hide)  # no release would be heard after these
COMMANDING = Qt.ControlModifier | Qt.AltModifier | Qt.MetaModifier


class DriveKeys(QtCore.QObject):
    def __init__(self, session: Session, widget: Any) -> None:
        super().__init__(widget)
        self._session = session
        widget.installEventFilter(self)

    def eventFilter(self, _: Any, event: Any) -> bool:
        kind, keyboard = event.type(), self._session.keyboard
        if kind in PARTINGS:
            keyboard.release_all()
        if kind not in (Event.KeyPress, Event.KeyRelease) or event.isAutoRepeat():
            return kind == Event.KeyPress and event.key() in KEYS
        direction = KEYS.get(event.key())
        if kind == Event.KeyRelease and direction:
            keyboard.release(direction)
        elif kind == Event.KeyRelease or event.modifiers() & COMMANDING:
            keyboard.release_all()  # with a modifier or another layout, a key may come up under another name
        elif direction:
            self._session.press(direction)
        return bool(direction)
