"""What passes between a panel's model and its link to the robot."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

from ddl_ros.client.model.playback import Playback
from ddl_ros.data.entries import Entry
from ddl_ros.robot.kinematics import Twist2D
from ddl_ros.runtime.submission import Submission

Done = Callable[[bool, str], None]
"""Is told whether a request was granted, and the answer in words."""


@dataclass(frozen=True)
class RunNews:
    """These fields of ddl_ros/msg/RunState."""

    running: bool = False
    id: str = ""
    number: int = 0
    elapsed: float = 0.0
    progress: float = 0.0
    evaluation: bool = False
    teacher: str = ""
    driven_by: str = ""
    pair: int = -1
    destination: str = ""
    activity: str = ""


@dataclass(frozen=True)
class RecordingNews:
    """The fields of ddl_ros/msg/RecorderState."""

    recording: bool = False
    teacher: str = ""
    corrects: str = ""
    message: str = ""


@dataclass(frozen=True)
class Standing:
    """These fields of ddl_ros/msg/Reputation."""

    teacher: str
    reputation: float = 1.0
    weight: float = 1.0
    silenced: bool = False


class Link(Protocol):
    """No call waits. Each answer comes later, on the caller's own thread."""

    def start_demonstration(self, teacher: str, from_place: str, done: Done) -> None: ...

    def stop_demonstration(self, teacher: str, discard: bool, to_place: str, done: Done) -> None: ...

    def drive(self, command: Twist2D) -> None:
        """Anything but zero lapses unless it is repeated."""

    def run(self, teacher: str, to: Sequence[str], done: Done) -> None:
        """`done` is called when the run has ended, or was refused."""

    def stop(self, done: Done) -> None: ...

    def mark_contact(self) -> None: ...

    def critique(self, submission: Submission, done: Done) -> None: ...

    def append(self, entry: Entry, done: Done) -> None: ...

    def invite(self, teacher: str, is_operator: bool, revoke: bool, done: Done) -> None:
        """Unless it is to `revoke` one, the answer to a granted request is the teacher's new link."""

    def fetch_playback(self, subject: str, number: int, done: Callable[[Playback | str], None]) -> None:
        """`done` gets the playback, or why there is none. Only the latest request is sure of an answer."""
