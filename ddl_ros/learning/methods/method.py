"""What the replay of the record asks of a method, and which method a setting names."""

from __future__ import annotations

from collections.abc import Callable
from typing import Protocol

from ddl_ros.arrays import Array
from ddl_ros.data.entries import Run
from ddl_ros.learning.methods.context import Context
from ddl_ros.learning.methods.default import DefaultMethod
from ddl_ros.learning.methods.paper import PaperMethod
from ddl_ros.learning.reputation.ledger import Verdict
from ddl_ros.learning.wishes.compromise import Compromise


class Method(Protocol):
    """Turns critiques into adjustments and reputations. It is a dataclass, so that it can be cached."""

    verdicts: list[Verdict]

    def reputation(self, teacher: str) -> float: ...

    def weights(self, context: Context) -> dict[str, float]:
        """How much each teacher's critiques count."""

    def compromise(self, context: Context) -> Compromise | None:
        """Each teacher's wishes and the result, if the method has such a thing."""

    def apply_critique(self, context: Context, number: int, where: str) -> tuple[Array, str]:
        """Learn from a critique. Gives the IDs of the pairs that may have changed, and the answer.

        `where` is how the answer may speak of the stretch, such as "near kitchen".
        """

    def apply_run(self, context: Context, run: Run) -> Array:
        """Give the verdicts that a run allows. Gives the IDs of the pairs that may have changed."""

    def recompute(self, context: Context, critiques: list[int], run: Run | None) -> None:
        """These critiques, and this run, were set aside or brought back."""

    def adjustments(self, context: Context, ids: Array) -> Array:
        """The confidence, pace and shift of these pairs, shape (n, 3)."""


METHODS: dict[str, Callable[[], Method]] = {"default": DefaultMethod, "paper": PaperMethod}
