"""Sees each critique through from its arrival to its last answer. No ROS: time is passed in."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from ddl_ros.data.entries import MAX_NAME, Critique, Entry
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.knowledge import Receipt
from ddl_ros.nodes.critique_server.binding import KnownRun, Runs, Stream, Streams, bind
from ddl_ros.runtime.delivery.pending_entries import Held, OnDone
from ddl_ros.runtime.rate_limit import RateLimit
from ddl_ros.runtime.submission import Submission
from ddl_ros.store.identity import answers_to

MOST_WAITING = 1000  # critiques that knowledge_base has yet to take
RUNS_AWAITED = 20  # later runs, after which a critique's own is no longer expected to be reported


@dataclass(frozen=True)
class Answer:
    """The fields of ddl_ros/msg/CritiqueAnswer."""

    id: str
    teacher: str
    text: str
    accepted: bool = False
    run: int = 0
    pending: bool = False
    pairs: int = 0


OnAnswer = Callable[[Answer], None]


class EntrySender(Protocol):
    """What is needed of an `Outbox`."""

    @property
    def pending(self) -> int: ...

    def send(self, entry: Entry, on_done: OnDone, target_file: str) -> object: ...


class CritiqueDesk:
    """`publish` gets every answer."""

    def __init__(self, sender: EntrySender, publish: OnAnswer, rate: float) -> None:
        self.runs = Runs()
        self._sender, self._publish = sender, publish
        self._streams, self._limit = Streams(), RateLimit(rate)
        self._waiting: dict[str, tuple[Critique, int]] = {}
        self._to_ask: dict[str, Critique] = {}
        self._asking: Critique | None = None
        self._file = ""
        self._elsewhere: dict[str, str] = {}  # the files of runs from before the present one was served

    def submit(self, submission: Submission, time: float, reply: OnAnswer | None = None) -> None:
        """`reply` gets the first answer. Without it the message came on the topic, and may be a repeat."""

        def answer(result: Answer) -> None:
            self._publish(result)
            if reply:
                reply(result)

        try:
            run = self.runs.find(submission.run)
            stream = (
                Stream(run, time) if reply or submission.id else self._streams.hear(submission, run, time)
            )
            if stream.critique:
                answer(_repeated(stream.critique, stream.run))
                return
            critique = bind(submission, run if run.id == stream.run.id else stream.run, time)
            if self._sender.pending >= MOST_WAITING:
                raise Refusal(f"{MOST_WAITING} critiques are already waiting for knowledge_base")
            self._limit.admit(critique.teacher, time)
        except Refusal as refusal:
            answer(_refused(submission.id[:MAX_NAME], submission.teacher[:MAX_NAME], refusal))
            return

        def on_done(result: Receipt | Refusal) -> None:
            if isinstance(result, Held):
                text = f"not recorded yet: {result}"
                answer(Answer(critique.id, critique.teacher, text, run=stream.run.number, pending=True))
                return
            if isinstance(result, Refusal):
                stream.critique = None
                answer(_refused(critique.id, critique.teacher, result))
                return
            if result.pending:
                self._waiting[critique.id] = critique, result.run
            answer(_accepted(critique, result, "sent before: " if result.repeated else ""))
            if result.pending and self.runs.recorded and self.runs.recorded.number >= result.run:
                self._ask_again(critique)  # the news of its run overtook this receipt

        stream.critique = critique
        self._sender.send(critique, on_done, self._elsewhere.get(critique.run, self._file))

    def file_served(self, identity: str) -> None:
        """knowledge_base has the file with this identity. A critique goes to the file that its run is for."""
        before, self._file = self._file, identity
        if before and before != identity:
            self._waiting.clear()
            self._to_ask.clear()
        if not answers_to(identity, before) and (run := self.runs.announced):
            self._elsewhere.setdefault(run.id, before)
            self.runs.announced = run if run.running else None
        self._elsewhere = {
            run: file for run, file in self._elsewhere.items() if not answers_to(identity, file)
        }

    def run_recorded(self, run: KnownRun | None) -> None:
        """The knowledge file's latest run is now this one, so critiques that waited may have taken effect."""
        if run == self.runs.recorded:
            return
        self.runs.recorded = run
        for critique, number in list(self._waiting.values()):
            self._ask_again(critique)
            if run and run.number > number + RUNS_AWAITED:
                self._waiting.pop(critique.id, None)

    def _ask_again(self, critique: Critique) -> None:
        self._to_ask[critique.id] = critique
        if not self._asking:
            self._ask_next()

    def _ask_next(self) -> None:
        """A repeated delivery changes nothing, and brings the critique's receipt as it now stands.

        They go one at a time, or all those of a crowded run would stand in the way of new critiques.
        """
        critique = self._asking = self._to_ask.pop(next(iter(self._to_ask)))

        def on_done(result: Receipt | Refusal) -> None:
            if isinstance(result, Receipt) and not result.pending and critique.id in self._waiting:
                del self._waiting[critique.id]
                self._publish(_accepted(critique, result))
            if self._asking is critique:
                self._asking = None
                if self._to_ask:
                    self._ask_next()

        self._sender.send(critique, on_done, self._file)


def _accepted(critique: Critique, receipt: Receipt, remark: str = "") -> Answer:
    text = remark + receipt.text
    return Answer(critique.id, critique.teacher, text, True, receipt.run, receipt.pending, receipt.pairs)


def _refused(id: str, teacher: str, refusal: Refusal) -> Answer:
    return Answer(id, teacher, f"refused: {refusal}")


def _repeated(critique: Critique, run: KnownRun) -> Answer:
    text = (
        f"ignored: {critique.teacher} is repeating a critique of run {run.number}, which counts once and for "
        "that run only; to send one and get its answer, use `ddl critique` or the service ddl/submit_critique"
    )
    return Answer(critique.id, critique.teacher, text, run=run.number)
