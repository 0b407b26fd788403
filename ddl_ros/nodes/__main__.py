"""`python -m ddl_ros.nodes NAME [--ros-args ...]` runs the node of that name."""

import importlib
import signal
import sys

from ddl_ros.runtime.processes.node_command import FAULT_SIGNALS

MODULES = {
    "critique_server": "critique_server.node",
    "demo_recorder": "demo_recorder.node",
    "gazebo": "simulation.gazebo",
    "knowledge_base": "knowledge_base.node",
    "monitor": "monitor.node",
    "panel": "panel_launcher.node",
    "policy_executor": "policy_executor.node",
    "simulator": "simulation.builtin",
    "watchdog": "watchdog.node",
    "web": "web.node",
}


signal.pthread_sigmask(signal.SIG_BLOCK, FAULT_SIGNALS)  # before any library starts a thread
# Until the node is ready to stop in its own way, Ctrl-C just ends the process.
signal.signal(signal.SIGINT, signal.SIG_DFL)
importlib.import_module(f"ddl_ros.nodes.{MODULES[sys.argv.pop(1)]}").main()
