"""Delivers entries to knowledge_base in order: late rather than never, and without waiting for it."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from rclpy.node import Node

from ddl_ros.errors import Refusal
from ddl_ros.learning.knowledge import Receipt
from ddl_ros.learning.record import Entry, new_id
from ddl_ros.nodes.chunks import chunk
from ddl_ros.nodes.requests import Requests
from ddl_ros.nodes.settings import NodeSettings
from ddl_ros.nodes.spool import Spool, sender_folder
from ddl_ros.nodes.surroundings import spin_for
from ddl_ros.srv import AppendEntry
from ddl_ros.store.codec import decode, encode

OnDone = Callable[[Receipt | Refusal], None]


@dataclass
class Letter:
    data: bytes
    on_done: OnDone
    file: Path | None = None
    transfer: str = field(default_factory=new_id)


class Outbox:
    """With `spooled`, what is not yet acknowledged outlives the process, and its next life delivers it."""

    def __init__(self, node: Node, settings: NodeSettings, spooled: bool = True) -> None:
        self._node = node
        self._requests = Requests(node, AppendEntry, settings.knowledge_name("ddl/append"), self._on_response)
        self._spool = Spool(sender_folder(node.get_fully_qualified_name(), settings)) if spooled else None
        self._letters: deque[Letter] = deque()
        self._held: dict[str, Path | None] = {}
        for file in self._spool.left_over() if self._spool else ():
            self._post(Letter(file.read_bytes(), self._log, file))

    @property
    def pending(self) -> int:
        """How many entries have not been answered yet."""
        return len(self._letters)

    @property
    def reachable(self) -> bool:
        return self._requests.reachable

    def send(self, entry: Entry, on_done: OnDone | None = None) -> bool:
        """`on_done` gets the receipt once the entry is in the knowledge file, or else the refusal.

        Returns whether the entry is on this machine's disk until then.
        """
        self._post(letter := Letter(encode(entry), on_done or self._log))
        letter.file = self._keep(letter.data, self._held.pop(entry.id, None))  # while it is on its way
        return bool(letter.file)

    def hold(self, entry: Entry) -> None:
        """Leave an entry for this node's next life to deliver, unless one with its ID is sent first."""
        self._held[entry.id] = self._keep(encode(entry))

    def flush(self, timeout: float) -> None:
        """Spin the node until all is delivered or the time is up. For a last act, not for a callback."""
        spin_for(self._node, timeout, until=lambda: not (self._letters and self.reachable))
        if self._letters:
            self._node.get_logger().warning(f"Entries left to deliver at the next start: {self.pending}.")

    def _keep(self, data: bytes, replacing: Path | None = None) -> Path | None:
        try:
            return self._spool.keep(data, replacing) if self._spool else None
        except OSError as error:
            self._node.get_logger().warning(f"Until it is delivered, an entry is only in memory: {error}")
            return None

    def _post(self, letter: Letter) -> None:
        self._letters.append(letter)
        if not self._requests.busy:
            self._send_from(0)

    def _send_from(self, offset: int) -> None:
        letter = self._letters[0]
        data = chunk(letter.data, offset)
        self._requests.send(
            AppendEntry.Request(transfer=letter.transfer, size=len(letter.data), offset=offset, data=data)
        )

    def _on_response(self, response: AppendEntry.Response) -> None:
        if not (response.receipt or response.refusal):
            self._send_from(response.received)
            return
        letter, refusal = self._letters.popleft(), response.refusal
        if letter.file and response.temporary:
            refusal += f"; it is kept in {letter.file}, and will be sent again when this node next starts"
        elif letter.file:
            letter.file.unlink(missing_ok=True)
        if self._letters:
            self._send_from(0)
        letter.on_done(Refusal(refusal) if refusal else decode(response.receipt.tobytes(), Receipt))

    def _log(self, result: Receipt | Refusal) -> None:
        if isinstance(result, Refusal):
            self._node.get_logger().error(f"knowledge_base refused an entry: {result}")
        else:
            self._node.get_logger().info(f"Delivered: {result.text}")
