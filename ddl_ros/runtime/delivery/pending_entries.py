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
from ddl_ros.runtime.delivery.spool import Spool, addressed, addressee_of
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
class Letter:
    data: bytes
    on_done: OnDone
    addressee: str = ""
    on_safe: Callable[[], None] | None = None
    """Called once, when no other copy is needed: the entry is on a disk, or has been refused for good."""
    file: Path | None = None
    flaw: str = ""
    """Why it has no file."""
    told: bool = False
    """Whether its sender knows that it is held."""
    made: int = field(default_factory=time.time_ns)
    transfer: str = field(default_factory=new_id)


class Letters:
    """Without a spool nothing is held: an entry that cannot be recorded now is refused."""

    def __init__(self, destination: Destination, spool: Spool | None) -> None:
        self.all: list[Letter] = []
        self._destination, self._spool = destination, spool

    @property
    def due(self) -> list[Letter]:
        """In order, all but those for another file than the one that is served."""
        heard = self._destination.heard
        return [letter for letter in self.all if not heard or answers_to(heard, letter.addressee)]

    @property
    def only_in_memory(self) -> list[Letter]:
        return [letter for letter in self.all if not letter.file] if self._spool else []

    def collect(self, on_done: OnDone) -> None:
        """Take up what earlier lives left in the spool."""
        known = {letter.file for letter in self.all}
        for file in self._spool.left_over(self._destination.heard) if self._spool else ():
            if file not in known:
                with contextlib.suppress(OSError):
                    self.all.append(Letter(file.read_bytes(), on_done, addressee_of(file), file=file, made=0))
        self.all.sort(key=lambda letter: letter.made > 0)  # they go before this life's
        if nameless := [letter for letter in self.all if not letter.addressee]:
            self._address(nameless)

    def keep(self, letter: Letter) -> None:
        """Put it in the spool, if there is room."""
        if self._spool:
            try:
                letter.file = self._spool.keep(letter.data, letter.addressee, letter.made)
            except OSError as error:
                letter.flaw = f"cannot write to {self._spool.folder}: {error.strerror}"
            else:
                self._release(letter)

    def next(self) -> Letter | None:
        """The one to deliver now. Any whose file `ddl forget` has deleted is dropped on the way."""
        while self._destination.heard and (due := self.due):
            if not due[0].file or due[0].file.exists():
                return due[0]
            self.settle(due[0], Forgotten("it was erased while it waited"))
        return None

    def hold(self, letters: list[Letter], why: str) -> None:
        """Tell their senders, once, that these cannot be recorded now."""
        for letter in letters:
            if not self._spool:
                self.settle(letter, Refusal(why))
            elif not letter.told:
                letter.told = True
                letter.on_done(Held(why, letter.file))

    def hold_those_for_other_files(self) -> None:
        due, why = set(self.due), f"it belongs in another knowledge file than {self._destination.path}"
        self.hold([letter for letter in self.all if letter not in due], why)

    def settle(self, letter: Letter, result: Receipt | Refusal) -> None:
        """Give the last answer. A refused demonstration stays on the disk, as its teacher may have gone."""
        if letter not in self.all:
            return
        self.all.remove(letter)
        if letter.file:
            with contextlib.suppress(OSError):
                if type(result) is Refusal and _is_demonstration(letter.data):
                    result = Refusal(
                        f"{result}; it stays in {letter.file.rename(letter.file.with_suffix('.refused'))}"
                    )
                letter.file.unlink(missing_ok=True)
        letter.on_done(result)
        self._release(letter)

    def _address(self, letters: list[Letter]) -> None:
        """By name alone, since these may have been made before any of the file's erasures."""
        addressee = name_in(self._destination.addressee) if self._spool else self._destination.heard
        for letter in letters:
            letter.addressee = addressee
            if letter.file:
                with contextlib.suppress(OSError):
                    letter.file = letter.file.rename(addressed(letter.file, addressee))

    def _release(self, letter: Letter) -> None:
        on_safe, letter.on_safe = letter.on_safe, None
        if on_safe:
            on_safe()


def _is_demonstration(data: bytes) -> bool:
    with contextlib.suppress(Refusal):
        return isinstance(decode(data, Entry), Demonstration)
    return False
