"""What may enter the record. Once an entry is in, it is never refused again."""

from __future__ import annotations

from ddl_ros.data.dead_reckoning import goal_bearings
from ddl_ros.data.entries import FORGOTTEN, Critique, Demonstration, Entry, Erased, Run, SetAside
from ddl_ros.data.settings import Settings
from ddl_ros.errors import Refusal
from ddl_ros.learning.credit.assignment import stretch_of
from ddl_ros.learning.history import History
from ddl_ros.perception.features import Perception


def validate(entry: Entry, history: History, settings: Settings) -> None:
    """Raise a refusal that names the cause, unless the entry fits what has happened so far."""
    if isinstance(entry, Erased) or getattr(entry, "teacher", "") == FORGOTTEN:
        raise Refusal(f"'{FORGOTTEN}' is reserved for what `ddl forget` leaves")
    if isinstance(entry, Demonstration):
        _demonstration(entry, history, settings)
    elif isinstance(entry, Critique):
        _critique(entry, history, settings)
    elif isinstance(entry, Run):
        pairs = sum(source.count for source in history.demonstrations)
        if len(entry) and not 0 <= entry.pairs.min() <= entry.pairs.max() < pairs:
            raise Refusal("this run was driven by pairs of another knowledge file")
    elif isinstance(entry, SetAside):
        key = history.key(entry)
        if history.aside.get(key, False) != entry.restore:
            raise Refusal(f"{key} is {'not' if entry.restore else 'already'} set aside")


def _demonstration(demo: Demonstration, history: History, settings: Settings) -> None:
    if demo.views is None:
        raise Refusal("a demonstration needs its scans")
    lidars = {source.coverage for source in history.demonstrations if not source.aside}
    Perception(settings.perception, [demo.coverage, *lidars])
    if settings.perception.goal_weight:
        goal_bearings(demo)


def _critique(critique: Critique, history: History, settings: Settings) -> None:
    history.require_teacher(critique.teacher)
    if history.is_aside("teacher", critique.teacher):
        raise Refusal(f"teacher {critique.teacher} is set aside")
    if (run := history.run(critique.run)) is None:
        if critique.run in history.numbers:
            raise Refusal(f"{critique.run} is not the ID of a run")
        return
    number, ticks = history.numbers[run.id], stretch_of(critique, run, settings)
    if run.evaluation or history.is_aside("run", number):
        why = "for evaluation" if run.evaluation else "set aside"
        raise Refusal(f"run {number} is {why}, and teaches nothing")
    if ticks.start >= ticks.stop:
        raise Refusal(f"run {number} lasted {run.duration:.1f} s and has no scan in that stretch")
