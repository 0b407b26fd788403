"""The fields for places in the first two steps. Participants have none."""

from __future__ import annotations

from ddl_ros.client.model.state import ClientState
from ddl_ros.data.entries import MAX_NAME
from ddl_ros.ui.panel.widgets.parts import row
from ddl_ros.ui.panel.widgets.qt import Qt, QtWidgets


class EndNames(QtWidgets.QWidget):
    """What the teacher calls the places where their demonstration begins and ends."""

    def __init__(self, situation: ClientState) -> None:
        super().__init__()
        self.origin, self.goal = (
            QtWidgets.QLineEdit(placeholderText=words, accessibleName=words, maxLength=MAX_NAME)
            for words in ("From (a name)", "To (a name)")
        )
        self.setLayout(row(self.origin, self.goal))
        self._situation, self._was_recording = situation, False
        if situation.participant:
            self.hide()

    def refresh(self, is_recording: bool) -> None:
        """A name is for one demonstration: left standing, it would name the next one's end too."""
        if self._was_recording and not is_recording:
            self.origin.clear()
            self.goal.clear()
        self._was_recording = is_recording
        if is_recording and self.origin.hasFocus():  # or Qt would pass the keys on to the other box
            self.origin.clearFocus()
        self.origin.setEnabled(not is_recording)


class DestinationBox(QtWidgets.QComboBox):
    def __init__(self, situation: ClientState) -> None:
        super().__init__(focusPolicy=Qt.FocusPolicy.TabFocus, accessibleName="Where to")
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._situation, self._listed = situation, list[str]()

    @property
    def to(self) -> list[str]:
        """As for `ClientSession.run`."""
        return [self._listed[self.currentIndex() - 1]] if self.currentIndex() > 0 else []

    def refresh(self) -> None:
        places = [] if self._situation.participant else self._situation.places
        self.setVisible(bool(places))
        if places != self._listed:
            chosen, self._listed = self.to, places
            self.clear()
            self.addItems(
                [
                    "To where the demonstrations end",
                    *(f"To {'place ' * name.isdigit()}{name}" for name in places),
                ]
            )
            self.setCurrentIndex(next((1 + places.index(name) for name in chosen if name in places), 0))
