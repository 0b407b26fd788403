"""The entries that a node owes, each held until the file that it is for has taken or refused it. No ROS."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ddl_ros.data.entries import Demonstration, Entry, new_id
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.knowledge import Receipt
from ddl_ros.runtime.delivery.spool import Spool, addressed, target_file_of
from ddl_ros.runtime.delivery.target_file import Destination
from ddl_ros.store.codec import decode
from ddl_ros.store.erasures import Forgotten
from ddl_ros.store.identity import answers_to, name_in

OnDone = Callable[[Receipt | Refusal], None]


class Held(Refusal):
    """An entry cannot be recorded yet. Its sender holds it, and a last answer will follow."""

    def __init__(self, why: str, file: Path | None) -> None:
        where = f"is kept in {file}" if file else "is only in its sender's memory until there is room"
        super().__init__(f"{why}; it {where}, and will be sent again")
        self.why = why


@dataclass(eq=False)
class PendingEntry:
    data: bytes
    on_done: OnDone
    target_file: str = ""
    on_safe: Callable[[], None] | None = None
    """Called once, when no other copy is needed: the entry is on a disk, or has been refused for good."""
    file: Path | None = None
    error: str = ""
    """Why it has no file."""
    told: bool = False
    """Whether its sender knows that it is held."""
    made: int = field(default_factory=time.time_ns)
    transfer: str = field(default_factory=new_id)


class PendingEntries:
    """Without a spool nothing is held: an entry that cannot be recorded now is refused."""

    def __init__(self, destination: Destination, spool: Spool | None) -> None:
        self.all: list[PendingEntry] = []
        self._destination, self._spool = destination, spool

    @property
    def due(self) -> list[PendingEntry]:
        """In order, all but those for another file than the one that is served."""
        heard = self._destination.heard
        return [pending for pending in self.all if not heard or answers_to(heard, pending.target_file)]

    @property
    def only_in_memory(self) -> list[PendingEntry]:
        return [pending for pending in self.all if not pending.file] if self._spool else []

    def collect(self, on_done: OnDone) -> None:
        """Take up what earlier lives left in the spool."""
        known = {pending.file for pending in self.all}
        for file in self._spool.left_over(self._destination.heard) if self._spool else ():
            if file not in known:
                with contextlib.suppress(OSError):
                    self.all.append(
                        PendingEntry(file.read_bytes(), on_done, target_file_of(file), file=file, made=0)
                    )
        self.all.sort(key=lambda pending: pending.made > 0)  # they go before this life's
        if nameless := [pending for pending in self.all if not pending.target_file]:
            self._address(nameless)

    def keep(self, pending: PendingEntry) -> None:
        """Put it in the spool, if there is room."""
        if self._spool:
            try:
                pending.file = self._spool.keep(pending.data, pending.target_file, pending.made)
            except OSError as error:
                pending.error = f"cannot write to {self._spool.folder}: {error.strerror}"
            else:
                self._release(pending)

    def next(self) -> PendingEntry | None:
        """The one to deliver now. Any whose file `ddl forget` has deleted is dropped on the way."""
        while self._destination.heard and (due := self.due):
            if not due[0].file or due[0].file.exists():
                return due[0]
            self.settle(due[0], Forgotten("it was erased while it waited"))
        return None

    def hold(self, entries: list[PendingEntry], why: str) -> None:
        """Tell their senders, once, that these cannot be recorded now."""
        for pending in entries:
            if not self._spool:
                self.settle(pending, Refusal(why))
            elif not pending.told:
                pending.told = True
                pending.on_done(Held(why, pending.file))

    def hold_those_for_other_files(self) -> None:
        due, why = set(self.due), f"it belongs in another knowledge file than {self._destination.path}"
        self.hold([pending for pending in self.all if pending not in due], why)

    def settle(self, pending: PendingEntry, result: Receipt | Refusal) -> None:
        """Give the last answer. A refused demonstration stays on the disk, as its teacher may have gone."""
        if pending not in self.all:
            return
        self.all.remove(pending)
        if pending.file:
            with contextlib.suppress(OSError):
                if type(result) is Refusal and _is_demonstration(pending.data):
                    result = Refusal(
                        f"{result}; it stays in {pending.file.rename(pending.file.with_suffix('.refused'))}"
                    )
                pending.file.unlink(missing_ok=True)
        pending.on_done(result)
        self._release(pending)

    def _address(self, entries: list[PendingEntry]) -> None:
        """By name alone, since these may have been made before any of the file's erasures."""
        target_file = name_in(self._destination.target_file) if self._spool else self._destination.heard
        for pending in entries:
            pending.target_file = target_file
            if pending.file:
                with contextlib.suppress(OSError):
                    pending.file = pending.file.rename(addressed(pending.file, target_file))

    def _release(self, pending: PendingEntry) -> None:
        on_safe, pending.on_safe = pending.on_safe, None
        if on_safe:
            on_safe()


def _is_demonstration(data: bytes) -> bool:
    with contextlib.suppress(Refusal):
        return isinstance(decode(data, Entry), Demonstration)
    return False
