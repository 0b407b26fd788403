"""Reputations, and the verdicts that move them."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass

START = 1.0
SILENCED = START / 10
PROVEN = 1.5 * START


@dataclass(frozen=True)
class Verdict:
    """Whether a critique made the driving better, and what that did to its author's reputation."""

    teacher: str
    critique: int
    """Numbers, counted from 1, here and in the runs."""
    before: tuple[int, ...]
    after: tuple[int, ...]
    result: int
    """+1 for an improvement, -1 for a decline, 0 for neither."""
    change: float
    reputation: float
    """After the change."""
    explanation: str


def updated(reputation: float, result: float, step: float, ceiling: float) -> float:
    """The paper's rule 5, with a floor: a negative reputation would turn critiques around."""
    return min(ceiling, max(0.0, round(reputation + step * result, 9)))


def weights_of(reputations: Mapping[str, float], newcomers: Collection[str]) -> dict[str, float]:
    """How much each teacher's critiques count.

    `newcomers` critique but gave no demonstration. Until proven they share one say, so that fresh names
    buy no influence. The silenced have none.
    """
    unproven = [name for name in newcomers if SILENCED <= reputations[name] < PROVEN]
    return {
        name: 0.0 if reputation < SILENCED else reputation / len(unproven) if name in unproven else reputation
        for name, reputation in reputations.items()
    }
