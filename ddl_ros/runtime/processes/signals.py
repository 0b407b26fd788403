"""Hears every signal that would end or suspend the process, so that it can stop the robot first. No ROS."""

from __future__ import annotations

import os
import signal
import threading
from collections.abc import Callable

from ddl_ros.runtime.processes.node_command import ENDING_SIGNALS, FAULT_SIGNALS, SUSPENDING_SIGNALS


class Signals:
    """Make it before any other thread. It listens in threads of its own.

    Python runs no handler while the main thread waits in DDS, so they call `wake` to end that wait.
    """

    def __init__(self) -> None:
        self.ending = False
        self.suspending = False
        """Whether the process has been told to suspend itself, even if also to continue since."""
        self.wake: Callable[[], None] = lambda: None
        self._continued = False
        signal.pthread_sigmask(signal.SIG_BLOCK, FAULT_SIGNALS)
        reader, writer = os.pipe()
        os.set_blocking(writer, False)
        signal.set_wakeup_fd(writer)
        for number in (*ENDING_SIGNALS, *SUSPENDING_SIGNALS, signal.SIGCONT):
            signal.signal(number, lambda *_: None)
        for source in (lambda: os.read(reader, 1)[0], lambda: signal.sigwait(FAULT_SIGNALS)):
            threading.Thread(target=self._listen, args=(source,), daemon=True).start()

    def suspend(self) -> None:
        """Do what Ctrl-Z would have done, unless SIGCONT has come since. Returns on being continued."""
        self.suspending = False
        handler = signal.signal(signal.SIGTSTP, signal.SIG_DFL)
        if not (self._continued or self.ending):
            signal.raise_signal(signal.SIGTSTP)
        signal.signal(signal.SIGTSTP, handler)

    def finish(self, seconds: int) -> None:
        """Ignore all further signals, and give the process this long to exit."""
        self.ending = True
        for number in ENDING_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(seconds)

    def _listen(self, source: Callable[[], int]) -> None:
        while not self.ending:
            number = source()
            if number == signal.SIGCONT:
                self._continued = True
                continue
            if number in SUSPENDING_SIGNALS:
                self._continued, self.suspending = False, True
            else:
                self.ending = True
            self.wake()
