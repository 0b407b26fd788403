"""The third step of teaching: saying what was good or bad, and what to do instead."""

from __future__ import annotations

import functools

from ddl_ros.client.model.actions import ClientSession
from ddl_ros.client.model.wording import ADVICE_WORDS, step_title, turnout
from ddl_ros.data.entries import ADVICE, MAX_COMMENT
from ddl_ros.ui.panel.widgets.parts import Card, button, label, row
from ddl_ros.ui.panel.widgets.qt import QtWidgets


class CritiqueCard(Card):
    def __init__(self, session: ClientSession) -> None:
        super().__init__()
        self._session = session
        self.about, self.turnout = label(), label(role="hint")
        self.good = button("Good  (G)", lambda: self._send(1.0), "good")
        self.bad = button("Bad  (B)", lambda: self._send(-1.0), "bad")
        self.advice = {
            advice: button(f"{ADVICE_WORDS[advice]}  ({key})", functools.partial(self._send, -1.0, advice))
            for key, advice in enumerate(ADVICE, 1)
        }
        self.keys = {
            "G": self.good,
            "B": self.bad,
            **{str(n): each for n, each in enumerate(self.advice.values(), 1)},
        }
        self.comment = QtWidgets.QLineEdit(
            placeholderText="A comment to go with it (optional)", maxLength=MAX_COMMENT
        )
        slower, faster, left, right, room = self.advice.values()
        self.fill(
            label(step_title(session.situation, 3, "Say what you think"), "title"),
            self.about,
            row(self.good, self.bad),
            label("Or give advice (keys in brackets):", "hint"),
            row(slower, faster),
            row(left, right),
            room,
            self.comment,
            self.turnout,
        )

    def refresh(self) -> None:
        session, target, why_not = self._session, self._session.target, self._session.why_not_critique()
        self.about.setText(f"{why_not}." if why_not else f"About {target}:")
        self.turnout.setText(
            turnout(session.situation, target.run, target.run_id) if target and target.run else ""
        )
        for each in self.keys.values():
            each.setEnabled(not why_not)

    def _send(self, score: float, advice: str = "") -> None:
        if self._session.critique(score, advice, self.comment.text()):
            self.comment.clear()
