"""All that a panel has heard. What a participant must not see is dropped here, as it arrives."""

from __future__ import annotations

import dataclasses
import math
import re
from collections.abc import Callable, Sequence

from ddl_ros.arrays import Array
from ddl_ros.client.model.history import Logbook
from ddl_ros.client.model.interface import RecordingNews, RunNews, Standing
from ddl_ros.client.model.problems import Sighting
from ddl_ros.client.model.scene import Trail
from ddl_ros.colours import NOBODY, teacher_colours
from ddl_ros.data.floor_plan import FloorPlan
from ddl_ros.robot.se2 import Pose2D

HEARTBEAT_TIMEOUT = 3.0  # s without a heartbeat after which a run is no longer taken to be under way
LATE_KEY_WINDOW = 1.5  # s after a run's end in which a key is still about its last moment
SOMEONE = "Another teacher"  # has a capital, unlike any teacher's name


class ClientState:
    def __init__(self, participant: str, clock: Callable[[], float]) -> None:
        """`participant` is the teacher whom the panel is locked to, if any."""
        self.participant, self._clock = participant, clock
        self.sighting, self.run, self.recording = Sighting(), RunNews(), RecordingNews()
        self.standings: list[Standing] = []
        self.places: list[str] = []
        self.plan: FloorPlan | str = "no plan has come from knowledge_base"
        """Or why there is none."""
        self.logbook, self.trail = Logbook(), Trail()
        self._colours: dict[str, str] = {}
        self._hidden: set[str] = set()
        self._run_heard = -math.inf
        self.has_heard_runs = False
        self._followed: tuple[object, ...] = ()

    @property
    def teachers(self) -> list[str]:
        return [standing.teacher for standing in self.standings]

    @property
    def is_running(self) -> bool:
        return self.run.running and self._clock() - self._run_heard < HEARTBEAT_TIMEOUT

    @property
    def is_watching(self) -> bool:
        """Whether a run is under way, or so lately over that people are still reacting to it."""
        return self.is_running or self._clock() - self._run_heard < LATE_KEY_WINDOW

    @property
    def recorder(self) -> str:
        """Who is recording, if anyone is."""
        return self.recording.teacher if self.recording.recording and self.has("demo_recorder") else ""

    def has(self, node: str) -> bool:
        return node in self.sighting.nodes

    def colour(self, teacher: str) -> str:
        return self._colours.get(teacher, NOBODY)

    def discreet(self, text: str) -> str:
        """A node's words, without the names that are hidden."""
        names = "|".join(map(re.escape, sorted(self._hidden, key=len, reverse=True)))
        return re.sub(rf"(?<!\w)({names})(?!\w)", SOMEONE.lower(), text) if names else text

    def hear_standings(self, standings: Sequence[Standing]) -> None:
        shown = [standing for standing in standings if self._shown(standing.teacher) != SOMEONE]
        self.standings = [Standing(standing.teacher) for standing in shown] if self.participant else shown
        self._colours = teacher_colours(self.teachers)

    def hear_run(self, run: RunNews) -> None:
        self.has_heard_runs = True
        if run.running and run.id != self.run.id:
            self.trail.clear()
        if run.running:
            self._run_heard = self._clock()
        driven_by, pair = ("", -1) if self.participant else (run.driven_by, run.pair)
        self.run = dataclasses.replace(run, teacher=self._shown(run.teacher), driven_by=driven_by, pair=pair)

    def hear_recording(self, news: RecordingNews) -> None:
        if news.recording and not news.corrects:
            self.trail.clear()
        teacher = self._shown(news.teacher)
        message = "" if teacher == SOMEONE else news.message
        self.recording = dataclasses.replace(news, teacher=teacher, message=message)

    def hear_scan(self, view: Array, pose: Pose2D | None) -> None:
        self.trail.see(view, pose, self.run.driven_by if self.is_running else self.recorder)

    def follow(self, source: ClientState) -> None:
        """Hear what another has heard, apart from scans and the history, as if it had come here."""
        self.sighting, self.places = source.sighting, source.places
        if (news := (source.standings, source.recording, source.run)) != self._followed:
            self._followed = news
            self.hear_standings(source.standings)
            self.hear_recording(source.recording)
            self.hear_run(source.run)
        self._run_heard, self.has_heard_runs = source._run_heard, source.has_heard_runs

    def _shown(self, teacher: str) -> str:
        if not self.participant or teacher in ("", self.participant):
            return teacher
        self._hidden.add(teacher)
        return SOMEONE
