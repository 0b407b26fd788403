"""All that the report says about a knowledge file, as numbers and words."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Demonstration, Run
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.learning.history import History
from ddl_ros.learning.reputation.ledger import SILENCED, Verdict
from ddl_ros.localisation.sketch import Path, path_beside, path_of
from ddl_ros.policy.pairs import Source
from ddl_ros.policy.route_alignment import ROUTE_GAP
from ddl_ros.robot.kinematics import travelled
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.report.places import Places
from ddl_ros.ui.report.runs import RunSeries, series_of
from ddl_ros.ui.report.spots import Spot, disagreements, needs

MOST_ROUTES = 4
MOST_PATHS = 12  # teachers whose own path is drawn on a route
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
class RouteFindings:
    number: int
    places: Places
    reference: Path
    """The demonstration from which the plan is drawn."""
    paths: dict[str, Path]
    series: RunSeries | None
    """The runs on this route, of the robot and environment that drove it last."""
    disagreements: list[Spot]
    needs: list[Spot]


@dataclass(frozen=True)
class Findings:
    knowledge: Knowledge
    standings: list[Contribution]
    series: list[RunSeries]
    routes: list[RouteFindings]
    routes_left_out: int


def findings_of(file: KnowledgeFile) -> Findings:
    knowledge = file.knowledge
    history = knowledge.history
    everywhere = series_of(history, history.runs)
    standings = _standings(knowledge, everywhere[0].ends[-1].runs if everywhere else [])
    routes = _routes(knowledge)
    if not routes:
        return Findings(knowledge, standings, everywhere, [], 0)

    runs: list[list[Run]] = [[] for _ in range(len(routes) + 1)]  # the last is for routes no longer in use
    starts = np.array([places.start for places in routes])
    ends = starts + [places.length for places in routes]
    for run in filter(len, history.runs):
        middle = np.median(knowledge.pairs.progress[run.pairs])
        runs[np.append(np.maximum(starts - middle, middle - ends), ROUTE_GAP / 2).argmin()].append(run)
    series = [series_of(history, on_route, route % len(runs)) for route, on_route in enumerate(runs, 1)]
    shown = sorted(
        sorted(range(len(routes)), key=lambda i: (-len(runs[i]), -len(routes[i].sources)))[:MOST_ROUTES]
    )
    drawn = {source.id for index in shown for source in _drawn(knowledge, routes[index])}
    demos = {e.id: e for e in file.entries(Demonstration) if isinstance(e, Demonstration) and e.id in drawn}
    heard = {each.name for each in standings if not each.silenced}
    return Findings(
        knowledge,
        standings,
        sorted((each for on_route in series for each in on_route), key=lambda each: -each.numbers[-1]),
        [_route_findings(knowledge, i + 1, routes[i], demos, series[i], heard) for i in shown],
        len(routes) - len(shown),
    )


def _routes(knowledge: Knowledge) -> list[Places]:
    """Without progress, demonstrations share no coordinate by which a place could be named."""
    routes: dict[int, list[Source]] = {}
    for source in knowledge.history.demonstrations:
        if not source.aside and knowledge.settings.perception.progress_weight:
            routes.setdefault(source.route, []).append(source)
    return [Places(knowledge, sources) for _, sources in sorted(routes.items())]


def _drawn(knowledge: Knowledge, places: Places) -> list[Source]:
    """Each teacher's longest demonstration, the longest first. Of two alike, that with more scans wins."""

    def extent(source: Source) -> tuple[int, int]:
        share = float(np.ptp(knowledge.pairs.progress[source.rows])) / (places.length + 1e-6)
        return round(10 * share), source.count

    longest: dict[str, Source] = {}
    for source in sorted(places.sources, key=extent, reverse=True):
        longest.setdefault(source.teacher, source)
    return list(longest.values())[:MOST_PATHS]


def _route_findings(
    knowledge: Knowledge,
    number: int,
    places: Places,
    demos: dict[str, Demonstration],
    series: Sequence[RunSeries],
    heard: set[str],
) -> RouteFindings:
    progress, (first, *others) = knowledge.pairs.progress, _drawn(knowledge, places)
    reference = path_of(demos[first.id], progress[first.rows])
    paths = {first.teacher: reference}
    for source in others:
        if path := path_beside(demos[source.id], progress[source.rows], reference):
            paths[source.teacher] = path
    positions = {
        teacher: np.interp(places.middles, path.progress, path.positions, np.nan, np.nan)
        for teacher, path in paths.items()
    }
    runs = series[0].runs if series else []
    critiqued = [run for run in runs if run.id in knowledge.history.critiques_of]
    recent = runs[-RECENT:]
    return RouteFindings(
        number,
        places,
        reference,
        paths,
        series[0] if series else None,
        disagreements(places.clashes(critiqued, heard), len(critiqued), places.speeds(), positions),
        needs(
            places.demonstrated().sum(axis=0), places.best_confidence(), places.mishaps(recent), len(recent)
        ),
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
