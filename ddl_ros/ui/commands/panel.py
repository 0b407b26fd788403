"""Open the window from which a whole session can be held.

It finds the nodes that `ddl teach` started, on this machine or another. With rqt, the same window is
`rqt --standalone ddl_ros`.
"""

import signal
from argparse import ArgumentParser, Namespace

from ddl_ros.errors import Refusal
from ddl_ros.nodes.panel_launcher.node import has_screen
from ddl_ros.runtime.processes.node_command import ENDING_SIGNALS
from ddl_ros.ui.panel.arguments import add_panel_options, panel_options


def add_arguments(parser: ArgumentParser) -> None:
    add_panel_options(parser)


def run(arguments: Namespace) -> None:
    options = panel_options(arguments)
    if not has_screen():
        raise Refusal("there is no screen here; open the panel on a desktop in the same ROS network")
    from ddl_ros.ui.panel.widgets.panel import Panel  # takes seconds, which `--help` should not
    from ddl_ros.ui.panel.widgets.qt import QtCore, QtWidgets

    application = QtWidgets.QApplication(["ddl panel"])
    panel = Panel(**options)
    for number in ENDING_SIGNALS:
        signal.signal(number, lambda *_: QtCore.QTimer.singleShot(0, application.quit))
    panel.show()
    application.exec()
    panel.shut_down()
