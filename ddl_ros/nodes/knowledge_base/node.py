"""knowledge_base: the knowledge file's only writer. It takes entries, and serves pairs and their changes."""

from __future__ import annotations

import array
import json
import sqlite3
import time

from rclpy.node import Node
from rclpy.qos import QoSProfile

from ddl_ros.errors import Refusal
from ddl_ros.knowledge.replica import Cursor
from ddl_ros.learning.reputation.ledger import SILENCED
from ddl_ros.msg import Reputation, Reputations, Status
from ddl_ros.nodes.knowledge_base.append import take_in
from ddl_ros.nodes.knowledge_base.history_service import HistoryService
from ddl_ros.paths import knowledge_path
from ddl_ros.ros.clock import spin_for, wall_timer
from ddl_ros.ros.parameters import declare_settings
from ddl_ros.ros.qos import LATCHED
from ddl_ros.ros.spin import describe, run_node
from ddl_ros.runtime.delivery.chunking import Inbox
from ddl_ros.runtime.delivery.writer_address import address_file, leave_address
from ddl_ros.runtime.settings.node_settings import CORE_KEYS
from ddl_ros.runtime.status_text import STATUS_FIELDS, in_words
from ddl_ros.schema import flatten
from ddl_ros.srv import AppendEntry, FetchChanges
from ddl_ros.store.codec import encode
from ddl_ros.store.erasures import Forgotten
from ddl_ros.store.identity import answers_to
from ddl_ros.store.knowledge_file import KnowledgeFile

RIVAL_PERIOD = 0.05  # s
GATHERING = 0.3  # s over which critiques that change nothing yet are announced together
LINGER = 0.7  # s; Ctrl-C reaches all nodes at once, and the others may have a last entry to deliver


class KnowledgeBase(Node):
    def __init__(self) -> None:
        super().__init__("knowledge_base")
        self._settings = settings = declare_settings(self, "knowledge", "environment", *CORE_KEYS)
        path = knowledge_path(settings.knowledge, settings.environment)
        self._file = KnowledgeFile(path, settings.core, write=True)
        knowledge = self._file.knowledge
        try:
            leave_address(path, self.get_namespace(), knowledge.cursor.epoch, len(knowledge.state.receipts))
        except OSError as error:  # the senders may be holding entries in memory, so the session must go on
            self.get_logger().warning(f"Commands cannot write to {path} in this session: {error.strerror}.")
        self._inbox, self._started = Inbox(), time.time()
        self.create_service(AppendEntry, "ddl/append", self._on_append)
        self.create_service(FetchChanges, "ddl/fetch", self._on_fetch)
        HistoryService(self, self._file)
        self._status = self.create_publisher(Status, "ddl/status", LATCHED)
        self._reputations = self.create_publisher(Reputations, "ddl/reputations", LATCHED)
        self._gathering = wall_timer(self, GATHERING, self._announce, running=False)
        self._announce()
        self._rival, self._rivalry = "", wall_timer(self, RIVAL_PERIOD, self._give_way, running=False)
        with_room_for_others = QoSProfile(depth=10, durability=LATCHED.durability)
        self.create_subscription(Status, "ddl/status", self._on_status, with_room_for_others)
        self.get_logger().info(in_words(path, knowledge.summary()))

    def on_shutdown(self) -> None:
        with self._file:
            spin_for(self, LINGER)
            address_file(self._file.path).unlink(missing_ok=True)

    def _on_status(self, status: Status) -> None:
        if status.started < self._started:
            self._rival = status.file
        if status.started != self._started and self._rivalry.is_canceled():
            self._rivalry.reset()

    def _give_way(self) -> None:
        """Two in one namespace would each take the other's entries, so the one that came later leaves.

        A status alone proves nothing: a bag may be playing it. Its sender's name is known a little later.
        """
        senders = self.get_publishers_info_by_topic("ddl/status")
        if self._rival and sum(sender.node_name == self.get_name() for sender in senders) > 1:
            raise Refusal(
                f"another knowledge_base is running here, with {self._rival}; end it, or give this session "
                "a namespace:= or, in simulation, a domain:= of its own"
            )
        if len(senders) == 1:
            self._rivalry.cancel()
            self._rival = ""
            self._announce()  # or new entries would be addressed to the other's file

    def _on_append(
        self, request: AppendEntry.Request, response: AppendEntry.Response
    ) -> AppendEntry.Response:
        if not answers_to(self._file.identity, request.addressee):
            refusal = f"it belongs in another knowledge file than {self._file.path}"
            return AppendEntry.Response(refusal=refusal, temporary=True)
        verdicts = len(self._file.knowledge.verdicts)
        try:
            response.received, data = self._inbox.add(
                request.transfer, request.size, request.offset, request.data
            )
            if data is None:
                return response
            receipt = take_in(self._file, data, request.addressee)
        except Exception as error:  # no entry, however malformed, ends the file's writer
            response.refusal = describe(error)
            response.temporary = isinstance(error.__cause__, sqlite3.Error | OSError)
            response.forgotten = isinstance(error, Forgotten)
            if response.temporary:  # its sender tries again and again
                self.get_logger().error(response.refusal, throttle_duration_sec=30)
            elif not isinstance(error, Refusal):
                self.get_logger().error(response.refusal)
            return response
        response.receipt = array.array("B", encode(receipt))
        if receipt.pending:  # every node answers an announcement, and a crowd can give dozens a second
            if self._gathering.is_canceled() and not receipt.repeated:
                self._gathering.reset()
        elif not receipt.repeated:
            self._announce()
            if not receipt.run:  # runs and critiques are told by their own nodes
                self.get_logger().info(receipt.text)
            for verdict in self._file.knowledge.verdicts[verdicts:]:
                if verdict.change:
                    self.get_logger().info(verdict.explanation)
        return response

    def _on_fetch(
        self, request: FetchChanges.Request, response: FetchChanges.Response
    ) -> FetchChanges.Response:
        knowledge = self._file.knowledge
        since, now = Cursor(request.epoch, request.layout, request.pairs, request.change), knowledge.cursor
        is_ahead = since.layout > now.layout or since.pairs > now.pairs or since.change > now.change
        if since.epoch != now.epoch or is_ahead:
            since, response.settings = Cursor(), json.dumps(flatten(knowledge.settings))
        response.file = self._file.identity
        response.update = array.array("B", encode(knowledge.update(since)))
        return response

    def _announce(self) -> None:
        self._gathering.cancel()
        summary, runs = self._file.knowledge.summary(), self._file.knowledge.history.runs
        self._status.publish(
            Status(
                file=str(self._file.path),
                environment=self._settings.environment,
                started=self._started,
                identity=self._file.identity,
                latest_run=runs[-1].id if runs else "",
                places=[place["name"] for place in summary["places"]],
                **{key: summary[key] for key in STATUS_FIELDS},
            )
        )
        teachers = [
            Reputation(
                teacher=teacher["name"],
                reputation=float(teacher["reputation"]),
                weight=float(teacher["weight"]),
                silenced=bool(teacher["reputation"] < SILENCED),
                pairs=teacher["pairs"],
                reason=teacher["reason"],
            )
            for teacher in summary["teachers"]
        ]
        self._reputations.publish(Reputations(teachers=teachers))


def main() -> None:
    run_node(KnowledgeBase)
