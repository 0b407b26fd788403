"""What this machine remembers of a robot when no node is alive: its topics, and that it may be moving."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import os
from pathlib import Path
from urllib.parse import quote

from ddl_ros.errors import Refusal
from ddl_ros.runtime.settings.topic_settings import Topics

DRIVERS = ("run", "keys")
"""What can set the robot moving: the executor, and a panel's keys."""


class RobotNotes:
    """Files under ROS_HOME. A disk that cannot be written hinders nothing."""

    def __init__(self, domain: int, namespace: str) -> None:
        home = Path(os.environ.get("ROS_HOME") or "~/.ros").expanduser()
        self._folder = home / "ddl" / "robots" / quote(f"{domain}{namespace}".rstrip("/"), safe="")

    def set_moving(self, driver: str, moving: bool) -> None:
        """True before the first command, and False after the zero that follows the last."""
        with contextlib.suppress(OSError):
            if moving:
                self._touch(driver)
            else:
                (self._folder / driver).unlink()

    def may_be_moving(self) -> bool:
        """Also true where no note can be left, since the lack of one then shows nothing."""
        try:
            self._touch("probe").unlink(missing_ok=True)
        except OSError:
            return True
        return any((self._folder / driver).exists() for driver in DRIVERS)

    def remember(self, topics: Topics) -> None:
        with contextlib.suppress(OSError):
            draft = self._touch(f"topics.{os.getpid()}")
            draft.write_text(json.dumps(dataclasses.asdict(topics)))
            draft.replace(self._folder / "topics.json")

    def topics(self) -> Topics:
        """Those of the latest session, or else the defaults."""
        try:
            return Topics(**json.loads((self._folder / "topics.json").read_text()))
        except (OSError, ValueError, TypeError, Refusal):
            return Topics()

    def _touch(self, name: str) -> Path:
        self._folder.mkdir(parents=True, exist_ok=True)
        (self._folder / name).touch()
        return self._folder / name
