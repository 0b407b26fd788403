"""The teachers' personal links to the web page. No ROS.

They are kept beside the knowledge file and never in it, and only as hashes: a link is shown once, when it
is made. They hold for that one file, and not for another that takes its place.
"""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import json
import os
import secrets
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path

from ddl_ros.data.entries import teacher_name
from ddl_ros.errors import Refusal
from ddl_ros.paths import sync_folder
from ddl_ros.store.database import explained, read_summary
from ddl_ros.store.identity import answers_to, read_identity

TOKEN_BYTES = 16


@dataclass(frozen=True)
class Invitation:
    teacher: str
    digest: str
    """Of the link's token."""
    file: str
    """The identity of the knowledge file."""
    is_operator: bool = False


@dataclass
class GuestList:
    """What the file holds."""

    address: str = ""
    """Where the page was last served, such as "http://localhost:8087"."""
    invitations: list[Invitation] = field(default_factory=list)


class Invitations:
    """Any number of processes may use them at once. Each change is on disk when its call returns."""

    def __init__(self, knowledge: Path) -> None:
        self._knowledge, self.path = knowledge, knowledge.with_name(f".{knowledge.name}.links")
        self._text = b""
        self._valid: dict[str, Invitation] = {}

    @property
    def address(self) -> str:
        return self._parsed(self._read()).address

    def note_address(self, address: str) -> None:
        with self._changing() as guests:
            guests.address = address

    def invite(self, teacher: str, is_operator: bool = False) -> str:
        """The path of a new link, which takes the place of any that the teacher had."""
        teacher, token = teacher_name(teacher), secrets.token_urlsafe(TOKEN_BYTES)
        summary = read_summary(self._knowledge)
        if teacher not in [each["name"] for each in summary["teachers"]]:
            raise Refusal(f"{teacher} is not enrolled; a kept demonstration or `ddl enrol` enrols")
        if f"teacher {teacher}" in summary["set_aside"]:
            raise Refusal(
                f"{teacher} is set aside, and can have no link until `ddl restore` brings them back"
            )
        if not (identity := read_identity(self._knowledge)):
            raise Refusal(f"{self._knowledge} has not been used for teaching yet; start `ddl teach` with it")
        with self._changing() as guests:
            guests.invitations = [
                *(each for each in guests.invitations if each.teacher != teacher),
                Invitation(teacher, _digest(token), identity, is_operator),
            ]
        return f"/{token}/"

    def revoke(self, teacher: str) -> bool:
        """Whether they had a link."""
        teacher = teacher_name(teacher)
        if all(each.teacher != teacher for each in self._parsed(self._read()).invitations):
            return False
        with self._changing() as guests:
            guests.invitations = [each for each in guests.invitations if each.teacher != teacher]
        return True

    def end_link(self, teacher: str) -> str:
        """`revoke`, for someone who asked for just that: it answers in words."""
        if not self.revoke(teacher):
            raise Refusal(f"{teacher_name(teacher)} has no link")
        return f"{teacher_name(teacher)}'s link is ended"

    def valid(self) -> dict[str, Invitation]:
        """By digest, as the file has them at this moment."""
        if (text := self._read()) != self._text:
            identity, listed = read_identity(self._knowledge), self._parsed(text).invitations
            self._valid = {each.digest: each for each in listed if answers_to(identity, each.file)}
            self._text = text if identity else b"?"  # the knowledge file may be about to appear
        return self._valid

    def find(self, token: str) -> Invitation | None:
        return self.valid().get(_digest(token))

    def _read(self) -> bytes:
        with explained(self.path), contextlib.suppress(FileNotFoundError):
            return self.path.read_bytes()
        return b""

    def _parsed(self, text: bytes) -> GuestList:
        try:
            stored = json.loads(text) if text else asdict(GuestList())
            return GuestList(stored["address"], [Invitation(**each) for each in stored["invitations"]])
        except (ValueError, TypeError, KeyError):
            raise Refusal(f"{self.path} is damaged; remove it, and invite everyone again") from None

    @contextlib.contextmanager
    def _changing(self) -> Iterator[GuestList]:
        folder, draft = self.path.parent, self.path.with_name(f"{self.path.name}.new")
        with explained(self.path), contextlib.ExitStack() as stack:
            folder.mkdir(parents=True, exist_ok=True)
            stack.callback(os.close, lock := os.open(folder, os.O_RDONLY))
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield (guests := self._parsed(self._read()))
            with open(draft, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                json.dump(asdict(guests), file)
                file.flush()
                os.fsync(file)
            draft.replace(self.path)
            sync_folder(folder)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
