"""The replay: each entry of the record, in order, moves confidences and reputations on."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import (
    FORGOTTEN,
    Amendment,
    Critique,
    Demonstration,
    Enrolment,
    Entry,
    Erased,
    Run,
    SetAside,
)
from ddl_ros.data.outcomes import outcomes_of
from ddl_ros.data.settings import Settings
from ddl_ros.knowledge.amendments import (
    amended_sources,
    amendment_in_words,
    remarks_on_names,
    validate_amendment,
)
from ddl_ros.knowledge.change_feed import Feed
from ddl_ros.knowledge.extraction import pairs_of, remarks_on
from ddl_ros.knowledge.replica import Cursor, Update
from ddl_ros.knowledge.tombstones import hold_place
from ddl_ros.knowledge.validation import validate
from ddl_ros.learning.credit.assignment import is_whole, stretch_of
from ddl_ros.learning.history import History
from ddl_ros.learning.methods.context import Context
from ddl_ros.learning.methods.method import METHODS, Method
from ddl_ros.learning.reputation.ledger import Verdict
from ddl_ros.learning.wishes.overview import Overview, overview_of
from ddl_ros.policy.network.legs import Atlas
from ddl_ros.policy.network.places import NEARBY, Place, places_of
from ddl_ros.policy.pairs import Pairs
from ddl_ros.policy.policy import Policy
from ddl_ros.policy.route_alignment import Routes


@dataclass(frozen=True)
class Receipt:
    """The answer to an entry that was accepted."""

    id: str
    text: str
    number: int = 0
    """Of the demonstration, run or critique."""
    run: int = 0
    """The number of the run that a critique is about."""
    pairs: int = 0
    """How many were added or changed."""
    pending: bool = False
    """The critique's run is still under way."""
    answers: tuple[Receipt, ...] = ()
    """For a run: the answers to the critiques that waited for it."""
    remarks: tuple[str, ...] = ()
    """For a demonstration: what its teacher should know. The text holds them too."""
    repeated: bool = False
    """The entry was in the record already, and this delivery changed nothing."""


@dataclass
class State:
    """All that follows from the record. It can be cached, and made again at any time."""

    parts: list[Pairs]
    method: Method
    history: History = field(default_factory=History)
    routes: Routes = field(default_factory=Routes)
    receipts: dict[str, Receipt] = field(default_factory=dict)
    adjustments: Array = field(default_factory=lambda: np.zeros((0, 3), np.float32))
    stale: bool = False
    """Demonstrations came or went since the adjustments were worked out."""


