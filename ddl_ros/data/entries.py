"""The entries of the record: what happened, in the order that it became known.

Confidences and reputations are never stored as facts. They follow from these entries, so that any of them
can be explained, taken back or replayed. Each entry carries an ID made by its sender, which makes a
repeated delivery harmless.

Commands and velocities are rows of (forward m/s, left m/s, anticlockwise rad/s). Times are seconds from
the start of the demonstration or run.
"""

from __future__ import annotations

import math
import unicodedata
import uuid
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.errors import Refusal
from ddl_ros.perception.view import BINS, Coverage
from ddl_ros.schema import suggestion

ENVIRONMENTS = ("real", "gazebo", "builtin")
ADVICE = ("slower", "faster", "left", "right", "room")
ENDINGS = ("goal", "stopped", "takeover", "stuck", "lost", "timeout", "fault")
SUBJECTS = ("critique", "run", "demonstration", "teacher")
FORGOTTEN = "(forgotten)"  # stands where a forgotten teacher's name was
MAX_NAME = 64
MAX_COMMENT = 2000
MAX_TICKS = 500_000


def new_id() -> str:
    return uuid.uuid4().hex


def teacher_name(typed: str) -> str:
    """The one spelling under which a teacher is known: "Ana" and " ana" are the same person."""
    return _name(typed, "teacher")


def place_name(typed: str) -> str:
    """The same for a place."""
    return _name(typed, "place")


def _name(typed: str, whose: str) -> str:
    if len(typed) > 4 * MAX_NAME:
        raise Refusal(f"a {whose}'s name has at most {MAX_NAME} characters, not {len(typed)}")
    name = " ".join(unicodedata.normalize("NFKC", typed).casefold().split())
    if not name:
        raise Refusal(f"a {whose}'s name is needed")
    if len(name) > MAX_NAME or not name.isprintable():
        raise Refusal(f"a {whose}'s name has at most {MAX_NAME} printable characters, unlike {name!r}")
    return name


@dataclass(frozen=True, kw_only=True, eq=False)
class Entry:
    id: str = field(default_factory=new_id)

    def _set(self, name: str, value: Any) -> None:
        object.__setattr__(self, name, value)


@dataclass(frozen=True, kw_only=True, eq=False)
class Drive(Entry):
    """What demonstrations and runs share: a row for each scan."""

    robot: str = "generic"
    environment: str = "real"
    times: Array
    views: Array | None
    """Shape (n, BINS), with the robot's own parts still in them. None where they were left in the file."""
    commands: Array
    """Shape (n, 3)."""

    def __post_init__(self) -> None:
        _require_one_of("environment", self.environment, ENVIRONMENTS)
        if len(self.times) > MAX_TICKS:
            raise Refusal(f"a demonstration or run has at most {MAX_TICKS} scans, not {len(self.times)}")
        self._column("times", np.float64)
        if self.views is not None:
            self._column("views", np.float16, BINS, finite=False)
        self._column("commands", np.float32, 3)
        if (np.diff(self.times) < 0).any():
            raise Refusal("the times of a demonstration or run must not go back")

    def __len__(self) -> int:
        return len(self.times)

    def _column(self, name: str, dtype: type, *width: int, finite: bool = True) -> None:
        with np.errstate(over="ignore"):
            column: Array = np.asarray(getattr(self, name), dtype)
        shape = (len(self), *width)
        if column.shape != shape and (column.size or len(self)):
            raise Refusal(f"'{name}' must have shape {shape}, not {column.shape}")
        if finite and not np.isfinite(column).all():
            raise Refusal(f"'{name}' must be finite")
        self._set(name, column if column.shape == shape else column.reshape(shape))


@dataclass(frozen=True, kw_only=True, eq=False)
class Demonstration(Drive):
    """A teacher's driving. Each row becomes a pair. A jump in `times` is a gap in the recording."""

    teacher: str
    coverage: Coverage
    velocities: Array | None = None
    """What odometry measured, shape (n, 3); rows of NaN where it had nothing to say."""
    goal_bearings: Array | None = None
    """Direction of the goal in the base frame, shape (n,), for tasks where that is part of perception."""
    ends_at_goal: bool = True
    """False for a takeover or an interrupted recording, whose last scan says nothing about the goal."""
    corrects: str = ""
    """ID of the run that the teacher took over, if any."""
    source: str = ""
    """Where it came from, if not from live teleop: a bag's name."""
    from_place: str = ""
    to_place: str = ""
    """What the teacher calls the places where it began and ended, if anything."""
    one_way: bool = False
    """Whether the robot must not drive its way in the other direction."""
    kept: tuple[int, int] | None = None
    """Its first row that is used and the one after the last, if it has been trimmed."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set("teacher", teacher_name(self.teacher))
        for end in ("from_place", "to_place"):
            self._set(end, getattr(self, end) and place_name(getattr(self, end)))
        if self.kept is not None:
            self._set("kept", _rows(self.kept, len(self)))
        if not self.commands.any():
            raise Refusal("the robot never moved in this demonstration")
        if self.velocities is not None:
            self._column("velocities", np.float32, 3, finite=False)
        if self.goal_bearings is not None:
            self._column("goal_bearings", np.float32)

    @property
    def motion(self) -> Array:
        """How the robot moved, shape (n, 3): as measured, or as commanded where odometry says nothing."""
        if self.velocities is None or not np.nan_to_num(self.velocities).any():
            return self.commands
        return np.where(np.isfinite(self.velocities), self.velocities, self.commands)


@dataclass(frozen=True, kw_only=True, eq=False)
class Run(Drive):
    """The robot's own driving, and what came of it."""

    pairs: Array
    """ID of the pair that drove each tick."""
    distances: Array
    """How far that pair's perception was from the robot's."""
    advised: Array
    """Shape (n, 2): the pace and shift that earlier advice had given that pair."""
    progress: Array
    """Metres along the demonstrations."""
    clearances: Array
    """Shape (n, 2): metres from the footprint to the nearest thing seen on the left, and on the right."""
    contacts: Array
    """True on the tick where a contact began."""
    interventions: Array
    """True on the tick where the guard began to brake."""
    detours: Array | None = None
    """True while the robot went round something new, or waited for it. That is nobody's fault."""
    against: Array | None = None
    """True while the pair was followed against the direction in which it was taught."""
    duration: float
    ending: str
    reason: str = ""
    """The ending in words."""
    evaluation: bool = False
    """An evaluation run records outcomes and teaches nothing."""
    settings: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        super().__post_init__()
        _require_one_of("ending", self.ending, ENDINGS)
        if not 0 <= self.duration < math.inf:
            raise Refusal(f"a run cannot last {self.duration} s")
        self._column("pairs", np.int64)
        self._column("distances", np.float32)
        self._column("advised", np.float32, 2)
        self._column("progress", np.float32)
        self._column("clearances", np.float32, 2)
        self._column("contacts", np.bool_)
        self._column("interventions", np.bool_)
        for name in ("detours", "against"):
            if getattr(self, name) is not None:
                self._column(name, np.bool_)


