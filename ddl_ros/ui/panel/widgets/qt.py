"""Qt, through ROS's python_qt_binding where there is one. It has no wheel for ROS 2, but PyQt5 has.

The binding may bring Qt 5 or 6. Both know an enumerator by its full name, as in `Qt.Key.Key_Up`.
"""

from ddl_ros.errors import Refusal

try:
    from python_qt_binding import QtCore, QtGui, QtWidgets
except ImportError:
    try:
        from PyQt5 import QtCore, QtGui, QtWidgets
    except ImportError as error:
        raise Refusal(f"Qt cannot be loaded ({error}); docs/guides/install.md lists what it needs") from None

Qt = QtCore.Qt
QShortcut = getattr(QtGui, "QShortcut", None) or QtWidgets.QShortcut

__all__ = ["QShortcut", "Qt", "QtCore", "QtGui", "QtWidgets"]
