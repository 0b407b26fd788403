"""What the nodes on this machine still owe a knowledge file: spooled entries and journals. No ROS."""

from __future__ import annotations

import contextlib
import json
from pathlib import Path

from ddl_ros.errors import Refusal
from ddl_ros.learning.record import Entry, SetAside, teacher_name
from ddl_ros.nodes.spool import unsent_folder
from ddl_ros.store.codec import decode, encode
from ddl_ros.store.forgetting import is_by, without_name


def forget_unsent(knowledge: Path, teacher: str) -> None:
    """Erase a teacher from it, or the next start would bring them back."""
    for path in list(unsent_folder(knowledge).glob("*/*")):
        data = path.read_bytes()
        entry = None
        with contextlib.suppress(Refusal):
            entry = decode(data, Entry)
        if entry is None:  # a journal, or an entry that was cut short: both name their teacher in JSON
            if any(f"{before}{json.dumps(teacher)}".encode() in data for before in ("},", '"teacher":')):
                path.unlink()
        elif is_by(entry, teacher) or _is_about(entry, teacher):
            path.unlink()
        elif (nameless := without_name(entry, teacher)) is not entry:
            partial = path.with_suffix(".partial")
            partial.write_bytes(encode(nameless))
            partial.replace(path)


def _is_about(entry: Entry, teacher: str) -> bool:
    return isinstance(entry, SetAside) and entry.subject == "teacher" and teacher_name(entry.name) == teacher
