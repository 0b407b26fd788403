"""The pictures with axes: the learning curve, aspect space, drivers run by run, and reputations."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, to_rgb
from matplotlib.ticker import MaxNLocator

from ddl_ros.arrays import Array
from ddl_ros.data.outcomes import ASPECTS
from ddl_ros.learning.reputation.ledger import SILENCED, START
from ddl_ros.ui.report.drawing import ALERT, FAINT, INK, Picture, new_figure, picture_of
from ddl_ros.ui.report.findings import Contribution
from ddl_ros.ui.report.runs import RunSeries, trend

TITLES = {
    "duration": "Time to the goal (s)",
    "contacts": "Contacts",
    "interventions": "Safety brakings",
    "clearance": "Least clearance (m)",
    "jerk": "Jerkiness (m/s\u00b3)",
}
COUNTS = ("contacts", "interventions")
AGES = LinearSegmentedColormap.from_list("ages", ["#d0d7de", INK])
CROWDED = 150  # points from which on they are drawn small, and as an image


def learning_curve(series: RunSeries, aspects: Sequence[str]) -> Picture:
    shown = [aspect for aspect in TITLES if aspect in ("duration", "contacts", *aspects)]
    figure = new_figure(0.7 + 1.45 * len(shown))
    panels = figure.subplots(len(shown), sharex=True)
    evaluation = np.array([run.evaluation for run in series.runs])
    kinds: list[tuple[str, Array, dict[str, Any]]] = [
        ("a run", series.reached & ~evaluation, {"marker": "o", "color": FAINT, "linewidths": 0}),
        (
            "an evaluation run",
            series.reached & evaluation,
            {"marker": "D", "color": "white", "edgecolors": INK},
        ),
        ("a run that did not reach the goal", ~series.reached, {"marker": "x", "color": ALERT}),
    ]
    for axes, aspect in zip(panels, shown, strict=True):
        values, counts = series.values[aspect], series.counts_for(aspect)
        for label, which, style in kinds:
            if which.any():
                axes.scatter(series.numbers[which], values[which], label=label, **style, **_dots(series))
        axes.plot(series.numbers[counts], trend(values[counts]), color=INK, linewidth=2, label="trend")
        axes.set_title(TITLES[aspect])
        axes.set_title(f"{'higher' if ASPECTS[aspect] > 0 else 'lower'} is better", loc="right", **_aside())
        _scale(axes.set_ylim, axes.yaxis, aspect, values)
        axes.grid(axis="y", alpha=0.25)
    panels[-1].set_xlabel("Run")
    panels[-1].xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    _legend_below(figure, panels[0])
    return picture_of(figure, "The outcomes of each run, in order")


def aspect_space(series: RunSeries, aspects: Sequence[str]) -> Picture:
    """The first aspect against each other one. The front is that of all of them together."""
    across, *others = [aspect for aspect in TITLES if aspect in aspects]
    others = others or ["contacts" if across == "duration" else "duration"]
    figure, front, reached = new_figure(3.9), series.front(aspects), series.reached
    panels = figure.subplots(1, len(others), squeeze=False)[0]
    for axes, aspect in zip(panels, others, strict=True):
        x, y = series.values[across], series.values[aspect]
        dots = axes.scatter(x[reached], y[reached], c=series.numbers[reached], cmap=AGES, **_dots(series, 45))
        axes.scatter(
            x[front], y[front], 190, "none", edgecolors=ALERT, linewidths=1.5, label="on the Pareto front"
        )
        axes.set(xlabel=TITLES[across], ylabel=TITLES[aspect])
        _scale(axes.set_ylim, axes.yaxis, aspect, y[reached])
        axes.margins(x=0.08)
        axes.grid(alpha=0.25)
    figure.colorbar(
        dots, ax=list(panels), label="Run", ticks=MaxNLocator(integer=True, min_n_ticks=1), aspect=30
    )
    _legend_below(figure, panels[0])
    return picture_of(figure, "The runs that reached the goal, placed by their outcomes")


def drivers_by_run(drivers: Array, numbers: Array, length: float, colours: Sequence[str]) -> Picture:
    figure = new_figure(min(3.4, 1.1 + 0.08 * len(numbers)))
    axes = figure.subplots()
    palette = np.array([to_rgb(colour) for colour in (*colours, "white")])
    axes.imshow(
        palette[drivers],
        aspect="auto",
        interpolation="nearest",
        extent=(0, max(length, 0.1), len(numbers) - 0.5, -0.5),
    )
    rows = np.unique(np.linspace(0, len(numbers) - 1, min(6, 2 + len(numbers) // 5)).round().astype(int))
    axes.set(yticks=rows, yticklabels=numbers[rows], xlabel="Metres along it", ylabel="Run")
    axes.set_title("Run by run")
    return picture_of(figure, "Whose demonstration drove each part of each run")


def reputations(standings: Sequence[Contribution], runs: int, colours: Mapping[str, str]) -> Picture:
    figure = new_figure(3.0)
    axes = figure.subplots()
    top = max([1.2 * START, *(verdict.reputation for each in standings for verdict in each.changes)])
    axes.axhspan(-0.05 * top, SILENCED, color=ALERT, alpha=0.08, linewidth=0)
    for position, each in enumerate(standings):
        after = {
            0: START,
            **{verdict.run: verdict.reputation for verdict in each.changes},
            runs: each.reputation,
        }
        apart = 0.012 * top * (position % 5 - min(len(standings) - 1, 4) / 2)  # so that equal lines all show
        values = np.array([*after.values()]) + apart
        axes.step(
            [*after], values, where="post", color=colours[each.name], linewidth=2 if runs < CROWDED else 1
        )
    axes.set(xlabel="Run", ylabel="Reputation", xlim=(0, runs), ylim=(-0.05 * top, 1.05 * top))
    axes.text(runs, 0, "  silenced", color=ALERT, va="center")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="y", alpha=0.25)
    return picture_of(figure, "Each teacher's reputation after each run")


def _dots(series: RunSeries, size: float = 28) -> dict[str, Any]:
    crowded = len(series.runs) > CROWDED
    return {"s": size / 4 if crowded else size, "rasterized": crowded}


def _aside() -> dict[str, Any]:
    return {"color": "#57606a", "fontsize": 9, "fontweight": "normal"}


def _scale(set_limits: Any, axis: Any, aspect: str, values: Array) -> None:
    top = max(float(values.max()), 1 if aspect in COUNTS else 0.1)
    set_limits(-0.1 * top, 1.12 * top)
    axis.set_major_locator(MaxNLocator(4, integer=aspect in COUNTS, steps=[1, 2, 5, 10]))


def _legend_below(figure: Any, axes: Any) -> None:
    figure.supxlabel(" ", fontsize=16)  # keeps room for it
    figure.legend(*axes.get_legend_handles_labels(), loc="lower center", ncol=4, borderaxespad=0)
