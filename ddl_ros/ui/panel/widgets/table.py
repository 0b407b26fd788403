"""A table of the history, newest first. Only the cells in sight are worked out, however long it is."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from ddl_ros.ui.panel.widgets.parts import dot
from ddl_ros.ui.panel.widgets.qt import Qt, QtCore, QtGui, QtWidgets

ROW_HEIGHT = 22  # px
FADED = "#98a2ad"


class Column(NamedTuple):
    heading: str
    width: int
    """In pixels. The last column takes what is left."""
    text: Callable[[Any], object]
    colour: Callable[[Any], str] | None = None
    """Of a dot before the text."""


class Rows(QtCore.QAbstractTableModel):
    def __init__(self, parent: Any, columns: Sequence[Column], is_void: Callable[[Any], bool]) -> None:
        super().__init__(parent)
        self.items: list[Any] = []
        self._columns, self._is_void = columns, is_void

    def rowCount(self, _: Any = None) -> int:
        return len(self.items)

    def columnCount(self, _: Any = None) -> int:
        return len(self._columns)

    def headerData(self, section: int, orientation: Any, role: int) -> Any:
        return (
            self._columns[section].heading
            if (orientation, role) == (Qt.Orientation.Horizontal, Qt.ItemDataRole.DisplayRole)
            else None
        )

    def data(self, index: Any, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        item, column = self.items[index.row()], self._columns[index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            return " ".join(str(column.text(item)).split())
        if role == Qt.ItemDataRole.DecorationRole and column.colour:
            return dot(column.colour(item))
        return QtGui.QColor(FADED) if role == Qt.ItemDataRole.ForegroundRole and self._is_void(item) else None


class Table(QtWidgets.QTableView):
    """Its items have a `number`. `on_pick` hears what the user picks, and not what `pick` does."""

    def __init__(
        self,
        columns: Sequence[Column],
        on_pick: Callable[[Any], None] = lambda _: None,
        is_void: Callable[[Any], bool] = lambda _: False,
    ) -> None:
        super().__init__(showGrid=False, wordWrap=False, tabKeyNavigation=False)
        self._rows, self._on_pick, self._quiet = Rows(self, columns, is_void), on_pick, False
        self.setModel(self._rows)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMinimumHeight(3 * ROW_HEIGHT)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(ROW_HEIGHT)
        self.verticalHeader().setDefaultSectionSize(ROW_HEIGHT)
        header = self.horizontalHeader()
        header.setStretchLastSection(True)
        header.setHighlightSections(False)
        header.setMinimumSectionSize(20)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        for position, column in enumerate(columns):
            self.setColumnWidth(position, column.width)
        self.selectionModel().selectionChanged.connect(self._announce)

    @property
    def picked(self) -> Any:
        indexes = self.selectionModel().selectedIndexes()
        return self._rows.items[indexes[0].row()] if indexes else None

    def show_items(self, items: Sequence[Any]) -> None:
        """Give them oldest first. What is picked stays picked, and what is scrolled to stays in sight."""
        picked, scrolled = self.picked, self.verticalScrollBar().value()
        added = len(items) - len(self._rows.items)
        self._rows.beginResetModel()
        self._rows.items = list(reversed(items))
        self._rows.endResetModel()
        self.pick(picked.number if picked else 0)
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled and scrolled + added)

    def pick(self, number: int) -> None:
        """A number that is not there picks nothing."""
        if number == (self.picked.number if self.picked else 0):
            return
        self._quiet = True
        self.clearSelection()
        for position in (at for at, item in enumerate(self._rows.items) if item.number == number):
            self.selectRow(position)
        self._quiet = False

    def _announce(self) -> None:
        if self.picked and not self._quiet:
            self._on_pick(self.picked)
