"""PyQt5 and PyQt6 cannot share a process, so this reads the source for what only the first would take."""

import re
from pathlib import Path

import pytest

from ddl_ros import ui


def test_the_panel_uses_no_name_that_qt_6_has_dropped():
    modules = [pytest.importorskip(f"PyQt5.{name}") for name in ("QtCore", "QtGui", "QtWidgets")]
    classes = {name: kind for module in modules for name, kind in vars(module).items() if name[0] == "Q"}
    folder = Path(ui.__file__).parent
    files = [folder / "commands/panel.py", *(folder / "panel").rglob("*.py")]
    source = "\n".join(file.read_text() for file in files if file.name != "qt.py")
    members = re.findall(r"(?=\b(Q\w+)\.([A-Z]\w*))", source)
    assert len(members) > 30
    bare = {
        f"{kind}.{name}" for kind, name in members if isinstance(getattr(classes.get(kind), name, ""), int)
    }
    assert not bare
    assert not re.findall(r"\bself\.[A-Z]\w*[^\w.]|\.exec_\(|QtWidgets\.(?:QShortcut|QAction)", source)
