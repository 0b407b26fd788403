"""The top of the window: who is teaching, what the robot is doing, and the stop."""

from __future__ import annotations

from ddl_ros.client.model.actions import ClientSession
from ddl_ros.client.model.wording import headline
from ddl_ros.data.entries import MAX_NAME
from ddl_ros.ui.panel.widgets.parts import button, dot, label, row
from ddl_ros.ui.panel.widgets.qt import Qt, QtWidgets


class Header(QtWidgets.QWidget):
    def __init__(self, session: ClientSession) -> None:
        super().__init__()
        self._session = session
        self._listed: list[tuple[str, str]] = []
        self.teachers = QtWidgets.QComboBox(focusPolicy=Qt.FocusPolicy.TabFocus, accessibleName="Teacher")
        self.teachers.setFixedWidth(170)
        self.teachers.activated.connect(lambda at: session.pick_teacher(self._listed[at][0]))
        self.new_name = QtWidgets.QLineEdit(placeholderText="New teacher's name", maxLength=MAX_NAME)
        self.new_name.setFixedWidth(150)
        self.new_name.returnPressed.connect(self._add)
        self.add = button("Add", self._add)
        self.headline = label(role="headline")
        self.headline.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.headline.setFixedHeight(44)
        self.stop = button("STOP  (Esc)", session.stop, "stop")
        picker = [label("Teacher", "title", wraps=False), self.teachers, self.new_name, self.add]
        self.setLayout(row(*picker, (self.headline, 1), self.stop))
        if session.situation.participant:
            picker[0].setText(f"Teacher: {session.teacher}")
            for widget in picker[1:]:
                widget.hide()

    def refresh(self) -> None:
        session, situation = self._session, self._session.situation
        names = dict.fromkeys([*situation.teachers, session.teacher])
        listed = [(name, situation.colour(name)) for name in names]
        if listed != self._listed:
            self._listed = listed
            self.teachers.clear()
            for name, colour in listed:
                self.teachers.addItem(dot(colour if name else "transparent"), name or "Pick a teacher")
        if not self.teachers.view().isVisible():
            self.teachers.setCurrentIndex(list(names).index(session.teacher))
        self.headline.setText(headline(situation))

    def _add(self) -> None:
        if self._session.add_teacher(self.new_name.text()):
            self.new_name.clear()
            self.parent().setFocus()
