"""What the report's pictures share. Teachers' names are in the page's legends, and not in them."""

from __future__ import annotations

import base64
import io
from dataclasses import dataclass
from typing import Any

from matplotlib.figure import Figure

INK, FAINT, ALERT = "#24292f", "#8c959f", "#c62828"
WIDTH = 9.6  # inches across the page
STYLE: dict[Any, Any] = {
    "axes.edgecolor": FAINT,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "font.size": 10,
    "legend.frameon": False,
    "svg.hashsalt": "ddl",  # the same file gives the same page
    "text.color": INK,
}


@dataclass(frozen=True)
class Picture:
    uri: str
    """The whole image, as SVG in a data URI."""
    description: str


def new_figure(height: float, width: float = WIDTH) -> Figure:
    return Figure(figsize=(width, height), constrained_layout=True)


def picture_of(figure: Figure, description: str) -> Picture:
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", dpi=150, metadata={"Date": None})
    return Picture(f"data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}", description)
