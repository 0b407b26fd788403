"""Keeps entries on their sender's disk until knowledge_base has them. No ROS.

A node's folder is unsent/<token of the path that it was given>/<node>/. Each file in it is named
<time or ID>.<target_file>.<kind>, where the target_file is a knowledge file's identity, or is left out.
"""

from __future__ import annotations

import contextlib
import os
import time
from pathlib import Path

from ddl_ros.paths import knowledge_path, sync_folder
from ddl_ros.runtime.settings.node_settings import NodeSettings
from ddl_ros.store.identity import answers_to, token_of


def unsent_folder(knowledge: Path) -> Path:
    """Holds a `sender_folder` for each node on this machine that was given this path."""
    return knowledge_path(None, "real").parent / "unsent" / token_of(knowledge)


def sender_folder(node_name: str, settings: NodeSettings) -> Path:
    folder = unsent_folder(knowledge_path(settings.knowledge, settings.environment))
    return folder / f"{Path(node_name).name}-{token_of(f'{node_name} {settings.knowledge_namespace}')}"


def target_file_of(spooled: Path) -> str:
    """The identity of the file that a spooled entry or a log is for. Empty if that is not known."""
    return spooled.stem.partition(".")[2]


def addressed(spooled: Path, target_file: str) -> Path:
    """The name that says so."""
    return spooled.with_name(
        ".".join(filter(None, (spooled.name.partition(".")[0], target_file))) + spooled.suffix
    )


def left_behind(folder: Path, suffix: str, identity: str = "") -> list[Path]:
    """A sender's files; and those for this identity that it left when it was given another path."""
    files = set(folder.glob(f"*{suffix}"))
    for other in folder.parents[1].glob(f"*/{folder.name}/*{suffix}") if identity else ():
        if target_file_of(other) and answers_to(identity, target_file_of(other)):
            files.add(other)
    return sorted(files, key=lambda file: file.name)


def write_whole(path: Path, data: bytes) -> None:
    """Write a file whole or not at all. A failure takes up no room."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
    sync_folder(path.parent)


class Spool:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def left_over(self, identity: str = "") -> list[Path]:
        """The files of entries that were never acknowledged, oldest first."""
        return left_behind(self.folder, ".entry", identity)

    def keep(self, data: bytes, target_file: str = "", made: int = 0) -> Path:
        """Write an encoded entry, made at that time in ns. Delete the file once the entry is delivered."""
        write_whole(path := addressed(self.folder / f"{made or time.time_ns():020}.entry", target_file), data)
        return path
