"""What the nodes on this machine have yet to deliver, as far as it concerns one teacher. No ROS."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, field
from pathlib import Path

from ddl_ros.data.entries import ENVIRONMENTS, Entry
from ddl_ros.errors import Refusal
from ddl_ros.paths import knowledge_path
from ddl_ros.runtime.delivery.recording_log import teacher_in
from ddl_ros.runtime.delivery.spool import target_file_of, unsent_folder, write_whole
from ddl_ros.store.codec import decode, encode
from ddl_ros.store.erasures import teacher_of, without_name
from ddl_ros.store.identity import answers_to, read_identity


@dataclass
class Unsent:
    theirs: list[Path] = field(default_factory=list)
    """The teacher's entries and interrupted recordings."""
    mentions: dict[Path, Entry] = field(default_factory=dict)
    """Other teachers' entries that name them, as they are without the name."""
    scraps: list[Path] = field(default_factory=list)
    """Files that were cut short. They are never delivered, and may be anyone's."""
    elsewhere: list[Path] = field(default_factory=list)
    """The teacher's, but for other knowledge files. These are left alone."""

    def erase(self) -> None:
        for path in (*self.theirs, *self.scraps):
            path.unlink(missing_ok=True)
        for path, entry in self.mentions.items():
            write_whole(path, encode(entry))


def find_unsent(knowledge: Path, teacher: str) -> Unsent:
    """What is or may turn out to be for this file, and all that is with nodes that were given its path."""
    found, own, identity = Unsent(), unsent_folder(knowledge), read_identity(knowledge)
    given_none = {unsent_folder(knowledge_path(None, environment)) for environment in ENVIRONMENTS}
    for path in sorted(own.parent.glob("*/*/*")):
        if path.suffix == ".run" or path.name == "addressee":
            continue
        target_file, folder = target_file_of(path), path.parents[1]
        is_for_it = folder == own or (
            answers_to(identity, target_file) if target_file else folder in given_none
        )
        with contextlib.suppress(FileNotFoundError):  # delivered meanwhile
            owner, entry = _read(path)
            if owner == teacher:
                (found.theirs if is_for_it else found.elsewhere).append(path)
            elif is_for_it and owner is None:
                found.scraps.append(path)
            elif is_for_it and entry is not None and (nameless := without_name(entry, teacher)) is not entry:
                found.mentions[path] = nameless
    return found


def _read(path: Path) -> tuple[str | None, Entry | None]:
    """Whose file it is, or None if it cannot be read; and the entry, if it holds one."""
    if path.suffix == ".journal":
        return teacher_in(path), None
    try:
        entry = decode(path.read_bytes(), Entry)
        return teacher_of(entry), entry
    except Refusal:
        return None, None
