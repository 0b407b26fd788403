"""The rows in which the history travels to a panel. A row replaces any earlier one of its number. No ROS."""

from __future__ import annotations

import json
import re
from dataclasses import dataclass, replace
from typing import get_args

from ddl_ros.data.entries import Critique


@dataclass(frozen=True)
class DemonstrationRow:
    number: int
    teacher: str
    pairs: int
    duration: float
    ends_at_goal: bool = True


@dataclass(frozen=True)
class RunRow:
    number: int
    id: str
    ending: str
    reason: str
    duration: float
    contacts: int = 0
    interventions: int = 0
    clearance: float = 0.0
    evaluation: bool = False


@dataclass(frozen=True, kw_only=True)
class CritiqueRow(Critique):
    """One of a run under way is sent again when it has taken effect."""

    number: int
    run_number: int
    pending: bool = False
    answer: str = ""
    """For a participant, only the `participant_answer`."""


@dataclass(frozen=True)
class VerdictRow:
    number: int
    teacher: str
    run: int
    """The run after which it was given."""
    change: float
    reputation: float
    explanation: str


@dataclass(frozen=True)
class AsideRow:
    key: str
    """Such as "run 3" or "teacher ana"."""
    teacher: str = ""
    """Whose it is. A run is nobody's."""


@dataclass(frozen=True)
class WishesRow:
    """Each wish and the result along the route, as in an `Overview`. It replaces the one before."""

    metres: list[float]
    speeds: list[float]
    wishes: dict[str, list[float | None]]
    outlook: str


@dataclass(frozen=True)
class Revision:
    """Makes all earlier verdicts and `AsideRow`s void. Those that now hold follow it."""


Row = DemonstrationRow | RunRow | CritiqueRow | VerdictRow | AsideRow | WishesRow | Revision
_KINDS = {kind.__name__: kind for kind in get_args(Row)}


def for_participant(row: Row, participant: str) -> Row | None:
    """As much of a row as that teacher may see, when they must not be swayed by the others."""
    if isinstance(row, CritiqueRow) and row.teacher == participant:
        return replace(row, answer=participant_answer(row.answer))
    if isinstance(row, DemonstrationRow | AsideRow) and row.teacher in ("", participant):
        return row
    return row if isinstance(row, RunRow | Revision) else None


def participant_answer(text: str) -> str:
    """What its author may read of the answer to a critique: its effect, which names nobody.

    The critique's number would tell how often others spoke, and a count of pairs the author's weight.
    """
    _, found, effect = text.partition(" is about run ")[2].partition(": ")
    return effect if found and not re.match(r"\d+ pairs? |no pair ", effect) else ""


def row_as_json(row: Row) -> str:
    return json.dumps([type(row).__name__, vars(row)], separators=(",", ":"))


def rows_from_json(text: str) -> list[Row]:
    return [_KINDS[kind](**fields) for kind, fields in json.loads(text)]
