"""Folders for unfinished work. One whose owner was killed is cleared away by the next."""

from __future__ import annotations

import contextlib
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

PREFIX = ".ddl_unfinished_"


@contextlib.contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """A new hidden folder in `parent`. It is locked while in use, and removed afterwards."""
    with contextlib.ExitStack() as stack:
        for left in filter(is_abandoned, parent.glob(f"{PREFIX}*")):
            shutil.rmtree(left, ignore_errors=True)
        while True:  # until it is locked, another process may take it for abandoned
            folder = Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent))
            with contextlib.suppress(OSError):  # where there are no locks, nothing counts as abandoned
                stack.enter_context(_locked(folder, fcntl.LOCK_SH))
            if folder.exists():
                break
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        yield folder


def is_abandoned(folder: Path) -> bool:
    """Whether this is a folder that no living process has locked."""
    with contextlib.suppress(OSError), _locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
        return True
    return False


@contextlib.contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)
