"""Draws the README's picture: fresh runs of a scenario on its true map, before and after critique."""

import argparse
import io
from pathlib import Path
from statistics import mean

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from ddl_ros.colours import teacher_colours
from ddl_ros.sim.scenario import load_scenario
from ddl_ros.sim.studies.session import Session, settings_of, show
from ddl_ros.sim.world.occupancy_grid import FREE
from ddl_ros.ui.report.drawing import ALERT, INK

CONTACT = {"marker": "X", "color": ALERT, "markeredgecolor": "white", "markersize": 11, "linestyle": ""}
BRAKING = {"marker": "o", "color": "none", "markeredgecolor": INK, "markersize": 8, "linestyle": ""}


def caption(trials) -> str:
    durations = [trial.sight.duration for trial in trials if trial.sight.arrived]
    time = (
        f"{mean(durations):.0f} s on average ({min(durations):.0f} to {max(durations):.0f})"
        if durations
        else ""
    )
    contacts = sum(trial.sight.contacts.sum() for trial in trials)
    brakings = sum(trial.run.interventions.sum() for trial in trials)
    return (
        f"{len(durations)} of {len(trials)} runs arrive, in {time}".removesuffix(", in ")
        + f"\ncontacts: {contacts}, safety brakings: {brakings}"
    )


def draw(axes, session, trials, colours, title) -> None:
    scenario, grid = session.scenario, session.scenario.grid
    (left, bottom), (height, width) = grid.origin[:2], grid.resolution * np.array(grid.occupancy.shape)
    extent = (left, left + width, bottom, bottom + height)
    axes.imshow(grid.occupancy != FREE, cmap="Greys", vmin=0, vmax=3.2, origin="lower", extent=extent)
    for trial in trials:
        points = trial.sight.poses[:, :2]
        teachers = session.knowledge.history.teachers_of(trial.run.pairs)[:-1]
        steps = np.stack([points[:-1], points[1:]], axis=1)
        axes.add_collection(LineCollection(steps, colors=colours[teachers], linewidths=1.2, capstyle="round"))
        axes.plot(*points[trial.run.interventions].T, **BRAKING)
        axes.plot(*points[trial.sight.contacts].T, **CONTACT, zorder=3)
    for word, place in (("start", scenario.start[:2]), ("goal", scenario.goal)):
        axes.annotate(word, place, (0, 8), textcoords="offset points", ha="center")
    axes.set_title(title, loc="left", weight="bold")
    axes.text(0, -0.02, caption(trials), transform=axes.transAxes, va="top", fontsize=11)
    axes.set_axis_off()
    print(f"{title}: {caption(trials)}")


def main(argv=None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", nargs="?", default="school_run")
    parser.add_argument("--seed", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=20, help="fresh runs in each half")
    parser.add_argument(
        "--output", type=Path, default=Path(__file__).parents[1] / "docs/images/before-after.png"
    )
    options = parser.parse_args(argv)

    scenario = load_scenario(options.scenario)
    session = Session(scenario, settings_of(scenario), options.seed, show(scenario, options.seed))
    colours = teacher_colours(session.knowledge.history.teachers)
    palette = np.array([*colours.values()])
    figure = Figure(figsize=(10, 4.8), dpi=120)
    figure.subplots_adjust(0.02, 0.19, 0.98, 0.93, 0.05)
    before, after = figure.subplots(1, 2)
    draw(before, session, session.evaluate(options.runs), palette, "Before critique")
    for _ in range(scenario.watched_runs):
        session.watch()
    draw(
        after,
        session,
        session.evaluate(options.runs),
        palette,
        f"After {scenario.watched_runs} critiqued runs",
    )

    keys = [
        Line2D([], [], color=colours[teacher.name], linewidth=3, label=f"driving as {teacher.name} showed")
        for teacher in scenario.demonstrators
    ]
    keys += [Line2D([], [], label="contact", **CONTACT), Line2D([], [], label="safety braking", **BRAKING)]
    figure.legend(handles=keys, loc="lower center", ncol=4, frameon=False)
    figure.savefig(png := io.BytesIO(), format="png")
    options.output.parent.mkdir(parents=True, exist_ok=True)
    Image.open(png).convert("RGB").quantize(128, Image.FASTOCTREE).save(options.output, optimize=True)


if __name__ == "__main__":
    main()
