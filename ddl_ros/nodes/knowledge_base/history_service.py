"""knowledge_base's services for panels, which may be on another machine than the knowledge file."""

from __future__ import annotations

from rclpy.node import Node

from ddl_ros.nodes.knowledge_base.history_pages import HistoryPages
from ddl_ros.ros.spin import describe
from ddl_ros.runtime.delivery.chunking import chunk
from ddl_ros.runtime.replays import Plans, Replays
from ddl_ros.srv import FetchHistory, FetchReplay
from ddl_ros.store.knowledge_file import KnowledgeFile


class HistoryService:
    def __init__(self, node: Node, file: KnowledgeFile) -> None:
        self._file, self._history_pages, self._replays = file, HistoryPages(), Replays(file)
        self._plans = Plans(file)
        node.create_service(FetchHistory, "ddl/history", self._on_history)
        node.create_service(FetchReplay, "ddl/replay", self._on_replay)

    def _on_history(self, request: FetchHistory.Request, _: FetchHistory.Response) -> FetchHistory.Response:
        knowledge = self._file.knowledge
        page = self._history_pages.page(knowledge, request.epoch, request.position, request.participant)
        return FetchHistory.Response(**page._asdict())

    def _on_replay(self, request: FetchReplay.Request, _: FetchReplay.Response) -> FetchReplay.Response:
        try:
            if request.subject == "plan":
                data = self._plans.encoded(request.number, request.participant)
            else:
                data = self._replays.encoded(request.subject, request.number, request.participant)
        except Exception as error:  # a damaged entry must not end the file's writer
            return FetchReplay.Response(refusal=describe(error))
        return FetchReplay.Response(size=len(data), data=chunk(data, request.offset))
