"""The pictures from above: of the whole network, and of one stretch."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.collections import LineCollection

from ddl_ros.arrays import Array
from ddl_ros.data.floor_plan import FloorPlan, corners_of
from ddl_ros.localisation.local_map import planar
from ddl_ros.ui.report.cells import shares_of
from ddl_ros.ui.report.drawing import ALERT, FAINT, INK, WIDTH, Picture, new_figure, picture_of
from ddl_ros.ui.report.findings import StretchFindings
from ddl_ros.ui.report.spots import Spot

GLOW, WALL, ELSEWHERE = "#f6cfcf", "#b4bcc5", "#6e7781"
HALO = {"boxstyle": "round,pad=0.15", "color": "white", "alpha": 0.85}
MARGIN = 2.5  # m that are shown around the paths
LONGEST_LABEL = 24  # characters


def network_picture(plan: FloorPlan, stretches: Mapping[int, complex], colours: Mapping[str, str]) -> Picture:
    """Every demonstration in its teacher's colour. `stretches` says where to write each one's number."""
    figure, axes = _ground(plan, plan.points, WIDTH, 0.7)
    teachers, paths = zip(*plan.paths(), strict=True)
    colouring = [colours[teacher] for teacher in teachers]
    axes.add_collection(LineCollection([*map(planar, paths)], colors=colouring, linewidths=2, zorder=2))
    for number, at in stretches.items():
        badge = {"boxstyle": "round,pad=0.2", "facecolor": "white", "edgecolor": FAINT}
        axes.text(at.real, at.imag, str(number), ha="center", va="center", size=8, bbox=badge, zorder=4)
    return _picture(figure, "A plan of all that was taught, with its places")


class StretchMap:
    """The part of the plan around one stretch."""

    def __init__(self, plan: FloorPlan, stretch: StretchFindings) -> None:
        self._plan, self._stretch = plan, stretch

    def drivers(self, drivers: Array, title: str, colours: Mapping[str, str]) -> Picture:
        """Each teacher's own path, as thick as their share of the runs there. `colours` is in their order."""
        figure, axes = self._draw(title)
        strokes = [
            (share, self._line(slice(cell, cell + 1), teacher), colours[teacher])
            for teacher, shares in zip(colours, shares_of(drivers, len(colours)), strict=True)
            for cell, share in enumerate(shares)
            if share
        ]
        if strokes:
            shares, lines, colouring = zip(*sorted(strokes, key=lambda stroke: -stroke[0]), strict=True)
            widths = 1 + 7 * np.array(shares)
            axes.add_collection(LineCollection(lines, colors=colouring, linewidths=widths, capstyle="round"))
        return _picture(figure, f"{title}: the way, coloured by whose demonstration drove")

    def spots(self, spots: Sequence[Spot], title: str, colours: Mapping[str, str]) -> Picture:
        """Numbered parts, over each teacher's own path."""
        figure, axes = self._draw(title)
        for teacher, track in self._stretch.tracks.items():
            axes.plot(track.real, track.imag, color=colours[teacher], linewidth=2, zorder=3)
        for number, spot in enumerate(spots, 1):
            lines = [self._line(spot.cells, teacher) for teacher in self._stretch.tracks]
            axes.add_collection(
                LineCollection(lines, colors=GLOW, linewidths=15, capstyle="round", zorder=-1)
            )
            peak = self._stretch.line[2 * spot.peak + 1]
            badge = {"boxstyle": "circle", "color": ALERT}
            axes.annotate(
                str(number), (peak.real, peak.imag), (12, -20), textcoords="offset points", bbox=badge,
                arrowprops={"arrowstyle": "-", "color": ALERT}, color="white", weight="bold", zorder=6,
            )  # fmt: skip
        return _picture(figure, f"{title}, on a plan")

    def _line(self, cells: slice, teacher: str) -> Array:
        line = self._stretch.line
        track = self._stretch.tracks.get(teacher, line)
        return planar(np.where(np.isnan(track), line, track)[2 * cells.start : 2 * cells.stop + 1])

    def _draw(self, title: str) -> tuple[Any, Any]:
        stretch = self._stretch
        shown = np.concatenate([stretch.line, *stretch.tracks.values()])
        figure, axes = _ground(self._plan, shown[~np.isnan(shown)], WIDTH / 2, 1.1)
        paths = [planar(path) for _, path in self._plan.paths()]
        axes.add_collection(LineCollection(paths, colors=ELSEWHERE, linewidths=0.5, zorder=1))
        if not self._plan.places:
            _mark(axes, self._plan, stretch.line[0], "start")
            _mark(axes, self._plan, stretch.line[-1], "goal")
        axes.set_title(title)
        return figure, axes


def _ground(plan: FloorPlan, around: Array, width: float, tallest: float) -> tuple[Any, Any]:
    """Walls, places, one-way marks and a scale. `tallest` is as a share of the width."""
    low, high = corners_of(around, MARGIN)
    size = high - low
    figure = new_figure(0.6 + width * float(np.clip(size.imag / size.real, 0.3, tallest)), width)
    axes = figure.subplots()
    side = 90 * plan.grain * width * min(1 / size.real, tallest / size.imag)
    axes.plot(*planar(plan.walls).T, "s", color=WALL, ms=max(side, 1), mew=0, rasterized=True, zorder=0)
    for at, way in plan.arrows.tolist():
        behind, head = at - 0.01 * way, {"arrowstyle": "-|>", "color": INK, "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", (at.real, at.imag), (behind.real, behind.imag), arrowprops=head, size=15, zorder=4)
    for place in plan.places:
        _mark(axes, plan, place.position, place.label)
    metres = max(length for length in (0.5, 1, 2, 5, 10, 20, 50, 100) if length <= size.real / 4)
    below = low.imag - 0.03 * size.real
    axes.plot([low.real, low.real + metres], [below, below], color=INK, linewidth=2, clip_on=False)
    axes.text(low.real + metres, below, f"  {metres:g} m", va="center")
    axes.set(xlim=(low.real, high.real), ylim=(low.imag, high.imag), aspect="equal")
    axes.set_axis_off()
    return figure, axes


def _mark(axes: Any, plan: FloorPlan, at: complex, name: str) -> None:
    short = name if len(name) <= LONGEST_LABEL else f"{name[: LONGEST_LABEL - 1]}\N{HORIZONTAL ELLIPSIS}"
    words = short.replace("$", r"\$")  # or two of them would enclose a formula
    axes.plot(at.real, at.imag, "o", color=INK, markeredgecolor="white", markersize=8, zorder=5)
    side = plan.clear_side(at)
    across, up = (
        ("right", "center", "left")[1 + int(side.real)],
        ("top", "center", "bottom")[1 + int(side.imag)],
    )
    axes.annotate(
        words, (at.real, at.imag), (8 * side.real, 8 * side.imag), textcoords="offset points",
        ha=across, va=up, bbox=HALO, weight="bold", zorder=5, in_layout=False,
    )  # fmt: skip


def _picture(figure: Any, description: str) -> Picture:
    """Words stay text, for the browser to set: its fonts have letters that matplotlib's lacks."""
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        return picture_of(figure, description)
