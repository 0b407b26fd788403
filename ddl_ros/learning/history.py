"""The record as it is held in memory: numbered, indexed, and without its views."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ddl_ros.arrays import Array
from ddl_ros.data.entries import FORGOTTEN, Critique, Run, SetAside, teacher_name
from ddl_ros.errors import Refusal
from ddl_ros.policy.pairs import Source


@dataclass
class History:
    """Demonstrations, runs and critiques are numbered from 1: the number is the position in its list."""

    teachers: list[str] = field(default_factory=list)
    demonstrations: list[Source] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    critiques: list[Critique] = field(default_factory=list)
    numbers: dict[str, int] = field(default_factory=dict)
    """By ID."""
    critiques_of: dict[str, list[int]] = field(default_factory=dict)
    """The numbers of each run's critiques, by the run's ID, which may be of a run still under way."""
    critiques_at: list[int] = field(default_factory=list)
    """How many critiques there were when each run was reported."""
    aside: dict[str, bool] = field(default_factory=dict)
    """What has been retracted or set aside, under `key`."""
    revision: int = 0
    """How often something was set aside or restored. Each time, every verdict is worked out again."""

    def run(self, run_id: str) -> Run | None:
        number = self.numbers.get(run_id, 0)
        return (
            self.runs[number - 1]
            if 0 < number <= len(self.runs) and self.runs[number - 1].id == run_id
            else None
        )

    def teachers_of(self, pairs: Array) -> Array:
        """The position of each pair's teacher in order of enrolment. The forgotten come after the last."""
        sources, names = self.demonstrations, [*self.teachers, FORGOTTEN]
        used = np.searchsorted([source.first for source in sources], pairs, side="right") - 1
        teachers: Array = np.array([names.index(source.teacher) for source in sources])[used]
        return teachers

    def is_aside(self, subject: str, name: str | int) -> bool:
        return self.aside.get(f"{subject} {name}", name == FORGOTTEN)

    def counts(self, number: int) -> bool:
        """Whether a critique stands: it is not retracted, and neither its run nor its author is set aside."""
        critique = self.critiques[number - 1]
        return not (
            self.is_aside("critique", number)
            or self.is_aside("teacher", critique.teacher)
            or self.is_aside("run", self.numbers.get(critique.run, 0))
        )

    def require_teacher(self, name: str) -> None:
        if name not in self.teachers:
            known = ", ".join(self.teachers[:20]) or "nobody yet"
            raise Refusal(
                f"unknown teacher '{name}' (enrolled: {known}); a kept demonstration or `ddl enrol` enrols"
            )

    def key(self, entry: SetAside) -> str:
        """What an entry sets aside, such as "run 3" or "teacher ana"."""
        if entry.subject == "teacher":
            self.require_teacher(name := teacher_name(entry.name))
            return f"teacher {name}"
        lists: dict[str, Sequence[Source | Run | Critique]]
        lists = {"demonstration": self.demonstrations, "run": self.runs, "critique": self.critiques}
        for number, item in enumerate(lists[entry.subject], 1):
            if entry.name.strip() in (item.id, str(number)):
                return f"{entry.subject} {number}"
        raise Refusal(
            f"there is no {entry.subject} {entry.name[:64]!r}; there are {len(lists[entry.subject])}"
        )
