"""Sees to it that every run that began enters the record, once, and tells which number the next will get."""

from __future__ import annotations

from collections.abc import Callable

from rclpy.node import Node

from ddl_ros.control.run_loop import RunLoop
from ddl_ros.data.entries import Critique, Run
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.knowledge import Receipt
from ddl_ros.nodes.policy_executor.policy_sync import PolicySync
from ddl_ros.nodes.policy_executor.write_ahead_log import RunWriteAheadLog, runs_left_in
from ddl_ros.ros.clock import wall_timer
from ddl_ros.ros.outbox import Outbox
from ddl_ros.runtime.delivery.pending_entries import Held
from ddl_ros.runtime.delivery.spool import sender_folder, target_file_of
from ddl_ros.runtime.settings.node_settings import NodeSettings
from ddl_ros.store.identity import answers_to

LOG_PERIOD = 0.25  # s


class RunReports:
    def __init__(self, node: Node, settings: NodeSettings, policy_sync: PolicySync) -> None:
        self._node, self._policy_sync = node, policy_sync
        self._folder = sender_folder(node.get_fully_qualified_name(), settings)
        self._outbox = Outbox(node, settings, on_file=self._recover)
        self._file = ""  # whose pairs drive; knowledge_base may have another by the time of the report
        self._latest: dict[str, int] = {}  # the number of the latest receipt, by file
        self._undelivered: dict[str, str] = {}  # each run's file, by its ID
        self._log: RunWriteAheadLog | None = None
        self._timer = wall_timer(node, LOG_PERIOD, self._extend_log, running=False)
        self._recover()

    @property
    def next_number(self) -> int:
        """An expectation: another robot's run may be recorded first."""
        file = self._file if self._log else self._policy_sync.file
        waiting = sum(answers_to(file, target_file) for target_file in self._undelivered.values())
        return max(self._policy_sync.runs, self._latest.get(file, 0)) + waiting + 1

    def begin(self, loop: RunLoop) -> None:
        """Critiques of the run wait for its report, so it goes to disk in case this process dies."""
        self._file = self._policy_sync.file
        self._log = RunWriteAheadLog(self._folder, loop, self._file)
        self._timer.reset()

    def send(self, run: Run, corrected_by: str, on_recorded: Callable[[int], None]) -> None:
        """`on_recorded` gets the run's number, or 0 if refused or held. A takeover counts as a critique."""
        log, self._log = self._log, None
        self._timer.cancel()
        self._report(run, self._file, log.delete if log else None, on_recorded)
        if corrected_by:
            blame = Critique(
                teacher=corrected_by,
                run=run.id,
                score=-1,
                moment=run.duration,
                comment="took over",
                origin="takeover",
            )
            self._outbox.send(blame, target_file=self._file)

    def flush(self) -> None:
        self._outbox.flush(0.5)

    def _extend_log(self) -> None:
        if self._log:
            self._log.extend()
            if error := self._log.error:
                self._node.get_logger().warning(
                    f"A crash would lose this run: {error}.", throttle_duration_sec=30
                )

    def _recover(self) -> None:
        for run, rows in runs_left_in(self._folder, self._outbox.destination.heard):
            self._node.get_logger().warning(f"Found a run that was never reported, with {len(run)} scans.")
            self._report(run, target_file_of(rows.path), rows.delete, lambda _: None)

    def _report(
        self, run: Run, file: str, on_safe: Callable[[], None] | None, on_recorded: Callable[[int], None]
    ) -> None:
        run_id = run.id

        def on_done(result: Receipt | Refusal) -> None:
            if isinstance(result, Held):
                self._node.get_logger().warning(f"A run is not recorded yet: {result}.")
            else:
                self._undelivered.pop(run_id, None)
                if isinstance(result, Receipt):
                    self._latest[file] = result.number
                else:
                    self._node.get_logger().error(f"knowledge_base refused the run: {result}")
            on_recorded(result.number if isinstance(result, Receipt) else 0)

        self._undelivered[run_id] = file
        self._outbox.send(run, on_done, file, on_safe)
