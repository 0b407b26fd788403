"""demo_recorder: turns the sensor and teleop topics into a named teacher's demonstration."""

from __future__ import annotations

import copy
import math
import time
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node

from ddl_ros.data.entries import place_name, teacher_name
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.knowledge import Receipt
from ddl_ros.msg import RecorderState, RunState
from ddl_ros.nodes.demo_recorder.receipts import Custody
from ddl_ros.perception.view import Scan
from ddl_ros.recording.demonstration_builder import NoCommands
from ddl_ros.robot.kinematics import Twist2D
from ddl_ros.robot.se2 import Pose2D
from ddl_ros.ros.clock import instant, spin_for, wall_timer
from ddl_ros.ros.deferred_reply import Reply
from ddl_ros.ros.graph import GRAPH_PERIOD
from ddl_ros.ros.heartbeat import Supervisor
from ddl_ros.ros.outbox import Outbox
from ddl_ros.ros.parameters import declare_settings
from ddl_ros.ros.qos import LATCHED
from ddl_ros.ros.spin import run_node
from ddl_ros.ros.topics.cmd_vel import CommandTopics
from ddl_ros.ros.topics.sensors import LidarTopic, OdometryTopic
from ddl_ros.runtime.delivery.recording_log import RecordingLog
from ddl_ros.runtime.delivery.spool import sender_folder
from ddl_ros.runtime.takeover import Correction, is_correction
from ddl_ros.runtime.timeouts import ClockWatch
from ddl_ros.srv import StartDemo, StopDemo

SYNC_PERIOD = 0.25  # s
BACKLOG = 100  # scans that can wait while the disk or the processor is busy
CATCH_UP_TIMEOUT = 1.0  # s for those scans on shutdown
RECENT = 1.0  # s for which a run's heartbeat, or a command from before the recording, still stands
FIRST_SCAN_TIMEOUT = 3.0  # s that a start waits for the lidar, as discovery can take that long
DEMONSTRATION_RECEIPT_TIMEOUT = 5.0  # s that a stop waits for knowledge_base


