"""The few plain sentences at the top of the report."""

from __future__ import annotations

from ddl_ros.ui.report.findings import Findings
from ddl_ros.ui.report.runs import RunSeries
from ddl_ros.words import counted, listed


def summary_of(findings: Findings) -> list[str]:
    totals, standings = findings.knowledge.summary(), findings.standings
    if not totals["demonstrations"] and not totals["runs"]:
        return ["Nothing has been taught yet. The first step is for someone to record a demonstration."]
    given = f"{counted(len(standings), 'teacher')} gave {counted(totals['demonstrations'], 'demonstration')}"
    sentences = [
        f"{given} and {counted(totals['critiques'], 'critique')}, "
        f"and the robot drove {counted(totals['runs'], 'run')} by itself."
    ]
    if not totals["runs"]:
        sentences = [f"{given}. The next step is to start a run, watch it, and critique it."]
    sentences += [_progress(series) for series in findings.series[:1]]
    drivers = sorted((each for each in standings if each.share), key=lambda each: -(each.share or 0))
    if drivers:
        shares = listed(f"{each.name} ({each.share:.0%})" for each in drivers)
        sentences.append(f"The driving now comes from the demonstrations of {shares}.")
    if silenced := [each.name for each in standings if each.silenced]:
        sentences.append(
            f"The critiques of {listed(silenced)} no longer count, as later runs kept proving them wrong."
        )
    if wanted := sum(len(stretch.needs) for stretch in findings.stretches):
        sentences.append(f"Another demonstration would help in {counted(wanted, 'spot')}, shown below.")
    return sentences


def runs_named(series: RunSeries) -> str:
    first, last = series.numbers[[0, -1]]
    return f"run {first}" if first == last else f"runs {first} to {last}"


def _progress(series: RunSeries) -> str:
    def told(part: RunSeries) -> str:
        time = "" if (duration := part.mean("duration")) is None else f", and a trip took {duration:.0f} s"
        return f"{part.clean.sum()} of {counted(len(part.runs), 'run')} reached the goal without a bump{time}"

    *first, latest = series.ends
    if not first:
        return f"So far, {told(latest)}."
    return f"At first, {told(first[0])}. Lately, {told(latest)}."
