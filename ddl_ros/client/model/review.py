"""What a panel is looking at: the robot as it is now, or a past run or demonstration."""

from __future__ import annotations

from ddl_ros.client.model.interface import Link
from ddl_ros.client.model.playback import Playback, Stretch

SHORTEST_STRETCH = 0.3  # s; a shorter one is a click that slipped, and might hold no scan


class Review:
    def __init__(self, link: Link) -> None:
        self._link = link
        self.shown: tuple[str, int] | None = None
        """A subject and its number, or None for the live view."""
        self.playback: Playback | None = None
        self.trouble = ""
        """Why there is no playback, if it is not just on its way."""
        self.cursor = 0.0
        self.stretch: Stretch | None = None
        self.is_composing = False
        """A stretch is selected and not yet critiqued, so news must not take the view away."""

    @property
    def run(self) -> int:
        """The number of the run that is shown, or 0."""
        return self.shown[1] if self.shown and self.shown[0] == "run" else 0

    def go_live(self) -> None:
        self.shown, self.playback, self.trouble, self.cursor = None, None, "", 0.0
        self.select(None)

    def show(self, subject: str, number: int) -> None:
        if self.shown == (subject, number) and not self.trouble:
            return
        self.go_live()
        self.shown = subject, number

        def arrived(result: Playback | str) -> None:
            if self.shown != (subject, number):
                return
            if isinstance(result, str):
                self.trouble = result
            else:
                self.playback, self.cursor = result, result.duration

        self._link.fetch_playback(subject, number, arrived)

    def scrub(self, time: float) -> None:
        self.cursor = self._within(time)

    def select(self, ends: Stretch | None) -> None:
        """Select the stretch between two times, in either order. Only a run has stretches."""
        start, end = sorted(round(self._within(time), 1) for time in ends or (0, 0))
        self.stretch = (start, end) if self.run and end - start >= SHORTEST_STRETCH else None
        self.is_composing = bool(self.stretch)

    def _within(self, time: float) -> float:
        return min(max(float(time), 0.0), self.playback.duration if self.playback else 0.0)
