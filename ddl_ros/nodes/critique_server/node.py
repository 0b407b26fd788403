"""critique_server: binds each critique to its run, has it recorded, and answers it."""

from __future__ import annotations

import dataclasses
import time
from collections import deque

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile

from ddl_ros.msg import Critique, CritiqueAnswer, RunState, Status
from ddl_ros.nodes.critique_server.binding import KnownRun
from ddl_ros.nodes.critique_server.critique_handler import Answer, CritiqueDesk
from ddl_ros.ros.deferred_reply import Reply
from ddl_ros.ros.outbox import Outbox
from ddl_ros.ros.parameters import declare_settings
from ddl_ros.ros.qos import LATCHED
from ddl_ros.ros.spin import run_node
from ddl_ros.runtime.submission import Submission
from ddl_ros.srv import SubmitCritique

BURST = QoSProfile(depth=1000)  # many people, or a script, may speak at once


class CritiqueServer(Node):
    def __init__(self) -> None:
        super().__init__("critique_server")
        settings = declare_settings(self, "knowledge", "knowledge_namespace", "environment", "critique_rate")
        self._outbox = Outbox(self, settings)
        self._desk = CritiqueDesk(self._outbox, self._publish, settings.critique_rate)
        self._desk.runs.shared = bool(settings.knowledge_namespace)
        self._logged: deque[tuple[str, str, float]] = deque(maxlen=50)
        self._answers = self.create_publisher(CritiqueAnswer, "ddl/answers", BURST)
        self._listening = False
        self.create_subscription(Status, settings.knowledge_name("ddl/status"), self._on_status, LATCHED)
        self.create_subscription(RunState, "ddl/run", self._on_run, LATCHED)

    def on_shutdown(self) -> None:
        self._outbox.flush(0.5)

    def _on_status(self, status: Status) -> None:
        self._outbox.hear(status)
        self._desk.file_served(self._outbox.destination.heard)
        self._desk.run_recorded(KnownRun(status.latest_run, status.runs) if status.runs else None)
        if not self._listening:
            # Not before the runs are known: senders wait for these endpoints, and so are not refused wrongly.
            self._listening = True
            self.create_subscription(Critique, "ddl/critique", self._on_critique, BURST)
            self.create_service(
                SubmitCritique,
                "ddl/submit_critique",
                self._on_request,
                qos_profile=BURST,
                callback_group=ReentrantCallbackGroup(),
            )
            self.get_logger().info("Ready for critiques.")

    def _on_run(self, state: RunState) -> None:
        if state.id:
            run = KnownRun(state.id, state.number, state.running, state.elapsed, time.monotonic())
            self._desk.runs.announce(run)

    def _on_critique(self, message: Critique) -> None:
        self._desk.submit(_submission(message, "topic"), time.monotonic())

    async def _on_request(
        self, request: SubmitCritique.Request, response: SubmitCritique.Response
    ) -> SubmitCritique.Response:
        answered = Reply(self)
        self._desk.submit(_submission(request.critique, "service"), time.monotonic(), answered.set)
        response.answer = CritiqueAnswer(**dataclasses.asdict(await answered.future))
        return response

    def _publish(self, answer: Answer) -> None:
        self._answers.publish(CritiqueAnswer(**dataclasses.asdict(answer)))
        # A repeating publisher gets a line each half minute.
        said = (answer.teacher, answer.text, time.monotonic() // 30)
        if answer.accepted:
            self.get_logger().info(answer.text)
        elif said not in self._logged:
            self._logged.append(said)
            self.get_logger().warning(f"A critique by {answer.teacher!r} was {answer.text}")


def _submission(message: Critique, way: str) -> Submission:
    fields = {field.name: getattr(message, field.name) for field in dataclasses.fields(Submission)}
    return Submission(**{**fields, "origin": message.origin or way})


def main() -> None:
    run_node(CritiqueServer)
