"""Draws the README's picture: the teachers' wishes and the robot's speed, before and after critique."""

import argparse
import io
from pathlib import Path

import numpy as np
from matplotlib import style
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from ddl_ros.colours import teacher_colours
from ddl_ros.sim.scenario import load_scenario
from ddl_ros.sim.studies.fairness import fairness
from ddl_ros.sim.studies.session import Session, settings_of, show
from ddl_ros.sim.world.occupancy_grid import FREE
from ddl_ros.ui.report.drawing import INK, STYLE
from ddl_ros.ui.report.wishes import draw_speeds
from ddl_ros.words import counted


def draw_map(axes, scenario, trial) -> None:
    grid, points = scenario.grid, trial.sight.poses[:, :2]
    (left, bottom), (height, width) = grid.origin[:2], grid.resolution * np.array(grid.occupancy.shape)
    extent = (left, left + width, bottom, bottom + height)
    axes.imshow(grid.occupancy != FREE, cmap="Greys", vmin=0, vmax=3.2, origin="lower", extent=extent)
    steps = np.stack([points[:-1], points[1:]], axis=1)
    path = LineCollection(steps, array=trial.sight.speeds[1:], cmap="viridis", linewidths=4, capstyle="round")
    axes.add_collection(path)
    axes.figure.colorbar(path, ax=axes, label="Speed as driven (m/s)", location="bottom", shrink=0.7, pad=0)
    for word, place in (("start", scenario.start[:2]), ("goal", scenario.goal)):
        axes.annotate(word, place, (0, 8), textcoords="offset points", ha="center")
    axes.set_title("A run once taught")
    axes.set_axis_off()


def draw_wishes(axes, session, colours, title):
    """Gives a fresh run at those speeds."""
    [trial] = session.evaluate(1)
    draw_speeds(axes, session.knowledge.overview(), colours)
    axes.set_title(title)
    fair = fairness(trial, session)["fair_speed"]
    print(
        f"{title}: {trial.run.ending} after {trial.sight.duration:.0f} s, {fair:.0%} of it at the fair speed"
    )
    return trial


def main(argv=None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenario", nargs="?", default="school_run")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--runs", type=int, default=5, help="that are critiqued")
    parser.add_argument(
        "--output", type=Path, default=Path(__file__).parents[1] / "docs/images/before-after.png"
    )
    options = parser.parse_args(argv)

    scenario = load_scenario(options.scenario)
    session = Session(scenario, settings_of(scenario), options.seed, show(scenario, options.seed))
    colours = teacher_colours(session.knowledge.history.teachers)
    with style.context(STYLE):
        figure = Figure(figsize=(10.5, 4.8), dpi=120, constrained_layout=True)
        panels = figure.subplot_mosaic(
            [["map", "before"], ["map", "after"]], gridspec_kw={"width_ratios": [2, 3]}
        )
        draw_wishes(panels["before"], session, colours, "From the demonstrations alone")
        for _ in range(options.runs):
            session.watch()
        trial = draw_wishes(
            panels["after"], session, colours, f"After {counted(options.runs, 'critiqued run')}"
        )
        draw_map(panels["map"], scenario, trial)
        keys = [Line2D([], [], color=colour, label=f"{name} wishes") for name, colour in colours.items()]
        keys.append(Line2D([], [], color=INK, linewidth=3.5, label="the fair compromise"))
        panels["before"].legend(handles=keys, loc="lower center", ncol=3, borderaxespad=0)
        top = max(panels[name].get_ylim()[1] for name in ("before", "after"))
        panels["before"].set_ylim(0, top)
        panels["after"].set(ylim=(0, top), xlabel="Metres along the route; tight places are shaded")
        figure.savefig(png := io.BytesIO(), format="png")
    options.output.parent.mkdir(parents=True, exist_ok=True)
    Image.open(png).convert("RGB").quantize(128, Image.FASTOCTREE).save(options.output, optimize=True)


if __name__ == "__main__":
    main()
