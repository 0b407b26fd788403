"""The report as one HTML page that needs nothing else."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import jinja2
import matplotlib.style

from ddl_ros.colours import NOBODY, teacher_colours
from ddl_ros.data.entries import FORGOTTEN
from ddl_ros.data.floor_plan import FloorPlan
from ddl_ros.learning.reputation.ledger import SILENCED
from ddl_ros.store.knowledge_file import KnowledgeFile
from ddl_ros.ui.report import charts
from ddl_ros.ui.report.drawing import STYLE, Picture
from ddl_ros.ui.report.findings import StretchFindings, findings_of
from ddl_ros.ui.report.maps import StretchMap, network_picture
from ddl_ros.ui.report.summary import runs_named, summary_of
from ddl_ros.ui.report.wishes import wishes_along_the_route
from ddl_ros.words import counted, listed

MOST_SERIES = 6
MOST_COMMENTS = 200
ENVIRONMENTS = {"real": "the real world", "gazebo": "Gazebo", "builtin": "the built-in simulator"}


def template(name: str) -> jinja2.Template:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template(name)


def page_of(file: KnowledgeFile) -> str:
    findings, history = findings_of(file), file.knowledge.history
    colours = {**teacher_colours(history.teachers), FORGOTTEN: NOBODY}
    plan, numbered = findings.plan, findings.middles if len(findings.middles) > 1 else {}
    comments = [
        (n, each) for n, each in enumerate(history.critiques, 1) if each.comment and history.counts(n)
    ]
    with matplotlib.style.context(["default", STYLE]):
        return template("page.html").render(
            name=file.path.name,
            findings=findings,
            history=history,
            settings=file.settings,
            summary=summary_of(findings),
            series=findings.series[:MOST_SERIES],
            network=network_picture(plan, numbered, colours) if plan else None,
            stretches=[(each, _pictures(plan, each, colours)) for each in findings.stretches if plan],
            way="stretch" if file.settings.follows_paths else "route",
            comments=comments[: -MOST_COMMENTS - 1 : -1],
            comment_count=len(comments),
            set_aside=[key for key, aside in history.aside.items() if aside],
            colours=colours,
            environments=ENVIRONMENTS,
            silenced=SILENCED,
            charts=charts,
            overview=file.knowledge.overview(),
            wishes_along_the_route=wishes_along_the_route,
            counted=counted,
            listed=listed,
            runs_named=runs_named,
        )


def _pictures(whole: FloorPlan, stretch: StretchFindings, colours: dict[str, str]) -> dict[str, Any]:
    plan, cells, palette = StretchMap(whole, stretch), stretch.cells, [*colours.values()]
    ends: list[Picture] = []
    by_run, drivers = None, []
    if series := stretch.series:
        titles = ["At first", "Now"][-len(series.ends) :]
        for title, part in zip(titles, series.ends, strict=True):
            ends.append(plan.drivers(cells.drivers(part.runs), f"{title}: {runs_named(part)}", colours))
        table = cells.drivers(series.runs)
        by_run = charts.drivers_by_run(table, series.numbers, cells.length, palette)
        drivers = [name for position, name in enumerate(colours) if (table == position).any()]
    return {
        "ends": ends,
        "by_run": by_run,
        "drivers": drivers,
        "disagreements": plan.spots(stretch.disagreements, "The teachers' own paths", colours),
        "needs": plan.spots(stretch.needs, "Where to demonstrate", colours) if stretch.needs else None,
    }