@dataclass(frozen=True, kw_only=True, eq=False)
class Critique(Entry):
    """A teacher's vote on a run: on all of it, on the stretch from `start` to `end`, or on a moment."""

    teacher: str
    run: str
    """The run's ID. It may still be under way; the critique then takes effect when the run is reported."""
    score: float
    start: float | None = None
    """None is the run's start."""
    end: float | None = None
    """None is the run's end."""
    moment: float | None = None
    """When the teacher reacted, while watching. It stands for what happened just before."""
    advice: str = ""
    comment: str = ""
    origin: str = ""
    """Where it was given: phone, panel, command, takeover, topic or service. Empty if that is not known."""

    def __post_init__(self) -> None:
        self._set("teacher", teacher_name(self.teacher))
        if not -1 <= self.score <= 1:
            raise Refusal(f"the score must be a number from -1 to 1, not {self.score}")
        for name in ("start", "end", "moment"):
            seconds = getattr(self, name)
            if seconds is not None and not 0 <= seconds < math.inf:
                raise Refusal(f"'{name}' must be a number of seconds into the run, not {seconds}")
        if self.end is not None and self.end <= (self.start or 0):
            raise Refusal(f"a stretch must end after its start, unlike {self.start or 0:g} to {self.end:g} s")
        if self.moment is not None and (self.start, self.end) != (None, None):
            raise Refusal("a critique is of a stretch or of a moment, not of both")
        self._set("advice", self.advice.strip().lower().removeprefix("more").strip(" _-"))
        if self.advice:
            _require_one_of("advice", self.advice, ADVICE)
        if len(self.comment) > MAX_COMMENT:
            raise Refusal(f"a comment has at most {MAX_COMMENT} characters, not {len(self.comment)}")


@dataclass(frozen=True, kw_only=True, eq=False)
class Enrolment(Entry):
    """Lets someone critique who has given no demonstration. A kept demonstration enrols by itself."""

    teacher: str

    def __post_init__(self) -> None:
        self._set("teacher", teacher_name(self.teacher))


@dataclass(frozen=True, kw_only=True, eq=False)
class SetAside(Entry):
    """Retracts a critique or sets aside a run, demonstration or teacher; with `restore`, brings it back."""

    subject: str
    name: str
    """A teacher's name; otherwise the number, counted from 1, or the ID."""
    restore: bool = False

    def __post_init__(self) -> None:
        _require_one_of("subject", self.subject, SUBJECTS)


@dataclass(frozen=True, kw_only=True, eq=False)
class Amendment(Entry):
    """Changes a demonstration's fields, unless they are None. A name goes to the whole place at that end."""

    demonstration: str
    """Its ID."""
    from_place: str | None = None
    to_place: str | None = None
    one_way: bool | None = None
    kept: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        for end in ("from_place", "to_place"):
            if getattr(self, end) is not None:
                self._set(end, place_name(getattr(self, end)))
        if self.kept is not None:
            self._set("kept", _rows(self.kept, MAX_TICKS))


@dataclass(frozen=True, kw_only=True, eq=False)
class Erased(Entry):
    """Holds the place of a forgotten teacher's critique or demonstration, so that no number or ID moves."""

    driven: Array | None = None
    """For a demonstration: each pair's progress and speed, shape (n, 2), as the runs on it show them."""


def _require_one_of(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise Refusal(f"{name} cannot be {value[:MAX_NAME]!r}; {suggestion(value[:MAX_NAME], choices)}")


def _rows(kept: tuple[int, int], count: int) -> tuple[int, int]:
    if not (len(kept) == 2 and all(isinstance(row, int) for row in kept) and 0 <= kept[0] < kept[1] <= count):
        raise Refusal(f"of {count} scans, {kept} cannot be the first that is kept and the one after the last")
    return kept[0], kept[1]
