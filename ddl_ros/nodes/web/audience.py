"""Everyone who has a link. The session is heard once, and each seat is passed only its own share."""

from __future__ import annotations

import time
from collections.abc import Sequence

from ddl_ros.client.model.actions import ClientSession
from ddl_ros.client.model.interface import Link
from ddl_ros.errors import Refusal
from ddl_ros.nodes.web.floor_plans import FloorPlans
from ddl_ros.nodes.web.run_clock import ClockReading, RunClock
from ddl_ros.nodes.web.seat import Seat
from ddl_ros.runtime.history_rows import AsideRow, Row, for_participant
from ddl_ros.runtime.invitations import Invitation, Invitations


class Audience:
    def __init__(self, link: Link, invitations: Invitations) -> None:
        self.session = ClientSession(link)
        """The one that the link tells everything. No page is told anything from it."""
        self._link, self._invitations = link, invitations
        self._clock, self._plans = RunClock(), FloorPlans(link, time.monotonic)
        self._seats: dict[Invitation, Seat] = {}
        self._run = self.session.situation.run
        self.session.situation.logbook.on_rows = self._pass_on

    def seat_of(self, token: str) -> Seat | None:
        """None unless that is the token of a link that holds."""
        invitation, situation = self._invitations.find(token), self.session.situation
        if not invitation or not self.holds(invitation):
            return None
        if invitation not in self._seats:
            self._seats[invitation] = seat = Seat(invitation, self._link, situation, self._clock, self._plans)
            _tell(seat, situation.logbook.rows(), afresh=True)
        return self._seats[invitation]

    def holds(self, invitation: Invitation) -> bool:
        is_aside = self.session.situation.logbook.is_aside("teacher", invitation.teacher)
        return invitation.digest in self._invitations.valid() and not is_aside

    def seats(self) -> set[Seat]:
        """Those whose links still hold. If the links cannot be read, none does."""
        try:
            valid = self._invitations.valid()
        except Refusal:
            valid = {}
        self._seats = {each: seat for each, seat in self._seats.items() if each.digest in valid}
        return set(self._seats.values())

    def note_time(self) -> None:
        """Call this as soon as news has been heard."""
        before, run = self._run, self.session.situation.run
        if run is not before and (run.running or (before.running and before.id == run.id)):
            self._clock.note(run.id, ClockReading(time.time(), run.elapsed))
        self._run = run

    def _pass_on(self, rows: Sequence[Row], afresh: bool) -> None:
        for seat in self._seats.values():
            _tell(seat, rows, afresh)
        for row in rows:
            if isinstance(row, AsideRow) and row.key.startswith("teacher ") and row.teacher:
                self._invitations.revoke(row.teacher)


def _tell(seat: Seat, rows: Sequence[Row], afresh: bool) -> None:
    theirs = [shown for row in rows if (shown := for_participant(row, seat.session.teacher))]
    if theirs or afresh:
        seat.session.hear_history(theirs, afresh)
