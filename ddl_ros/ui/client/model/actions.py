"""What someone at a panel can do just now, and what follows when they do it."""

from __future__ import annotations

import dataclasses
import time
from collections.abc import Callable
from dataclasses import dataclass

from ddl_ros.data.entries import Enrolment, SetAside, new_id, teacher_name
from ddl_ros.errors import Refusal
from ddl_ros.runtime.history_rows import Row
from ddl_ros.runtime.submission import Submission
from ddl_ros.ui.client.model.interface import Done, Link
from ddl_ros.ui.client.model.keyboard import Keyboard
from ddl_ros.ui.client.model.review import Review
from ddl_ros.ui.client.model.state import Situation
from ddl_ros.ui.client.model.wording import sentence

NO_NODE = "Not available just now"
NO_TEACHER = "Pick or add a teacher first"
FIRST_MOMENT = 0.01  # s; a moment of 0 would mean the whole run


@dataclass(frozen=True)
class Notice:
    """The latest answer."""

    text: str = ""
    good: bool = True


@dataclass(frozen=True)
class Target:
    """What a critique would be about."""

    run: int
    run_id: str
    start: float = 0.0
    end: float = 0.0
    moment: float = 0.0

    def __str__(self) -> str:
        if self.moment:
            return f"this moment of run {self.run}"
        return (
            f"run {self.run}, {self.start:.1f} to {self.end:.1f} s" if self.end else f"all of run {self.run}"
        )


