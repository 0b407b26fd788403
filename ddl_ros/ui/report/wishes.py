"""The picture of each teacher's wish and the result, along the route."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from matplotlib.axes import Axes

from ddl_ros.learning.wishes.overview import Overview
from ddl_ros.ui.report.drawing import FAINT, INK, Picture, new_figure, picture_of

TIGHT = 0.3  # m of clearance below which a place is shaded


def draw_speeds(axes: Axes, overview: Overview, colours: Mapping[str, str]) -> None:
    axes.plot(overview.metres, overview.speeds, color=INK, linewidth=3.5)
    for teacher, speeds in overview.wishes.items():
        axes.plot(overview.metres, np.array(speeds, float), color=colours[teacher], linewidth=1.5)
    tight, across = np.array(overview.rooms) < TIGHT, axes.get_xaxis_transform()
    axes.fill_between(
        overview.metres, 0, 1, where=tight, step="mid", transform=across, color=FAINT, alpha=0.15, linewidth=0
    )
    axes.set(ylabel="Speed (m/s)", ylim=(0, None))
    axes.margins(x=0)
    axes.grid(axis="y", alpha=0.25)


def wishes_along_the_route(overview: Overview, colours: Mapping[str, str]) -> Picture:
    is_moved = any(overview.offsets)
    figure = new_figure(3.2 + 1.1 * is_moved)
    panels = figure.subplots(
        1 + is_moved, sharex=True, squeeze=False, gridspec_kw={"height_ratios": [3, 1][: 1 + is_moved]}
    )[:, 0]
    draw_speeds(panels[0], overview, colours)
    if is_moved:
        panels[1].plot(overview.metres, 100 * np.array(overview.offsets), color=INK)
        panels[1].set_ylabel("Path moved\nleft (cm)")
        panels[1].grid(axis="y", alpha=0.25)
    panels[-1].set_xlabel("Metres along the taught ways, laid end to end")
    return picture_of(
        figure, "The speed that each teacher wishes at each place, and the speed that the robot drives"
    )
