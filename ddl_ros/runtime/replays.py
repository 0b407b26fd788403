"""Runs, demonstrations and the floor plan, in the bounded form in which they travel to a panel. No ROS."""

from __future__ import annotations

import functools
import operator
import zlib
from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Demonstration, Run
from ddl_ros.data.floor_plan import FloorPlan
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.floor_planning import floor_plan_of
from ddl_ros.policy.pairs import Source
from ddl_ros.store.codec import decode, encode
from ddl_ros.store.knowledge_file import KnowledgeFile

MOST_TICKS = 3000  # about 2 MB, and five minutes of a usual lidar
REMEMBERED = 4  # replays; several panels ask for the same run, each in several chunks


@dataclass(frozen=True)
class Replay:
    times: Array
    views: Array
    velocities: Array
    """Shape (n, 3): as measured, or else as commanded. Each is the mean until the next tick that is kept."""
    drivers: Array
    """For each tick, the position in `teachers` of the one whose driving it was."""
    teachers: list[str]
    """An empty name stands for one that is hidden or forgotten."""
    contacts: Array
    """The times at which one began."""
    interventions: Array
    reaction_time: float
    """Seconds before a critique's moment that it is taken to be about."""

    @staticmethod
    def decoded(data: bytes) -> Replay:
        return Replay(**decode(data, dict))


class Plans:
    """The plan is made again only when a demonstration has been added or changed."""

    def __init__(self, file: KnowledgeFile) -> None:
        self._file, self._sources = file, list[Source]()
        self._plan: FloorPlan | None = None

    def encoded(self, checksum: int, participant: str) -> bytes:
        """Nothing, if `checksum` is its CRC-32: the asker has it already."""
        knowledge = self._file.knowledge
        sources = list(knowledge.history.demonstrations)
        if (
            not self._plan
            or len(sources) != len(self._sources)
            or any(map(operator.is_not, sources, self._sources))
        ):
            self._plan, self._sources = floor_plan_of(knowledge), sources
        data = encode(self._plan.without_teachers() if participant else self._plan)
        return b"" if zlib.crc32(data) == checksum else data


class Replays:
    def __init__(self, file: KnowledgeFile) -> None:
        self._file = file
        self.encoded = functools.lru_cache(REMEMBERED)(self._encoded)

    def _encoded(self, subject: str, number: int, participant: str) -> bytes:
        history = self._file.knowledge.history
        things = history.runs if subject == "run" else history.demonstrations
        if subject not in ("run", "demonstration") or not 1 <= number <= len(things):
            raise Refusal(f"there is no {subject[:64]} {number}")
        drive = self._file.entry(things[number - 1].id)
        if isinstance(drive, Run):
            names = np.array([*("" if participant else name for name in history.teachers), ""])
            teachers, drivers = np.unique(names[history.teachers_of(drive.pairs)], return_inverse=True)
            velocities = drive.commands
            events = drive.times[drive.contacts], drive.times[drive.interventions]
        elif isinstance(drive, Demonstration) and participant in ("", drive.teacher):
            teachers, drivers = np.array([drive.teacher]), np.zeros(len(drive), int)
            velocities, events = drive.motion, (np.zeros(0), np.zeros(0))
        else:
            raise Refusal(f"demonstration {number} is not shown here")
        if drive.views is None or not len(drive):
            raise Refusal(f"the scans of {subject} {number} were not kept")
        kept = np.arange(0, len(drive), -(-len(drive) // MOST_TICKS))
        means = np.add.reduceat(velocities, kept) / np.diff(kept, append=len(drive))[:, None]
        replay = Replay(
            drive.times[kept],
            drive.views[kept],
            means.astype(np.float32),
            drivers[kept].astype(np.int32),
            teachers.tolist(),
            *events,
            self._file.settings.credit.reaction_time,
        )
        return encode(vars(replay))
