"""Critiques on their way to critique_server."""

from __future__ import annotations

import dataclasses
import functools

from rclpy.node import Node

from ddl_ros.client.model.interface import Done
from ddl_ros.msg import Critique
from ddl_ros.ros.retrying_client import Requests
from ddl_ros.runtime.submission import Submission
from ddl_ros.srv import SubmitCritique

LANES = 3  # teachers' critiques that travel at once; with one, a crowd would queue for each round trip


class CritiqueQueue:
    """Each teacher's go in order, and each is sent until it is answered. Their IDs make that harmless."""

    def __init__(self, node: Node) -> None:
        self._lanes = [
            Requests(node, SubmitCritique, "ddl/submit_critique", functools.partial(self._on_answer, lane))
            for lane in range(LANES)
        ]
        self._waiting: list[tuple[Submission, Done]] = []
        self._travelling: dict[int, tuple[Submission, Done]] = {}

    def __len__(self) -> int:
        return len(self._waiting) + len(self._travelling)

    @property
    def reachable(self) -> bool:
        return self._lanes[0].reachable

    def add(self, submission: Submission, done: Done) -> None:
        self._waiting.append((submission, done))
        self._send_next()

    def _send_next(self) -> None:
        speaking = {submission.teacher for submission, _ in self._travelling.values()}
        lane = next((lane for lane in range(LANES) if lane not in self._travelling), None)
        due = next((each for each in self._waiting if each[0].teacher not in speaking), None)
        if lane is not None and due:
            self._waiting.remove(due)
            self._travelling[lane] = due
            self._lanes[lane].send(SubmitCritique.Request(critique=Critique(**dataclasses.asdict(due[0]))))

    def _on_answer(self, lane: int, response: SubmitCritique.Response) -> None:
        _, done = self._travelling.pop(lane)
        self._send_next()
        done(response.answer.accepted, response.answer.text.removeprefix("sent before: "))
