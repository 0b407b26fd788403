"""Appends entries through a running knowledge_base, and waits for each receipt."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path

from ddl_ros.data.entries import Entry
from ddl_ros.data.settings import Settings
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.knowledge import Receipt
from ddl_ros.msg import Status
from ddl_ros.ros.blocking_client import Client
from ddl_ros.ros.outbox import Outbox
from ddl_ros.runtime.delivery.writer_address import Address
from ddl_ros.runtime.settings.node_settings import NodeSettings
from ddl_ros.schema import parse
from ddl_ros.srv import FetchChanges

APPEND_TIMEOUT = 600.0  # s; setting something aside goes through the whole history again


class RemoteWriter:
    def __init__(self, client: Client) -> None:
        self._client, self.outbox = client, Outbox(client.node, NodeSettings(), spooled=False)
        first = client.call(FetchChanges, "ddl/fetch", FetchChanges.Request())
        self.settings = parse(Settings, json.loads(first.settings))

    def append(self, entry: Entry) -> Receipt:
        results: list[Receipt | Refusal] = []
        self._client.wait_for(lambda: self.outbox.reachable, self._client.missing("ddl/append"))
        self.outbox.send(entry, results.append)
        self._client.wait_for(lambda: results or not self.outbox.reachable, "knowledge_base", APPEND_TIMEOUT)
        if not results:
            raise Refusal("knowledge_base went away before it answered; `ddl status` shows what it had taken")
        if isinstance(results[0], Refusal):
            raise results[0]
        return results[0]


@contextlib.contextmanager
def remote_writer(path: Path, address: Address) -> Iterator[RemoteWriter]:
    address.adopt()
    with Client(address.namespace) as client:
        if (served := client.latched(Status, "ddl/status").file) != str(path):
            raise Refusal(f"{path} is being written by another process, and knowledge_base has {served}")
        yield RemoteWriter(client)
