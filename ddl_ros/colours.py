"""Each teacher's colour, the same in every picture. Needs only the standard library."""

import colorsys
from collections.abc import Iterable

# The first six are Okabe and Ito's, which people with any common colour blindness can tell apart.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#5d3a9b", "#8c6d31")
NOBODY = "#9aa0a6"
"""For driving whose teacher is hidden or forgotten."""
GOLDEN_TURN = 0.381966  # of the colour wheel; no multiple of it comes back to the same hue


def teacher_colours(teachers: Iterable[str]) -> dict[str, str]:
    """A "#rrggbb" for each name. Give all teachers in order of enrolment, as `ddl/reputations` lists them."""
    return {name: _colour(position) for position, name in enumerate(teachers)}


def _colour(position: int) -> str:
    if position < len(PALETTE):
        return PALETTE[position]
    parts = colorsys.hls_to_rgb(position * GOLDEN_TURN % 1, (0.32, 0.45, 0.58)[position % 3], 0.6)
    return "#" + "".join(f"{round(255 * part):02x}" for part in parts)
