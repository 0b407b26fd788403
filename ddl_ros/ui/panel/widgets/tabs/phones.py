"""Gives the picked teacher a link for their phone, as a QR code, or ends it."""

from __future__ import annotations

import io

import segno

from ddl_ros.client.model.actions import ClientSession
from ddl_ros.ui.panel.widgets.parts import Card, button, column, label, row
from ddl_ros.ui.panel.widgets.qt import Qt, QtGui, QtWidgets

SIZE = 215  # px, at most, of the code


class PhonesTab(Card):
    """A code is shown only until another teacher is picked, so that the next person does not scan it."""

    def __init__(self, session: ClientSession) -> None:
        super().__init__(role="")
        self._session, self._shown_for = session, ""
        self.operator = QtWidgets.QCheckBox("Can start runs", focusPolicy=Qt.FocusPolicy.TabFocus)
        self.operator.setToolTip("An operator's link can also send the robot to a place.")
        self.invite = button(
            "New link", lambda: session.invite(self.operator.isChecked(), self._show), "main"
        )
        self.end = button("End link", self._end)
        self.code, self.link, self.hint = label(), label(role="hint"), label(role="hint")
        self.code.setFixedWidth(SIZE)
        self.link.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.fill(
            self.hint, (row(self.code, column(self.invite, self.operator, self.end, None)), 1), self.link
        )

    def refresh(self) -> None:
        teacher, why_not = self._session.teacher, self._session.why_not_invite()
        if self._shown_for not in ("", teacher):
            self._clear()
        for widget in (self.invite, self.operator, self.end):
            widget.setEnabled(not why_not)
        if self._shown_for:
            self.hint.setText(f"Only {teacher} should scan this.")
        else:
            self.hint.setText(f"{why_not}." if why_not else f"Let {teacher} critique from their own phone.")

    def _show(self, teacher: str, link: str) -> None:
        code, picture = segno.make_qr(link), QtGui.QPixmap()
        code.save(png := io.BytesIO(), kind="png", scale=int(SIZE // code.symbol_size()[0]))
        picture.loadFromData(png.getvalue())
        self._shown_for = teacher
        self.code.setPixmap(picture)
        self.link.setText(link)
        self.operator.setChecked(False)

    def _end(self) -> None:
        self._clear()
        self._session.end_link()

    def _clear(self) -> None:
        self._shown_for = ""
        self.code.clear()
        self.link.clear()
