"""The recorder, the executor and the critique server, as a panel asks things of them."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import Any

from rclpy.action import ActionClient
from rclpy.node import Node
from std_msgs.msg import Empty
from std_srvs.srv import Trigger

from ddl_ros.action import Execute
from ddl_ros.client.link.calls import ask
from ddl_ros.client.link.critique_queue import CritiqueQueue
from ddl_ros.client.model.interface import Done
from ddl_ros.ros.heartbeat import Supervisor
from ddl_ros.runtime.submission import Submission
from ddl_ros.srv import Invite, StartDemo, StopDemo

ANSWER_TIMEOUT = 15.0  # s; longer than any node waits before it refuses
STOP_ANSWER_TIMEOUT = 1.5  # s
UNCONFIRMED = "policy_executor did not confirm the stop. Check that the robot stands still"


class TeachingSide:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._start_demo = node.create_client(StartDemo, "ddl/start_demo")
        self._stop_demo = node.create_client(StopDemo, "ddl/stop_demo")
        self._stop = node.create_client(Trigger, "ddl/stop")
        self._invite = node.create_client(Invite, "ddl/invite")
        self._execute = ActionClient(node, Execute, "ddl/execute")
        self._contacts = node.create_publisher(Empty, "ddl/contact", 10)
        self._critiques = CritiqueQueue(node)
        self._supervisor = Supervisor(node, "the panel", run="")
        self._run_done: Done | None = None
        self._handle: Any = None
        self._is_stopping, self._run_heard = False, 0.0

    @property
    def pending(self) -> int:
        return len(self._critiques) + bool(self._run_done)

    def nodes(self) -> set[str]:
        """Those that can be reached."""
        found = {
            "demo_recorder": self._start_demo.service_is_ready() and self._stop_demo.service_is_ready(),
            "policy_executor": self._execute.server_is_ready() and self._stop.service_is_ready(),
            "critique_server": self._critiques.reachable,
            "watchdog": self._node.count_publishers("ddl/watchdog"),
            "web": self._invite.service_is_ready(),
        }
        return {name for name, is_there in found.items() if is_there}

    def refresh_graph(self) -> None:
        if time.monotonic() - self._run_heard > ANSWER_TIMEOUT:
            self._end_run(False, "policy_executor has fallen silent. Check that the robot stands still")

    def start_demonstration(self, teacher: str, from_place: str, done: Done) -> None:
        request = StartDemo.Request(teacher=teacher, from_place=from_place)
        self._ask("demo_recorder", self._start_demo, request, done)

    def stop_demonstration(self, teacher: str, discard: bool, to_place: str, done: Done) -> None:
        request = StopDemo.Request(teacher=teacher, discard=discard, to_place=to_place)
        self._ask("demo_recorder", self._stop_demo, request, done)

    def invite(self, teacher: str, is_operator: bool, revoke: bool, done: Done) -> None:
        request = Invite.Request(teacher=teacher, is_operator=is_operator, revoke=revoke)
        self._ask("web", self._invite, request, done)

    def run(self, teacher: str, to: Sequence[str], done: Done) -> None:
        """Like `ddl run`, a panel that starts a run is needed for as long as that lasts."""

        def on_accepted(future: Any) -> None:
            self._handle = future.result()
            self._handle.get_result_async().add_done_callback(on_result)
            if self._is_stopping:
                self.cancel()

        def on_result(future: Any) -> None:
            result = future.result().result
            if self._run_done is done:
                self._end_run(result.ending not in ("refused", "fault"), _in_words(result))

        if self._run_done:  # one link can serve several people
            done(False, "a run is under way")
            return
        self._run_done, self._is_stopping, self._run_heard = done, False, time.monotonic()
        goal = Execute.Goal(teacher=teacher, to=list(to))
        self._execute.send_goal_async(goal, self._on_feedback).add_done_callback(on_accepted)

    def cancel(self) -> None:
        """End the run that this panel asked for, even if that request is still on its way."""
        self._is_stopping = True
        if self._handle:
            self._handle.cancel_goal_async()

    def stop(self, halt: Callable[[], None], done: Done) -> None:
        """`halt` sends zero as a teleop. That comes second, since during a run it would be a takeover."""

        def answered(response: Trigger.Response | None) -> None:
            halt()
            done(bool(response), "the robot was told to stop" if response else UNCONFIRMED)

        ask(self._node, self._stop, Trigger.Request(), STOP_ANSWER_TIMEOUT, answered)
        self.cancel()

    def mark_contact(self) -> None:
        self._contacts.publish(Empty())

    def critique(self, submission: Submission, done: Done) -> None:
        self._critiques.add(submission, done)

    def _ask(self, node: str, service: Any, request: Any, done: Done) -> None:
        def answered(response: Any) -> None:
            if response:
                done(response.success, response.message)
            else:
                done(False, f"{node} did not answer")

        ask(self._node, service, request, ANSWER_TIMEOUT, answered)

    def _on_feedback(self, message: Any) -> None:
        self._supervisor.run, self._run_heard = message.feedback.state.id, time.monotonic()

    def _end_run(self, good: bool, text: str) -> None:
        done, self._run_done, self._handle = self._run_done, None, None
        if done:
            done(good, text)


def _in_words(result: Execute.Result) -> str:
    if result.ending == "refused":
        return f"the run did not begin: {result.reason}"
    name = f"run {result.number}" if result.number else "the run"
    return f"{name} ended after {result.duration:.1f} s: {result.reason}"