class DemoRecorder(Node):
    def __init__(self) -> None:
        super().__init__("demo_recorder")
        self._settings = settings = declare_settings(self, "robot", "topics", "timeouts", "environment")
        self._folder = sender_folder(self.get_fully_qualified_name(), settings)
        self._log: RecordingLog | None = None
        self._correction: Correction | None = None
        self._clock_watch = ClockWatch(settings.timeouts.clock, instant(self))
        self._held: tuple[float, Twist2D] | None = None
        self._run, self._run_heard = "", -math.inf
        self._awaiting_scan: list[Reply] = []
        self._last_words = ""
        self._is_addressed = False  # whether a knowledge_base had been heard when the recording began

        self._outbox = Outbox(self, settings, on_file=self._on_file)
        self._lidar = LidarTopic(self, settings.topics, self._on_scan, BACKLOG)
        self._odometry = OdometryTopic(self, settings.topics, self._on_odometry, depth=1)
        self._listen()
        self._commands = CommandTopics(self, settings.topics, sends=False, on_teleop=self._on_teleop)
        self.create_subscription(RunState, "ddl/run", self._on_run, LATCHED)
        Supervisor(self, "demo_recorder")
        self._checks = wall_timer(self, SYNC_PERIOD, self._check, running=False)
        wall_timer(self, GRAPH_PERIOD, self._commands.refresh_graph)
        self._states = self.create_publisher(RecorderState, "ddl/recording", LATCHED)
        self._states.publish(RecorderState())
        waiting = ReentrantCallbackGroup()
        self.create_service(StartDemo, "ddl/start_demo", self._start, callback_group=waiting)
        self.create_service(StopDemo, "ddl/stop_demo", self._stop, callback_group=waiting)
        self._recover()

    def on_shutdown(self) -> None:
        spin_for(self, CATCH_UP_TIMEOUT, until=self._catch_up().future.done)
        self._interrupt("the recorder was shut down")
        self._outbox.flush(1.0)

    async def _start(self, request: StartDemo.Request, response: StartDemo.Response) -> StartDemo.Response:
        try:
            teacher = teacher_name(request.teacher)
            from_place = request.from_place and place_name(request.from_place)
            self._require_free()
            if not await self._hear_a_scan():
                raise Refusal(f"there is no scan to record: {self._lidar.silence()}")
            self._require_free()
        except Refusal as refusal:
            self._listen()
            return StartDemo.Response(message=str(refusal))
        self._interrupt("a demonstration was started")
        self._begin(teacher, from_place=from_place, one_way=request.one_way)
        message = (
            f"Recording {teacher}'s demonstration from {self._commands.teleop_name}. Drive, then stop it."
        )
        return StartDemo.Response(success=True, message=message)

    async def _stop(self, request: StopDemo.Request, response: StopDemo.Response) -> StopDemo.Response:
        await self._catch_up().future  # the request may have overtaken the last scans
        log = self._log
        try:
            if not log:
                raise Refusal(f"nobody is recording. {self._last_words}".strip(". "))
            if request.teacher and teacher_name(request.teacher) != log.teacher:
                raise Refusal(f"it is {log.teacher} who is recording")
            to_place = request.to_place and place_name(request.to_place)
        except Refusal as refusal:
            return StopDemo.Response(message=str(refusal))
        if request.discard:
            log.delete()
            self._end(f"Discarded {log.teacher}'s recording of {len(log.recording)} scans.")
            return StopDemo.Response(success=True, message=self._last_words, teacher=log.teacher)
        log.add_details(ends_at_goal=not self._correction, to_place=to_place)
        reply = Reply(self, DEMONSTRATION_RECEIPT_TIMEOUT)
        response = self._keep(log, reply)
        self._end(response.message)
        if not response.id:
            reply.set(True)
        if not await reply.future:
            response = copy.copy(response)
            response.message += " knowledge_base has not answered yet; it will get it as soon as it does."
        return response

    async def _hear_a_scan(self) -> bool:
        self._awaiting_scan.append(reply := Reply(self, FIRST_SCAN_TIMEOUT))
        self._listen()
        heard = await reply.future
        self._awaiting_scan.remove(reply)
        return bool(heard)

    def _catch_up(self) -> Reply:
        """It is set once the scans that are waiting their turn have been heard."""
        reply = Reply(self)
        self._lidar.catch_up(reply.set)
        return reply

    def _listen(self) -> None:
        self._lidar.wanted = self._odometry.wanted = bool(self._log or self._awaiting_scan)

    def _require_free(self) -> None:
        if self._log and not self._correction:
            raise Refusal(f"{self._log.teacher} is recording, and one teacher records at a time")
        if self._run and time.monotonic() - self._run_heard < RECENT:
            raise Refusal("a run is under way; stop it first")

    def _begin(self, teacher: str, corrects: str = "", **details: Any) -> None:
        settings = self._settings
        self._commands.refresh_graph()
        destination = self._outbox.destination
        details.update(environment=settings.environment, corrects=corrects)
        self._log = RecordingLog.begin(
            self._folder, settings.robot, teacher, destination.target_file, **details
        )
        self._is_addressed = bool(destination.heard)
        self._correction = Correction(self._lidar.time()) if corrects else None
        if self._held and time.monotonic() - self._held[0] < RECENT:
            self._on_teleop(self._held[1], marked=False)
        self._clock_watch = ClockWatch(settings.timeouts.clock, instant(self))
        self._listen()
        self._checks.reset()
        self._states.publish(RecorderState(recording=True, teacher=teacher, corrects=corrects))
        self.get_logger().info(f"Recording {teacher}'s {'correction' if corrects else 'demonstration'}.")

    def _on_file(self) -> None:
        if self._log and not self._is_addressed:
            self._log.readdress(self._outbox.destination.heard)
            self._is_addressed = True
        self._recover()

    def _recover(self) -> None:
        for log in RecordingLog.left_in(self._folder, self._outbox.destination.heard):
            words = self._keep(log).message
            self.get_logger().warning(f"Found as much as was written of an unfinished recording. {words}")

    def _keep(self, log: RecordingLog, answered: Reply | None = None) -> StopDemo.Response:
        """Hand the demonstration to the outbox. The response is kept up to date with what becomes of it."""
        try:
            demonstration, summary = log.finish()
        except Refusal as refusal:
            log.delete()
            hint = f" ({self._commands.silence()})" if isinstance(refusal, NoCommands) else ""
            return StopDemo.Response(message=f"Nothing was kept: {refusal}{hint}.", teacher=log.teacher)
        custody, response = Custody(demonstration, summary), StopDemo.Response(teacher=log.teacher)

        def on_news() -> None:
            if (before := response.message) and before != custody.words:
                _fill(response, custody)
                self.get_logger().info(response.message)
                if not self._log and self._last_words.endswith(before):
                    self._tell(log, self._last_words.removesuffix(before) + response.message)

        def on_safe() -> None:
            log.delete()
            custody.is_on_disk = True
            on_news()

        def on_done(result: Receipt | Refusal) -> None:
            custody.answer = result
            on_news()
            if answered:
                answered.set(True)

        self._outbox.send(demonstration, on_done, log.target_file, on_safe)
        _fill(response, custody)
        return response

    def _interrupt(self, reason: str) -> None:
        if self._log:
            self._end(f"The recording ended, as {reason}. {self._keep(self._log).message}")

    def _end(self, words: str) -> None:
        assert self._log
        log, self._log, self._correction = self._log, None, None
        self._listen()
        self._checks.cancel()
        self._tell(log, words)
        self.get_logger().info(words)

    def _tell(self, ended: RecordingLog, words: str) -> None:
        self._last_words = words
        details = {name: ended.details.get(name, "") for name in ("corrects", "to_place")}
        self._states.publish(RecorderState(teacher=ended.teacher, message=words, **details))

    def _check(self) -> None:
        assert self._log
        self._log.sync()
        if self._log.error:
            message = f"A crash would lose this recording: {self._log.error}."
            self.get_logger().warning(message, throttle_duration_sec=30)
        reason = self._log.recording.interrupted or self._clock_watch.trouble(instant(self))
        if reason or (self._correction and (reason := self._correction.is_over(self._lidar.time()))):
            self._interrupt(reason)

    def _on_scan(self, scan: Scan | Refusal) -> None:
        for reply in self._awaiting_scan:
            reply.set(True)
        if self._log:
            try:
                mount = self._lidar.mount() or self._settings.robot.mount
            except Refusal as refusal:
                self._interrupt(str(refusal))
            else:
                self._log.add_scan(self._lidar.time(), scan, mount, self._lidar.stamp)

    def _on_odometry(self, velocity: Twist2D, pose: Pose2D, stamp: float) -> None:
        if self._log:
            self._log.add_odometry(self._lidar.time(), velocity, pose, stamp)

    def _on_teleop(self, command: Twist2D, marked: bool) -> None:
        if marked:
            return
        self._held = (time.monotonic(), command)
        if self._log:
            self._log.add_command(self._lidar.time(), command)
        if self._correction:
            self._correction.heard(command, self._lidar.time())

    def _on_run(self, state: RunState) -> None:
        if state.running:
            if state.id != self._run:
                self._held = None
            self._run, self._run_heard = state.id, time.monotonic()
            self._interrupt("a run began")
        elif state.id == self._run:
            self._run = ""
            if not self._log and is_correction(state):
                self._begin(state.teacher, corrects=state.id)


def _fill(response: StopDemo.Response, custody: Custody) -> None:
    response.success, response.message = custody.is_kept, custody.words
    if custody.is_refused:
        response.id, response.pairs, response.duration = "", 0, 0.0
    else:
        response.id, response.pairs, response.duration = (
            custody.id,
            custody.summary.pairs,
            custody.summary.duration,
        )


def main() -> None:
    run_node(DemoRecorder)