class ClientSession:
    """Each `why_not_` gives the reason why something cannot be done now, or nothing."""

    def __init__(
        self,
        link: Link,
        teacher: str = "",
        participant: bool = False,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.teacher = teacher_name(teacher) if teacher or participant else ""
        self.situation = Situation(self.teacher if participant else "", clock)
        self.review, self.keyboard = Review(link), Keyboard(link.drive)
        self.notice = Notice()
        self._link = link
        self._asked_to_run = False
        self._was_busy, self._to_review = False, ""
        self._recording = self.situation.recording

    def tick(self) -> None:
        """Call this often, after the news has been heard."""
        situation, review = self.situation, self.review
        if self.why_not_drive():
            self.keyboard.release_all()
        self.keyboard.repeat()
        if situation.recording != self._recording:  # it can end without having been asked to
            if self._recording.recording and self._recording.teacher == self.teacher:
                self.keyboard.release_all()
                if situation.recording.message and situation.recording.message != self.notice.text:
                    self.tell(True, situation.recording.message)
            self._recording = situation.recording
        busy = situation.is_watching or bool(situation.recorder) or any(self.keyboard.command)
        if busy and not self._was_busy and not review.is_composing:
            review.go_live()
        self._was_busy, latest = busy, situation.logbook.latest_run
        if situation.is_running:
            self._to_review = situation.run.id
        elif not busy and latest and latest.id == self._to_review:
            self._to_review = ""
            if not review.shown:
                review.show("run", latest.number)

    def hear_history(self, rows: list[Row], afresh: bool) -> None:
        if afresh:  # it may be another file, in which the same numbers mean other things
            self.review.go_live()
        self.situation.logbook.take(rows, afresh)

    def tell(self, good: bool, text: str) -> None:
        self.notice = Notice(sentence(self.situation.discreet(text)), good)

    # Teachers

    def pick_teacher(self, name: str) -> None:
        if not self.situation.participant:
            self.keyboard.release_all()
            self.teacher = name

    def add_teacher(self, typed: str) -> bool:
        """Whether the name was taken up."""
        try:
            name = teacher_name(typed)
        except Refusal as refusal:
            self.tell(False, str(refusal))
            return False
        self.pick_teacher(name)
        self._enrolled(lambda: self.tell(True, f"you are now teaching as {self.teacher}"))
        return True

    # Demonstrating and driving

    def why_not_record(self) -> str:
        return self._why_busy("demo_recorder") or ("" if self.teacher else NO_TEACHER)

    @property
    def is_recording(self) -> bool:
        return bool(self.teacher) and self.situation.recorder == self.teacher

    def record(self) -> None:
        if self._may(self.why_not_record()):
            self.review.go_live()
            self._link.start_demonstration(
                self.teacher, self._or("recording: drive to the goal, then keep it")
            )

    def end_recording(self, discard: bool) -> None:
        self.keyboard.release_all()
        self._link.stop_demonstration(self.teacher, discard, self.tell)

    def why_not_drive(self) -> str:
        """Keys here must not end up in someone else's demonstration, or be taken for their critique."""
        situation = self.situation
        if not situation.sighting.has_teleop:
            return "Waiting for the robot"
        if situation.recorder and not self.is_recording:
            return f"{situation.recorder} is recording"
        if situation.is_running and situation.run.teacher not in ("", self.teacher):
            return f"{situation.run.teacher} holds the controls"
        return ""

    def press(self, direction: str) -> None:
        if self._may(self.why_not_drive()):
            self.review.go_live()
            self.keyboard.press(direction)

    # Runs

    def why_not_run(self) -> str:
        situation = self.situation
        if busy := self._why_busy("policy_executor"):
            return busy
        if situation.sighting.teaching and not (situation.participant or situation.logbook.demonstrations):
            return "Keep a demonstration first"
        return "Starting …" if self._asked_to_run else ""

    def run(self) -> None:
        def ended(good: bool, text: str) -> None:
            self._asked_to_run = False
            self.tell(good, text)

        if self._may(self.why_not_run()):
            self.keyboard.release_all()
            self.review.go_live()
            self._asked_to_run, self.notice = True, Notice()
            self._link.run(self.teacher, ended)

    def stop(self) -> None:
        self.keyboard.release_all()
        self._link.stop(self.tell)

    def mark_contact(self) -> None:
        if self.situation.is_running:
            self._link.mark_contact()
            self.tell(True, "noted that the robot touched something")

    # Critiques

    @property
    def target(self) -> Target | None:
        situation, review = self.situation, self.review
        if situation.is_watching and not review.run:
            return Target(
                situation.run.number, situation.run.id, moment=max(situation.run.elapsed, FIRST_MOMENT)
            )
        run = situation.logbook.runs.get(review.run) if review.shown else situation.logbook.latest_run
        return Target(run.number, run.id, *(review.stretch or ())) if run else None

    def why_not_critique(self) -> str:
        situation, target = self.situation, self.target
        if not situation.has("critique_server"):
            return NO_NODE
        if not target:
            return "Pick a run to critique" if situation.logbook.runs else "There has been no run yet"
        if (situation.logbook.runs.get(target.run) or situation.run).evaluation:
            return f"Run {target.run} is for evaluation only"
        if situation.logbook.is_aside("run", target.run):
            return f"Run {target.run} is set aside"
        return "" if self.teacher else NO_TEACHER

    def critique(self, score: float, advice: str = "", comment: str = "") -> bool:
        """Whether it was sent."""
        if not (self._may(self.why_not_critique()) and (target := self.target)):
            return False
        where = {key: value for key, value in dataclasses.asdict(target).items() if key != "run_id"}
        submission = Submission(
            self.teacher, float(score), advice=advice, comment=comment, id=new_id(), **where
        )
        done = self._privately(f"your critique of {target} is recorded")
        self.review.is_composing, self.notice = False, Notice(f"Sending your critique of {target} …")
        self._enrolled(lambda: self._link.critique(submission, done))
        return True

    def set_aside(self, subject: str, number: int, restore: bool) -> None:
        done = "restored" if restore else "retracted" if subject == "critique" else "set aside"
        self.notice = Notice(f"Working out what follows once {subject} {number} is {done} …")
        entry = SetAside(subject=subject, name=str(number), restore=restore)
        self._link.append(entry, self._privately(f"your {subject} is {done}"))

    def _may(self, why_not: str) -> bool:
        if why_not:
            self.notice = Notice(f"{why_not}.", good=False)
        return not why_not

    def _why_busy(self, node: str) -> str:
        situation = self.situation
        if not situation.has(node):
            return NO_NODE
        if situation.recorder and not situation.recording.corrects:
            return f"{situation.recorder} is recording"
        return "A run is under way" if situation.is_running else ""

    def _enrolled(self, then: Callable[[], None]) -> None:
        if self.teacher in self.situation.teachers:
            then()
        else:
            entry = Enrolment(teacher=self.teacher)
            self._link.append(entry, lambda good, text: then() if good else self.tell(False, text))

    def _or(self, words: str) -> Done:
        """Tells a refusal as it stands, and otherwise these words."""
        return lambda good, text: self.tell(good, words if good else text)

    def _privately(self, words: str) -> Done:
        """How many pairs something changed would tell a participant their weight, and how others voted."""
        return self._or(words) if self.situation.participant else self.tell
