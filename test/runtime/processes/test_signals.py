import signal
import subprocess
import sys

from ddl_ros.runtime.processes.node_command import ENDING_SIGNALS, FAULT_SIGNALS, SUSPENDING_SIGNALS

LISTENER = """
import ctypes, os, resource, signal, sys, threading
from ddl_ros.runtime.processes.signals import Signals
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
signals, woken = Signals(), threading.Semaphore(0)
signals.wake = woken.release
"""


def run(script):
    return subprocess.run([sys.executable, "-c", LISTENER + script], capture_output=True, timeout=60)


def test_every_signal_that_would_end_or_suspend_a_process_is_heard_instead():
    assert {signal.SIGQUIT, signal.SIGABRT, signal.SIGRTMIN + 1} < set(ENDING_SIGNALS)
    for number in (*ENDING_SIGNALS, *FAULT_SIGNALS, *SUSPENDING_SIGNALS):
        if signal.SIGRTMIN + 1 < number < signal.SIGRTMAX:
            continue
        done = run(
            f"os.kill(os.getpid(), {number:d}); woken.acquire(); print(signals.ending, signals.suspending)"
        )
        assert done.stdout == (b"False True\n" if number in SUSPENDING_SIGNALS else b"True False\n"), number


def test_a_real_fault_still_kills_the_process():
    assert run("ctypes.string_at(0)").returncode == -signal.SIGSEGV
