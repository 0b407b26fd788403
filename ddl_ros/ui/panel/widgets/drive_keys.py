"""Turns the keys that are pressed on one widget into driving, for as long as that widget has the focus."""

from __future__ import annotations

from typing import Any

from ddl_ros.client.model.actions import ClientSession
from ddl_ros.ui.panel.widgets.qt import Qt, QtCore

KEYS = {
    **dict.fromkeys((Qt.Key.Key_Up, Qt.Key.Key_W), "forward"),
    **dict.fromkeys((Qt.Key.Key_Down, Qt.Key.Key_S), "back"),
    **dict.fromkeys((Qt.Key.Key_Left, Qt.Key.Key_A), "left"),
    **dict.fromkeys((Qt.Key.Key_Right, Qt.Key.Key_D), "right"),
    Qt.Key.Key_Q: "step left",
    Qt.Key.Key_E: "step right",
}
Event = QtCore.QEvent.Type
PARTINGS = (Event.FocusOut, Event.WindowDeactivate, Event.Hide)  # no release would be heard after these
COMMANDING = (
    Qt.KeyboardModifier.ControlModifier | Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.MetaModifier
)
SAME_INSTANT = 5  # ms; no finger comes back to a key so soon
KEY_REPEAT_GAP = 30  # ms that a release waits for the press that would show it to be a repeat


class DriveKeys(QtCore.QObject):
    """X11 repeats a held key as a release and a press, which Qt on a busy machine can take for real ones.

    That would put stops into a demonstration, and drive on after STOP. Such a pair bears one timestamp.
    """

    def __init__(self, session: ClientSession, widget: Any) -> None:
        super().__init__(widget)
        self._session, self._keyboard = session, session.keyboard
        self._lifted: dict[str, tuple[int, bool]] = {}
        """When each key last came up, and whether it was driving."""
        self._releases: set[str] = set()
        self._grace = QtCore.QTimer(self, singleShot=True, interval=KEY_REPEAT_GAP, timeout=self._release)
        widget.installEventFilter(self)

    def eventFilter(self, _: Any, event: Any) -> bool:
        kind = event.type()
        if kind in PARTINGS:
            self._keyboard.release_all()
        if kind not in (Event.KeyPress, Event.KeyRelease):
            return False
        direction = KEYS.get(event.key())
        if event.isAutoRepeat():
            return bool(direction)
        if direction and kind == Event.KeyRelease:
            self._lifted[direction] = event.timestamp(), direction in self._keyboard.held
            self._releases.add(direction)
            self._grace.start()
        elif kind == Event.KeyRelease or event.modifiers() & COMMANDING:
            self._keyboard.release_all()  # a key can come up under another name than it went down with
        elif direction:
            self._releases.discard(direction)
            lifted, was_driving = self._lifted.get(direction, (0, False))
            if was_driving or not (lifted and 0 <= event.timestamp() - lifted <= SAME_INSTANT):
                self._session.press(direction)
        return bool(direction)

    def _release(self) -> None:
        while self._releases:
            self._keyboard.release(self._releases.pop())
