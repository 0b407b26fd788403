"""Where a finished demonstration is, and what its teacher may be told of it. No ROS."""

from __future__ import annotations

from ddl_ros.data.entries import Demonstration
from ddl_ros.errors import Refusal
from ddl_ros.knowledge.knowledge import Receipt
from ddl_ros.recording.summary import Summary
from ddl_ros.runtime.delivery.pending_entries import Held


class Custody:
    def __init__(self, demonstration: Demonstration, summary: Summary) -> None:
        self.id, self.summary = demonstration.id, summary
        self.is_on_disk = False
        self.answer: Receipt | Refusal | None = None
        """The latest from knowledge_base."""
        kind = "correction" if demonstration.corrects else "demonstration"
        self._what = f"{demonstration.teacher}'s {kind}"

    @property
    def is_refused(self) -> bool:
        return isinstance(self.answer, Refusal) and not isinstance(self.answer, Held)

    @property
    def is_kept(self) -> bool:
        return isinstance(self.answer, Receipt) or (self.is_on_disk and not self.is_refused)

    @property
    def words(self) -> str:
        if self.is_refused:
            return f"knowledge_base refused {self._what}: {self.answer}."
        if not self.is_kept:
            return (
                f"{self._what} ({self.summary}) is only in memory, as the recorder's disk cannot be written. "
                "Make room before you end the session, and it will be stored."
            )
        remarks = self.answer.remarks if isinstance(self.answer, Receipt) else ()
        kept = f"Kept {self._what}: {'; '.join([str(self.summary), *remarks])}."
        if isinstance(self.answer, Held):
            return f"{kept} It waits on the recorder's disk, and is not yet in the file: {self.answer.why}."
        return kept
