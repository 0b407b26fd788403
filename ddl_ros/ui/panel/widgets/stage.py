"""The middle of the window: the view from above, and the timeline under it."""

from __future__ import annotations

from ddl_ros.client.model.actions import NOT_ALLOWED, ClientSession
from ddl_ros.client.model.wording import ENDING_WORDS
from ddl_ros.ui.panel.widgets.drive_keys import DriveKeys
from ddl_ros.ui.panel.widgets.map_view import MapView
from ddl_ros.ui.panel.widgets.parts import Card, button, label, row
from ddl_ros.ui.panel.widgets.timeline import Timeline
from ddl_ros.words import counted


class Stage(Card):
    def __init__(self, session: ClientSession) -> None:
        super().__init__()
        self._session = session
        self.title, self.hint = label(role="title", wraps=False), label(role="hint")
        self.hint.setFixedHeight(32)
        self.live = button("Back to live view", session.review.go_live)
        policy = self.live.sizePolicy()
        policy.setRetainSizeWhenHidden(True)
        self.live.setSizePolicy(policy)
        self.view, self.timeline = MapView(session), Timeline(session)
        DriveKeys(session, self.view)
        self.fill(row((self.title, 1), self.live), (self.view, 1), self.timeline, self.hint)

    def refresh(self) -> None:
        self.title.setText(self._title())
        self.hint.setText(self._hint())
        self.live.setVisible(bool(self._session.review.shown))
        self.timeline.setVisible(bool(self._session.review.shown))
        self.view.refresh()
        self.timeline.refresh()

    def _title(self) -> str:
        review, logbook = self._session.review, self._session.situation.logbook
        if run := logbook.runs.get(review.run):
            ending = ENDING_WORDS.get(run.ending, run.ending).lower()
            return f"Run {run.number}: {ending}, {counted(run.contacts, 'contact')}"
        if review.shown and (demonstration := logbook.demonstrations.get(review.shown[1])):
            return f"Demonstration {demonstration.number}, by {demonstration.teacher}"
        return "Live view"

    def _hint(self) -> str:
        session = self._session
        if session.review.run:
            return (
                "Drag the blue marker to replay. Drag across the plot to select a stretch. "
                "\N{MULTIPLICATION X} is a contact, \N{BLACK UP-POINTING TRIANGLE} a safety brake."
            )
        if session.review.shown:
            return "Drag the blue marker to replay the demonstration."
        if session.situation.is_running and session.situation.run.activity:
            return f"The robot is {session.situation.run.activity}."
        if (why_not := session.why_not_drive()) == NOT_ALLOWED:
            return "Watch the robot, and say what you think of its driving."
        if why_not:
            return f"{why_not}, so the keys here do not drive."
        hint = "Hold the arrow keys to drive." if self.view.hasFocus() else "Click the view to drive by keys."
        if session.situation.is_running and self.view.hasFocus():
            hint = "An arrow key takes over from the robot."
        if not session.situation.sighting.odometry:
            hint += " There is no odometry, so no path is drawn."
        return hint
