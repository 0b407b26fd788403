"""Several knowledge files side by side, as for the groups or conditions of a study."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.ticker import MaxNLocator

from ddl_ros.colours import teacher_colours
from ddl_ros.data.outcomes import ASPECTS
from ddl_ros.errors import Refusal
from ddl_ros.schema import flatten
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.report.charts import CROWDED, TITLES
from ddl_ros.ui.report.drawing import STYLE, Picture, new_figure, picture_of
from ddl_ros.ui.report.findings import findings_of
from ddl_ros.ui.report.page import template
from ddl_ros.ui.report.runs import RunSeries, trend

NONE = "\N{EN DASH}"
VOTES = {1: "good", 0: "neutral", -1: "bad"}
CHARTED = ("duration", "contacts", "interventions", "clearance")

Cells = dict[str, Any]
"""One file's column of a table, by the rows' headings."""


@dataclass(frozen=True)
class Condition:
    """What is kept of one file, so that only one is open at a time."""

    name: str
    series: RunSeries | None
    """The runs of the trip that it was taught on most. The latest may be only the way home."""
    tables: dict[str, Cells]


def comparison_of(paths: Sequence[Path]) -> str:
    """The page."""
    if len(set(paths)) < len(paths):
        raise Refusal("the same knowledge file is named twice")
    folder = os.path.commonpath([path.parent for path in paths])
    conditions = [_condition(path, str(path.relative_to(folder))) for path in paths]
    colours = teacher_colours(each.name for each in conditions)
    tables = {title: _rows([each.tables[title] for each in conditions]) for title in conditions[0].tables}
    tables["settings"] = {name: cells for name, cells in tables["settings"].items() if len(set(cells)) > 1}
    driven = [each.series for each in conditions if each.series]
    with matplotlib.style.context(["default", STYLE]):
        return template("comparison.html").render(
            colours=colours,
            tables=tables,
            curves=_curves(conditions, colours) if driven else None,
            is_mixed=len({(series.robot, series.environment, series.trip) for series in driven}) > 1,
        )


def _condition(path: Path, name: str) -> Condition:
    with KnowledgeFile(path) as file:
        findings, settings = findings_of(file), flatten(file.settings)
    history, totals = findings.knowledge.history, findings.knowledge.summary()
    series = max(findings.series, key=lambda each: sum(not run.evaluation for run in each.runs), default=None)
    standing = [each for number, each in enumerate(history.critiques, 1) if history.counts(number)]
    said = Counter(each.advice or VOTES[np.sign(each.score)] for each in standing)
    origins = Counter(each.origin or "not known" for each in standing)
    tables: dict[str, Cells] = {
        "totals": {
            "Method": totals["method"],
            "Teachers": len(totals["teachers"]),
            "Demonstrations": totals["demonstrations"],
            "Runs": totals["runs"],
            "Critiques that stand": len(standing),
        },
        "outcomes": _outcomes(series) if series else {},
        "said": dict(said.most_common()),
        "origins": dict(origins.most_common()),
        "teachers": {
            each.name: f"{each.reputation:.2f} ({each.critiques})" + ", set aside" * each.aside
            for each in findings.standings
        },
        "settings": settings,
    }
    return Condition(name, series, tables)


def _outcomes(series: RunSeries) -> Cells:
    def mean(part: RunSeries, aspect: str) -> str:
        return (
            NONE if (value := part.mean(aspect)) is None else f"{value:.{1 if aspect == 'duration' else 2}f}"
        )

    arrow, ends = " \N{RIGHTWARDS ARROW} ", series.ends
    return {
        "Robot, and where": f"{series.robot}, {series.environment}",
        "Trip": series.trip or NONE,
        "Runs compared": str(len(series.runs)),
        "Reached the goal without a bump": arrow.join(
            f"{end.clean.sum()} of {len(end.runs)}" for end in ends
        ),
        **{title: arrow.join(mean(end, aspect) for end in ends) for aspect, title in TITLES.items()},
    }


def _rows(columns: Sequence[Cells]) -> dict[str, list[str]]:
    return {
        heading: [str(column.get(heading, NONE)) for column in columns]
        for each in columns
        for heading in each
    }


def _curves(conditions: Sequence[Condition], colours: dict[str, str]) -> Picture:
    figure = new_figure(5.6)
    for axes, aspect in zip(figure.subplots(2, 2, sharex=True).flat, CHARTED, strict=True):
        for condition in conditions:
            if series := condition.series:
                counts, colour = series.counts_for(aspect), colours[condition.name]
                order, values = np.flatnonzero(counts) + 1, series.values[aspect][counts]
                axes.scatter(
                    order, values, 14, colour, alpha=0.45, linewidths=0, rasterized=len(order) > CROWDED
                )
                axes.plot(order, trend(values), color=colour, linewidth=2)
        axes.set_title(f"{TITLES[aspect]}: {'higher' if ASPECTS[aspect] > 0 else 'lower'} is better")
        top = max(axes.get_ylim()[1], 1.0)
        axes.set_ylim(-0.05 * top, 1.05 * top)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.grid(axis="y", alpha=0.25)
    figure.supxlabel("Runs so far", fontsize=10)
    return picture_of(figure, "The outcomes of each file's runs, in order")
