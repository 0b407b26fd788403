"""What a critique changed, or why nothing changed, in words for its author. They name nobody."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Critique
from ddl_ros.learning.credit.assignment import SIDEWAYS, marks_of, ticks_of
from ddl_ros.learning.credit.events import Events
from ddl_ros.learning.reputation.run_profile import RunProfile
from ddl_ros.learning.route_grid import CELL
from ddl_ros.learning.wishes.compromise import MEDIAN, Compromise
from ddl_ros.policy.pairs import CONFIDENCE, SHIFT

NOTICEABLE = 0.02  # log ratio of speeds
CONTENT = 0.05  # log ratio within which a wish counts as met
LEAST_MOVE = 0.005  # m
FURTHER_OFF = 3.0  # m from a stretch beyond which a change is not just its edge
NUMBERS = ("one other wants", "two others want", "three others want", "four others want")


@dataclass(frozen=True)
class Learned:
    compromise: Compromise
    adjustments: Array
    """For each segment."""


def answer_to(
    critique: Critique, events: Events, profile: RunProfile, before: Learned, after: Learned, where: str
) -> str:
    """`where` is such as "there" or "near kitchen"."""
    within = ticks_of(critique, events)
    if not within.any():
        return f"nothing changes, as the robot was making way for something {where}, which is nobody's fault"
    if not after.compromise.has_a_say(critique.teacher):
        return "nothing changes, as your earlier critiques proved harmful; later ones can win back your say"
    grid = after.compromise.shown.grid
    rows = grid.rows_of(profile.cells.numbers[profile.cells.most(within)])
    rows = rows[np.isfinite(after.compromise.speeds[rows])]
    if not len(rows):
        return f"nothing changes, as every demonstration {where} is set aside"
    segments = grid.segments_of(events.run.pairs)
    changes = (after.adjustments - before.adjustments)[segments]
    moves = changes[:, SHIFT] * grid.headings[segments] * profile.headings
    parts = [
        _of_speed(
            critique, rows, bool(events.cramped[within].all()), before.compromise, after.compromise, where
        ),
        _of_path(critique, moves[within], events, where),
        _of_way(changes[:, CONFIDENCE], critique),
    ]
    return "; ".join(filter(None, parts)) or "nothing changes"


def _of_speed(
    critique: Critique, rows: Array, cramped: bool, before: Compromise, after: Compromise, where: str
) -> str:
    moved = np.abs(after.speeds - before.speeds) > NOTICEABLE
    changed = rows[moved[rows]]
    if len(changed):
        old, new = (math.exp(each.speeds[changed].mean()) for each in (before, after))
        words = f"{old:.2f} to {new:.2f} m/s {where}"
        if len(changed) < len(rows) / 2:
            words += f", over {len(changed) * CELL:.1f} of those {len(rows) * CELL:.1f} m"
        cells = after.shown.grid.cells
        reach = FURTHER_OFF / CELL
        if ((cells[moved] < cells[rows[0]] - reach) | (cells[moved] > cells[rows[-1]] + reach)).any():
            words += ", and a change where there is like room"
        return "; ".join(filter(None, [words, _stances(critique.teacher, changed, after)]))
    if critique.advice in SIDEWAYS:
        return ""
    words = f"the speed stays at {math.exp(after.speeds[rows].mean()):.2f} m/s {where}"
    stances = _stances(critique.teacher, rows, after)
    if critique.advice == "faster" and cramped:
        return f"{words}, as the robot had too little room or had to brake"
    if critique.advice == "faster" and (after.speeds[rows] > after.shown.top - CONTENT).mean() > 0.5:
        return f"{words}, as nobody demonstrated a higher one"
    if critique.advice and stances.startswith(
        f"you want {'more' if critique.advice == 'faster' else 'less'}"
    ):
        return f"{words}, which is the fair compromise; {stances}"
    if critique.advice:
        return f"{words}, given what you showed and said before; if it is still wrong next time, say so again"
    return f"{words}; to change it, say slower or faster" if critique.score < 0 else words


def _stances(author: str, rows: Array, compromise: Compromise) -> str:
    """Such as "you want less, one other wants more"."""
    stances = {}
    for name, wishes in compromise.wishes.items():
        if (there := np.isin(wishes.rows, rows)).any():
            gap = (wishes.quartiles[there, MEDIAN] - compromise.speeds[wishes.rows[there]]).mean()
            pulls = abs(gap) > CONTENT and wishes.leanings[there, int(gap > 0)].any()
            stances[name] = ("more" if gap > 0 else "less") if pulls else "it so"
    own = stances.pop(author, "")
    counts = {stance: list(stances.values()).count(stance) for stance in ("less", "more", "it so")}
    others = [
        f"{NUMBERS[count - 1] if count <= len(NUMBERS) else f'{count} others want'} {stance}"
        for stance, count in counts.items()
        if count
    ]
    return ", ".join([f"you want {own}"] * (own in ("less", "more")) + others) if others else ""


def _of_path(critique: Critique, moves: Array, events: Events, where: str) -> str:
    sides = [(moves.max(), "left"), (-moves.min(), "right")]
    if words := [f"{100 * most:.0f} cm to the {side}" for most, side in sides if most > LEAST_MOVE]:
        return f"the path moves up to {' and '.join(words)} {where}"
    if critique.advice not in SIDEWAYS:
        return ""
    if np.abs(marks_of([critique], events).steps).max() > LEAST_MOVE:
        why = "it is as far over as your share and the walls allow, or you have asked for this already"
    elif critique.advice == "room":
        why = f"it keeps {events.settings.credit.room:g} m from everything already, or the middle of the gap"
    else:
        why = f"there is no room to the {critique.advice}"
    return f"the path stays as it is {where}, as {why}"


def _of_way(changes: Array, critique: Critique) -> str:
    if not (changes * critique.score > 0).any():
        return ""
    return (
        "this way is trusted more"
        if critique.score > 0
        else "this way is trusted less, so another may be taken"
    )
