"""What a knowledge file holds, in words. Needs only the standard library."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ddl_ros.words import counted, listed

STATUS_FIELDS = ("method", "pairs", "demonstrations", "runs", "critiques")
"""What ddl_ros/msg/Status takes from a summary."""


def in_words(path: Path, summary: Mapping[str, Any]) -> str:
    """`summary` is that of `Knowledge.summary`."""
    counts = {**summary, "teachers": len(summary["teachers"])}
    things = ("pair", "demonstration", "teacher", "run", "critique")
    return f"{path} holds {listed((counted(counts[f'{each}s'], each) for each in things), len(things))}."


def teacher_table(summary: Mapping[str, Any]) -> str:
    """A row for each teacher, and then why each reputation last moved."""
    teachers = summary["teachers"]
    width = max(len("teacher"), *(len(teacher["name"]) for teacher in teachers))
    rows = [f"{'teacher':{width}}  demonstrations    pairs  reputation  weight"]
    row = "{name:{width}}  {demonstrations:14}  {pairs:7}  {reputation:10.2f}  {weight:6.2f}"
    rows += [row.format(width=width, **teacher) for teacher in teachers]
    reasons = [f"{teacher['name']}: {teacher['reason']}" for teacher in teachers if teacher["reason"]]
    return "\n".join([*rows, "", *reasons]).rstrip()
