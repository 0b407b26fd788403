"""Delivers entries to knowledge_base in order: late rather than never, and without waiting for it."""

from __future__ import annotations

from collections.abc import Callable

from rclpy.node import Node

from ddl_ros.data.entries import Entry
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.knowledge import Receipt
from ddl_ros.msg import Status
from ddl_ros.ros.clock import spin_for, wall_timer
from ddl_ros.ros.qos import LATCHED
from ddl_ros.ros.retrying_client import Requests
from ddl_ros.runtime.delivery.chunking import chunk
from ddl_ros.runtime.delivery.pending_entries import Held, OnDone, PendingEntries, PendingEntry
from ddl_ros.runtime.delivery.spool import Spool, sender_folder
from ddl_ros.runtime.delivery.target_file import Destination
from ddl_ros.runtime.settings.node_settings import NodeSettings
from ddl_ros.srv import AppendEntry
from ddl_ros.store.codec import decode, encode
from ddl_ros.store.erasures import Forgotten

RETRY_PERIOD = 2.0  # s between attempts with entries that met a full disk
RETRY_RATE = 10**6  # bytes a second that such attempts may take on average; large entries wait longer
LONGEST_RETRY_PERIOD = 30.0  # s


class Outbox:
    """With `spooled`, what is not yet acknowledged outlives the process, and its next life delivers it.

    `on_file` is called whenever knowledge_base turns out to have another file than before.
    """

    def __init__(
        self,
        node: Node,
        settings: NodeSettings,
        spooled: bool = True,
        on_file: Callable[[], None] = lambda: None,
    ) -> None:
        self._node, self._on_file = node, on_file
        self._requests = Requests(node, AppendEntry, settings.knowledge_name("ddl/append"), self._on_response)
        folder = sender_folder(node.get_fully_qualified_name(), settings) if spooled else None
        self.destination = Destination(settings, folder)
        self._entries = PendingEntries(self.destination, Spool(folder) if folder else None)
        self._entries.collect(self.log)
        self._travelling: PendingEntry | None = None
        self._retry = wall_timer(node, RETRY_PERIOD, self._try_again, running=False)
        node.create_subscription(Status, settings.knowledge_name("ddl/status"), self.hear, LATCHED)

    @property
    def pending(self) -> int:
        """How many entries have had no last answer, apart from those that wait for another file."""
        return len(self._entries.due)

    @property
    def reachable(self) -> bool:
        return self._requests.reachable

    def send(
        self,
        entry: Entry,
        on_done: OnDone | None = None,
        target_file: str = "",
        on_safe: Callable[[], None] | None = None,
    ) -> bool:
        """`on_done` gets the receipt once the entry is in the knowledge file, or else the refusal.

        Before either, it may get one `Held`. Only the file with the identity `target_file` takes the entry;
        by default that is the `destination`. Returns whether the entry is on this machine's disk now.
        `on_safe` is called as soon as the caller need keep no copy.
        """
        target_file = target_file or self.destination.target_file
        self._entries.all.append(
            pending := PendingEntry(encode(entry), on_done or self.log, target_file, on_safe)
        )
        self._deliver()
        self._entries.keep(pending)  # while it travels
        if pending.error:
            self._node.get_logger().warning(
                f"What was sent is only in memory until there is room: {pending.error}."
            )
            self._try_later()
        self._entries.hold_those_for_other_files()
        return bool(pending.file)

    def hear(self, status: Status) -> None:
        """Take note of which file knowledge_base has. The outbox listens for this itself."""
        if self.destination.hear(status.identity, status.file):
            self._entries.collect(self.log)
            self._entries.hold_those_for_other_files()
            self._on_file()
            self._deliver()

    def flush(self, timeout: float) -> None:
        """Spin the node until all is delivered or the time is up. For `on_shutdown`, not for a callback."""
        self._try_again()
        spin_for(self._node, timeout, until=lambda: not (self.pending and self.reachable))
        self._keep_all()
        lost = self._entries.only_in_memory
        if left := len(self._entries.all) - len(lost):
            self._node.get_logger().warning(f"Entries left to deliver at the next start: {left}.")
        if lost:
            self._node.get_logger().error(
                f"Entries that were only in memory, and are lost in whole or in part: {len(lost)} "
                f"({lost[-1].error})."
            )

    def log(self, result: Receipt | Refusal) -> None:
        """What is done with an answer that nobody waits for."""
        if isinstance(result, Receipt):
            self._node.get_logger().info(f"Delivered: {result.text}")
        elif isinstance(result, Held):
            self._node.get_logger().warning(f"What was sent is not recorded yet: {result}.")
        else:
            self._node.get_logger().error(f"knowledge_base refused what was sent: {result}")

    def _try_later(self) -> None:
        if self._retry.is_canceled():
            largest = max((len(pending.data) for pending in self._entries.due), default=0)
            wait = min(max(RETRY_PERIOD, largest / RETRY_RATE), LONGEST_RETRY_PERIOD)
            self._retry.timer_period_ns = round(1e9 * wait)
            self._retry.reset()

    def _try_again(self) -> None:
        self._retry.cancel()
        self._keep_all()
        self._deliver()

    def _keep_all(self) -> None:
        for pending in self._entries.only_in_memory:
            self._entries.keep(pending)
            if not pending.file:
                self._try_later()

    def _deliver(self) -> None:
        pending = None if self._travelling else self._entries.next()
        if pending and not self._travelling:  # an answer on the way here may have sent another
            self._send(pending, 0)

    def _send(self, pending: PendingEntry, offset: int) -> None:
        self._travelling = pending
        request = AppendEntry.Request(transfer=pending.transfer, addressee=pending.target_file)
        request.size, request.offset, request.data = len(pending.data), offset, chunk(pending.data, offset)
        self._requests.send(request)

    def _on_response(self, response: AppendEntry.Response) -> None:
        pending = self._travelling
        assert pending
        if not (response.receipt or response.refusal):
            self._send(pending, response.received)
            return
        self._travelling, result = None, _result(response)
        if not response.temporary:
            self._entries.settle(pending, result)
        elif pending in (due := self._entries.due):
            self._entries.hold([each for each in due if each.target_file == pending.target_file], str(result))
            self._try_later()
            return
        self._deliver()


def _result(response: AppendEntry.Response) -> Receipt | Refusal:
    if response.refusal:
        return Forgotten(response.refusal) if response.forgotten else Refusal(response.refusal)
    return decode(response.receipt.tobytes(), Receipt)
