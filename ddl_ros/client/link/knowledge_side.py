"""knowledge_base as a panel sees it: the history, replays, reputations, and a way to append entries."""

from __future__ import annotations

from collections.abc import Callable

from rclpy.node import Node

from ddl_ros.client.link.calls import news_of
from ddl_ros.client.model.interface import Done, Standing
from ddl_ros.data.entries import Entry
from ddl_ros.data.floor_plan import FloorPlan
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.knowledge import Receipt
from ddl_ros.msg import Reputations, Status
from ddl_ros.ros.outbox import Outbox
from ddl_ros.ros.plan_client import PlanClient
from ddl_ros.ros.qos import LATCHED
from ddl_ros.ros.retrying_client import Requests
from ddl_ros.runtime.history_rows import Row, rows_from_json
from ddl_ros.runtime.settings.node_settings import NodeSettings
from ddl_ros.srv import FetchHistory, FetchReplay


class KnowledgeSide:
    def __init__(
        self,
        node: Node,
        settings: NodeSettings,
        participant: str,
        on_rows: Callable[[list[Row], bool], None],
        on_standings: Callable[[list[Standing]], None],
        on_places: Callable[[list[str]], None],
        on_plan: Callable[[FloorPlan | str], None] | None,
    ) -> None:
        """`on_rows` is also told whether they are the first of a new copy."""
        self.node, self.settings, self._on_rows = node, settings, on_rows
        self._on_places = on_places
        self._plans = PlanClient(node, settings, participant, on_plan) if on_plan else None
        name = settings.knowledge_name
        self._outbox = Outbox(node, settings, spooled=False)
        self._history = Requests(node, FetchHistory, name("ddl/history"), self._on_page)
        self._replays = Requests(node, FetchReplay, name("ddl/replay"), self._on_chunk)
        self._cursor = FetchHistory.Request(participant=participant)
        self._is_behind = False
        self._wanted: tuple[str, int, Callable[[bytes | str], None]] | None = None
        self._asked: object = None
        self._data = b""
        node.create_subscription(Status, name("ddl/status"), self._on_status, LATCHED)
        node.create_subscription(
            Reputations,
            name("ddl/reputations"),
            lambda message: on_standings([news_of(Standing, each) for each in message.teachers]),
            LATCHED,
        )

    @property
    def is_there(self) -> bool:
        return self._history.reachable

    @property
    def pending(self) -> int:
        return self._outbox.pending

    def append(self, entry: Entry, done: Done) -> None:
        def answered(result: Receipt | Refusal) -> None:
            done(isinstance(result, Receipt), result.text if isinstance(result, Receipt) else str(result))

        self._outbox.send(entry, answered)

    def fetch_replay(self, subject: str, number: int, done: Callable[[bytes | str], None]) -> None:
        """`done` gets the encoded replay, or why there is none. A later request takes this one's place."""
        self._wanted = subject, number, done
        if not self._replays.busy:
            self._ask_for_chunk()

    def _on_status(self, status: Status) -> None:
        self._on_places(list(status.places))
        if self._plans:
            self._plans.refresh()
        self._catch_up()

    def _catch_up(self) -> None:
        self._is_behind = self._history.busy
        if not self._history.busy:
            self._history.send(self._cursor)

    def _on_page(self, page: FetchHistory.Response) -> None:
        self._on_rows(rows_from_json(page.rows), page.epoch != self._cursor.epoch)
        self._cursor.epoch, self._cursor.position = page.epoch, page.position
        if page.more or self._is_behind:
            self._catch_up()

    def _ask_for_chunk(self) -> None:
        assert self._wanted
        if self._asked is not self._wanted:
            self._asked, self._data = self._wanted, b""
        subject, number, _ = self._wanted
        participant, offset = self._cursor.participant, len(self._data)
        self._replays.send(
            FetchReplay.Request(subject=subject, number=number, participant=participant, offset=offset)
        )

    def _on_chunk(self, response: FetchReplay.Response) -> None:
        assert self._wanted
        self._data += response.data.tobytes()
        if self._asked is not self._wanted or (response.data and len(self._data) < response.size):
            self._ask_for_chunk()
        else:
            self._wanted[2](response.refusal or self._data)
