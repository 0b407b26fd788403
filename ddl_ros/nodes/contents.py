"""What a knowledge file holds, in words. Needs only the standard library."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any


def in_words(path: Path, summary: Mapping[str, Any]) -> str:
    """`summary` is that of `Knowledge.summary`."""
    counts = {**summary, "teachers": len(summary["teachers"])}
    parts = [
        f"{counts[things]} {things[:-1] if counts[things] == 1 else things}"
        for things in ("pairs", "demonstrations", "teachers", "runs", "critiques")
    ]
    return f"{path} holds {', '.join(parts[:-1])} and {parts[-1]}."


def teacher_table(summary: Mapping[str, Any]) -> str:
    """A row for each teacher, and then why each reputation last moved."""
    teachers = summary["teachers"]
    width = max(len("teacher"), *(len(teacher["name"]) for teacher in teachers))
    rows = [f"{'teacher':{width}}  demonstrations    pairs  reputation  weight"]
    row = "{name:{width}}  {demonstrations:14}  {pairs:7}  {reputation:10.2f}  {weight:6.2f}"
    rows += [row.format(width=width, **teacher) for teacher in teachers]
    reasons = [f"{teacher['name']}: {teacher['reason']}" for teacher in teachers if teacher["reason"]]
    return "\n".join([*rows, "", *reasons]).rstrip()
