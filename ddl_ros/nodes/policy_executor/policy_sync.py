"""Keeps an executor's own policy current, without making its callbacks wait."""

from __future__ import annotations

import dataclasses
import json
import weakref
from concurrent.futures import Future, ThreadPoolExecutor

from rclpy.node import Node

from ddl_ros.data.settings import Settings
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.replica import Replica, Update
from ddl_ros.msg import Status
from ddl_ros.nodes.policy_executor.warm_start import warm_start
from ddl_ros.paths import knowledge_path
from ddl_ros.policy.policy import Policy
from ddl_ros.ros.qos import LATCHED
from ddl_ros.ros.retrying_client import Requests
from ddl_ros.runtime.settings.node_settings import NodeSettings
from ddl_ros.runtime.status_text import in_words
from ddl_ros.schema import flatten, parse
from ddl_ros.srv import FetchChanges
from ddl_ros.store.codec import decode
from ddl_ros.store.knowledge_file import KnowledgeFile

SHARED_SETTINGS = ("method", "perception.")  # the pairs mean something else under other values of these


class PolicySync:
    """Follows knowledge_base; or, when nothing is learnt, reads the knowledge file once."""

    def __init__(self, node: Node, settings: NodeSettings) -> None:
        self.policy: Policy | None = None
        """Confidences change in it between callbacks. New demonstrations replace it."""
        self.file = ""
        """Stands for the knowledge file that the policy is from."""
        self.problem = f"no pairs have come from knowledge_base ({settings.knowledge_name('ddl/status')})"
        """Why there is no policy."""
        self.runs = 0
        """The number of the latest recorded run."""
        self.current = False
        """Whether all that has been announced is in the policy."""
        self._node, self._settings = node, settings.core
        self._path = knowledge_path(settings.knowledge, settings.environment)
        if not settings.learn:
            self._read()
            return
        self._replica = Replica(self._settings)
        self._in_use: weakref.WeakSet[Policy] = weakref.WeakSet()  # a run keeps the policy that it began with
        self._news, self._outdated, self._served = False, False, ""
        self._builder, self._built = ThreadPoolExecutor(1), node.create_guard_condition(self._on_built)
        self._building: Future[Policy] | None = None
        self._requests = Requests(node, FetchChanges, settings.knowledge_name("ddl/fetch"), self._on_response)
        node.create_subscription(Status, settings.knowledge_name("ddl/status"), self._on_status, LATCHED)

    def _read(self) -> None:
        with KnowledgeFile(self._path, self._settings) as file:
            self._node.get_logger().info(in_words(file.path, file.knowledge.summary()))
            self._adopt(_made_ready(file.knowledge.policy()))
        self.current = True

    def _adopt(self, policy: Policy) -> None:
        self.policy, self.problem = policy, ""
        self._node.get_logger().info(f"Ready to drive, with {len(policy.ids)} pairs.")

    def _on_status(self, _: Status) -> None:
        self._news, self.current = True, False
        if not (self._requests.busy or self._building):
            self._fetch()

    def _fetch(self) -> None:
        self._news = False
        self._requests.send(FetchChanges.Request(**dataclasses.asdict(self._replica.cursor)))

    def _on_response(self, response: FetchChanges.Response) -> None:
        update = decode(response.update.tobytes(), Update)
        if response.settings:
            self._require_same(theirs := json.loads(response.settings))
            if update.more and not self.policy:  # with one, a run may be under way, and must not wait
                update = warm_start(self._path, update.cursor.epoch, parse(Settings, theirs)) or update
        if update.cursor.epoch != self._replica.cursor.epoch:
            self._in_use.clear()
            self._outdated = True
        self._outdated |= bool(update.sources)
        self._replica.apply(update)
        self.runs, self._served = update.runs, response.file
        for policy in self._in_use:
            policy.adjust(update.ids, update.adjustments)
        if self._outdated and not update.more:
            # The replica is left alone until its index is built.
            self._building = self._builder.submit(lambda: _made_ready(self._replica.policy()))
            self._building.add_done_callback(lambda _: self._built.trigger())
        else:
            self._carry_on(update.more)

    def _on_built(self) -> None:
        assert self._building
        try:
            self._adopt(policy := self._building.result())
            self._in_use.add(policy)
            self.file = self._served
        except Refusal as refusal:
            self.policy, self.problem = None, str(refusal)
        self._building, self._outdated = None, False
        self._carry_on(more=False)

    def _carry_on(self, more: bool) -> None:
        self.current = not (more or self._news)
        if not self.current:
            self._fetch()

    def _require_same(self, theirs: dict[str, object]) -> None:
        for key, ours in json.loads(json.dumps(flatten(self._settings))).items():
            if key.startswith(SHARED_SETTINGS) and theirs.get(key) != ours:
                raise Refusal(
                    f"'{key}' is {ours} here but {theirs.get(key)} in knowledge_base; they must agree"
                )


def _made_ready(policy: Policy) -> Policy:
    """A network is made when it is first used, which must not be when a run is waiting for it."""
    if policy.settings.follows_paths:
        _ = policy.network
    return policy
