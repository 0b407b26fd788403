"""Takes the keys back from a text box once the user has turned to something else."""

from __future__ import annotations

from typing import Any

from ddl_ros.client.model.actions import ClientSession
from ddl_ros.ui.panel.widgets.qt import Qt, QtCore, QtWidgets


class TypingFocus(QtCore.QObject):
    """Buttons take no focus, so that a click does not interrupt driving. A text box would thus keep it."""

    def __init__(self, session: ClientSession, panel: Any) -> None:
        super().__init__(panel)
        self._session, self._panel, self._was_under_way = session, panel, False
        panel.installEventFilter(self)  # a click that nothing else takes ends here
        for widget in panel.findChildren(QtWidgets.QWidget):
            if widget.focusPolicy() == Qt.FocusPolicy.TabFocus:
                widget.installEventFilter(self)

    def eventFilter(self, _: Any, event: Any) -> bool:
        if event.type() == QtCore.QEvent.Type.MouseButtonPress:
            self.end()
        return False

    def end(self) -> None:
        """What was typed stays in its box."""
        if self._box():
            self._panel.setFocus()

    def refresh(self) -> None:
        """A run may be started from elsewhere. The rest of a half-typed sentence must not vote, or drive."""
        under_way = self._session.situation.is_running or self._session.is_recording
        if under_way and not self._was_under_way and (box := self._box()) and not box.text():
            self.end()
        self._was_under_way = under_way

    def _box(self) -> Any:
        focused = self._panel.window().focusWidget()
        return (
            focused
            if isinstance(focused, QtWidgets.QLineEdit) and self._panel.isAncestorOf(focused)
            else None
        )
