"""The first two steps of teaching: a demonstration, and a run."""

from __future__ import annotations

from collections.abc import Callable

from ddl_ros.client.model.actions import ClientSession
from ddl_ros.client.model.wording import step_title
from ddl_ros.ui.panel.widgets.parts import Card, button, label, row
from ddl_ros.ui.panel.widgets.place_fields import DestinationBox, EndNames
from ddl_ros.ui.panel.widgets.qt import Qt, QtWidgets

SLOWEST = 5  # cm/s


class DemonstrationCard(Card):
    def __init__(self, session: ClientSession, focus_view: Callable[[], None]) -> None:
        super().__init__()
        self._session = session
        self.ends = EndNames(session.situation)
        self.record = button("Record", lambda: session.record(self.ends.origin.text()), "main")
        self.record.clicked.connect(lambda: focus_view())
        self.keep = button("Keep", lambda: session.end_recording(False, self.ends.goal.text()), "good")
        self.discard = button("Discard", lambda: session.end_recording(discard=True))
        self.speed = QtWidgets.QSlider(
            Qt.Orientation.Horizontal, focusPolicy=Qt.FocusPolicy.TabFocus, accessibleName="Driving speed"
        )
        self.speed.setRange(SLOWEST, round(100 * session.keyboard.top_speed))
        self.speed.setValue(round(100 * session.keyboard.speed))
        self.speed.valueChanged.connect(lambda value: setattr(session.keyboard, "wanted_speed", value / 100))
        self._speed, self.hint = label(role="hint", wraps=False), label(role="hint")
        self._speed.setFixedWidth(100)
        self.hint.setFixedHeight(32)
        buttons = row((self.record, 1), (self.keep, 1), (self.discard, 1))
        self.fill(
            label(step_title(session.situation, 1, "Show the way"), "title"),
            self.ends,
            buttons,
            row(self._speed, (self.speed, 1)),
            self.hint,
        )

    def refresh(self) -> None:
        session, why_not = self._session, self._session.why_not_record()
        self.ends.refresh(session.is_recording)
        self.record.setEnabled(not why_not)
        self.keep.setEnabled(session.is_recording)
        self.discard.setEnabled(session.is_recording)
        self.speed.setMaximum(round(100 * session.keyboard.top_speed))
        self._speed.setText(f"Speed {session.keyboard.speed:.2f} m/s")
        if session.is_recording:
            self.hint.setText("Drive to the goal with the arrow keys, then press Keep.")
        else:
            self.hint.setText(
                f"{why_not}." if why_not else "Record yourself driving from the start to the goal."
            )


class RunCard(Card):
    def __init__(self, session: ClientSession, focus_view: Callable[[], None]) -> None:
        super().__init__()
        self._session = session
        self.destination = DestinationBox(session.situation)
        self.run = button("Run", lambda: session.run(self.destination.to), "main")
        self.run.clicked.connect(lambda: focus_view())
        self.contact = button("It bumped  (C)", session.mark_contact)
        self._progress = QtWidgets.QProgressBar(textVisible=False, maximum=100)
        self.hint = label(role="hint", wraps=False)
        self.fill(
            label(step_title(session.situation, 2, "Let it drive"), "title"),
            self.destination,
            row((self.run, 1), (self.contact, 1)),
            self._progress,
            self.hint,
        )

    def refresh(self) -> None:
        situation, why_not = self._session.situation, self._session.why_not_run()
        self.destination.refresh()
        self.run.setEnabled(not why_not)
        self.contact.setEnabled(situation.is_running and "contact" in self._session.allowed)
        self._progress.setValue(round(100 * situation.run.progress) if situation.is_running else 0)
        if situation.is_running:
            to = f" to {situation.run.destination}" if situation.run.destination else ""
            self.hint.setText(f"{situation.run.progress:.0%} of the way{to}.")
        else:
            self.hint.setText(f"{why_not}." if why_not else "The robot moves as soon as you press.")
