"""Keeps a forgotten teacher from coming back with entries that were still on their way.

For each `ddl forget`, the file notes a salted hash of the name. The name cannot be read from it, but an entry
that bears the name is recognised.
"""

from __future__ import annotations

import dataclasses
import hashlib
import re
import secrets
from collections.abc import Iterator, Sequence

from ddl_ros.data.entries import (
    FORGOTTEN,
    MAX_COMMENT,
    MAX_NAME,
    Critique,
    Demonstration,
    Enrolment,
    Entry,
    SetAside,
    teacher_name,
)
from ddl_ros.errors import Refusal

FREE_TEXT = {Critique: "comment", Demonstration: "source"}
STARTS, ENDS, BREAK = r"(?<![^\W_])", r"(?![^\W_])", r"[\s_-]+"  # of a name in free text


class Forgotten(Refusal):
    """An entry's teacher has been forgotten since it was made."""


def mark_of(teacher: str, salt: str = "") -> str:
    salt = salt or secrets.token_hex(16)
    return f"{salt}:{hashlib.sha256(f'{salt}{teacher}'.encode(errors='replace')).hexdigest()}"


def after_erasures(entry: Entry, marks: Sequence[str]) -> Entry:
    """What is left of an entry that was made before these teachers were forgotten."""
    for mark in marks:
        salt = mark.partition(":")[0]
        if mark_of(teacher_of(entry), salt) == mark:
            raise Forgotten("its teacher has been forgotten since it was made, so it is erased too")
        for name in _possible_names(getattr(entry, FREE_TEXT.get(type(entry), ""), "")):
            if mark_of(name, salt) == mark:
                entry = without_name(entry, name)
    return entry


def teacher_of(entry: Entry) -> str:
    """Who made an entry, or whom it sets aside. Empty if nobody."""
    if isinstance(entry, SetAside):
        return teacher_name(entry.name) if entry.subject == "teacher" else ""
    return entry.teacher if isinstance(entry, Demonstration | Critique | Enrolment) else ""


def without_name(entry: Entry, teacher: str) -> Entry:
    """The entry itself, unless its free text names the teacher."""
    if (field := FREE_TEXT.get(type(entry))) is None:
        return entry
    name = BREAK.join(map(re.escape, teacher.split()))
    text, count = re.subn(f"(?i){STARTS}{name}{ENDS}", FORGOTTEN, getattr(entry, field))
    return dataclasses.replace(entry, **{field: text[:MAX_COMMENT]}) if count else entry


def _possible_names(text: str) -> Iterator[str]:
    for start in re.finditer(STARTS, text := text.casefold()):
        rest = text[start.start() :][: MAX_NAME + 1]
        for end in re.finditer(ENDS, rest):
            yield from {(span := rest[: end.start()]), re.sub(BREAK, " ", span)}
