"""All that the report says about a knowledge file, as numbers and words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Amendment, Demonstration, Enrolment, Erased, Run, SetAside
from ddl_ros.data.floor_plan import FloorPlan
from ddl_ros.knowledge.floor_planning import floor_plan_of
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.learning.history import History
from ddl_ros.learning.reputation.ledger import SILENCED, Verdict
from ddl_ros.policy.route_alignment import ROUTE_GAP
from ddl_ros.robot.kinematics import travelled
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.report.cells import NOT_DRIVEN, Cells
from ddl_ros.ui.report.runs import RunSeries, runs_that_count, series_by_trip, series_of
from ddl_ros.ui.report.spots import Spot, disagreements, needs
from ddl_ros.ui.report.trips import place_at
from ddl_ros.words import listed

MOST_STRETCHES = 6
MOST_PATHS = 12  # teachers whose own path is drawn on a stretch
DETAIL = 5  # of the plan, against one that is sent to a panel
RECENT = 10  # runs that show what still goes wrong


@dataclass(frozen=True)
class Contribution:
    """One teacher's part in the knowledge."""

    name: str
    demonstrations: int
    critiques: int
    reputation: float
    weight: float
    aside: bool
    share: float | None
    """Of the distance driven in the latest runs; None without any."""
    changes: list[Verdict]
    """The verdicts that moved the reputation."""

    @property
    def silenced(self) -> bool:
        return self.reputation < SILENCED


@dataclass(frozen=True)
class StretchFindings:
    """Under the paper's method, a route stands for a stretch."""

    number: int
    name: str
    """By its places; empty without a network."""
    origin: str
    """What its metres are counted from."""
    cells: Cells
    line: Array
    tracks: dict[str, Array]
    """As from `Cells.tracks`."""
    series: RunSeries | None
    """The runs that drove on it, whatever their trip, of the robot and environment that did so last."""
    disagreements: list[Spot]
    needs: list[Spot]


@dataclass(frozen=True)
class Findings:
    knowledge: Knowledge
    standings: list[Contribution]
    series: list[RunSeries]
    plan: FloorPlan | None
    stretches: list[StretchFindings]
    """The most used."""
    middles: dict[int, complex]
    """Where on the plan each stretch in use is, by its number."""


def findings_of(file: KnowledgeFile) -> Findings:
    knowledge = file.knowledge
    runs, stretches = runs_that_count(knowledge), _stretches(knowledge)
    everywhere, series = series_of(knowledge, runs), series_by_trip(knowledge)
    standings = _standings(knowledge, everywhere[0].ends[-1].runs if everywhere else [])
    if not stretches:
        return Findings(knowledge, standings, series, None, [], {})

    plan, heard = _plan_of(file), {each.name for each in standings if not each.silenced}
    users = {
        number: [run for run in runs if (cells.cells_in(run) != NOT_DRIVEN).any()]
        for number, cells in stretches.items()
    }
    by_use = sorted(stretches, key=lambda number: (-len(users[number]), -stretches[number].length))
    shown = [
        _stretch_findings(knowledge, plan, number, stretches[number], users[number], heard)
        for number in sorted(by_use[:MOST_STRETCHES])
    ]
    middles = {number: complex(cells.tracks(plan)[0][cells.count]) for number, cells in stretches.items()}
    return Findings(knowledge, standings, series, plan, shown, middles)


def _plan_of(file: KnowledgeFile) -> FloorPlan:
    """The paper's method traces no paths, so the default one does so for it. A pair has one ID in both."""
    if file.settings.follows_paths:
        return floor_plan_of(file.knowledge, DETAIL)
    traced = Knowledge(replace(file.settings, method="default"))
    for entry in file.entries(Demonstration):
        if isinstance(entry, Demonstration | Erased | Enrolment | Amendment) or (
            isinstance(entry, SetAside) and entry.subject in ("demonstration", "teacher")
        ):
            traced.apply(entry)
    return replace(floor_plan_of(traced, DETAIL), places=[], arrows=np.zeros((0, 2)))


