"""The whole panel: one widget, for rqt or for a window of its own."""

from __future__ import annotations

import sys
import traceback
from collections.abc import Callable, Collection
from typing import Any

from ddl_ros.client.link.ros_link import RosLink
from ddl_ros.client.model.actions import ClientSession
from ddl_ros.client.model.problems import problems_of
from ddl_ros.ui.panel.widgets.critique_card import CritiqueCard
from ddl_ros.ui.panel.widgets.driving_cards import DemonstrationCard, RunCard
from ddl_ros.ui.panel.widgets.header import Header
from ddl_ros.ui.panel.widgets.parts import column, label, row
from ddl_ros.ui.panel.widgets.qt import QShortcut, Qt, QtCore, QtGui, QtWidgets
from ddl_ros.ui.panel.widgets.stage import Stage
from ddl_ros.ui.panel.widgets.style import SHEET
from ddl_ros.ui.panel.widgets.tabs.critiques import CritiquesTab
from ddl_ros.ui.panel.widgets.tabs.demonstrations import DemonstrationsTab
from ddl_ros.ui.panel.widgets.tabs.phones import PhonesTab
from ddl_ros.ui.panel.widgets.tabs.places import PlacesTab
from ddl_ros.ui.panel.widgets.tabs.reputations import ReputationsTab
from ddl_ros.ui.panel.widgets.tabs.runs import RunsTab
from ddl_ros.ui.panel.widgets.tabs.wishes import WishesTab
from ddl_ros.ui.panel.widgets.typing_focus import TypingFocus

TICK = 50  # ms; also the rate at which held keys are sent
SIZE = (1280, 760)
WELCOME = "Answers from the robot appear here."


class Panel(QtWidgets.QFrame):
    """It opens no dialog, so that the stop is always within reach. End it with `shut_down`, or by closing."""

    def __init__(
        self, teacher: str = "", participant: bool = False, namespace: str = "", allowed: Collection[str] = ()
    ) -> None:
        super().__init__(objectName="panel", windowTitle="Teaching Panel", styleSheet=SHEET)
        if sys.excepthook is sys.__excepthook__:  # PyQt would abort on an error, and leave the robot driving
            sys.excepthook = traceback.print_exception
        self._link = RosLink(namespace)
        self.session = session = ClientSession(self._link, teacher, participant, allowed=allowed)
        self.header, self.stage = Header(session), Stage(session)
        self.demonstrate = DemonstrationCard(session, self.setFocus)
        self.run, self.critique = RunCard(session, self.setFocus), CritiqueCard(session)
        self.runs, self.demonstrations = RunsTab(session), DemonstrationsTab(session)
        self.critiques, self.places = CritiquesTab(session), PlacesTab(session)
        self.stage.layout().insertWidget(0, self.places.view, 5)
        self.reputations = None if participant else ReputationsTab(session)
        self.wishes = None if participant else WishesTab(session)
        self.phones = None if participant else PhonesTab(session)
        self.problems, self.notice = label(role="problems"), label(role="notice")
        self._lay_out(participant)
        self.setFocusProxy(self.stage.view)
        self.critique.comment.returnPressed.connect(self.setFocus)
        self._typing = TypingFocus(session, self)
        keys = {key: each.click for key, each in {**self.critique.keys, "C": self.run.contact}.items()}
        for key, action in {**keys, "Space": session.stop, "Esc": self._escape}.items():
            self._bind(key, action)
        self._timer = QtCore.QTimer(self, interval=TICK, timeout=self._tick)
        self._timer.start()
        QtCore.QTimer.singleShot(0, lambda: self._link.start(session))  # once rqt has finished loading
        self._tick()
        self.setFocus()

    def sizeHint(self) -> Any:
        return QtCore.QSize(*SIZE)

    def closeEvent(self, _: Any) -> None:
        self.shut_down()

    def shut_down(self) -> None:
        """Stops the robot if this panel has it moving, by keys or by a run that it started."""
        self._timer.stop()
        self.session.keyboard.release_all()
        self._link.close()

    def _lay_out(self, participant: bool) -> None:
        steps = QtWidgets.QScrollArea(widgetResizable=True, focusPolicy=Qt.FocusPolicy.NoFocus)
        steps.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        steps.setWidget(QtWidgets.QWidget(objectName="column"))
        steps.widget().setLayout(column(self.demonstrate, self.run, self.critique, None))
        steps.setFixedWidth(280)
        self.demonstrate.setVisible("record" in self.session.allowed)
        self.run.setVisible(bool({"run", "contact"} & self.session.allowed))
        mine = "Your {}" if participant else "{}"
        upper = _tabs(
            {
                "Runs": self.runs,
                mine.format("demonstrations"): self.demonstrations,
                "Places": self.places,
                "Phones": self.phones,
            }
        )
        lower = _tabs(
            {mine.format("critiques"): self.critiques, "Wishes": self.wishes, "Reputations": self.reputations}
        )
        middle = row(steps, (self.stage, 1), column((upper, 1), (lower, 1)))
        self.setLayout(column(self.header, self.problems, (middle, 1), self.notice))
        self.layout().setContentsMargins(10, 8, 10, 8)
        self._parts: list[Any] = [self.header, self.stage, self.demonstrate, self.run, self.critique]
        self._parts.append(self.places)
        self._parts += filter(
            None, (self.runs, self.demonstrations, self.critiques, self.wishes, self.reputations, self.phones)
        )

    def _bind(self, key: str, action: Callable[[], None]) -> None:
        """Keys belong to the panel that has the focus, and not to others in the same window."""
        shortcut = QShortcut(QtGui.QKeySequence(key), self, autoRepeat=False)
        shortcut.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        shortcut.activated.connect(action)

    def _escape(self) -> None:
        self.session.stop()
        self._typing.end()

    def _tick(self) -> None:
        self._link.deliver()
        self.session.tick()
        self._typing.refresh()
        for part in self._parts:
            part.refresh()
        situation, notice = self.session.situation, self.session.notice
        self.problems.setText("\n".join(problems_of(situation.sighting)))
        self.problems.setVisible(bool(self.problems.text()))
        self.notice.setText(notice.text or WELCOME)
        if self.notice.objectName() != (role := "notice" if notice.good else "refusal"):
            self.notice.setObjectName(role)
            self.notice.style().polish(self.notice)


def _tabs(pages: dict[str, Any]) -> Any:
    tabs = QtWidgets.QTabWidget(focusPolicy=Qt.FocusPolicy.TabFocus)
    tabs.setFixedWidth(384)
    for title, page in pages.items():
        if page:
            tabs.addTab(page, title.capitalize())
    return tabs
