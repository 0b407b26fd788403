"""`python -m ddl_ros.nodes NAME [--ros-args ...]` runs the `main` of the module of that name."""

import importlib
import signal
import sys

from ddl_ros.nodes.process import FAULT_SIGNALS

signal.pthread_sigmask(signal.SIG_BLOCK, FAULT_SIGNALS)  # before any library starts a thread
# Until the node is ready to stop in its own way, Ctrl-C just ends the process.
signal.signal(signal.SIGINT, signal.SIG_DFL)
importlib.import_module(f"ddl_ros.nodes.{sys.argv.pop(1)}").main()
