"""The pictures of a route from above."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection

from ddl_ros.arrays import Array
from ddl_ros.ui.report.drawing import ALERT, INK, WIDTH, Picture, new_figure, picture_of
from ddl_ros.ui.report.findings import RouteFindings
from ddl_ros.ui.report.places import shares_of
from ddl_ros.ui.report.spots import Spot

GLOW = "#f6cfcf"
HALO = {"color": "white", "alpha": 0.8, "pad": 0.5}
PIXELS = 260  # along a plan's longer side
MARGIN = 1.2  # m that are always shown around the route
SEEN = 4  # returns in a pixel from which it is drawn as a wall; passers-by leave fewer


class FloorPlan:
    """The walls of one route, on which its pictures are drawn."""

    def __init__(self, route: RouteFindings) -> None:
        self._route, walls = route, route.reference.walls()
        driven = np.concatenate([path.positions for path in route.paths.values()])
        self._limits = [
            (
                min(part(driven).min() - MARGIN, np.percentile(part(seen), 0.5) - 0.3),
                max(part(driven).max() + MARGIN, np.percentile(part(seen), 99.5) + 0.3),
            )
            for part in (np.real, np.imag)
            for seen in [np.append(walls, driven)]
        ]
        self._size = np.diff(self._limits)[:, 0]
        bins = np.ceil(PIXELS * self._size / self._size.max()).astype(int)
        self._walls = np.histogram2d(walls.real, walls.imag, bins, self._limits)[0].T.clip(max=SEEN) ** 2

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
        return picture_of(figure, f"{title}: the route, coloured by whose demonstration drove")

    def spots(self, spots: Sequence[Spot], title: str, colours: Mapping[str, str]) -> Picture:
        """Numbered stretches, over each teacher's own path."""
        figure, axes = self._draw(title)
        for teacher, path in self._route.paths.items():
            axes.plot(path.positions.real, path.positions.imag, color=colours[teacher], linewidth=2, zorder=3)
        for number, spot in enumerate(spots, 1):
            lines = [self._line(spot.cells, teacher) for teacher in self._route.paths]
            axes.add_collection(
                LineCollection(lines, colors=GLOW, linewidths=15, capstyle="round", zorder=-1)
            )
            peak = self._route.reference.at(self._route.places.middles[spot.peak])
            badge = {"boxstyle": "circle", "color": ALERT}
            axes.annotate(
                str(number), (peak.real, peak.imag), (12, -20), textcoords="offset points", bbox=badge,
                arrowprops={"arrowstyle": "-", "color": ALERT}, color="white", weight="bold", zorder=6,
            )  # fmt: skip
        return picture_of(figure, f"{title}, on a plan of the route")

    def _line(self, cells: slice, teacher: str) -> Array:
        places = self._route.places
        edges = np.linspace(cells.start, cells.stop, 3 * (cells.stop - cells.start) + 1)
        points = self._route.paths.get(teacher, self._route.reference).at(places.start + places.width * edges)
        return np.column_stack([points.real, points.imag])

    def _draw(self, title: str) -> tuple[Any, Any]:
        figure = new_figure(
            0.6 + WIDTH / 2 * float(np.clip(self._size[1] / self._size[0], 0.3, 1.1)), WIDTH / 2
        )
        axes = figure.subplots()
        (left, right), (bottom, top) = self._limits
        axes.imshow(
            np.ma.masked_equal(self._walls, 0),
            cmap="Greys",
            vmin=0,
            vmax=1.5 * SEEN**2,
            origin="lower",
            extent=(left, right, bottom, top),
        )
        positions = self._route.reference.positions
        for word, point, marker, lift in (("start", positions[0], "o", -15), ("goal", positions[-1], "s", 9)):
            axes.plot(point.real, point.imag, marker, color=INK, markersize=6, zorder=5)
            axes.annotate(
                word, (point.real, point.imag), (0, lift), textcoords="offset points", ha="center", bbox=HALO
            )
        metres = max(length for length in (0.5, 1, 2, 5, 10, 20, 50, 100) if length <= (right - left) / 4)
        below = bottom - 0.03 * (right - left)
        axes.plot([left, left + metres], [below, below], color=INK, linewidth=2, clip_on=False)
        axes.text(left + metres, below, f"  {metres:g} m", va="center")
        axes.set(xlim=(left, right), ylim=(below, top), title=title)
        axes.set_axis_off()
        return figure, axes
