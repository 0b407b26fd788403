"""Someone at a panel, with a mouse, a keyboard and patience."""

from ddl_ros.ui.panel.widgets.panel import Panel
from ddl_ros.ui.panel.widgets.qt import Qt, QtCore, QtGui, QtWidgets


class PanelUser:
    def __init__(self, qtbot, graph, **options):
        self.qtbot, self.graph, self.panel = qtbot, graph, Panel(**options)
        self.panel.show()

    def until(self, condition, what):
        """Keeps both the windows and the test's own node going."""

        def holds():
            QtWidgets.QApplication.processEvents()
            return condition()

        try:
            return self.graph.wait_for(holds, what)
        except Exception:
            print(self.words())
            raise

    def reads(self, text):
        self.until(lambda: text in self.words(), repr(text))

    def words(self):
        """All the text that the panel holds."""
        children = self.panel.findChildren
        texts = [label.text() for label in children(QtWidgets.QLabel) if not label.isHidden()]
        texts += [box.toPlainText() for box in children(QtWidgets.QPlainTextEdit)]
        for model in (table.model() for table in children(QtWidgets.QTableView)):
            for row in range(model.rowCount()):
                texts.append(" | ".join(model.index(row, at).data() for at in range(model.columnCount())))
        return "\n".join(texts)

    def turn_to(self):
        self.panel.activateWindow()
        self.until(self.panel.isActiveWindow, "the window to be active")

    def click(self, button):
        self.until(button.isEnabled, f"{button} to be enabled")
        self.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)

    def type(self, keys):
        self.qtbot.keyClicks(self.panel.focusWidget(), keys)

    def escape(self):
        self.qtbot.keyClick(self.panel.focusWidget(), Qt.Key.Key_Escape)

    def hold(self, key):
        self.qtbot.keyPress(self.panel.focusWidget(), key)

    def release(self, key):
        self.qtbot.keyRelease(self.panel.focusWidget(), key)

    def repeat(self, key, at):
        """As X11 repeats a held key, at that many milliseconds."""

        class Stamped(QtGui.QKeyEvent):  # PyQt6 has no setTimestamp
            def timestamp(self):
                return at

        for kind in (QtCore.QEvent.Type.KeyRelease, QtCore.QEvent.Type.KeyPress):
            event = Stamped(kind, ord(key.upper()), Qt.KeyboardModifier.NoModifier)
            QtWidgets.QApplication.sendEvent(self.panel.focusWidget(), event)

    def add_teacher(self, name):
        self.panel.header.new_name.setFocus()
        self.type(name)
        self.click(self.panel.header.add)

    def pick(self, tab, rows, row=0):
        """Click on a row of a tab's table, once that has so many."""
        tab.bring_forward()
        model = tab.table.model()
        self.until(lambda: model.rowCount() == rows, f"{rows} rows")
        middle = tab.table.visualRect(model.index(row, 0)).center()
        self.qtbot.mouseClick(tab.table.viewport(), Qt.MouseButton.LeftButton, pos=middle)

    def drag(self, start, end, height):
        """Along the timeline, between two times."""
        timeline = self.panel.stage.timeline
        first, last = (QtCore.QPoint(round(timeline.x_of(time)), height) for time in (start, end))
        self.qtbot.mousePress(timeline, Qt.MouseButton.LeftButton, pos=first)
        move = QtGui.QMouseEvent(
            QtCore.QEvent.Type.MouseMove,
            QtCore.QPointF(last),
            Qt.MouseButton.NoButton,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
        QtWidgets.QApplication.sendEvent(timeline, move)
        self.qtbot.mouseRelease(timeline, Qt.MouseButton.LeftButton, pos=last)
