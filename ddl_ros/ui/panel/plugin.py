"""The panel as an rqt plugin: `rqt --standalone ddl_ros [--args --teacher NAME --participant]`."""

import signal
from argparse import ArgumentParser
from typing import Any

from rclpy.signals import uninstall_signal_handlers
from rqt_gui_py.plugin import Plugin

from ddl_ros.runtime.processes.node_command import ENDING_SIGNALS
from ddl_ros.ui.panel.arguments import add_panel_options, panel_options
from ddl_ros.ui.panel.widgets.panel import Panel


class PanelPlugin(Plugin):
    def __init__(self, context: Any) -> None:
        super().__init__(context)
        _close_on_signals()
        parser = ArgumentParser(prog="rqt --standalone ddl_ros --args")
        add_panel_options(parser)
        parser.set_defaults(namespace=context.node.get_namespace())
        self._panel = Panel(**panel_options(parser.parse_args(context.argv())))
        context.add_widget(self._panel)
        self._panel.setFocus()

    def restore_settings(self, _: Any, instance_settings: Any) -> None:
        """rqt's first window is small. From then on it keeps the size that the user gave it."""
        if not instance_settings.contains("opened"):
            window = self._panel.window()
            window.resize(window.size().expandedTo(self._panel.sizeHint()))

    def save_settings(self, _: Any, instance_settings: Any) -> None:
        instance_settings.set_value("opened", True)

    def shutdown_plugin(self) -> None:
        self._panel.shut_down()


def _close_on_signals() -> None:
    """rclpy's handlers end every ROS context at once, which would leave no way to stop the robot.

    rqt's own, for Ctrl-C, closes the window and shuts its plugins down in order.
    """
    uninstall_signal_handlers()
    for number in ENDING_SIGNALS:
        signal.signal(number, signal.getsignal(signal.SIGINT))