class Knowledge:
    def __init__(self, settings: Settings, state: State | None = None) -> None:
        self.settings = settings
        method = METHODS[settings.method]()
        self.state = state or State([Pairs.none(settings.perception.sectors)], method)
        self.history = self.state.history
        self._context = Context(settings, self.history, self.state.parts)
        self._feed = Feed(len(self.history.demonstrations))
        self._places: list[Place] | None = None

    @property
    def pairs(self) -> Pairs:
        return self._context.pairs

    @property
    def pair_count(self) -> int:
        return sum(map(len, self.state.parts))

    @property
    def adjustments(self) -> Array:
        """Confidence, pace and shift of each pair, shape (n, 3)."""
        self.settle()
        return self.state.adjustments

    @property
    def reputations(self) -> dict[str, float]:
        return {name: self.state.method.reputation(name) for name in self.history.teachers}

    @property
    def verdicts(self) -> list[Verdict]:
        return self.state.method.verdicts

    @property
    def cursor(self) -> Cursor:
        """Where a replica stands once it has caught up."""
        self.settle()
        return self._feed.cursor(self.pair_count)

    @property
    def places(self) -> list[Place]:
        """There are none unless the robot follows paths."""
        if self._places is None:
            self._places = (
                places_of(self.history.demonstrations, self.pairs) if self.settings.follows_paths else []
            )
        return self._places

    def place_near(self, progress: float) -> str:
        """The name of a named place at about that progress, or nothing."""
        gaps = {place.name: abs(place.progress - progress) for place in self.places if place.is_named}
        return min((name for name, gap in gaps.items() if gap < NEARBY), key=gaps.__getitem__, default="")

    def settle(self) -> None:
        """Work out what was put off. A demonstration bears on every pair, and many may come in a row."""
        state = self.state
        if state.stale:
            missing = self.pair_count - len(state.adjustments)
            state.stale, state.adjustments = False, np.pad(state.adjustments, ((0, missing), (0, 0)))
            self._refresh(np.arange(self.pair_count))

    def policy(self) -> Policy:
        return Policy(self.settings, self.history.demonstrations, self.pairs, self.adjustments)

    def overview(self) -> Overview | None:
        """Each teacher's wish and the result along the route. The paper's method has none."""
        compromise = self.state.method.compromise(self._context)
        return overview_of(compromise, self._context) if compromise else None

    def check(self, entry: Entry) -> None:
        """Refuse an entry that must not enter the record."""
        validate(entry, self.history, self.settings)
        if isinstance(entry, Amendment):
            validate_amendment(entry, self.history, self.pairs, self.places)

    def apply(self, entry: Entry) -> Receipt:
        """Apply an entry that `check` has passed. A repeated delivery gets its first receipt again."""
        if entry.id in self.state.receipts:
            return dataclasses.replace(self.state.receipts[entry.id], repeated=True)
        if isinstance(entry, Demonstration):
            receipt = self._add_demonstration(entry)
        elif isinstance(entry, Run):
            receipt = self._add_run(dataclasses.replace(entry, views=None, settings={}))
        elif isinstance(entry, Critique):
            receipt = self._add_critique(entry)
        elif isinstance(entry, SetAside):
            receipt, self._places = self._set_aside(entry), None
        elif isinstance(entry, Amendment):
            receipt = self._amend(entry)
        elif isinstance(entry, Erased):
            receipt = Receipt(entry.id, "erased", hold_place(entry, self.history, self.state.parts))
            if entry.driven is not None:
                self._note_source(receipt.number)
        else:
            assert isinstance(entry, Enrolment)
            self._enrol(entry.teacher)
            receipt = Receipt(entry.id, f"{entry.teacher} is enrolled")
        self.state.receipts[entry.id] = receipt
        return receipt

    def update(self, since: Cursor) -> Update:
        """The next step, of bounded size, that brings a replica from `since` toward `cursor`."""
        return self._feed.update(since, self.history, self.pairs, self.adjustments)

    def summary(self) -> dict[str, Any]:
        """What the knowledge holds, in plain data."""
        history, weights = self.history, self.state.method.weights(self._context)
        in_use = [source for source in history.demonstrations if not source.aside]
        reasons = {verdict.teacher: verdict for verdict in self.verdicts if verdict.change}
        return {
            "method": self.settings.method,
            "pairs": sum(source.count for source in in_use),
            "demonstrations": len(in_use),
            "runs": len(history.runs),
            "critiques": sum(critique.teacher != FORGOTTEN for critique in history.critiques),
            "places": [
                {
                    "name": place.name,
                    "named": place.is_named,
                    "arrivals": len(place.arrivals),
                    "demonstration": history.demonstrations[place.ends[0].source].id,
                    "at_its_end": place.ends[0].is_last,
                }
                for place in self.places
            ],
            "set_aside": [key for key, aside in history.aside.items() if aside],
            "teachers": [
                {
                    "name": name,
                    "pairs": sum(source.count for source in in_use if source.teacher == name),
                    "demonstrations": sum(source.teacher == name for source in in_use),
                    "reputation": reputation,
                    "weight": 0.0 if history.is_aside("teacher", name) else weights[name],
                    "reason": reasons[name].explanation if name in reasons else "",
                }
                for name, reputation in self.reputations.items()
            ],
        }

    def _note_source(self, number: int) -> None:
        self.state.stale = True
        self._context.note_demonstrations()
        self._feed.note_source(number - 1)

    def _enrol(self, teacher: str) -> None:
        if teacher not in self.history.teachers:
            self.history.teachers.append(teacher)

    def _add_demonstration(self, demo: Demonstration) -> Receipt:
        history, state = self.history, self.state
        self._enrol(demo.teacher)
        known = Atlas(history.demonstrations, self.pairs)
        source, pairs = pairs_of(demo, known, state.routes, self.settings, self._expected(demo))
        state.parts.append(pairs)
        history.demonstrations.append(
            dataclasses.replace(source, aside=history.is_aside("teacher", demo.teacher))
        )
        number = history.numbers[demo.id] = len(history.demonstrations)
        self._note_source(number)
        text = f"kept demonstration {number} by {demo.teacher}: {len(demo)} pairs, {source.duration:.1f} s"
        self._places = None
        remarks = (*remarks_on(demo, source), *remarks_on_names(number - 1, source, self.places))
        return Receipt(demo.id, "; ".join([text, *remarks]), number, pairs=len(demo), remarks=remarks)

    def _expected(self, demo: Demonstration) -> list[tuple[int, int]]:
        """Its rows that should be at a known pair's place: by their name, or as the spot of a takeover."""
        named = {place.name: place.ends[0].pair for place in self.places}
        ends = ((0, demo.from_place), (len(demo) - 1, demo.to_place))
        expected = [(row, named[name]) for row, name in ends if name in named]
        run = self.history.run(demo.corrects)
        return (
            [*expected, (0, int(run.pairs[-1]))]
            if run and self.pairs.poses[run.pairs[-1]].any()
            else expected
        )

    def _amend(self, entry: Amendment) -> Receipt:
        changed = amended_sources(entry, self.history, self.places)
        for position, source in changed.items():
            self.history.demonstrations[position] = source
            self._note_source(position + 1)
        self._places = None
        return Receipt(entry.id, amendment_in_words(entry, self.history))

    def _add_run(self, run: Run) -> Receipt:
        history = self.history
        history.runs.append(run)
        history.critiques_at.append(len(history.critiques))
        number = history.numbers[run.id] = len(history.runs)
        changed = (
            self._refresh(self.state.method.apply_run(self._context, run))
            if self._context.is_evidence(run)
            else 0
        )
        answers = tuple(self._apply_critique(n) for n in history.critiques_of.get(run.id, ()))
        self.state.receipts.update((answer.id, answer) for answer in answers)
        return Receipt(run.id, f"run {number} {outcomes_of(run)}", number, number, changed, answers=answers)

    def _add_critique(self, critique: Critique) -> Receipt:
        history = self.history
        history.critiques.append(critique)
        number = history.numbers[critique.id] = len(history.critiques)
        history.critiques_of.setdefault(critique.run, []).append(number)
        if history.run(critique.run):
            return self._apply_critique(number)
        run = len(history.runs) + 1
        text = (
            f"critique {number} by {critique.teacher} is about run {run}, and takes effect when that run ends"
        )
        return Receipt(critique.id, text, number, run, pending=True)

    def _apply_critique(self, number: int) -> Receipt:
        critique = self.history.critiques[number - 1]
        teacher, run = self._context.subject(number)
        run_number, ticks = self.history.numbers[run.id], stretch_of(critique, run, self.settings)
        text = f"critique {number} by {teacher} is about run {run_number}"
        if not self._context.teaches(number, run_number):
            return Receipt(critique.id, f"{text}, but has nothing to teach there", number, run_number)
        self.settle()
        middle = self.pairs.progress.item(run.pairs[(ticks.start + ticks.stop) // 2])
        name = "" if is_whole(critique) else self.place_near(middle)
        where = f"near {name}" if name else "on that route" if is_whole(critique) else "there"
        ids, effect = self.state.method.apply_critique(self._context, number, where)
        changed = self._refresh(ids)
        if not is_whole(critique):
            text += f" from {run.times[ticks.start]:.1f} to {run.times[ticks.stop - 1]:.1f} s"
        return Receipt(critique.id, f"{text}: {effect}", number, run_number, changed)

    def _set_aside(self, entry: SetAside) -> Receipt:
        history, key, before = self.history, self.history.key(entry), self.adjustments.copy()
        heard = [number for run in history.runs for number in history.critiques_of.get(run.id, ())]
        if entry.subject == "critique":
            heard = list({int(key.split()[1])}.intersection(heard))
        counted = list(map(history.counts, heard))
        history.aside[key] = not entry.restore
        history.revision += 1
        for number, source in enumerate(history.demonstrations, 1):
            aside = history.is_aside("demonstration", number) or history.is_aside("teacher", source.teacher)
            if aside != source.aside:
                history.demonstrations[number - 1] = dataclasses.replace(source, aside=aside)
                self._note_source(number)
        flipped = [
            number for number, did in zip(heard, counted, strict=True) if history.counts(number) != did
        ]
        run = history.runs[int(key.split()[1]) - 1] if entry.subject == "run" else None
        self.state.method.recompute(self._context, flipped, run)
        self.state.stale = True
        changed = int((self.adjustments != before).any(axis=1).sum())
        done = "restored" if entry.restore else "retracted" if entry.subject == "critique" else "set aside"
        return Receipt(entry.id, f"{key} is {done}; that changed {changed} pairs", pairs=changed)

    def _refresh(self, ids: Array) -> int:
        """Bring these pairs' adjustments up to date, number the changes, and count them."""
        if not len(ids):
            return 0
        new = self.state.method.adjustments(self._context, ids)
        differs = (new != self.adjustments.take(ids, axis=0)).any(axis=1)
        self.adjustments[ids] = new
        self._feed.note(ids[differs])
        return int(differs.sum())
