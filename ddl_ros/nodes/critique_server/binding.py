"""Decides which run a critique is about, and tells a repeating publisher from a person. No ROS."""

from __future__ import annotations

import math
from collections import OrderedDict
from dataclasses import dataclass, replace

from ddl_ros.data.entries import MAX_NAME, Critique, new_id
from ddl_ros.errors import Refusal
from ddl_ros.runtime.submission import Submission

LATE_NOW_WINDOW = 3.0  # s after a run's end in which "now" still means its last moment
STREAM_GAP = 1.5  # s; `ros2 topic pub` repeats once a second unless told otherwise
STREAM_STALL = 5.0  # s that such a stream may falter and still be the same one
STREAM_JITTER = 0.5  # s by which a slower stream may miss its beat
REMEMBERED = 1000


@dataclass(frozen=True)
class KnownRun:
    """A run as last heard of, at the time `heard`."""

    id: str
    number: int
    running: bool = False
    elapsed: float = 0.0
    heard: float = -math.inf


class Runs:
    """The run that the executor last announced, and the latest that the knowledge file has."""

    def __init__(self) -> None:
        self.announced: KnownRun | None = None
        self.recorded: KnownRun | None = None
        self.shared = False
        """Whether the file is known to hold other robots' runs too."""

    def announce(self, run: KnownRun) -> None:
        """The end of a run that was never heard running is old news, from a latched message."""
        watched = run.running or (self.announced and self.announced.id == run.id)
        self.announced = run if watched else replace(run, heard=-math.inf)

    def find(self, number: int) -> KnownRun:
        """The run with that number; for 0, this robot's latest, whose report may still be to come."""
        announced, recorded = self.announced, self.recorded
        if not number:
            if run := announced or (None if self.shared else recorded):
                return run
            raise Refusal(
                "this robot has had no run yet; name one" if recorded else "there has been no run yet"
            )
        # An announced number is only expected, and another robot's run may have taken it.
        if recorded and number == recorded.number and not (announced and announced.id == recorded.id):
            return recorded
        if announced and number == announced.number:
            return announced
        if number > (latest := max(run.number if run else 0 for run in (announced, recorded))):
            raise Refusal(f"there is no run {number}" + f"; the latest is run {latest}" * bool(latest))
        return KnownRun(str(number), number)


def bind(submission: Submission, run: KnownRun, time: float) -> Critique:
    """The entry for the record that a submission about `run` stands for."""
    if len(submission.id) > MAX_NAME:
        raise Refusal(f"a critique's ID has at most {MAX_NAME} characters, not {len(submission.id)}")
    if submission.now and time - run.heard > LATE_NOW_WINDOW:
        raise Refusal(f"'now' needs a run under way, and run {run.number} is over; give a start and an end")
    return Critique(
        id=submission.id or new_id(),
        teacher=submission.teacher,
        run=run.id,
        score=submission.score,
        start=submission.start or None,
        end=submission.end or None,
        moment=run.elapsed if submission.now else submission.moment or None,
        advice=submission.advice,
        comment=submission.comment,
        origin=submission.origin[:MAX_NAME],
    )


@dataclass
class Stream:
    """The same message, again and again. It votes once, on the run that it first met."""

    run: KnownRun
    heard: float
    period: float | None = None
    critique: Critique | None = None
    """Its vote; None until one has been submitted, and again if that is refused."""

    def continues(self, gap: float) -> bool:
        if self.period is None:
            return gap < STREAM_GAP
        return gap < STREAM_STALL if self.period < STREAM_GAP else abs(gap - self.period) < STREAM_JITTER


class Streams:
    """Recognises streams by their rhythm, as most ROS releases do not say who published a message."""

    def __init__(self) -> None:
        self._streams: OrderedDict[int, Stream] = OrderedDict()

    def hear(self, submission: Submission, run: KnownRun, time: float) -> Stream:
        """The stream that a message continues, or else a new one that is bound to `run`."""
        key = hash(repr(submission))  # by its text, since NaN equals nothing
        stream = self._streams.pop(key, None) or Stream(run, -math.inf)
        gap = time - stream.heard
        if stream.continues(gap):
            stream.heard, stream.period = time, stream.period or gap
        else:
            # Twice on one run may be a slow stream: a third time, on the same beat, would show it.
            again = stream.run.id == run.id and math.isfinite(gap)
            stream = Stream(run, time, period=gap if again else None)
        self._streams[key] = stream
        if len(self._streams) > REMEMBERED:
            self._streams.popitem(last=False)
        return stream
