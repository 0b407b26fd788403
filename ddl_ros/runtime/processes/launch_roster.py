"""Which processes of one launch are at work. No ROS.

The launcher and each of its nodes hold a lock on a file in one folder. The kernel frees a lock the moment
its process dies, however that happens, whereas DDS takes many seconds to miss a node.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import shutil
import signal
import tempfile
import threading
from pathlib import Path

VARIABLE = "DDL_ROLL_CALL"
LAUNCHER = "the launcher"
DISPENSABLE = ("web",)  # no run needs it, unless it started that run, which then ends for want of its answers


class Attendance:
    """This process's place in the roll call, until it leaves or dies. Without a folder there is none."""

    def __init__(self, folder: Path | None, name: str) -> None:
        self._files = contextlib.ExitStack()
        if folder and name not in DISPENSABLE:
            with contextlib.suppress(OSError):
                file = self._files.enter_context((folder / f"{name}.{os.getpid()}").open("wb"))
                fcntl.flock(file, fcntl.LOCK_EX)

    def leave(self) -> None:
        self._files.close()


class RollCall:
    """The launcher's side. Nodes that are started with `environment` end when it is closed, or dies."""

    def __init__(self) -> None:
        self.environment: dict[str, str] = {}
        self._held = contextlib.ExitStack()
        for parent in ("/dev/shm", None):  # memory has room when the disk has none
            with contextlib.suppress(OSError):
                folder = tempfile.mkdtemp(prefix="ddl_ros_", dir=parent)
                self._held.callback(shutil.rmtree, folder, ignore_errors=True)
                self._held.callback(Attendance(Path(folder), LAUNCHER).leave)
                self.environment[VARIABLE] = folder
                break

    def close(self) -> None:
        self._held.close()


def launch_folder() -> Path | None:
    """The folder of this node's launch. None for a node that was started by hand."""
    return Path(os.environ[VARIABLE]) if os.environ.get(VARIABLE) else None


def end_with_launcher() -> None:
    """A node that outlived its launcher would be out of reach of Ctrl-C, and double the next launch's."""

    def wait(folder: Path) -> None:
        for path in folder.glob(f"{LAUNCHER}.*"):
            with contextlib.suppress(FileNotFoundError), path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH)
                shutil.rmtree(folder, ignore_errors=True)  # a launcher that was killed could not
        os.kill(os.getpid(), signal.SIGTERM)

    if folder := launch_folder():
        threading.Thread(target=wait, args=(folder,), daemon=True).start()


class Company:
    """The processes of a launch that are at work now: all of them, or the one with that name."""

    def __init__(self, folder: Path | None, name: str = "*") -> None:
        self._present = [path for path in (folder.glob(f"{name}.*") if folder else ()) if not _absence(path)]

    def loss(self) -> str:
        """What has become of the first of them that no longer is, or nothing."""
        return next(filter(None, map(_absence, self._present)), "")


def _absence(path: Path) -> str:
    name, _, pid = path.name.rpartition(".")
    try:
        with path.open("rb", buffering=0) as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        with contextlib.suppress(OSError):
            if Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2].startswith(b"T"):
                return f"{name} was suspended"
        return ""
    except FileNotFoundError:
        pass
    return f"{name} has ended"
