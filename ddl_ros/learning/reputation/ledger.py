"""Reputations, and the verdicts that move them."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

START = 1.0
SILENCED = START / 10
PROVEN = 1.5 * START


@dataclass(frozen=True)
class Verdict:
    """Whether a critique made the driving better, and what that did to its author's reputation."""

    run: int
    """The run after which it was given. Runs and critiques go by their numbers, counted from 1."""
    critique: int
    teacher: str
    before: tuple[int, ...]
    after: tuple[int, ...]
    result: int
    """+1 for an improvement, -1 for a decline, 0 for neither."""
    grounds: str
    change: float = 0.0
    reputation: float = START
    """After the change."""

    @property
    def explanation(self) -> str:
        move = f"goes from {self.reputation - self.change:.2f} to" if self.change else "stays at"
        return f"{self.grounds}, so {self.teacher} {move} {self.reputation:.2f}."


@dataclass
class Ledger:
    """Everyone's reputation, and the verdicts that led to it."""

    reputations: dict[str, float] = field(default_factory=dict)
    verdicts: list[Verdict] = field(default_factory=list)

    def reputation(self, teacher: str) -> float:
        return self.reputations.get(teacher, START)

    def enter(self, verdict: Verdict, steps: int, step: float, ceiling: float) -> None:
        old = self.reputation(verdict.teacher)
        new = self.reputations[verdict.teacher] = updated(old, steps, step, ceiling)
        self.verdicts.append(replace(verdict, change=new - old, reputation=new))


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
