"""What someone at a panel can do just now, and what follows when they do it."""

from __future__ import annotations

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from ddl_ros.client.model.interface import Done, Link
from ddl_ros.client.model.keyboard import Keyboard
from ddl_ros.client.model.playback import Stretch
from ddl_ros.client.model.review import Review
from ddl_ros.client.model.state import LATE_KEY_WINDOW, ClientState
from ddl_ros.client.model.wording import sentence
from ddl_ros.data.entries import Amendment, Enrolment, SetAside, new_id, teacher_name
from ddl_ros.data.floor_plan import PlaceMark
from ddl_ros.errors import Refusal
from ddl_ros.runtime.history_rows import Row, participant_answer
from ddl_ros.runtime.submission import Submission

NO_NODE = "Not available just now"
NO_TEACHER = "Pick or add a teacher first"
NOT_ALLOWED = "That is up to whoever runs the session"
PERMISSIONS = {
    "record": "record demonstrations, drive while doing so, and set their own aside",
    "run": "start runs",
    "drive": "drive at any time, which takes a run over",
    "contact": "report that the robot touched something",
}
"""What a participant may do only if allowed. Any may critique, retract their own critiques, and stop."""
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
        allowed: Collection[str] = (),
    ) -> None:
        self.allowed = frozenset(allowed if participant else PERMISSIONS)
        self.teacher = teacher_name(teacher) if teacher or participant else ""
        self.situation = ClientState(self.teacher if participant else "", clock)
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
        self.notice = Notice(self.worded(text), good)

    def worded(self, text: str) -> str:
        return sentence(self.situation.discreet(text))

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

    def why_not_invite(self) -> str:
        if self.situation.participant:
            return NOT_ALLOWED
        if not self.situation.has("web"):
            return "To let people critique from their phones, start the session with web:=lan"
        return "" if self.teacher else NO_TEACHER

    def invite(self, is_operator: bool, show: Callable[[str, str], None]) -> None:
        """`show` gets the teacher and their new link, which is kept nowhere."""
        teacher = self.teacher

        def answered(good: bool, text: str) -> None:
            self.tell(good, f"{teacher} has a new link, and any earlier one is ended" if good else text)
            if good:
                show(teacher, text)

        if self._may(self.why_not_invite()):
            self._enrolled(lambda: self._link.invite(teacher, is_operator, False, answered))

    def end_link(self) -> None:
        if self._may(self.why_not_invite()):
            self._link.invite(self.teacher, False, True, self.tell)

    # Demonstrating and driving

    def why_not_record(self) -> str:
        return (
            self._unless("record") or self._why_busy("demo_recorder") or ("" if self.teacher else NO_TEACHER)
        )

    @property
    def is_recording(self) -> bool:
        return bool(self.teacher) and self.situation.recorder == self.teacher

    def record(self, from_place: str = "") -> None:
        if self._may(self.why_not_record()):
            self.review.go_live()
            self._link.start_demonstration(
                self.teacher, from_place.strip(), self._or("recording: drive to the goal, then keep it")
            )

    def end_recording(self, discard: bool, to_place: str = "") -> None:
        self.keyboard.release_all()
        self._link.stop_demonstration(self.teacher, discard, to_place.strip(), self.tell)

    def why_not_drive(self) -> str:
        """Keys here must not end up in someone else's demonstration, or be taken for their critique."""
        situation = self.situation
        if why_not := self._unless(
            "record" if self.is_recording and "drive" not in self.allowed else "drive"
        ):
            return why_not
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

    def name_place(self, place: PlaceMark, typed: str) -> bool:
        """Whether the name was sent."""
        if not self._may(NOT_ALLOWED if self.situation.participant else ""):
            return False
        try:
            ends = (None, typed) if place.at_its_end else (typed, None)
            entry = Amendment(demonstration=place.demonstration, from_place=ends[0], to_place=ends[1])
        except Refusal as refusal:
            return self._may(str(refusal))
        self._link.append(
            entry, self._or(f"{place.label} is now called {entry.from_place or entry.to_place}")
        )
        return True

    # Runs

    def why_not_run(self) -> str:
        situation = self.situation
        if why_not := self._unless("run") or self._why_busy("policy_executor"):
            return why_not
        if situation.sighting.teaching and not (situation.participant or situation.logbook.demonstrations):
            return "Keep a demonstration first"
        return "Starting …" if self._asked_to_run else ""

    def run(self, to: Sequence[str] = (), holds_controls: bool = True, done: Done | None = None) -> None:
        """Here and below, `done` is told the answer in place of the `notice`."""

        def ended(good: bool, text: str) -> None:
            self._asked_to_run = False
            self._telling(done)(good, text)

        if self._may(self.why_not_run(), done):
            self.keyboard.release_all()
            self.review.go_live()
            self._asked_to_run, self.notice = True, Notice()
            self._link.run(self.teacher if holds_controls else "", to, ended)

    def stop(self, done: Done | None = None) -> None:
        self.keyboard.release_all()
        self._link.stop(self._telling(done))

    def mark_contact(self) -> None:
        if self.situation.is_running and self._may(self._unless("contact")):
            self._link.mark_contact()
            self.tell(True, "noted that the robot touched something")

    # Critiques

    @property
    def target(self) -> Target | None:
        situation, review = self.situation, self.review
        if situation.is_watching and not review.run:
            return self.target_at(situation.run.id, situation.run.elapsed)
        run = situation.logbook.runs.get(review.run) if review.shown else situation.logbook.latest_run
        return self.target_in(run.id, review.stretch) if run else None

    def target_in(self, run_id: str, stretch: Stretch | None = None) -> Target | None:
        """A stretch of a run, or all of it. None if no such run is known."""
        run = self.situation.logbook.run(run_id) or self.situation.run
        return Target(run.number, run.id, *(stretch or ())) if run_id and run.id == run_id else None

    def target_at(self, run_id: str, elapsed: float) -> Target | None:
        """What someone means who reacts that long after a run began: all of it, once it is well over."""
        if not (whole := self.target_in(run_id)):
            return None
        recorded, heard = self.situation.logbook.run(run_id), self.situation.run
        duration = recorded.duration if recorded else elapsed if heard.running else heard.elapsed
        if elapsed > duration + LATE_KEY_WINDOW:
            return whole
        return Target(whole.run, run_id, moment=max(min(elapsed, duration), FIRST_MOMENT))

    def why_not_critique(self, target: Target | None = None) -> str:
        """By default it is about the present `target`."""
        situation, target = self.situation, target or self.target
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
        self.review.is_composing, self.notice = False, Notice(f"Sending your critique of {target} …")
        self.submit(target, score, None, advice=advice, comment=comment, id=new_id(), origin="panel")
        return True

    def submit(
        self,
        target: Target,
        score: float,
        done: Done | None,
        *,
        advice: str,
        comment: str,
        id: str,
        origin: str,
    ) -> None:
        def answered(good: bool, text: str) -> None:
            if good and self.situation.participant:
                effect = participant_answer(text)
                about = f"run {target.run} at {target.moment:.1f} s" if target.moment else target
                text = f"your critique of {about} is recorded" + f": {effect}" * bool(effect)
                text = effect if done and effect else text  # a phone has room for two lines
            self._telling(done)(good, text)

        if self._may(self.why_not_critique(target), done):
            where = (target.run, float(target.start), float(target.end), False, float(target.moment))
            submission = Submission(self.teacher, float(score), *where, advice, comment, id, origin)
            self._enrolled(lambda: self._link.critique(submission, answered))

    def why_not_set_aside(self, subject: str, number: int) -> str:
        """A participant's logbook holds only what is theirs."""
        situation = self.situation
        if not situation.has("knowledge_base"):
            return NO_NODE
        if not situation.participant or (subject == "critique" and number in situation.logbook.critiques):
            return ""
        is_theirs = subject == "demonstration" and number in situation.logbook.demonstrations
        return self._unless("record") if is_theirs else NOT_ALLOWED

    def set_aside(self, subject: str, number: int, restore: bool, done: Done | None = None) -> None:
        state = "restored" if restore else "retracted" if subject == "critique" else "set aside"

        def answered(good: bool, text: str) -> None:
            if good and self.situation.participant:  # how many pairs changed would tell how others voted
                text = f"your {subject} is {state}"
            self._telling(done)(good, text)

        if self._may(self.why_not_set_aside(subject, number), done):
            self.notice = Notice(f"Working out what follows once {subject} {number} is {state} …")
            self._link.append(SetAside(subject=subject, name=str(number), restore=restore), answered)

    def _unless(self, permission: str) -> str:
        return "" if permission in self.allowed else NOT_ALLOWED

    def _may(self, why_not: str, done: Done | None = None) -> bool:
        if why_not:
            self._telling(done)(False, why_not)
        return not why_not

    def _telling(self, done: Done | None) -> Done:
        return (lambda good, text: done(good, self.worded(text))) if done else self.tell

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
