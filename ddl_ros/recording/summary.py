"""What became of a recording's scans, in figures and in words."""

from __future__ import annotations

from dataclasses import dataclass, field

from ddl_ros.words import counted


@dataclass(frozen=True)
class Summary:
    """Every scan is a pair or is counted once in `dropped`."""

    scans: int
    pairs: int
    moving: int
    """Pairs whose command is not zero."""
    duration: float
    """Seconds from the first pair to the last."""
    gaps: int = 0
    dropped: dict[str, int] = field(default_factory=dict)
    """Scans that became no pair, by reason."""
    changed: dict[str, int] = field(default_factory=dict)
    """Pairs whose command is not the one that was sent, by reason."""
    notes: tuple[str, ...] = ()

    def lines(self) -> list[str]:
        """A headline, then one line for each reason and note."""
        gaps = f", with {counted(self.gaps, 'gap')}" if self.gaps else ""
        pairs = f"{self.pairs} pairs ({self.moving} moving)"
        return [
            f"{pairs} from {self.scans} scans, over {self.duration:.1f} s{gaps}",
            *(f"dropped {count}: {reason}" for reason, count in self.dropped.items()),
            *(f"changed {count}: {reason}" for reason, count in self.changed.items()),
            *self.notes,
        ]

    def __str__(self) -> str:
        return "; ".join(self.lines())
