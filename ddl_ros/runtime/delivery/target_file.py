"""Which knowledge file a node's new entries are for. No ROS."""

from __future__ import annotations

import contextlib
from pathlib import Path

from ddl_ros.paths import knowledge_path
from ddl_ros.runtime.delivery.spool import write_whole
from ddl_ros.runtime.delivery.writer_address import read_address
from ddl_ros.runtime.settings.node_settings import NodeSettings
from ddl_ros.store.identity import is_identity, read_identity


class Destination:
    """`folder` is the node's own, if it has one. A file that is served from elsewhere is remembered there."""

    def __init__(self, settings: NodeSettings, folder: Path | None) -> None:
        self.heard = self.path = ""
        """The identity and path of the file that knowledge_base last announced."""
        self._note = folder / "addressee" if folder else None
        is_own = not settings.knowledge_namespace
        self._given = knowledge_path(settings.knowledge, settings.environment) if is_own else None

    @property
    def target_file(self) -> str:
        """The file last heard of, in this life or an earlier one; or else the one at the path given.

        Empty if there is neither. What is made then goes to the first file that is heard of.
        """
        if self.heard or not self._note:
            return self.heard
        with contextlib.suppress(OSError, ValueError):
            if is_identity(remembered := self._note.read_text()):
                return remembered
        return read_identity(self._given) if self._given else ""

    def hear(self, identity: str, path: str) -> bool:
        """Take note of the file that is being served, and say whether that is news."""
        if identity == self.heard or not is_identity(identity):
            return False
        self.heard, self.path = identity, path
        if self._note:
            with contextlib.suppress(OSError):
                self._note.unlink(missing_ok=True)
                if not (self._given and path == str(self._given) and read_address(self._given)):
                    write_whole(self._note, identity.encode())
        return True
