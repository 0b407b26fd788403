"""One link's place in the session: a participant's panel without a window. No ROS, and no web library."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from ddl_ros.client.model.actions import ClientSession, Target
from ddl_ros.client.model.interface import Done, Link
from ddl_ros.client.model.state import ClientState
from ddl_ros.errors import Refusal
from ddl_ros.nodes.web.floor_plans import FloorPlans
from ddl_ros.nodes.web.requests import PageRequest, PlanRequest, Retraction, SendRequest, StopRequest, Tap
from ddl_ros.nodes.web.run_clock import ClockReading, RunClock
from ddl_ros.runtime.invitations import Invitation
from ddl_ros.runtime.rate_limit import RateLimit

RATE = 5.0  # requests a second, averaged over ten seconds. A stop is never held back.
FRESH = 2.0  # s within which an errand must arrive, so that the robot never sets off unexpectedly
REPORT_TIME = 30.0  # s that a run may take to reach the knowledge file, if its executor had to start again
PREFIX = "web-"  # keeps a page from taking the ID of a run that is yet to be recorded
NOT_READY = "The robot is not ready."

Respond = Callable[[dict[str, Any]], None]
"""Gets a `result` of "done", "refused" or "later", which asks for the same again, and its `text`."""


class Seat:
    """Its session never hears what a participant must not see, so nothing made from it can tell them."""

    def __init__(
        self, invitation: Invitation, link: Link, source: ClientState, clock: RunClock, plans: FloorPlans
    ) -> None:
        self.invitation, self.clock, self._source, self._plans = invitation, clock, source, plans
        allowed = ("run",) if invitation.is_operator else ()
        self.session = ClientSession(link, invitation.teacher, participant=True, allowed=allowed)
        self._limit = RateLimit(RATE)
        self._under_way: dict[str, Respond] = {}
        self._stopping: list[Respond] = []

    @property
    def situation(self) -> ClientState:
        self.session.situation.follow(self._source)
        return self.session.situation

    @property
    def is_ready(self) -> bool:
        """Whether enough has been heard to say what a tap was about, and to pass it on."""
        situation = self.situation
        knows_runs = situation.has_heard_runs or situation.sighting.settled
        return knows_runs and situation.has("critique_server") and self.session.teacher in situation.teachers

    def take(self, request: PageRequest, respond: Respond) -> None:
        """Raises a `Refusal`, or responds now or later."""
        if isinstance(request, StopRequest):
            self._stop(request, respond)
        elif not self._limit.allows(self.session.teacher, time.monotonic()):
            respond({"result": "later", "text": "That is too much at once."})
        elif isinstance(request, SendRequest):
            self._send(request, respond)
        elif not self.is_ready:
            respond({"result": "later", "text": NOT_READY})
        elif request.id in self._under_way:
            self._under_way[request.id] = respond  # the page may have a new connection
        elif isinstance(request, Tap):
            self._critique(request, respond)
        elif isinstance(request, Retraction):
            self._retract(request, respond)
        elif isinstance(request, PlanRequest):
            self._plan(request, respond)

    def _critique(self, tap: Tap, respond: Respond) -> None:
        if self.situation.logbook.critique(PREFIX + tap.id):
            respond({"result": "done", "text": "Your critique is recorded."})
        elif target := self._target(tap):
            words = {"advice": tap.advice, "comment": tap.comment, "id": PREFIX + tap.id, "origin": "phone"}
            self.session.submit(target, tap.score, self._answering(tap, respond), **words)
        elif tap.run and 0 <= time.time() - tap.made < REPORT_TIME:
            respond({"result": "later", "text": "That run is not recorded yet."})
        else:
            raise Refusal("that run is not in the record" if tap.run else "there had been no run yet")

    def _target(self, tap: Tap) -> Target | None:
        seen = ClockReading(tap.seen, tap.elapsed) if tap.seen else None
        if not tap.pinned and (watched := self.clock.at(tap.made, tap.run, seen)):
            return self.session.target_at(*watched)
        return self.session.target_in(tap.run, (tap.start, tap.end) if tap.start or tap.end else None)

    def _retract(self, request: Retraction, respond: Respond) -> None:
        logbook = self.situation.logbook
        if not (critique := logbook.critique(request.critique)):
            raise Refusal("that is not a critique of yours")
        if logbook.is_aside("critique", critique.number) != request.restore:
            respond({"result": "done", "text": "That is done."})
        else:
            done = self._answering(request, respond)
            self.session.set_aside("critique", critique.number, request.restore, done)

    def _stop(self, request: StopRequest, respond: Respond) -> None:
        def stopped(good: bool, text: str) -> None:
            waiting, self._stopping = self._stopping, []
            for each in waiting:
                each(_result(good, text))

        run = self.situation.run
        if request.run not in ("", run.id) and run.id and time.time() - request.made > FRESH:
            raise Refusal("that run was over before your stop arrived")
        is_first, self._stopping = not self._stopping, [*self._stopping[-9:], respond]
        if is_first:
            self.session.stop(stopped)

    def _send(self, request: SendRequest, respond: Respond) -> None:
        if not self.invitation.is_operator:
            raise Refusal("only an operator's link can send the robot anywhere")
        if abs(time.time() - request.made) > FRESH:
            raise Refusal("that took too long to arrive, so the robot was not sent")
        if request.place and request.place not in self.situation.places:
            raise Refusal("there is no such place")
        to = [request.place] if request.place else []
        self.session.run(to, holds_controls=False, done=lambda good, text: respond(_result(good, text)))

    def _plan(self, request: PlanRequest, respond: Respond) -> None:
        def arrived(plan: dict[str, Any] | str) -> None:
            if isinstance(plan, str):
                respond(_result(False, self.session.worded(plan)))
            else:
                respond({**_result(True, ""), "plan": plan})

        if not (run := self.situation.logbook.run(request.run)):
            raise Refusal("that run is not in the record")
        self._plans.fetch(run.id, run.number, self, arrived)

    def _answering(self, request: PageRequest, respond: Respond) -> Done:
        self._under_way[request.id] = respond
        return lambda good, text: self._under_way.pop(request.id)(_result(good, text))


def _result(good: bool, text: str) -> dict[str, Any]:
    return {"result": "done" if good else "refused", "text": text}