def _stretches(knowledge: Knowledge) -> dict[int, Cells]:
    """By their numbers. Without progress, demonstrations share no coordinate by which to name a spot."""
    pairs, passes = knowledge.pairs, dict[int, dict[int, Array]]()
    edges = np.array([route.start for route in knowledge.state.routes.known]) - ROUTE_GAP / 2
    for position, source in enumerate(knowledge.history.demonstrations):
        if not source.aside and knowledge.settings.perception.progress_weight:
            ids = source.kept_rows.start + np.flatnonzero(pairs.speeds[source.kept_rows] > 0)
            numbers = edges.searchsorted(pairs.progress[ids]).clip(min=1)
            for number in np.unique(numbers).tolist():
                passes.setdefault(number, {})[position] = ids[numbers == number]
    return {number: Cells(knowledge, passes[number]) for number in sorted(passes)}


def _names(knowledge: Knowledge, plan: FloorPlan, cells: Cells) -> tuple[str, str]:
    """A stretch's name, and that of its beginning."""
    if not knowledge.settings.follows_paths:
        return "", "the start"
    labels, end = {mark.name: mark.label for mark in plan.places}, cells.start + cells.length
    first, last = (place_at(knowledge, progress) for progress in (cells.start, end))
    origin, goal = (labels[place.name] if place else "a junction" for place in (first, last))
    between = [
        labels[place.name]
        for place in sorted(knowledge.places, key=lambda place: place.progress)
        if cells.start < place.progress < end and place not in (first, last)
    ]
    by = f", by {listed(between)}" if between else ""
    return (
        f"from {origin} to {goal}{by}",
        origin if first else "its first junction" if not last else "the junction",
    )


def _stretch_findings(
    knowledge: Knowledge, plan: FloorPlan, number: int, cells: Cells, users: Sequence[Run], heard: set[str]
) -> StretchFindings:
    line, tracks = cells.tracks(plan)
    tracks = dict(list(tracks.items())[:MOST_PATHS])
    positions = {teacher: track[1::2] for teacher, track in tracks.items()}
    series = next(iter(series_of(knowledge, users)), None)
    runs = series.runs if series else []
    critiqued = [run for run in runs if run.id in knowledge.history.critiques_of]
    recent = runs[-RECENT:]
    return StretchFindings(
        number,
        *_names(knowledge, plan, cells),
        cells,
        line,
        tracks,
        series,
        disagreements(cells.clashes(critiqued, heard), len(critiqued), cells.speeds(), positions),
        needs(cells.demonstrated().sum(axis=0), cells.best_confidence(), cells.mishaps(recent), len(recent)),
    )


def _standings(knowledge: Knowledge, latest: Sequence[Run]) -> list[Contribution]:
    history, metres = knowledge.history, _metres(knowledge.history, latest)
    changes: dict[str, list[Verdict]] = {name: [] for name in history.teachers}
    for verdict in knowledge.verdicts:
        changes[verdict.teacher] += [verdict] * bool(verdict.change)
    return [
        Contribution(
            name := teacher["name"],
            teacher["demonstrations"],
            sum(critique.teacher == name for critique in history.critiques),
            teacher["reputation"],
            teacher["weight"],
            history.is_aside("teacher", name),
            float(metres[position] / metres.sum()) if metres.any() else None,
            changes[name],
        )
        for position, teacher in enumerate(knowledge.summary()["teachers"])
    ]


def _metres(history: History, runs: Iterable[Run]) -> Array:
    """How far these runs were driven by each teacher's pairs."""
    metres = np.zeros(len(history.teachers) + 1)
    for run in runs:
        np.add.at(metres, history.teachers_of(run.pairs)[1:], np.diff(travelled(run.times, run.commands)))
    return metres
