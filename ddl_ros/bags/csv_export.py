"""The knowledge file as CSV tables. docs/reference/export.md explains every column."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Demonstration, Run
from ddl_ros.data.outcomes import outcomes_of
from ddl_ros.knowledge.knowledge import Knowledge
from ddl_ros.perception.view import BINS
from ddl_ros.store.arrival_times import arrival_times
from ddl_ros.store.knowledge_file import KnowledgeFile

Row = Sequence[Any]

_COMMAND = "forward_m_s left_m_s turn_rad_s"
COLUMNS = {
    "demonstrations": "demonstration id teacher robot environment source corrects_run pairs first_pair "
    "duration_s ends_at_goal set_aside lidar from_place to_place one_way first_kept_pair kept_pairs "
    "recorded_at method",
    "pairs": f"demonstration teacher pair time_s {_COMMAND} measured_forward_m_s measured_left_m_s "
    "measured_turn_rad_s progress_m confidence pace shift_m",
    "runs": "run id robot environment evaluation set_aside ending reason reached_goal duration_s contacts "
    "interventions clearance_m jerk_m_s3 ticks recorded_at method",
    "ticks": f"run pair contact intervention time_s {_COMMAND} distance progress_m clearance_m",
    "critiques": "critique id teacher run score start_s end_s moment_s advice comment stands answer "
    "origin recorded_at method",
    "verdicts": "verdict teacher critique runs_before runs_after result change reputation explanation method",
    "reputations": "teacher reputation demonstrations pairs critiques verdicts set_aside method",
}
DECIMALS = 6
_NOT_TEXT = re.compile(r"[\t\r\n']|\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\d\s.,:/%$()eE+-]*\d[\d\s.,:/%$()]*$")
"""The start of what a spreadsheet would run as a formula, or turn into a number or a date."""


def write_tables(file: KnowledgeFile, folder: Path) -> None:
    """Write one file for each table in `COLUMNS`. A table with no rows still has its heading."""
    knowledge, times = file.knowledge, arrival_times(file.path)
    sectors = range(-BINS // 2, BINS // 2, BINS // knowledge.settings.perception.sectors)
    tables = {
        "demonstrations": _demonstrations(file, times),
        "pairs": _pairs(file),
        "runs": _runs(file, times),
        "ticks": _ticks(knowledge),
        "critiques": _critiques(knowledge, times),
        "verdicts": _verdicts(knowledge),
        "reputations": _reputations(knowledge),
    }
    for name, rows in tables.items():
        ranges = (
            [f"range_{degrees}_m".replace("-", "minus") for degrees in sectors] if name == "pairs" else []
        )
        with (folder / f"{name}.csv").open("x", newline="", encoding="utf-8", errors="replace") as table:
            csv.writer(table).writerow(COLUMNS[name].split() + ranges)
            csv.writer(table, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)


def as_text(text: str) -> str:
    """Text that a spreadsheet leaves alone. Where that takes an apostrophe in front, it gets exactly one."""
    text = text.replace("\0", "\ufffd")
    return f"'{text}" if _NOT_TEXT.match(text) else text


def _numbered_demonstrations(file: KnowledgeFile) -> Iterable[tuple[int, Demonstration]]:
    numbers, entries = file.knowledge.history.numbers, file.entries(with_views=())
    return ((numbers[entry.id], entry) for entry in entries if isinstance(entry, Demonstration))


def _demonstrations(file: KnowledgeFile, times: dict[str, str]) -> Iterator[Row]:
    history = file.knowledge.history
    for number, demo in _numbered_demonstrations(file):
        source = history.demonstrations[number - 1]
        yield (
            *(number, *map(as_text, (demo.id, demo.teacher, demo.robot, demo.environment, demo.source))),
            *(
                history.numbers.get(demo.corrects),
                source.count,
                source.first,
                round(source.duration, DECIMALS),
            ),
            *(int(demo.ends_at_goal), int(source.aside), as_text(str(demo.coverage))),
            *(as_text(source.from_place), as_text(source.to_place), int(source.one_way)),
            *(source.kept_rows.start, source.kept_rows.stop - source.kept_rows.start),
            *(times[demo.id], file.settings.method),
        )


def _pairs(file: KnowledgeFile) -> Iterator[Row]:
    knowledge = file.knowledge
    for number, demo in _numbered_demonstrations(file):
        rows = knowledge.history.demonstrations[number - 1].rows
        pairs, teacher = knowledge.pairs[rows], as_text(demo.teacher)
        measured = np.full((len(demo), 3), np.nan) if demo.velocities is None else demo.velocities
        ranges = pairs.ranges.astype(float).round(3)
        columns = (demo.times, demo.commands, measured, pairs.progress, knowledge.adjustments[rows], ranges)
        for pair, values in enumerate(_numbers(*columns), rows.start):
            yield (number, teacher, pair, *values)


def _runs(file: KnowledgeFile, times: dict[str, str]) -> Iterator[Row]:
    """As they are in the record, where they have the settings that drove them."""
    knowledge, runs = (
        file.knowledge,
        (entry for entry in file.entries(with_views=()) if isinstance(entry, Run)),
    )
    for number, run in enumerate(runs, 1):
        came = outcomes_of(run)
        yield (
            *(number, as_text(run.id), as_text(run.robot), run.environment, int(run.evaluation)),
            *(int(knowledge.history.is_aside("run", number)), run.ending, as_text(run.reason)),
            *(int(came.reached_goal), round(came.duration, DECIMALS), came.contacts, came.interventions),
            *(round(came.clearance, DECIMALS), round(came.jerk, DECIMALS), len(run)),
            *(times[run.id], as_text(str(run.settings.get("method", file.settings.method)))),
        )


def _ticks(knowledge: Knowledge) -> Iterator[Row]:
    for number, run in enumerate(knowledge.history.runs, 1):
        counts = np.column_stack([run.pairs, run.contacts, run.interventions]).tolist()
        values = _numbers(run.times, run.commands, run.distances, run.progress, run.clearances.min(axis=1))
        for whole, real in zip(counts, values, strict=True):
            yield (number, *whole, *real)


def _critiques(knowledge: Knowledge, times: dict[str, str]) -> Iterator[Row]:
    history = knowledge.history
    for number, critique in enumerate(history.critiques, 1):
        yield (
            *(number, as_text(critique.id), as_text(critique.teacher), history.numbers.get(critique.run)),
            *(critique.score, critique.start, critique.end, critique.moment, critique.advice),
            *(as_text(critique.comment), int(history.counts(number))),
            as_text(knowledge.state.receipts[critique.id].text),
            *(as_text(critique.origin), times[critique.id], knowledge.settings.method),
        )


def _verdicts(knowledge: Knowledge) -> Iterator[Row]:
    for number, verdict in enumerate(knowledge.verdicts, 1):
        before, after = (" ".join(map(str, runs)) for runs in (verdict.before, verdict.after))
        yield (
            *(number, as_text(verdict.teacher), verdict.critique, before, after, verdict.result),
            *(round(verdict.change, DECIMALS), verdict.reputation, as_text(verdict.explanation)),
            knowledge.settings.method,
        )


def _reputations(knowledge: Knowledge) -> Iterator[Row]:
    history = knowledge.history
    for teacher, reputation in knowledge.reputations.items():
        counts = [source.count for source in history.demonstrations if source.teacher == teacher]
        yield (
            *(as_text(teacher), reputation, len(counts), sum(counts)),
            sum(critique.teacher == teacher for critique in history.critiques),
            sum(verdict.teacher == teacher for verdict in knowledge.verdicts),
            int(history.is_aside("teacher", teacher)),
            knowledge.settings.method,
        )


def _numbers(*columns: Array) -> Iterator[Row]:
    """The rows of some columns side by side, rounded, with empty cells for NaN."""
    for row in np.column_stack(columns).astype(float).round(DECIMALS):
        yield [value if value == value else None for value in row.tolist()]
